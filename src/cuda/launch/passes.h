// Turns a problem's passes into kernels. A family supplies the convolution; all the others are the same for every one.
#pragma once

#include <string>
#include <vector>

#include "cuda/launch/design.h"

namespace convfuse::cuda {

// What a family needs to know of the passes that convolve.
inline bool stores_convolution(const Layer& problem) { return problem.passes.front().stores; }
inline bool sums_convolution(const Layer& problem) { return problem.passes.front().sums(); }
inline bool stores_channels_last(const Layer& problem) {
  return stores_convolution(problem) && problem.output.spatial[2] != 1;
}

// A result is rounded once, so values that a later pass revisits wait as floats: in the output if that has them, and
// otherwise in the workspace, with the output's strides.
inline bool revisits(const Layer& problem) { return problem.passes.back().source == Pass::Source::kOutput; }
inline Type stored_type(const Layer& problem) { return revisits(problem) ? Type::kFloat32 : problem.output_type; }

// An entry point of every module of the problem.
struct PassKernel {
  std::string entry;
  std::string config = {};    // the text of its own configuration, the struct `entry`_config
  std::string function = {};  // the template that it calls; empty if it convolves, and so the family knows
  LaunchShape shape = {};     // unless it convolves
};

// In the order of their launches. A launch costs more than most of the small ones do, so they share one where they can.
std::vector<PassKernel> pass_kernels(const Layer& problem);

// `convolution` is the launches, without their entries, that together cover the output.
std::vector<Launch> list_launches(const Layer& problem, const std::vector<Launch>& convolution);

}  // namespace convfuse::cuda

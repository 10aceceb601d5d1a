// Runs a Design: packs the weights, convolves, and follows with the passes that the epilogue's schedule needs.
#pragma once

#include <memory>
#include <optional>

#include "core/backend.h"
#include "cuda/launch/design.h"

namespace convfuse::cuda {

// In bytes from the start of a run's workspace. That begins with the packed weights, unless the caller keeps those.
struct Scratch {
  Index partials = 0;
  Index split_sums = 0;
  Index channel_moments = 0;
  Index group_moments = 0;
  std::optional<Index> unrounded;  // see `stored_type`
  Index bytes = 0;

  Scratch(const Layer& problem, const Design& design, bool prepacked);
};

// Compiles and loads what a run on aligned tensors needs.
std::unique_ptr<Kernel> make_kernel(const Layer& problem, const Gpu& gpu, Design design, bool prepacked);

}  // namespace convfuse::cuda

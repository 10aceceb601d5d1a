// What a kernel family proposes for a problem, as plain data. Making one needs neither the driver nor NVRTC.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "convfuse/plan.h"
#include "core/lowering.h"
#include "cuda/runtime/compiler.h"

namespace convfuse::cuda {

// One launch of a convolution kernel, over all of the output or some of its columns.
struct Sweep {
  Program program;            // for an input and an output at multiples of 16 bytes
  Program unaligned_program;  // for any other
  LaunchShape shape;
  device::Grid grid = {};
  std::optional<TensorBox> tensor = {};  // the input, if `program` reads it by TMA
};

struct Design {
  std::vector<Sweep> sweeps;  // the first one's program also holds the kernels that pack and that follow
  Index parts = 0;            // device::Partials for each channel of each sample
  Index packed_bytes = 0;
  Index pack_threads = 0;
  std::string packed_format = {};
};

struct Proposal {
  Candidate candidate;
  std::function<Design()> design = {};  // empty if refused; it refers to the problem
};

// The fp32 family, which takes every problem.
std::vector<Proposal> plain_proposals(const Lowered& problem, const Gpu& gpu);

enum class Family : std::uint8_t { kMma, kWgmma };

// A tensor-core family's best few tilings, or one refusal.
std::vector<Proposal> tiled_proposals(const Lowered& problem, const Gpu& gpu, Family family);

}  // namespace convfuse::cuda

// What a kernel family proposes for a problem, as plain data. Making one needs neither the driver nor NVRTC.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "convfuse/plan.h"
#include "cuda/launch/layer.h"
#include "cuda/runtime/compiler.h"

namespace convfuse::cuda {

inline constexpr int kHelperThreads = 128;  // in a block of the kernels that pack and that revisit the output

// The entry points of one configuration.
struct Module {
  Code aligned;    // for an input and an output at multiples of 16 bytes
  Code unaligned;  // for any other
};

struct Launch {
  std::size_t module = 0;
  std::string entry = {};
  LaunchShape shape = {};
  device::Grid grid = {};
  std::optional<TensorBox> tensor = {};  // the input, if the aligned code reads it by TMA
  int registers = 0;                     // that each thread must start with, if the kernel counts on a number
  bool revisits = false;                 // it reads what the launches before it stored, and writes the result
};

struct Design {
  std::vector<Module> modules = {};
  std::vector<Launch> launches = {};  // of a run, in order
  Index parts = 0;                    // device::Partials for each channel of each sample
  Index split_bytes = 0;              // of device::Arguments::split_sums

  std::optional<Launch> pack = {};  // comes first, unless the caller has packed the weights or they are read in place
  Index packed_bytes = 0;
  std::string packed_format = {};
};

struct Proposal {
  Candidate candidate;
  std::function<Design()> design = {};  // empty if refused; it refers to the problem
};

// The family that takes every layer that does not combine its values.
std::vector<Proposal> plain_proposals(const Layer& problem, const Gpu& gpu);

// The best few of the families on the ordinary cores, or one refusal: for groups of few input channels, and for others.
std::vector<Proposal> depthwise_proposals(const Layer& problem, const Gpu& gpu);
std::vector<Proposal> fma_proposals(const Layer& problem, const Gpu& gpu);

enum class Family : std::uint8_t { kMma, kWgmma };

// A tensor-core family's best few tilings, or one refusal: of the TF32 kernels that keep an fp32 input's rows, and of
// those for every type and layout.
std::vector<Proposal> tiled_proposals(const Layer& problem, const Gpu& gpu, Family family);
std::vector<Proposal> gemm_proposals(const Layer& problem, const Gpu& gpu, Family family);

}  // namespace convfuse::cuda

// All that the planner knows of a back end: a list of offers, each of which can build a kernel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "convfuse/plan.h"
#include "core/lowering.h"

namespace convfuse {

inline constexpr std::size_t kWorkspaceAlignment = 256;

// Checked arguments of a run with at least one output. Each tensor has the type that the Lowered gives it.
struct Call {
  const void* input = nullptr;
  const void* weight = nullptr;
  const std::byte* packed = nullptr;            // null unless Options::prepacked
  std::array<Operand, kMaxSteps + 1> operands;  // by Pointwise::slot
  void* output = nullptr;
  std::byte* workspace = nullptr;  // aligned to kWorkspaceAlignment
};

// One algorithm, set up for one problem. Without Options::prepacked, `run` does its own packing in the workspace, and
// the three members about packing are not used.
class Kernel {
 public:
  virtual ~Kernel() = default;
  [[nodiscard]] virtual std::size_t workspace_bytes() const = 0;
  [[nodiscard]] virtual std::size_t packed_bytes() const = 0;
  // Everything that the packed bytes depend on, apart from the weights' values and shape and the convolution's
  // geometry.
  [[nodiscard]] virtual std::string packed_format() const = 0;
  virtual void pack(const void* weight, std::byte* packed, const Context& context) const = 0;
  virtual void run(const Call& call, const Context& context) const = 0;
};

struct Offer {
  Candidate candidate;
  // Empty if refused. It is called while the problem and options that the offer was made for still live.
  std::function<std::unique_ptr<Kernel>()> build;
};

enum class Listing : std::uint8_t {
  kAll,
  kCheapest,  // offers that cannot be the cheapest may be left out, to save the time of costing them
};

// Lists the algorithms of a back end, in any order, for a problem with at least one sample. At least one applies.
using Backend = std::vector<Offer> (*)(const Lowered& problem, const Options& options, Listing listing);

// Defined in src/backends.cpp, the only file that names the back ends.
Backend backend_for(Device device);

}  // namespace convfuse

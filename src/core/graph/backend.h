// All that the planner of a Graph knows of a back end.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "convfuse/graph_plan.h"
#include "core/backend.h"
#include "core/graph/nodes.h"

namespace convfuse::graph {

// Checked arguments of a run. Each tensor has the type of its Given or Output, whatever the pointer's.
struct Call {
  std::span<const Operand> inputs;
  std::span<float* const> outputs;
  std::span<const void* const> packed;
  std::byte* workspace = nullptr;  // aligned to kWorkspaceAlignment
};

// A whole graph, set up for one device.
class Schedule {
 public:
  virtual ~Schedule() = default;
  [[nodiscard]] virtual std::size_t workspace_bytes() const = 0;
  [[nodiscard]] virtual std::vector<PackedWeight> packed_weights() const = 0;
  [[nodiscard]] virtual std::vector<Choice> choices(bool with_candidates) const = 0;
  virtual void pack(std::size_t which, const void* weight, std::byte* packed, const Context& context) const = 0;
  virtual void run(const Call& call, const Context& context) const = 0;
};

// The nodes have been through `simplified`, so an output depends on each, and no convolution has an epilogue yet.
using Scheduler = std::unique_ptr<Schedule> (*)(const Nodes& nodes, const Options& options);

// Defined in src/backends.cpp.
Scheduler scheduler_for(Device device);

}  // namespace convfuse::graph

// Chooses how to compute a Graph, and runs it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "convfuse/graph.h"
#include "convfuse/plan.h"

namespace convfuse {

/// A frozen weight in the form that a plan reads.
struct PackedWeight {
  int input = 0;      ///< The weight's index among a run's `inputs`
  Value convolution;  ///< That reads it
  std::size_t bytes = 0;
  /// As `Plan::packed_format`: it may be shared among plans and graphs that have the same convolution.
  std::string format;
};

/// How a plan computes one convolution. For people and tests; names change between releases.
struct Choice {
  Value convolution;
  std::string algorithm;
  std::vector<Candidate> candidates = {};  ///< Only from `GraphPlan::choices(true)`
};

/// The memory of one run, all on the plan's device. The outputs and the workspace overlap nothing else.
struct GraphArguments {
  std::span<const Operand> inputs = {};      ///< Host memory; one for each `Graph::input` and `Graph::number`
  std::span<float* const> outputs = {};      ///< Host memory
  void* workspace = nullptr;                 ///< GraphPlan::workspace_bytes() of scratch, at any alignment
  std::span<const void* const> packed = {};  ///< Host memory; what `pack` wrote for each of the `packed_weights`
};

/// An immutable recipe for one graph, with the promises of `Plan`. `Options::prepacked` is not read.
class GraphPlan {
 public:
  explicit GraphPlan(const Graph& graph, const Options& options = {});

  [[nodiscard]] std::size_t workspace_bytes() const;
  [[nodiscard]] const std::vector<PackedWeight>& packed_weights() const;
  /// For each convolution that an output depends on.
  [[nodiscard]] std::vector<Choice> choices(bool with_candidates = false) const;

  /// Rearranges one of the `packed_weights` into `packed`, which is aligned to 64 bytes.
  void pack(std::size_t which, const float* weight, void* packed, const Context& context = {}) const;
  void run(const GraphArguments& arguments, const Context& context = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace convfuse

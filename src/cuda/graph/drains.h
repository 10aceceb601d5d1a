// Finds the nodes behind a convolution that its drain can compute.
#pragma once

#include <optional>
#include <vector>

#include "core/graph/nodes.h"
#include "core/passes.h"

namespace convfuse::cuda {

using graph::Extents;
using graph::Id;
using graph::Nodes;

// Nodes that turn one value into another. Nothing else reads that input, or any of them but the last.
struct Run {
  Id input = 0;
  std::vector<Id> nodes;

  // Whether it is one Op that can take the input as its `y`. Any other run is a formula.
  [[nodiscard]] bool is_step(const Nodes& all) const;
  // What it reads besides its input, each once.
  [[nodiscard]] std::vector<Id> operands(const Nodes& all) const;
};

// In the order of its fields.
struct Drain {
  Id convolution = 0;
  std::vector<Run> steps = {};
  std::optional<Id> pool = {};
  std::vector<Run> pooled_steps = {};
  std::optional<Run> across = {};  // has a reduction over the channels; never after a pool
  Id result = 0;

  [[nodiscard]] bool combines_values() const { return pool || across; }
  // All that it computes, from the convolution to the result.
  [[nodiscard]] std::vector<Id> nodes() const;
  // All that it reads.
  [[nodiscard]] std::vector<Id> operands(const Nodes& all) const;
};

// A graph, and who needs each of its values.
struct Uses {
  const Nodes& nodes;
  std::vector<std::vector<Id>> readers;
  std::vector<bool> is_output;

  explicit Uses(const Nodes& graph);
};

// Whether a drain takes the sums that this reader of its result needs.
bool is_summed(const Nodes& nodes, const Drain& drain, Id reader);

// Whether it stores its result, and which sums it takes.
Pass sinks_of(const Uses& uses, const Drain& drain);

// The longest drain that has no node that is `taken`. Without `combining`, it has only Maps.
Drain longest_drain(const Uses& uses, Id convolution, const std::vector<bool>& taken, bool combining);

// Splits each pool behind a convolution into the part of its window that a tile can hold, and a pool of the rest.
Nodes with_pools_split(const Nodes& nodes);

}  // namespace convfuse::cuda

// Chooses the layout of each value that the caller does not see, and copies where an output needs another.
#pragma once

#include <vector>

#include "cpu/graph/geometry.h"
#include "cpu/machine/target.h"

namespace convfuse::cpu {

// Nodes with their layouts. Each output is a computed node of its own, and a convolution's is dense in its layout.
struct Arranged {
  graph::Nodes nodes;
  std::vector<Layout> layouts;
  std::vector<int> outputs;  // each node's place among them, or -1

  // Those of a node that is stored by itself, with 0 along each axis of one element.
  [[nodiscard]] Extents strides(Id id) const;
  // Only the caller's tensors can have 16 bits. Only convolutions and copies read or write those.
  [[nodiscard]] Type type(Id id) const;
};

Arranged arrange(const graph::Nodes& nodes, const Options& options, const Target& target);

}  // namespace convfuse::cpu

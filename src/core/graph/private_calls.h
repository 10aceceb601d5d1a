// What the PyTorch front end may add to a Graph beside its public calls. All values have five axes, or are numbers.
#pragma once

#include "core/graph/nodes.h"

namespace convfuse::graph {

// No gradient flows through the result.
Value detach(Graph& graph, Value value);
// The same numbers in a tensor of their own, which a backward pass must not read in the place of the original.
Value copy(Graph& graph, Value value);
// As Graph::apply. The operand is `Value{}` if the Op takes none.
Value apply_at_corner(Graph& graph, Corner corner, Op op, Value y, Value operand);
// Only the CPU can run the result.
Value blend(Graph& graph, Value value, int axis, Blend::Table table);

}  // namespace convfuse::graph

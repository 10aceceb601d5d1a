// Rewrites a graph into one with the same results that any back end runs more quickly.
#pragma once

#include "core/graph/nodes.h"

namespace convfuse::graph {

// An output depends on each node of the result.
Nodes simplified(const Nodes& nodes);

}  // namespace convfuse::graph

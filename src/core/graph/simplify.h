// Rewrites a graph into one with the same results that a back end runs more quickly.
#pragma once

#include "convfuse/plan.h"
#include "core/graph/nodes.h"

namespace convfuse::graph {

// An output depends on each node of the result.
Nodes simplified(const Nodes& nodes, Device device);

}  // namespace convfuse::graph

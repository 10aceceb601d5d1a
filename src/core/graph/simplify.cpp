#include "core/graph/simplify.h"

namespace convfuse::graph {

Nodes simplified(const Nodes& nodes) { return pruned(nodes); }

}  // namespace convfuse::graph

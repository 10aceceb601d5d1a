// Applies the rules from the last node to the first, and makes a routine of each part.
#pragma once

#include "core/graph/derivative/derivative.h"

namespace convfuse::graph {

struct Request {
  const std::vector<bool>& flows;
  const std::vector<std::optional<Extents>>& arriving;
  const std::vector<Asked>& asked;
};

Backward reverse(const Forward& forward, const Keeping& keeping, const Request& request, const Options& options);

}  // namespace convfuse::graph

// What a Graph holds.
#pragma once

#include <vector>

#include "core/graph/composites.h"

namespace convfuse {

struct Graph::State {
  // What a Value stands for.
  struct Entry {
    graph::Id node = 0;
    int rank = 0;  // the number of axes that the caller sees; 0 for a number
  };

  // Its derivative is shorter and more exact than that of its nodes.
  struct Normalization {
    graph::Id input = 0;
    graph::Norm norm;
    graph::Id result = 0;
  };

  graph::Builder builder;
  std::vector<Entry> values;
  std::vector<Normalization> normalizations;
};

}  // namespace convfuse

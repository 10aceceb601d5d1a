// What a Graph holds.
#pragma once

#include <vector>

#include "core/graph/builder.h"

namespace convfuse {

struct Graph::State {
  // What a Value stands for.
  struct Entry {
    graph::Id node = 0;
    int rank = 0;  // the number of axes that the caller sees; 0 for a number
  };

  graph::Builder builder;
  std::vector<Entry> values;
};

}  // namespace convfuse

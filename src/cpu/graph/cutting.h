// Cuts a graph into stages, by what storing a value would cost beside computing its readers in the same bands.
#pragma once

#include <vector>

#include "cpu/graph/cost.h"

namespace convfuse::cpu {

struct StagePlan {
  Part part;
  Banding banding;
  bool early = false;  // it is small and reads only the caller's tensors, so it can run beside others like it
};

// In the order in which they run, the early ones first.
std::vector<StagePlan> cut_into_stages(const Arranged& graph, const Options& options, const Target& target);

}  // namespace convfuse::cpu

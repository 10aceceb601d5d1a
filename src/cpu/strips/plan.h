// Chooses the blocks of the strips algorithm, and estimates its cost.
#pragma once

#include <string>

#include "cpu/driver/plan.h"

namespace convfuse::cpu {

struct StripPlan {
  Index strip = 0;  // pixels
  Index phases = 1;
  Index row_blocks = 1;  // that each row is cut into
  Index block_rows = 1;
  Index block_strips = 1;  // at most, in each row
  Index tiles = 1;         // that the rows of weights are cut into
  bool packs = false;
  Partition partition;

  StripPlan(const Lowered& problem, const Target& target);
};

// Why the algorithm does not apply; empty if it does.
std::string strips_refusal(const Lowered& problem, const Target& target);

}  // namespace convfuse::cpu

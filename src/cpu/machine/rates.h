// The coefficients of the CPU's cost models.
#pragma once

#include "core/rates.h"

namespace convfuse::cpu {

// Costs are in cycles of a nominal core that starts two vector multiply-adds in each.
struct Rates final : RateTable {
  CONVFUSE_RATE(cycles_per_second, 3e9, kAssumed);
  CONVFUSE_RATE(least_cycles_per_worker, 15000, kAssumed);  // waking a thread costs some thousands
  CONVFUSE_RATE(multiply_cycles, 0.5, kPublished);
  CONVFUSE_RATE(staging_cycles, 4.3, kFitted);     // to transpose a vector of the input
  CONVFUSE_RATE(staging_row_cycles, 90, kFitted);  // to begin a vector of rows of the input, which is seldom in cache
  CONVFUSE_RATE(finishing_cycles, 7, kFitted);     // to take a vector of results to a channels-last output
  CONVFUSE_RATE(transposing_cycles, 5, kFitted);   // more for a channels-first one
  CONVFUSE_RATE(packing_cycles, 9.5, kFitted);     // to read a vector of weights
};

inline Rates& rates() {
  static Rates table;
  return table;
}

}  // namespace convfuse::cpu

// The unrolled work of one stage, as the tables that device/tile.cuh and device/pack.cuh describe.
#pragma once

#include <array>
#include <vector>

#include "cuda/launch/tiling.h"

namespace convfuse::cuda {

struct Stage {
  std::vector<std::array<Index, 3>> fragments;       // row, offset, fold
  std::vector<std::array<Index, 4>> products;        // fragment, weight tile, row, band
  std::vector<std::array<Index, 2>> batches;         // first fragment, first product; and then the ends of both
  std::vector<std::array<Index, 2>> weight_sources;  // channel, offset
  std::vector<Index> folded_offsets;                 // into the halo, for each value of k
  Index folded_taps = 0;                             // the values of k that are not padding

  Stage(const Lowered& problem, const Tiling& tiling);
};

}  // namespace convfuse::cuda

// The coefficients of the weight gradient's cost model, in the cycles of machine/rates.h.
#pragma once

#include "core/rates.h"

namespace convfuse::cpu::gradient {

struct Rates final : RateTable {
  // Products.
  CONVFUSE_RATE(product_factor, 1.05, kAssumed);
  CONVFUSE_RATE(narrow_product_factor, 1.3, kAssumed);  // for a panel of one vector
  CONVFUSE_RATE(lanewise_product_factor, 1.5, kAssumed);
  CONVFUSE_RATE(chain_cycles, 4, kPublished);  // the least for a term of a register tile
  CONVFUSE_RATE(sum_cycles, 2, kAssumed);      // to add a register to the sums in memory
  CONVFUSE_RATE(far_sum_cycles, 1, kAssumed);  // more, if they are not in the core's cache
  CONVFUSE_RATE(panel_cycles, 40, kAssumed);   // for each point of each chunk
  CONVFUSE_RATE(chunk_cycles, 500, kAssumed);

  // To bring a vector of a factor.
  CONVFUSE_RATE(fetch_cycles, 2, kAssumed);
  CONVFUSE_RATE(copy_cycles, 1.5, kAssumed);
  CONVFUSE_RATE(transpose_cycles, 4, kAssumed);
  CONVFUSE_RATE(gather_cycles, 10, kAssumed);
  CONVFUSE_RATE(sweep_cycles, 1.6, kAssumed);  // for each that a transform along one axis writes
  CONVFUSE_RATE(fourier_sweep_cycles, 2.5, kAssumed);
  CONVFUSE_RATE(tile_point_cycles, 1, kAssumed);
  CONVFUSE_RATE(far_point_cycles, 1.5, kAssumed);  // more for a point, if the chunk is not in the core's cache
  CONVFUSE_RATE(tile_cycles, 100, kAssumed);       // to begin a tile's transform
  CONVFUSE_RATE(fetch_setup_cycles, 4, kAssumed);  // for each pixel of a block, whatever its channels

  // To finish a vector.
  CONVFUSE_RATE(part_cycles, 3, kAssumed);  // of each part's sums
  CONVFUSE_RATE(point_cycles, 2.2, kAssumed);
  CONVFUSE_RATE(fourier_point_cycles, 3, kAssumed);
  CONVFUSE_RATE(scatter_cycles, 6, kAssumed);
  CONVFUSE_RATE(store_cycles, 5, kAssumed);  // if the lanes are adjacent in the result

  // Pixels a multiple of this many floats apart share few sets of the first cache. They are copied closer together
  // if that many channels of the other factor read them.
  CONVFUSE_RATE(crowding_floats, 128, kPolicy);
  CONVFUSE_RATE(crowding_channels, 64, kPolicy);
  CONVFUSE_RATE(box_pixels, 224, kPolicy);
  CONVFUSE_RATE(box_cache_share, 0.5, kPolicy);  // of the core's cache, for a box's factors
  CONVFUSE_RATE(chunk_tiles, 32, kPolicy);
  CONVFUSE_RATE(lone_chunk_tiles, 80, kPolicy);  // if that is all of them
  CONVFUSE_RATE(worker_bytes, 4e6, kPolicy);
  CONVFUSE_RATE(most_growth, 25, kPolicy);  // of a transform's rounding error over a direct sum's
};

inline const Rates& rates() {
  static const Rates table;
  return table;
}

}  // namespace convfuse::cpu::gradient

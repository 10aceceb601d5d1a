// What the plans of all algorithms share: how the work is cut up, and how long the threads take over it.
#pragma once

#include "core/lowering.h"
#include "cpu/machine/shares.h"
#include "cpu/machine/target.h"

namespace convfuse::cpu {

// How an algorithm cuts up the work. An image is some samples of one group.
struct Partition {
  Index block_samples = 1;
  Index groups = 1;
  Index blocks = 1;        // in each image
  Index parts = 1;         // of a block's output channels, for problems with too few blocks to go round
  bool long_rows = false;  // a block has enough consecutive pixels to write them past the cache
  double largest = 1;      // the work of the largest block, over that of the mean one
  double cycles = 0;       // of all the work, on one core

  [[nodiscard]] Index all_blocks(Index batch) const { return ceil_div(batch, block_samples) * groups * blocks; }
  [[nodiscard]] Index workers(Index batch, Index threads) const;
  // Sets the parts, if a block's `items` can be computed apart.
  void share_out(Index batch, Index items, Index threads);
  [[nodiscard]] Share share(Index part, Index items) const {
    return {items * part / parts, items * (part + 1) / parts - items * part / parts};
  }
  // The time that the slowest worker takes.
  [[nodiscard]] double seconds(Index batch, Index threads) const;
};

// No partition does this much work in less time.
double least_seconds(double cycles, Index threads);

// How many of `most` workers it pays to wake for packing weights.
Index packing_workers(Index packed_floats, Index most);

}  // namespace convfuse::cpu

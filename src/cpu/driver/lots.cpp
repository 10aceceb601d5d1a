#include "cpu/driver/lots.h"

#include <algorithm>

namespace convfuse::cpu {
namespace {

constexpr Index kLotsPerWorker = 24;  // so that a worker that falls behind holds the others up little

}  // namespace

Lots::Lots(const Partition& blocks, Index batch_size, Index workers) : partition(blocks), batch(batch_size) {
  length = std::max<Index>(1, partition.all_blocks(batch) / (workers * kLotsPerWorker));
  if (length >= partition.blocks) {
    length -= length % partition.blocks;
  } else {
    length = even_part(partition.blocks, length);
    per_image = ceil_div(partition.blocks, length);
  }
}

Index Lots::count() const {
  const Index all = partition.all_blocks(batch);
  return (per_image == 1 ? ceil_div(all, length) : all / partition.blocks * per_image) * partition.parts;
}

Block Lots::block(Index number, Index part) const {
  const Index image = number / partition.blocks;
  const Index sample = image / partition.groups * partition.block_samples;
  return {.sample = sample,
          .samples = std::min(partition.block_samples, batch - sample),
          .group = image % partition.groups,
          .index = number % partition.blocks,
          .part = part,
          .number = number};
}

}  // namespace convfuse::cpu

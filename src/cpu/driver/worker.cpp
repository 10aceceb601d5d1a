#include "cpu/driver/worker.h"

#include <algorithm>

namespace convfuse::cpu {

bool Worker::next(Block& block) {
  if (const std::optional<Block> following = after(block)) {
    block = *following;
    return true;
  }
  Index ticket = 0;
  if (!tickets_.take(ticket, number_)) return false;
  const Partition& partition = lots_.partition;
  const Index lot = ticket / partition.parts;
  Index first = lot * lots_.length;
  Index limit = partition.all_blocks(lots_.batch);
  if (lots_.per_image > 1) {
    const Index image = lot / lots_.per_image;
    first = image * partition.blocks + lot % lots_.per_image * lots_.length;
    limit = (image + 1) * partition.blocks;
  }
  end_ = std::min(first + lots_.length, limit);
  sink.set_lot(lot % lots_.per_image);
  block = lots_.block(first, ticket % partition.parts);
  return true;
}

std::optional<Block> Worker::after(const Block& block) const {
  if (block.number + 1 >= end_) return std::nullopt;
  return lots_.block(block.number + 1, block.part);
}

}  // namespace convfuse::cpu

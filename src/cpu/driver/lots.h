// Numbers the blocks of a partition, and groups them into the lots that workers take.
#pragma once

#include "cpu/driver/channels.h"
#include "cpu/driver/plan.h"

namespace convfuse::cpu {

struct Block {
  Index sample = 0;
  Index samples = 1;
  Index group = 0;
  Index index = 0;  // within the image
  Index part = 0;
  Index number = -1;  // among the blocks of all images

  // Some of its group's channels, in one of its samples, of a tensor that has `per_group` channels in each group.
  [[nodiscard]] Channels channels(Index which_sample, Index per_group, Share some) const {
    return {.sample = sample + which_sample, .first = group * per_group + some.first, .count = some.count};
  }
};

// Deals blocks out in lots of neighbours. A lot lies within one image, or is made of whole ones.
struct Lots {
  Partition partition;
  Index batch = 0;
  Index length = 1;
  Index per_image = 1;

  Lots(const Partition& blocks, Index batch_size, Index workers);
  [[nodiscard]] Index count() const;
  [[nodiscard]] Block block(Index number, Index part) const;
};

}  // namespace convfuse::cpu

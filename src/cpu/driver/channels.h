// How the input, the algorithms and the epilogue name a part of a tensor.
#pragma once

#include <algorithm>

#include "core/steps.h"

namespace convfuse::cpu {

// Some channels of one sample, counted over all groups.
struct Channels {
  Index sample = 0;
  Index first = 0;
  Index count = 0;

  // At most `most` of them, after skipping some.
  [[nodiscard]] Channels part(Index skipped, Index most) const {
    return {.sample = sample, .first = first + skipped, .count = std::min(most, count - skipped)};
  }
  // Of the first one's first pixel.
  [[nodiscard]] Index offset(const Strides& strides) const { return sample * strides.batch + first * strides.channel; }
};

}  // namespace convfuse::cpu

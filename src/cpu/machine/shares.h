// Cuts a count into parts.
#pragma once

#include <algorithm>

#include "core/arithmetic.h"

namespace convfuse::cpu {

constexpr double real(Index value) { return static_cast<double>(value); }

// The size of the fewest, most nearly equal parts of `total` that have at most `limit` each.
constexpr Index even_part(Index total, Index limit) {
  return ceil_div(total, ceil_div(total, std::max<Index>(limit, 1)));
}

struct Share {
  Index first = 0;
  Index count = 0;
};

}  // namespace convfuse::cpu

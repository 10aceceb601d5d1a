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

// One of so many parts of `total` that differ by one at most. The longer ones come last.
constexpr Share even_share(Index total, Index parts, Index part) {
  const Index size = total / parts;
  const Index shorter = parts - total % parts;
  return {part * size + std::max<Index>(part - shorter, 0), size + (part < shorter ? 0 : 1)};
}

// The count in [first, last] that costs least, and the first of them if several do.
template <typename Cost>
Index cheapest_count(Index first, Index last, Cost cost) {
  Index best = first;
  double least = first < last ? cost(first) : 0;
  for (Index count = first + 1; count <= last; ++count) {
    const double its = cost(count);
    if (its < least) best = count;
    least = std::min(least, its);
  }
  return best;
}

}  // namespace convfuse::cpu

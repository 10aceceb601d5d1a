#include "core/graph/arena.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/backend.h"

namespace convfuse::graph {

// Largest first, each at the lowest offset that is free for all of its time. Small leases then fill gaps and make none.
// The work follows the number of pairs that are in use together.
Arena place(const std::vector<Lease>& leases) {
  const auto sorted = [&](auto key) {
    std::vector<std::size_t> order(leases.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(key(leases[i]), i); });
    return order;
  };
  std::vector<std::vector<std::size_t>> placed_before(leases.size());  // of those that it is in use with
  const std::vector<std::size_t> by_time = sorted([](const Lease& lease) { return lease.first; });
  for (auto a = by_time.begin(); a != by_time.end(); ++a) {
    for (auto b = a + 1; b != by_time.end() && leases[*b].first <= leases[*a].last; ++b) {
      const bool a_first = std::pair(-leases[*a].bytes, *a) < std::pair(-leases[*b].bytes, *b);
      placed_before[a_first ? *b : *a].push_back(a_first ? *a : *b);
    }
  }

  Arena arena{.offsets = std::vector<Index>(leases.size())};
  const auto room = [&](std::size_t i) { return round_up(leases[i].bytes, kWorkspaceAlignment); };
  for (const std::size_t i : sorted([](const Lease& lease) { return -lease.bytes; })) {
    std::ranges::sort(placed_before[i], {}, [&](std::size_t other) { return arena.offsets[other]; });
    Index& offset = arena.offsets[i];
    for (const std::size_t other : placed_before[i]) {
      if (offset + room(i) <= arena.offsets[other]) break;
      offset = std::max(offset, arena.offsets[other] + room(other));
    }
    arena.bytes = std::max(arena.bytes, offset + room(i));
    if (arena.bytes > 4 * kMaxSize) refuse_overflow("the number of floats in the workspace");
  }
  return arena;
}

}  // namespace convfuse::graph

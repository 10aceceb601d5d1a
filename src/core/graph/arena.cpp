#include "core/graph/arena.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/backend.h"

namespace convfuse::graph {

// Largest first, each at the lowest offset that is free for all of its time. Small leases then fill gaps and make none.
Arena place(const std::vector<Lease>& leases) {
  std::vector<std::size_t> order(leases.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return leases[i].bytes; });

  struct Block {
    Index begin = 0;
    Index end = 0;
    int first = 0;
    int last = 0;
  };
  std::vector<Block> blocks;  // by offset. One scan of a flat list is quicker than any index of a few thousand
  Arena arena{.offsets = std::vector<Index>(leases.size())};
  for (const std::size_t i : order) {
    const Lease& lease = leases[i];
    const Index room = round_up(lease.bytes, kWorkspaceAlignment);
    Index offset = 0;
    for (auto block = blocks.begin(); block != blocks.end() && block->begin < offset + room; ++block) {
      if (block->first <= lease.last && lease.first <= block->last) offset = std::max(offset, block->end);
    }
    blocks.insert(std::ranges::upper_bound(blocks, offset, {}, &Block::begin),
                  {offset, offset + room, lease.first, lease.last});
    arena.offsets[i] = offset;
    arena.bytes = std::max(arena.bytes, offset + room);
    if (arena.bytes > 4 * kMaxSize) refuse_overflow("the number of floats in the workspace");
  }
  return arena;
}

}  // namespace convfuse::graph

// Collects the cache lines that a block will soon need, for a product to fetch while it multiplies.
// Blocks touch hundreds of short rows, which the hardware's prefetchers do not follow.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cpu/machine/buffers.h"

namespace convfuse::cpu {

class Prefetcher {
 public:
  static constexpr Index kCapacity = 2048;

  struct Side {
    Index count = 1;
    Index step = 0;
  };

  explicit Prefetcher(PrefetchQueue::Range* storage) : storage_(storage), end_(storage) {}

  void clear() {
    end_ = storage_;
    lines_ = 0;
  }

  // A rectangle of elements, of which one side should be dense. Rows past the capacity are dropped.
  void add(const float* first, Side rows, Side columns) {
    if (rows.count > 1 && (columns.count == 1 || rows.step < columns.step)) std::swap(rows, columns);
    if (columns.step > kLineFloats && columns.count > 1) return;
    Index length = (columns.count - 1) * columns.step + 1;
    if (rows.step < length + kLineFloats) {
      length += (rows.count - 1) * rows.step;
      rows.count = 1;
    }
    if (length <= kShortRow && rows.count > 1 && rows.step % kLineFloats == 0) {
      const Index before = floats_before(first);
      for (Index column = -before; column < length; column += kLineFloats)
        push({first + column, rows.count, rows.step});
      return;
    }
    for (Index row = 0; row < rows.count && !full(); ++row) {
      const float* from = first + row * rows.step;
      const Index before = floats_before(from);
      push({from - before, (before + length - 1) / kLineFloats + 1});
    }
  }

  // Evenly spaced lines.
  void push(PrefetchQueue::Range range) {
    if (full()) return;
    range.lines = std::min(range.lines, kMostLines);
    *end_++ = range;
    lines_ += range.lines;
  }

  // Spreads the lines over this many register tiles and rows.
  PrefetchQueue* spread(Index steps) {
    queue_ = {.range = storage_, .end = end_, .per_step = lines_ / std::max<Index>(steps, 1) + 1};
    return &queue_;
  }

 private:
  static constexpr Index kMostLines = 6144;  // more would push each other out of the cache
  static constexpr Index kShortRow = 3 * kLineFloats;

  // Those in the same cache line.
  static Index floats_before(const float* element) {
    return static_cast<Index>(reinterpret_cast<std::uintptr_t>(element) / kFloat % kLineFloats);
  }
  [[nodiscard]] bool full() const { return end_ == storage_ + kCapacity || lines_ >= kMostLines; }

  PrefetchQueue::Range* storage_;
  PrefetchQueue::Range* end_;
  Index lines_ = 0;
  PrefetchQueue queue_;
};

}  // namespace convfuse::cpu

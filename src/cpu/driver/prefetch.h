// Collects the cache lines that a block will soon need, for a product to fetch while it multiplies.
// Blocks touch hundreds of short rows, which the hardware's prefetchers do not follow.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/types.h"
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
  void add(const float* first, Side rows, Side columns) { add<float>(first, rows, columns); }
  void add(Type type, const void* first, Side rows, Side columns) {
    type == Type::kFloat32 ? add<float>(first, rows, columns) : add<std::uint16_t>(first, rows, columns);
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
  static constexpr Index kShortRow = 3;      // lines

  template <typename Element>
  void add(const void* data, Side rows, Side columns) {
    constexpr Index kLine = kLineFloats * kFloat / sizeof(Element);
    const auto* first = static_cast<const Element*>(data);
    const auto before = [](const Element* element) {  // those in the same cache line
      return static_cast<Index>(reinterpret_cast<std::uintptr_t>(element) / sizeof(Element) % kLine);
    };
    if (rows.count > 1 && (columns.count == 1 || rows.step < columns.step)) std::swap(rows, columns);
    if (columns.step > kLine && columns.count > 1) return;
    Index length = (columns.count - 1) * columns.step + 1;
    if (rows.step < length + kLine) {
      length += (rows.count - 1) * rows.step;
      rows.count = 1;
    }
    if (length <= kShortRow * kLine && rows.count > 1 && rows.step % kLine == 0) {
      for (Index column = -before(first); column < length; column += kLine)
        push({reinterpret_cast<const float*>(first + column), rows.count, rows.step / kLine * kLineFloats});
      return;
    }
    for (Index row = 0; row < rows.count && !full(); ++row) {
      const Element* from = first + row * rows.step;
      push({reinterpret_cast<const float*>(from - before(from)), (before(from) + length - 1) / kLine + 1});
    }
  }

  [[nodiscard]] bool full() const { return end_ == storage_ + kCapacity || lines_ >= kMostLines; }

  PrefetchQueue::Range* storage_;
  PrefetchQueue::Range* end_;
  Index lines_ = 0;
  PrefetchQueue queue_;
};

}  // namespace convfuse::cpu

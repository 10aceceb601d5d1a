// Collects the cache lines that a block will soon need, for a product to fetch while it multiplies.
// Blocks touch hundreds of short rows, which the hardware's prefetchers do not follow.
#pragma once

#include <cstdint>

#include "cpu/target.h"

namespace convfuse::cpu {

class Prefetcher {
 public:
  static constexpr Index kCapacity = 6144;

  explicit Prefetcher(const float** storage) : storage_(storage), end_(storage) {}

  void clear() { end_ = storage_; }

  // A rectangle of elements, of which one side should be dense. Lines past the capacity are dropped.
  void add(const float* first, Index rows, Index row_step, Index columns, Index column_step) {
    if (rows > 1 && (columns == 1 || row_step < column_step)) {
      std::swap(rows, columns);
      std::swap(row_step, column_step);
    }
    if (column_step > kLineFloats && columns > 1) return;
    Index length = (columns - 1) * column_step + 1;
    if (row_step < length + kLineFloats) {
      length += (rows - 1) * row_step;
      rows = 1;
    }
    for (Index row = 0; row < rows; ++row) {
      const float* from = first + row * row_step;
      const auto before = static_cast<Index>(reinterpret_cast<std::uintptr_t>(from) / kFloat % kLineFloats);
      const Index lines = std::min((before + length - 1) / kLineFloats + 1, storage_ + kCapacity - end_);
      for (Index line = 0; line < lines; ++line) end_[line] = from - before + line * kLineFloats;
      end_ += lines;
    }
  }

  // Spreads the lines over this many register tiles.
  PrefetchQueue* spread(Index tiles) {
    queue_ = {.next = storage_, .end = end_, .per_tile = (end_ - storage_) / std::max<Index>(tiles, 1) + 1};
    return &queue_;
  }

 private:
  const float** storage_;
  const float** end_;
  PrefetchQueue queue_;
};

}  // namespace convfuse::cpu

// Places arrays in the workspace, and spaces their rows to suit the caches.
#pragma once

#include <cstddef>

#include "cpu/kernels/kernels.h"

namespace convfuse::cpu {

inline constexpr Index kFloat = sizeof(float);

// Pitches of an odd number of cache lines keep the rows of a buffer out of each other's cache sets.
constexpr Index odd_lines(Index floats) { return (ceil_div(floats, kLineFloats) | 1) * kLineFloats; }

// An array's place in a buffer that is laid out when planning and supplied when running.
template <typename T>
struct Slot {
  std::size_t offset = 0;
  [[nodiscard]] T* in(std::byte* buffer) const { return reinterpret_cast<T*>(buffer + offset); }
};

// Hands out the slots of one buffer.
class BufferMap {
 public:
  // Leaves room after each array for the kernels that work in whole vectors.
  template <typename T>
  Slot<T> reserve(Index count) {
    const Slot<T> slot{static_cast<std::size_t>(bytes_)};
    const Index size = checked_product({count, sizeof(T)}, "the size of the workspace");
    bytes_ += round_up(size + kMaxLanes * kFloat, kLineFloats * kFloat);
    return slot;
  }
  [[nodiscard]] Index bytes() const { return bytes_; }

 private:
  Index bytes_ = 0;
};

}  // namespace convfuse::cpu

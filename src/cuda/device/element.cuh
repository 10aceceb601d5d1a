// The types of the values that the tensor cores multiply, and arrays of values in shared memory.
#pragma once

#include "ptx/math.cuh"

namespace convfuse::device {

// Floats in memory, which are rounded on their way into a product.
struct Tf32 {
  using Stored = float;
  static constexpr int kDepth = 8;                     // the k of one product
  static constexpr int kVector = 16 / sizeof(Stored);  // in the widest copy
  static CONVFUSE_INLINE Word operand(Stored value) { return ptx::round_to_tf32(value); }
};

// Like a pointer, it counts in values.
template <typename T>
struct Shared {
  SharedAddress address;

  CONVFUSE_INLINE Shared operator+(int count) const { return {address + count * static_cast<int>(sizeof(T))}; }
};

}  // namespace convfuse::device

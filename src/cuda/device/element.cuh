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

  // From the words in memory to those of a product.
  static CONVFUSE_INLINE void prepare(Word (&words)[4]) {
#pragma unroll
    for (Word& word : words) word = operand(__uint_as_float(word));
  }
};

// Bf16 or Fp16.
template <typename T>
struct Narrow {
  using Stored = T;
  static constexpr int kVector = 16 / sizeof(Stored);
  static CONVFUSE_INLINE void prepare(Word (&)[4]) {}
};

// Like a pointer, it counts in values.
template <typename T>
struct Shared {
  SharedAddress address;

  CONVFUSE_INLINE Shared operator+(int count) const { return {address + count * static_cast<int>(sizeof(T))}; }
};

}  // namespace convfuse::device

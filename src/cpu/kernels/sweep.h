// The loop that every one-dimensional transform runs in, and the transform of weights by a matrix.
#pragma once

#include "cpu/kernels/simd.h"

namespace convfuse::cpu::CONVFUSE_ISA {

// One moving pointer, where the compiler would keep many offsets on the stack.
template <typename Float>
struct Cursor {
  Float* place;
  Index step;

  CONVFUSE_INLINE Float* next() {
    Float* current = place;
    place += step;
    __asm__("" : "+r"(place));
    return current;
  }
};

// Calls `line(from, to)` with the first element of each line, a vector at a time.
template <typename Line>
CONVFUSE_INLINE void for_lines(const Sweep& sweep, const float* from, float* to, Index vectors, Line line) {
  const Sweep::Loop outer = sweep.outer;
  const Sweep::Loop across{vectors, kLanes, kLanes};
  // A short innermost loop would cost as much as its transforms.
  const bool few_vectors = vectors < 4 && vectors < sweep.inner.count;
  const Sweep::Loop middle = few_vectors ? across : sweep.inner;
  const Sweep::Loop inner = few_vectors ? sweep.inner : across;
  for (Index k = 0; k < outer.count; ++k) {
    for (Index j = 0; j < middle.count; ++j) {
      Cursor<const float> source{from + k * outer.from + j * middle.from, inner.from};
      Cursor<float> target{to + k * outer.to + j * middle.to, inner.to};
      for (Index left = inner.count; left > 0; --left) line(source.next(), target.next());
    }
  }
}

inline void transform_weights(const Sweep& sweep, const float* from, float* to, Index vectors) {
  constexpr int kAtOnce = 4;
  for_lines(sweep, from, to, vectors, [&](const float* source, float* target) CONVFUSE_LAMBDA {
    for (Index first = 0; first < sweep.outputs; first += kAtOnce) {
      Index rows[kAtOnce];  // the last may repeat
      Vec sums[kAtOnce] = {};
      unroll<kAtOnce>([&](auto i) CONVFUSE_LAMBDA { rows[i.value] = smaller(first + i.value, sweep.outputs - 1); });
      for (Index t = 0; t < sweep.inputs; ++t) {
        const Vec tap = load(source + t * sweep.from_step);
        unroll<kAtOnce>(
            [&](auto i) CONVFUSE_LAMBDA { sums[i.value] += tap * sweep.matrix[rows[i.value] * sweep.matrix_row + t]; });
      }
      unroll<kAtOnce>([&](auto i) CONVFUSE_LAMBDA { store(target + rows[i.value] * sweep.to_step, sums[i.value]); });
    }
  });
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

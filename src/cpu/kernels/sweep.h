// The loop that every one-dimensional transform runs in, and the transform of weights by a matrix.
#pragma once

#include "cpu/kernels/simd.h"

namespace convfuse::cpu::CONVFUSE_ISA {

// Calls `line(from, to)` with the first element of each line, a vector at a time.
template <typename Line>
CONVFUSE_INLINE void for_lines(const Sweep& sweep, const float* from, float* to, Index vectors, Line line) {
  for (Index outer = 0; outer < sweep.outer.count; ++outer) {
    for (Index inner = 0; inner < sweep.inner.count; ++inner) {
      const float* source = from + outer * sweep.outer.from + inner * sweep.inner.from;
      float* target = to + outer * sweep.outer.to + inner * sweep.inner.to;
      for (Index i = 0; i < vectors * kLanes; i += kLanes) line(source + i, target + i);
    }
  }
}

// Reads or writes the elements of a line in order, through one moving pointer.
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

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

template <int kInputs>
void transform_few_weights(const Sweep& sweep, const float* from, float* to, Index vectors) {
  for_lines(sweep, from, to, vectors, [&](const float* source, float* target) CONVFUSE_LAMBDA {
    Vec taps[kInputs];
    unroll<kInputs>([&](auto t) CONVFUSE_LAMBDA { taps[t.value] = load(source + t.value * sweep.from_step); });
    const float* row = sweep.matrix;
    for (Index i = 0; i < sweep.outputs; ++i, row += sweep.matrix_row, target += sweep.to_step) {
      Vec sum = taps[0] * row[0];
      unroll<kInputs - 1>([&](auto t) CONVFUSE_LAMBDA { sum += taps[t.value + 1] * row[t.value + 1]; });
      store(target, sum);
    }
  });
}

inline void transform_weights(const Sweep& sweep, const float* from, float* to, Index vectors) {
  constexpr int kFew = 6;
  if (sweep.inputs >= 1 && sweep.inputs <= kFew) {
    with_constant<1, kFew>(sweep.inputs, [&](auto n) { transform_few_weights<n.value>(sweep, from, to, vectors); });
    return;
  }
  for_lines(sweep, from, to, vectors, [&](const float* source, float* target) CONVFUSE_LAMBDA {
    for (Index i = 0; i < sweep.outputs; ++i) {
      const float* row = sweep.matrix + i * sweep.matrix_row;
      Vec sum = {};
      for (Index t = 0; t < sweep.inputs; ++t) sum += load(source + t * sweep.from_step) * row[t];
      store(target + i * sweep.to_step, sum);
    }
  });
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

// The product with pixels in the lanes, for one output channel: a register tile is some rows by one vector.
// A column of weights stays in registers while input rows slide past it, so each load serves up to kHeight taps.
// AVX2 registers: 8 accumulators + 7 weights + 1 input = 16.
#pragma once

#include "cpu/kernels/simd.h"

namespace convfuse::cpu::CONVFUSE_ISA {

template <int kRows, int kHeight>
CONVFUSE_INLINE void add_column(Vec (&sums)[kRows], const float* input, Index input_row, const float* weights,
                                Index weight_row) {
  Vec column[kHeight];
  unroll<kHeight>([&](auto tap) CONVFUSE_LAMBDA { column[tap.value] = splat(weights[tap.value * weight_row]); });
  unroll<kRows + kHeight - 1>([&](auto row) CONVFUSE_LAMBDA {
    const Vec value = kHeight == 1 ? load(input) : in_register(load(input));
    input += input_row;
    __asm__("" : "+r"(input));  // one moving pointer; the compiler would keep an offset for each row, on the stack
    unroll<kHeight>([&](auto tap) CONVFUSE_LAMBDA {
      constexpr int kTarget = decltype(row)::value - tap.value;
      if constexpr (kTarget >= 0 && kTarget < kRows)
        sums[kTarget] = multiply_add(value, column[tap.value], sums[kTarget]);
    });
  });
}

template <int kRows, int kHeight>
__attribute__((noinline)) void multiply_plane_tiles(const PlaneProduct& job) {
  for (Index row = 0; row < job.rows; row += kRows) {
    for (Index x = 0; x < job.vectors * kLanes; x += kLanes) {
      prefetch_some(*job.prefetch);
      Vec sums[kRows] = {};
      for (Index channel = 0; channel < job.channels; ++channel) {
        const float* input = job.input + channel * job.input_channel + row * job.input_row + x;
        const float* weights = job.weights + channel * job.weight_channel;
        for (const TapColumn* column = job.columns; column != job.columns + job.column_count; ++column) {
          add_column<kRows, kHeight>(sums, input + column->input, job.input_row, weights + column->weight,
                                     job.weight_row);
        }
      }
      float* output = job.output + row * job.output_row + x;
      unroll<kRows>([&](auto i) CONVFUSE_LAMBDA {
        store(output, job.accumulate ? sums[i.value] + load(output) : sums[i.value]);
        output += job.output_row;
      });
    }
  }
}

inline void multiply_plane(const PlaneProduct& job) {
  with_constant<1, kMaxColumnHeight>(job.height, [&](auto height) {
    unroll<sizeof(kPlaneTileRows) / sizeof(Index)>([&](auto choice) {
      constexpr int kRows = kPlaneTileRows[choice.value];
      if (job.tile_rows == kRows) multiply_plane_tiles<kRows, decltype(height)::value>(job);
    });
  });
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

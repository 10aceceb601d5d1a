// The product that slides a row of taps along a row of inputs. Compiled once for each instruction set.
// A register tile is neighbouring pixels by one vector of output channels. The row's weights stay in registers, and
// each input is loaded once for all the taps that reach it. Columns of padding are skipped.
// AVX2 registers: 8 accumulators + 7 weights + 1 input = 16.
#include "cpu/kernels/finish_tile.h"
#include "cpu/kernels/tile_products.h"

namespace convfuse::cpu::CONVFUSE_ISA {
namespace {

template <int kTaps, int kStep, bool kShared>
struct Form {
  static constexpr int kWidth = kTaps;
  static constexpr int kStride = kStep;
  static constexpr bool kSharesInput = kShared;  // among the lanes
};

// The columns that are not padding. Addresses are integers, since those of the others may lie outside the input.
struct Columns {
  Index pitch;  // bytes
  Index first;
  Index end;
};

template <typename F, int kPixels>
CONVFUSE_INLINE void add_tap_row(Tile<kPixels, 1>& tile, std::uintptr_t input, Columns columns, const float* weights) {
  constexpr int kLastStart = (kPixels - 1) * F::kStride;
  Vec taps[F::kWidth];
  unroll<F::kWidth>([&](auto t) CONVFUSE_LAMBDA { taps[t.value] = in_register(load(weights + t.value * kLanes)); });
  unroll<kLastStart + F::kWidth>([&](auto column) CONVFUSE_LAMBDA {
    constexpr int kColumn = column.value;
    if constexpr (kColumn % 3 == 0) {  // an address reaches three columns
      if constexpr (kColumn > 0) input += 3 * columns.pitch;
      __asm__("" : "+r"(input), "+r"(columns.pitch));
    }
    if (kColumn < F::kWidth - 1 && __builtin_expect(kColumn < columns.first, 0)) return;
    if (kColumn > kLastStart && __builtin_expect(kColumn >= columns.end, 0)) return;
    const auto* from = reinterpret_cast<const float*>(input + kColumn % 3 * columns.pitch);
    const Vec value = in_register(F::kSharesInput ? splat(*from) : load(from));
    unroll<kPixels>([&](auto p) CONVFUSE_LAMBDA {
      constexpr int kTap = kColumn - p.value * F::kStride;
      if constexpr (kTap >= 0 && kTap < F::kWidth) {
        tile.sums[p.value][0] = multiply_add(value, taps[kTap], tile.sums[p.value][0]);
      }
    });
  });
}

template <typename F, int kPixels>
__attribute__((noinline)) void multiply_tiles(const SlidingProduct& job) {
  constexpr Index kBytes = sizeof(float);
  const Bounded bounded(job.to);
  const Columns columns{.pitch = job.input_column * kBytes, .first = job.first_column, .end = job.end_column};
  const TapRow* const end = job.tap_rows + job.tap_row_count;
  for (Index row = 0; row < job.rows; ++row) {
    const std::uintptr_t row_input =
        reinterpret_cast<std::uintptr_t>(job.input) + row * job.input_row * kBytes - columns.first * columns.pitch;
    const float* weights = job.weights;
    for (Index vector = 0; vector < job.vectors; ++vector, weights += job.vector_weights) {
      const Index channel = smaller(vector * kLanes, job.last_vector);
      const std::uintptr_t input = row_input + (F::kSharesInput ? job.vector_inputs[vector] : channel) * kBytes;
      Tile<kPixels, 1> tile;
      for (const TapRow* taps = job.tap_rows; taps != end; ++taps) {
        add_tap_row<F>(tile, input + taps->input * kBytes, columns, weights + taps->weight);
      }
      finish_tile(tile, job.to, bounded, channel, row * job.output_row + channel, job.to.output_row, 0);
    }
  }
}

}  // namespace

void multiply_sliding(const SlidingProduct& job) {
  with_constant<1, 3>(job.width / 2, [&](auto half) {
    with_constant<0, 3>((job.stride - 1) * 2 + (job.vector_inputs != nullptr ? 1 : 0), [&](auto kind) {
      using F = Form<2 * decltype(half)::value + 1, kind.value / 2 + 1, kind.value % 2 == 1>;
      with_constant<1, kSlidingPixels>(job.pixels, [&](auto pixels) { multiply_tiles<F, pixels.value>(job); });
    });
  });
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

// Winograd's transforms of inputs, weights and results, generated from the points in winograd_points.h.
#pragma once

#include "cpu/kernels/sweep.h"
#include "cpu/transform/winograd_points.h"

namespace convfuse::cpu::CONVFUSE_ISA {

template <int kSize>
inline constexpr WinogradPoints kPoints = winograd_points(kSize);

// The sum of basis[kRow][i] * x[i] / basis[kRow][kTop] over i = kTop, kTop - 2, and so on.
template <int kSize, int kRow, int kTop>
CONVFUSE_INLINE Vec alternate_terms(const Vec (&x)[kSize]) {
  Vec sum = x[kTop];
  unroll<kTop / 2>([&](auto term) CONVFUSE_LAMBDA {
    constexpr int kIndex = kTop - 2 * (term.value + 1);
    constexpr float kFactor = kPoints<kSize>.basis[kRow][kIndex] / kPoints<kSize>.basis[kRow][kTop];
    if constexpr (kFactor != 0) sum += kFactor * x[kIndex];
  });
  return sum;
}

template <int kSize>
void winograd_input(const Sweep& sweep, const float* from, float* to, Index vectors) {
  for_lines(sweep, from, to, vectors, [&](const float* source, float* target) CONVFUSE_LAMBDA {
    Vec x[kSize];
    Cursor<const float> in{source, sweep.from_step};
    unroll<kSize>([&](auto i) CONVFUSE_LAMBDA { x[i.value] = in_register(load(in.next())); });
    Cursor<float> out{target, sweep.to_step};
    // The rows of +a and -a are (x + a) Q and (x - a) Q, for a polynomial Q that is even or odd.
    unroll<kPoints<kSize>.pairs>([&](auto pair) CONVFUSE_LAMBDA {
      constexpr float kPoint = kPoints<kSize>.point[2 * pair.value];
      const Vec high = alternate_terms<kSize, 2 * pair.value, kSize - 2>(x);
      const Vec low = alternate_terms<kSize, 2 * pair.value, kSize - 3>(x);
      store(out.next(), high + kPoint * low);
      store(out.next(), high - kPoint * low);
    });
    if constexpr (kSize % 2 == 0) store(out.next(), alternate_terms<kSize, kSize - 2, kSize - 2>(x));
    store(out.next(), alternate_terms<kSize, kSize - 1, kSize - 1>(x));
  });
}

template <int kSize, int kResults>
void winograd_results(const Sweep& sweep, const float* from, float* to, Index vectors) {
  constexpr int kPairs = kPoints<kSize>.pairs;
  for_lines(sweep, from, to, vectors, [&](const float* source, float* target) CONVFUSE_LAMBDA {
    Vec by_parity[2][kPairs];
    Cursor<const float> in{source, sweep.from_step};
    unroll<kPairs>([&](auto pair) CONVFUSE_LAMBDA {
      const Vec plus = in_register(load(in.next()));
      const Vec minus = in_register(load(in.next()));
      by_parity[0][pair.value] = plus + minus;
      by_parity[1][pair.value] = plus - minus;
    });
    Cursor<float> out{target, sweep.to_step};
    unroll<kResults>([&](auto result) CONVFUSE_LAMBDA {
      constexpr int kPower = result.value;
      Vec sum = splat(-0.0F);  // the compiler drops the addition of this
      if constexpr ((kPower == 0 && kSize % 2 == 0) || kPower == kResults - 1) sum = load(in.next());
      unroll<kPairs>([&](auto pair) CONVFUSE_LAMBDA {
        constexpr float kFactor = kPoints<kSize>.power[2 * pair.value][kPower];
        sum += kFactor * by_parity[kPower % 2][pair.value];
      });
      store(out.next(), sum);
    });
  });
}

template <int kSize, int kTaps>
void winograd_weights(const Sweep& sweep, const float* from, float* to, Index vectors) {
  for_lines(sweep, from, to, vectors, [&](const float* source, float* target) CONVFUSE_LAMBDA {
    Vec taps[kTaps];
    Cursor<const float> in{source, sweep.from_step};
    unroll<kTaps>([&](auto t) CONVFUSE_LAMBDA { taps[t.value] = in_register(load(in.next())); });
    Cursor<float> out{target, sweep.to_step};
    unroll<kPoints<kSize>.pairs>([&](auto pair) CONVFUSE_LAMBDA {
      Vec by_parity[2] = {splat(-0.0F), splat(-0.0F)};
      unroll<kTaps>([&](auto t) CONVFUSE_LAMBDA {
        constexpr int kPoint = 2 * decltype(pair)::value;
        constexpr float kFactor = kPoints<kSize>.power[kPoint][t.value] / kPoints<kSize>.at_point[kPoint];
        by_parity[t.value % 2] += kFactor * taps[t.value];
      });
      store(out.next(), by_parity[0] + by_parity[1]);
      store(out.next(), kSize % 2 == 0 ? by_parity[0] - by_parity[1] : by_parity[1] - by_parity[0]);
    });
    if constexpr (kSize % 2 == 0) {
      constexpr float kFactor = 1 / kPoints<kSize>.at_point[kSize - 2];
      store(out.next(), kFactor * taps[0]);
    }
    store(out.next(), taps[kTaps - 1]);
  });
}

inline TransformKernels winograd(Index size, Index taps) {
  SweepKernel kernels[3] = {};
  with_constant<kMinWinogradSize, kMaxWinogradSize>(size, [&](auto points) {
    constexpr int kSize = points.value;
    with_constant<2, kSize - 1>(taps, [&](auto width) {
      kernels[0] = winograd_input<kSize>;
      kernels[1] = winograd_results<kSize, kSize + 1 - width.value>;
      kernels[2] = winograd_weights<kSize, width.value>;
    });
  });
  return {kernels[0], kernels[1], kernels[2]};
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

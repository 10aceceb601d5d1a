// The Fourier transform of 16 or 32 real inputs, arranged so that it needs only real products.
//
// The points are the two real frequencies, then three for each complex one. With input a + bi and weight c + di they
// hold (a + b) c, a (d - c) and b (c + d): the first less the third is the product's real part, and the first plus the
// second its imaginary part. The weights' matrix carries the scale of the inverse.
#pragma once

#include "cpu/kernels/sweep.h"

namespace convfuse::cpu::CONVFUSE_ISA {

// The cosine of `fraction` of a turn, for at most a quarter.
consteval float cosine(double fraction) {
  const double angle = 2 * 3.14159265358979323846 * fraction;
  double sum = 0;
  double term = 1;
  for (int i = 1; i < 30; i += 2) {
    sum += term;
    term *= -angle * angle / (i * (i + 1));
  }
  return static_cast<float>(sum);
}

// Frequencies 0 to kSize / 2 of a real signal. The first and the last have no imaginary part.
template <int kSize>
struct Spectrum {
  Vec real[kSize / 2 + 1];
  Vec imaginary[kSize / 2 + 1];
};

// Calls `body(k, cosine, sine)` for each frequency strictly between 0 and kSize / 4.
template <int kSize, typename Body>
CONVFUSE_INLINE void for_twiddles(Body body) {
  unroll<kSize / 4 - 1>([&](auto i) CONVFUSE_LAMBDA {
    constexpr double kFraction = (i.value + 1.0) / kSize;
    body(i.value + 1, cosine(kFraction), cosine(0.25 - kFraction));
  });
}

template <int kSize>
CONVFUSE_INLINE void analyse(const float* x, Index step, Spectrum<kSize>& whole) {
  if constexpr (kSize == 2) {
    whole.real[0] = load(x) + load(x + step);
    whole.real[1] = load(x) - load(x + step);
  } else {
    Spectrum<kSize / 2> even;
    Spectrum<kSize / 2> odd;
    analyse(x, 2 * step, even);
    analyse(x + step, 2 * step, odd);
    whole.real[0] = even.real[0] + odd.real[0];
    whole.real[kSize / 2] = even.real[0] - odd.real[0];
    whole.real[kSize / 4] = even.real[kSize / 4];
    whole.imaginary[kSize / 4] = -odd.real[kSize / 4];
    for_twiddles<kSize>([&](int k, float c, float s) CONVFUSE_LAMBDA {
      const Vec real = c * odd.real[k] + s * odd.imaginary[k];
      const Vec imaginary = c * odd.imaginary[k] - s * odd.real[k];
      whole.real[k] = even.real[k] + real;
      whole.imaginary[k] = imaginary + even.imaginary[k];
      whole.real[kSize / 2 - k] = even.real[k] - real;
      whole.imaginary[kSize / 2 - k] = imaginary - even.imaginary[k];
    });
  }
}

// The inverse of `analyse`, times kSize. Calls `put(index, value)` for the elements `first`, `first + step`, ...
template <int kSize, typename Put>
CONVFUSE_INLINE void synthesise(const Spectrum<kSize>& whole, int first, int step, Put put) {
  if constexpr (kSize == 2) {
    put(first, whole.real[0] + whole.real[1]);
    put(first + step, whole.real[0] - whole.real[1]);
  } else {
    Spectrum<kSize / 2> even;
    Spectrum<kSize / 2> odd;
    even.real[0] = whole.real[0] + whole.real[kSize / 2];
    odd.real[0] = whole.real[0] - whole.real[kSize / 2];
    even.real[kSize / 4] = 2 * whole.real[kSize / 4];
    odd.real[kSize / 4] = -2 * whole.imaginary[kSize / 4];
    for_twiddles<kSize>([&](int k, float c, float s) CONVFUSE_LAMBDA {
      const int mirror = kSize / 2 - k;
      const Vec real = whole.real[k] - whole.real[mirror];
      const Vec imaginary = whole.imaginary[k] + whole.imaginary[mirror];
      even.real[k] = whole.real[k] + whole.real[mirror];
      even.imaginary[k] = whole.imaginary[k] - whole.imaginary[mirror];
      odd.real[k] = c * real - s * imaginary;
      odd.imaginary[k] = c * imaginary + s * real;
    });
    synthesise(even, first, 2 * step, put);
    synthesise(odd, first + step, 2 * step, put);
  }
}

template <int kSize>
void fourier_input(const Sweep& sweep, const float* from, float* to, Index vectors) {
  for_lines(sweep, from, to, vectors, [&](const float* source, float* target) CONVFUSE_LAMBDA {
    Spectrum<kSize> spectrum;
    analyse(source, sweep.from_step, spectrum);
    Cursor<float> out{target, sweep.to_step};
    store(out.next(), spectrum.real[0]);
    store(out.next(), spectrum.real[kSize / 2]);
    unroll<kSize / 2 - 1>([&](auto i) CONVFUSE_LAMBDA {
      store(out.next(), spectrum.real[i.value + 1] + spectrum.imaginary[i.value + 1]);
      store(out.next(), spectrum.real[i.value + 1]);
      store(out.next(), spectrum.imaginary[i.value + 1]);
    });
  });
}

template <int kSize>
void fourier_result(const Sweep& sweep, const float* from, float* to, Index vectors) {
  for_lines(sweep, from, to, vectors, [&](const float* source, float* target) CONVFUSE_LAMBDA {
    Spectrum<kSize> spectrum;
    Cursor<const float> in{source, sweep.from_step};
    spectrum.real[0] = load(in.next());
    spectrum.real[kSize / 2] = load(in.next());
    unroll<kSize / 2 - 1>([&](auto i) CONVFUSE_LAMBDA {
      const Vec shared = load(in.next());
      spectrum.imaginary[i.value + 1] = shared + load(in.next());
      spectrum.real[i.value + 1] = shared - load(in.next());
    });
    synthesise(spectrum, 0, 1, [&](int index, Vec value) CONVFUSE_LAMBDA {
      if (index < sweep.outputs) store(target + index * sweep.to_step, value);
    });
  });
}

inline TransformKernels fourier(Index size) {
  if (size == 16) return {fourier_input<16>, fourier_result<16>, nullptr};
  return {fourier_input<32>, fourier_result<32>, nullptr};
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

// The functions of a Batch `B` that the operations' formulas are made of. All keep NaN.
// The polynomials are minimax fits; each is good to about one fp32 rounding on its interval.
#pragma once

#include <numbers>

#include "cpu/kernels/batch.h"

namespace convfuse::cpu::CONVFUSE_ISA {

CONVFUSE_INLINE Vec magnitude(Vec x) { return reinterpret_cast<Vec>(reinterpret_cast<Bits>(x) & 0x7FFFFFFFU); }

template <int kCount>
CONVFUSE_INLINE Batch<kCount> magnitude(const Batch<kCount>& x) {
  return each([](Vec v) CONVFUSE_LAMBDA { return magnitude(v); }, x);
}

// Lowest power first.
template <typename B, typename... Rest>
CONVFUSE_INLINE B polynomial(const B& x, float first, float second, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return x * second + first;
  } else {
    return polynomial(x, second, rest...) * x + first;
  }
}

// A value as scale * (1 + fraction).
template <typename B>
struct Scaled {
  B scale;
  B fraction;
};

// Adding this to a value in [-127, 128] rounds it to an integer, and leaves that in the low bits as a biased exponent.
inline constexpr float kRounder = 0x1.8p23F + 127;

// Two to the power of such a sum: zero and infinity at the two ends.
template <typename B>
CONVFUSE_INLINE B power_of_two(const B& rounded) {
  return each([](Vec x) CONVFUSE_LAMBDA { return reinterpret_cast<Vec>(reinterpret_cast<Bits>(x) << 23); }, rounded);
}

inline constexpr double kLn2 = std::numbers::ln2;
inline constexpr float kLog2OfE = std::numbers::log2e_v<float>;

// x - octaves * ln 2, with ln 2 in two parts.
template <typename B>
CONVFUSE_INLINE B less_octaves(const B& x, const B& octaves) {
  return x - octaves * 0.693359375F + octaves * 2.12194440e-4F;
}

// For x within half of ln 2 from zero.
template <typename B>
CONVFUSE_INLINE B small_exp_minus_one(const B& x) {
  return x * polynomial(x, 1.0F, 0.5F, 0.166665394F, 0.0416662712F, 0.00836711617F, 0.00139473516F);
}

template <typename B>
CONVFUSE_INLINE Scaled<B> exponential(const B& value) {
  const B x = at_least(at_most(value, 88.8F), -88.0F);
  const B rounded = x * kLog2OfE + kRounder;
  return {power_of_two(rounded), small_exp_minus_one(less_octaves(x, rounded - kRounder))};
}

template <typename B>
CONVFUSE_INLINE B exp(const B& x) {
  const Scaled<B> parts = exponential(x);
  return parts.scale * (1.0F + parts.fraction);
}

// For x below 88.
template <typename B>
CONVFUSE_INLINE B exp_minus_one(const B& x) {
  const Scaled<B> parts = exponential(x);
  return parts.scale * parts.fraction + (parts.scale - 1.0F);
}

// 2^t is (even + t) / (even - t) for t within a half of zero, so one division serves both that and the quotient.
// The result is good to about four roundings.
template <typename B>
CONVFUSE_INLINE B sigmoid(const B& value) {
  const B x = at_least(at_most(value, 88.0F), -88.8F);
  const B rounded = x * -kLog2OfE + kRounder;
  const B t = x * -kLog2OfE - (rounded - kRounder);
  const B even = t * t * 0.115234673F + 2.8854084F;
  return (even - t) / (power_of_two(rounded) * (even + t) + (even - t));
}

// The standard normal distribution's mass below x. Its tail is 2 to the power of a polynomial, and zero past 6.
template <typename B>
CONVFUSE_INLINE B normal_distribution(const B& x) {
  const B logarithm = polynomial(magnitude(x), -0.999999547F, -1.15112887F, -0.459013953F, -0.0530705228F,
                                 0.00785398171F, -0.000699234948F, 2.50443179e-05F);
  const B rounded = logarithm + kRounder;
  const B near = power_of_two(rounded) * polynomial(logarithm - (rounded - kRounder), 1.00000007F, 0.693146967F,
                                                    0.240221197F, 0.0555071328F, 0.00967554174F, 0.0013276472F);
  const auto mass = [&](Vec v, Vec tail) CONVFUSE_LAMBDA {
    tail = reinterpret_cast<Vec>(reinterpret_cast<Ints>(tail) & (magnitude(v) < 6.0F));
    return reinterpret_cast<Ints>(v) < 0 ? tail : 1.0F - tail;
  };
  return each(mass, x, near);
}

template <typename B>
CONVFUSE_INLINE B hard_sigmoid(const B& x) {
  return at_most(at_least(x + 3.0F, 0.0F), 6.0F) * (1.0F / 6);
}

// `result`, unless the operand is NaN.
template <typename B>
CONVFUSE_INLINE B keeping_nan(const B& operand, const B& result) {
  return each([](Vec a, Vec y) CONVFUSE_LAMBDA { return a != a ? a : y; }, operand,
              result);  // NOLINT(misc-redundant-expression)
}

template <int kCount>
CONVFUSE_INLINE Batch<kCount> square_root(const Batch<kCount>& x) {
  return each([](Vec v) CONVFUSE_LAMBDA { return square_root(v); }, x);
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

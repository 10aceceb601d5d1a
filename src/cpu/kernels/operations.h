// What each Op does to a vector. All keep NaN, and treat infinities as PyTorch's formulas do.
// The polynomials are minimax fits; each is good to about one fp32 rounding on its interval.
#pragma once

#include "cpu/kernels/simd.h"

namespace convfuse::cpu::CONVFUSE_ISA {

// Lowest power first.
template <typename... Rest>
CONVFUSE_INLINE Vec polynomial(Vec x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return splat(first);
  } else {
    return polynomial(x, rest...) * x + first;
  }
}

// The integer nearest to a value in [-127, 128], and 2 to that power: zero and infinity at the two ends.
struct PowerOfTwo {
  Vec exponent;
  Vec value;
};

CONVFUSE_INLINE PowerOfTwo nearest_power_of_two(Vec x) {
  constexpr float kShift = 0x1.8p23F + 127;  // leaves the biased exponent in the low bits
  const Vec shifted = x + kShift;
  return {shifted - kShift, reinterpret_cast<Vec>(reinterpret_cast<Bits>(shifted) << 23)};
}

// exp(x) = scale * (1 + fraction)
struct Exponential {
  Vec scale;
  Vec fraction;
};

CONVFUSE_INLINE Exponential exponential(Vec x) {
  x = at_least(at_most(x, splat(88.8F)), splat(-88.0F));
  const PowerOfTwo power = nearest_power_of_two(x * 1.44269504F);
  const Vec rest = x - power.exponent * 0.693359375F + power.exponent * 2.12194440e-4F;  // ln 2, in two parts
  return {power.value,
          rest + rest * rest * polynomial(rest, 0.5F, 0.166665394F, 0.0416662712F, 0.00836711617F, 0.00139473516F)};
}

CONVFUSE_INLINE Vec exp(Vec x) {
  const Exponential parts = exponential(x);
  return parts.scale * (1.0F + parts.fraction);
}

// For x below 88.
CONVFUSE_INLINE Vec exp_minus_one(Vec x) {
  const Exponential parts = exponential(x);
  return parts.scale * parts.fraction + (parts.scale - 1.0F);
}

// The standard normal distribution's mass below x. Its tail is 2 to the power of a polynomial, and zero past 6.
CONVFUSE_INLINE Vec normal_distribution(Vec x) {
  const Vec distance = reinterpret_cast<Vec>(reinterpret_cast<Bits>(x) & 0x7FFFFFFFU);
  const Vec logarithm = polynomial(distance, -0.999999547F, -1.15112887F, -0.459013953F, -0.0530705228F, 0.00785398171F,
                                   -0.000699234948F, 2.50443179e-05F);
  const PowerOfTwo power = nearest_power_of_two(logarithm);
  const Vec near = power.value * polynomial(logarithm - power.exponent, 1.00000007F, 0.693146967F, 0.240221197F,
                                            0.0555071328F, 0.00967554174F, 0.0013276472F);
  const Vec tail = reinterpret_cast<Vec>(reinterpret_cast<Ints>(near) & (distance < 6.0F));
  return x > 0.0F ? 1.0F - tail : tail;
}

CONVFUSE_INLINE Vec hard_sigmoid(Vec x) { return at_most(at_least(x + 3.0F, Vec{}), splat(6.0F)) * (1.0F / 6); }

template <Op kOp>
CONVFUSE_INLINE Vec operate(Vec y, [[maybe_unused]] Vec a, [[maybe_unused]] float epsilon) {
  using enum Op;
  if constexpr (kOp == kAdd) return y + a;
  if constexpr (kOp == kSubtract) return y - a;
  if constexpr (kOp == kMultiply) return y * a;
  if constexpr (kOp == kDivide) return y / a;
  if constexpr (kOp == kMinimum) return a != a ? a : at_most(y, a);   // NOLINT(misc-redundant-expression): NaN
  if constexpr (kOp == kMaximum) return a != a ? a : at_least(y, a);  // NOLINT(misc-redundant-expression): NaN
  if constexpr (kOp == kLeakyRelu) return y > 0.0F ? y : a * y;
  if constexpr (kOp == kElu) return y > 0.0F ? y : a * exp_minus_one(y);
  if constexpr (kOp == kDivideByDeviation) {
    for (int lane = 0; lane < kLanes; ++lane) a[lane] = __builtin_sqrtf(a[lane] + epsilon);
    return y / a;
  }
  if constexpr (kOp == kRelu) return at_least(y, Vec{});
  if constexpr (kOp == kGelu) return y * normal_distribution(y);
  if constexpr (kOp == kGeluTanh) return y / (1.0F + exp(y * (-1.59576912F - 0.0713548163F * y * y)));
  if constexpr (kOp == kSilu) return y / (1.0F + exp(-y));
  if constexpr (kOp == kSigmoid) return 1.0F / (1.0F + exp(-y));
  if constexpr (kOp == kTanh) {
    const Vec e = exp_minus_one(2.0F * at_most(y, splat(10.0F)));
    return e / (e + 2.0F);
  }
  if constexpr (kOp == kMish) {
    const Vec e = exp(at_most(y, splat(20.0F)));
    const Vec n = e * (e + 2.0F);
    return y * (n / (n + 2.0F));
  }
  if constexpr (kOp == kHardswish) return y * hard_sigmoid(y);
  if constexpr (kOp == kHardsigmoid) return hard_sigmoid(y);
  if constexpr (kOp == kNormalize) return y;
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

// The functions of <cmath> for a Batch `B`, good to a few roundings for every fp32 argument.
// Those in functions.h are quicker where an activation needs less: they give up the two ends of the range.
#pragma once

#include "cpu/kernels/functions.h"

namespace convfuse::cpu::CONVFUSE_ISA {

inline constexpr float kInfinity = __builtin_inff();
inline constexpr float kNan = __builtin_nanf("");

// Rounds value * 2^exponent once, to a denormal number or infinity if need be. `rounded` is exponent + kRounder, for an
// exponent in [-250, 250].
template <typename B>
CONVFUSE_INLINE B times_power_of_two(const B& value, const B& rounded) {
  const auto scale = [](Vec v, Vec sum) CONVFUSE_LAMBDA {
    const Bits both_biases = reinterpret_cast<Bits>(sum) + 127;
    const Bits half = both_biases >> 1;
    return v * reinterpret_cast<Vec>(half << 23) * reinterpret_cast<Vec>((both_biases - half) << 23);
  };
  return each(scale, value, rounded);
}

template <typename B>
CONVFUSE_INLINE B whole_range_exp(const B& value) {
  const B x = at_least(at_most(value, 89.0F), -105.0F);
  const B rounded = x * kLog2OfE + kRounder;
  return times_power_of_two(1.0F + small_exp_minus_one(less_octaves(x, rounded - kRounder)), rounded);
}

// A positive number as 2^exponent * mantissa, with the mantissa between the square roots of 1/2 and of 2.
struct Octaves {
  Vec exponent;
  Vec mantissa;
};

// Zero, infinity and NaN have their logarithms as exponents, and a negative number has NaN.
CONVFUSE_INLINE Octaves in_octaves(Vec x) {
  constexpr std::uint32_t kRootOfHalf = 0x3F3504F3;
  const Ints denormal = x < 0x1p-126F;
  const Bits shifted = reinterpret_cast<Bits>(denormal ? x * 0x1p23F : x) - kRootOfHalf;
  const Vec exponent = __builtin_convertvector((reinterpret_cast<Ints>(shifted) >> 23) - (denormal & 23), Vec);
  const Vec not_positive = x == 0.0F ? splat(-kInfinity) : splat(kNan);
  return {x > 0.0F ? (x < kInfinity ? exponent : x) : not_positive,
          reinterpret_cast<Vec>((shifted & 0x7FFFFFU) + kRootOfHalf)};
}

template <typename B>
CONVFUSE_INLINE B log(const B& x) {
  const B exponent = each([](Vec v) CONVFUSE_LAMBDA { return in_octaves(v).exponent; }, x);
  const B f = each([](Vec v) CONVFUSE_LAMBDA { return in_octaves(v).mantissa; }, x) - 1.0F;
  // log(1 + f) is 2 atanh(s), and 2 s is f - s f.
  const B s = f / (f + 2.0F);
  const B square = s * s;
  return exponent * 0.693147181F + (f - s * (f - square * polynomial(square, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9)));
}

CONVFUSE_INLINE Ints is_whole(Vec size) { return (size >= 0x1p23F) | ((size + 0x1p23F) - 0x1p23F == size); }

// As C's pow. The logarithm is taken in double, since the exponent multiplies its error. It is too long to interleave.
__attribute__((noinline)) inline Vec power(Vec base, Vec exponent) {
  using Doubles = double __attribute__((vector_size(8 * kLanes)));
  const Vec size = magnitude(base);
  const Octaves octaves = in_octaves(size);
  const Doubles mantissa = __builtin_convertvector(octaves.mantissa, Doubles);
  const Doubles s = (mantissa - 1.0) / (mantissa + 1.0);
  const Doubles q = s * s;
  const Doubles atanh = s * (1.0 + q * (1.0 / 3 + q * (1.0 / 5 + q * (1.0 / 7 + q * (1.0 / 9 + q * (1.0 / 11))))));
  const Doubles target = __builtin_convertvector(exponent, Doubles) *
                         (__builtin_convertvector(octaves.exponent, Doubles) + atanh * (2 / kLn2));
  const auto clamped = [](Vec v, float limit)
                           CONVFUSE_LAMBDA { return at_least(at_most(v, splat(limit)), splat(-limit)); };
  const Vec rounded = clamped(__builtin_convertvector(target, Vec), 160) + kRounder;
  const Doubles rest = (target - __builtin_convertvector(rounded - kRounder, Doubles)) * kLn2;
  const Batch<1> near = 1.0F + small_exp_minus_one(Batch<1>{clamped(__builtin_convertvector(rest, Vec), 0.5F)});
  const Vec result =
      ((size == 1.0F) | (exponent == 0.0F)) ? splat(1) : times_power_of_two(near, Batch<1>{rounded}).vectors[0];

  const Ints whole = is_whole(magnitude(exponent));
  const Ints odd = whole & ~is_whole(magnitude(exponent) * 0.5F);
  const Vec with_sign = (reinterpret_cast<Ints>(base) < 0) & odd ? -result : result;
  return (base < 0.0F) & (size < kInfinity) & ~whole ? splat(kNan) : with_sign;
}

// Beyond this, a multiple of pi is no longer exact in the parts that `wave` takes it in.
inline constexpr float kLargestAngle = 0x1p15F;

template <bool kCosine>
__attribute__((noinline, cold)) Vec with_large_angles(Vec x, Vec result) {
  for (int lane = 0; lane < kLanes; ++lane) {
    if (__builtin_fabsf(x[lane]) > kLargestAngle)
      result[lane] = kCosine ? __builtin_cosf(x[lane]) : __builtin_sinf(x[lane]);
  }
  return result;
}

// The sine or the cosine, as plus or minus the sine of x's distance from the nearest zero.
template <bool kCosine, typename B>
CONVFUSE_INLINE B wave(const B& x) {
  constexpr float kOnes = 0x1.8p23F;  // adding it leaves a whole number in the low bits
  const B rounded = (kCosine ? x * 0.318309886F + 0.5F : x * 0.318309886F) + kOnes;
  const B zero = kCosine ? (rounded - kOnes) - 0.5F : rounded - kOnes;
  const B distance = x - zero * 0x1.92p1F - zero * 0x1.fbp-11F - zero * 0x1.51p-21F - zero * 1.21542010e-10F;
  const auto with_sign = [](Vec v, Vec parity) CONVFUSE_LAMBDA {
    return reinterpret_cast<Vec>(reinterpret_cast<Bits>(v) ^ (reinterpret_cast<Bits>(parity) << 31));
  };
  const B r = each(with_sign, distance, rounded);
  const B square = r * r;
  const B sine = r + r * square * polynomial(square, -0.166666597F, 0.00833305903F, -0.000198090114F, 2.60440197e-06F);
  B result = at_least(at_most(sine, 1.0F), -1.0F);
  // This bound holds everywhere, and makes the cosine of 0 exact where the polynomial rounds twice in each step.
  if constexpr (kCosine) result = at_least(result, 1.0F - 0.5F * x * x);

  Ints large = {};
  unroll<kCountOf<B>>([&](auto i) CONVFUSE_LAMBDA { large |= magnitude(x.vectors[i.value]) > kLargestAngle; });
  if (__builtin_expect(any_lane(large), false)) return each(with_large_angles<kCosine>, x, result);
  return result;
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

// One definition for each pointwise operation. `prepare` runs once for each value of the operand, `apply` once for
// each output. All of them keep NaN, and their errors are a few units in the last place.
#pragma once

#include "ptx/math.cuh"

namespace convfuse::device {

CONVFUSE_INLINE float exponential(float y) { return ptx::exp2(y * 1.44269504f); }
CONVFUSE_INLINE float logistic(float y) { return ptx::reciprocal(1.0f + exponential(-y)); }
CONVFUSE_INLINE float ramp(float y) { return ptx::minimum(ptx::maximum(y + 3.0f, 0.0f), 6.0f) * (1.0f / 6); }

// exp(y) - 1 for y <= 0, by its series where the subtraction would cancel.
CONVFUSE_INLINE float exponential_minus_one(float y) {
  const float series = y + y * y * (0.5f + y * (1.0f / 6 + y * (1.0f / 24 + y * (1.0f / 120 + y * (1.0f / 720)))));
  const float direct = exponential(y) - 1.0f;
  return y > -0.25f ? series : direct;
}

// The normal distribution function, within 1e-7. The polynomial is a weighted minimax fit of log2 of its tail on
// [0, 6], and falls to minus infinity beyond that.
CONVFUSE_INLINE float normal_distribution(float y) {
  const float a = fabsf(y);
  float p = -1.24211658e-06f;
  p = fmaf(p, a, 2.06556142e-05f);
  p = fmaf(p, a, -0.000100145357f);
  p = fmaf(p, a, -0.000334267592f);
  p = fmaf(p, a, 0.00730218412f);
  p = fmaf(p, a, -0.0526438169f);
  p = fmaf(p, a, -0.459167063f);
  p = fmaf(p, a, -1.15110886f);
  const float tail = ptx::exp2(fmaf(p, a, -1.0f));
  return y > 0 ? 1.0f - tail : tail;
}

CONVFUSE_INLINE float hyperbolic_tangent(float y) {
  const float t = exponential_minus_one(-2.0f * fabsf(y));
  return copysignf(t * ptx::reciprocal(t + 2.0f), y);
}

CONVFUSE_INLINE float tanh_of_softplus(float y) {
  const float e = exponential(ptx::minimum(y, 20.0f));
  const float n = e * (e + 2.0f);
  return n * ptx::reciprocal(n + 2.0f);
}

// log(1 + e) for e from 0 to 1, by the series of 2 atanh(s). The hardware's logarithm loses a small e.
CONVFUSE_INLINE float logarithm_of_one_plus(float e) {
  const float s = e * ptx::reciprocal(e + 2.0f), q = s * s;
  return s *
         (2.0f + q * (2.0f / 3 + q * (2.0f / 5 + q * (2.0f / 7 + q * (2.0f / 9 + q * (2.0f / 11 + q * (2.0f / 13)))))));
}

// An angle as a whole number of half turns, of which only the lowest bit counts, and a rest within a quarter turn.
struct Angle {
  Word half_turns;
  float rest;
};

// |y|, or that and a quarter turn, for |y| of at least 2^15. Of 1 / pi it takes the 64 bits that y's exponent moves
// next to the point. CUDA's sinf does this in local memory.
CONVFUSE_INLINE Angle large_angle(float y, bool further) {
  using Wide = unsigned long long;
  constexpr Wide kHigh = 0x517CC1B727220A94, kMiddle = 0xFE13ABE8FA9A6EE0, kLow = 0x6DB14ACC9E21C820;
  constexpr Wide kQuarterTurn = Wide{1} << 62;
  const Word bits = __float_as_uint(fabsf(y));
  const Word shift = 279 - (bits >> 23);
  const Wide lower = shift < 64 ? kLow : shift < 128 ? kMiddle : kHigh;
  const Wide upper = shift < 64 ? kMiddle : shift < 128 ? kHigh : 0;
  const Wide window = lower >> (shift % 64) | upper << 1 << (63 - shift % 64);
  const Wide angle = window * (bits & 0x7FFFFF | 0x800000) + (further ? kQuarterTurn : 0);
  return {static_cast<Word>((angle + kQuarterTurn) >> 63),
          fmaf(static_cast<float>(static_cast<long long>(angle << 1)), 3.14159265f * 0x1p-64f, y * 0.0f)};
}

// The sine or the cosine. The hardware's own lose small results and large arguments.
template <bool kCosine>
CONVFUSE_INLINE float wave(float y) {
  constexpr float kOnes = 0x1.8p23f;  // adding it leaves a whole number in the low bits
  const float rounded = kCosine ? fmaf(y, 0.318309886f, 0.5f) + kOnes : fmaf(y, 0.318309886f, kOnes);
  const float zero = kCosine ? (rounded - kOnes) - 0.5f : rounded - kOnes;
  Angle angle = {__float_as_uint(rounded),
                 fmaf(zero, 3.43024902e-15f, fmaf(zero, 8.74227766e-08f, fmaf(zero, -3.14159274f, y)))};
  if (fabsf(y) > 0x1p15f) {
    angle = large_angle(y, kCosine);
    angle.half_turns += !kCosine && y < 0;
  }
  const float r = __uint_as_float(__float_as_uint(angle.rest) ^ angle.half_turns << 31), q = r * r;
  const float sine = r + r * q * (-0.166666597f + q * (0.00833305903f + q * (-0.000198090114f + q * 2.60440197e-06f)));
  return ptx::maximum(ptx::minimum(sine, 1.0f), -1.0f);
}

#define CONVFUSE_OPERATION(Name, prepared, applied)                                                    \
  struct Name {                                                                                        \
    static CONVFUSE_INLINE float prepare(float a, [[maybe_unused]] float epsilon) { return prepared; } \
    static CONVFUSE_INLINE float apply(float y, [[maybe_unused]] float a) { return applied; }          \
  }

CONVFUSE_OPERATION(Add, a, y + a);
CONVFUSE_OPERATION(Subtract, a, y - a);
CONVFUSE_OPERATION(Multiply, a, (y * a));
CONVFUSE_OPERATION(Divide, a, ptx::divide(y, a));
CONVFUSE_OPERATION(Minimum, a, ptx::minimum(y, a));
CONVFUSE_OPERATION(Maximum, a, ptx::maximum(y, a));
CONVFUSE_OPERATION(LeakyRelu, a, y > 0 ? y : a * y);
CONVFUSE_OPERATION(Elu, a, y > 0 ? y : a * exponential_minus_one(y));
CONVFUSE_OPERATION(DivideByDeviation, ptx::inverse_sqrt(a + epsilon), (y * a));
CONVFUSE_OPERATION(Relu, a, ptx::maximum(y, 0.0f));
CONVFUSE_OPERATION(Gelu, a, (y * normal_distribution(y)));
CONVFUSE_OPERATION(GeluTanh, a, (y * logistic(y * (1.59576912f + 0.0713548163f * y * y))));
CONVFUSE_OPERATION(Silu, a, (y * logistic(y)));
CONVFUSE_OPERATION(Sigmoid, a, logistic(y));
CONVFUSE_OPERATION(Tanh, a, hyperbolic_tangent(y));
CONVFUSE_OPERATION(Mish, a, (y * tanh_of_softplus(y)));
CONVFUSE_OPERATION(Hardswish, a, (y * ramp(y)));
CONVFUSE_OPERATION(Hardsigmoid, a, ramp(y));
CONVFUSE_OPERATION(Softplus, a, ptx::maximum(y, 0.0f) + logarithm_of_one_plus(exponential(-fabsf(y))));
CONVFUSE_OPERATION(Sin, a, wave<false>(y));
CONVFUSE_OPERATION(Cos, a, wave<true>(y));
CONVFUSE_OPERATION(Exp, a, expf(y));
CONVFUSE_OPERATION(Log, a, logf(y));
CONVFUSE_OPERATION(Sqrt, a, ptx::square_root(y));
CONVFUSE_OPERATION(Rsqrt, a, ptx::inverse_sqrt(y));
CONVFUSE_OPERATION(Abs, a, fabsf(y));
CONVFUSE_OPERATION(Reciprocal, a, ptx::divide(1.0f, y));
CONVFUSE_OPERATION(Square, a, (y * y));
CONVFUSE_OPERATION(Power, a, powf(y, a));

#undef CONVFUSE_OPERATION

}  // namespace convfuse::device

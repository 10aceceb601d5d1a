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

#undef CONVFUSE_OPERATION

}  // namespace convfuse::device

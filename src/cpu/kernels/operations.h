// The CPU's table of operations: one entry for each Op, with its formula for a Batch `B` of values `y` and operands
// `a`. All keep NaN, and treat infinities as PyTorch's formulas do. Op::kNormalize has none: it becomes a scale and a
// shift.
#pragma once

#include "cpu/kernels/elementary.h"

namespace convfuse::cpu::CONVFUSE_ISA {

// Left undefined, so that an Op without an entry does not compile.
template <Op kOp>
struct Formula;

// Values of Operation::can_shrink. A bounded result can shrink, and so can one whose slope is not bounded.
inline constexpr bool kKeepsSize = false;
inline constexpr bool kCanShrink = true;

#define CONVFUSE_FORMULA(op, size)                                      \
  template <>                                                           \
  struct Formula<Op::op> {                                              \
    static constexpr bool kHasOperand = traits(Op::op).takes_operand;   \
    static constexpr bool kShrinks = size;                              \
    template <typename B>                                               \
    static CONVFUSE_INLINE B of(const B& y, const B& a, float epsilon); \
  };                                                                    \
  template <typename B>                                                 \
  CONVFUSE_INLINE B Formula<Op::op>::of(const B& y, [[maybe_unused]] const B& a, [[maybe_unused]] float epsilon)

CONVFUSE_FORMULA(kAdd, kKeepsSize) { return y + a; }
CONVFUSE_FORMULA(kSubtract, kKeepsSize) { return y - a; }
CONVFUSE_FORMULA(kMultiply, kKeepsSize) { return y * a; }
CONVFUSE_FORMULA(kDivide, kKeepsSize) { return y / a; }
CONVFUSE_FORMULA(kMinimum, kCanShrink) { return keeping_nan(a, at_most(y, a)); }
CONVFUSE_FORMULA(kMaximum, kCanShrink) { return keeping_nan(a, at_least(y, a)); }
CONVFUSE_FORMULA(kLeakyRelu, kKeepsSize) { return where_positive(y, y, a * y); }
CONVFUSE_FORMULA(kElu, kKeepsSize) { return where_positive(y, y, a * exp_minus_one(y)); }
CONVFUSE_FORMULA(kDivideByDeviation, kKeepsSize) { return y / square_root(a + epsilon); }
CONVFUSE_FORMULA(kRelu, kKeepsSize) { return at_least(y, 0.0F); }
CONVFUSE_FORMULA(kGelu, kKeepsSize) { return y * normal_distribution(y); }
CONVFUSE_FORMULA(kGeluTanh, kKeepsSize) { return y * sigmoid(y * (1.59576912F + 0.0713548163F * y * y)); }
CONVFUSE_FORMULA(kSilu, kKeepsSize) { return y * sigmoid(y); }
CONVFUSE_FORMULA(kSigmoid, kCanShrink) { return sigmoid(y); }
CONVFUSE_FORMULA(kTanh, kCanShrink) {
  const B e = exp_minus_one(2.0F * at_most(y, 10.0F));
  return e / (e + 2.0F);
}
CONVFUSE_FORMULA(kMish, kKeepsSize) {
  const B e = exp(at_most(y, 20.0F));
  const B n = e * (e + 2.0F);
  return y * (n / (n + 2.0F));
}
CONVFUSE_FORMULA(kHardswish, kKeepsSize) { return y * hard_sigmoid(y); }
CONVFUSE_FORMULA(kHardsigmoid, kCanShrink) { return hard_sigmoid(y); }
CONVFUSE_FORMULA(kSoftplus, kKeepsSize) {
  // log(1 + e) is 2 atanh(s), whose series converges quickly for s up to 1/3.
  const B e = exp(at_most(y, 0.0F - y));
  const B s = e / (e + 2.0F);
  return at_least(y, 0.0F) + s * polynomial(s * s, 2.0F, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9, 2.0F / 11, 2.0F / 13);
}
CONVFUSE_FORMULA(kSin, kCanShrink) { return wave<false>(y); }
CONVFUSE_FORMULA(kCos, kCanShrink) { return wave<true>(y); }
CONVFUSE_FORMULA(kExp, kCanShrink) { return whole_range_exp(y); }
CONVFUSE_FORMULA(kLog, kCanShrink) { return log(y); }
CONVFUSE_FORMULA(kSqrt, kCanShrink) { return square_root(y); }
CONVFUSE_FORMULA(kRsqrt, kCanShrink) { return 1.0F / square_root(y); }
CONVFUSE_FORMULA(kAbs, kKeepsSize) { return magnitude(y); }
CONVFUSE_FORMULA(kReciprocal, kCanShrink) { return 1.0F / y; }
CONVFUSE_FORMULA(kSquare, kCanShrink) { return y * y; }
CONVFUSE_FORMULA(kPower, kCanShrink) { return each(power, y, a); }

#undef CONVFUSE_FORMULA

}  // namespace convfuse::cpu::CONVFUSE_ISA

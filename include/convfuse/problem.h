// Describes what to compute: one convolution and the operations fused after it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace convfuse {

/// Sizes or strides, outermost axis first. Strides count elements and are never negative.
using Dims = std::vector<std::int64_t>;

/// How a tensor's elements lie in memory. Whatever the types, sums and steps are fp32, and a result is rounded once, to
/// the nearest value and to the even one of two. One too large for its type becomes infinite.
enum class Type : std::uint8_t { kFloat32, kBfloat16, kFloat16 };

/// What a step does to each value `y`, given its operand `a`.
enum class Op : std::uint8_t {
  // With an operand.
  kAdd,
  kSubtract,  ///< y - a
  kMultiply,
  kDivide,             ///< y / a
  kMinimum,            ///< NaN if either is NaN
  kMaximum,            ///< NaN if either is NaN
  kLeakyRelu,          ///< y > 0 ? y : a * y; PReLU with a per-channel operand
  kElu,                ///< y > 0 ? y : a * (exp(y) - 1)
  kDivideByDeviation,  ///< y / sqrt(a + epsilon): the middle step of an inference BatchNorm
  // Without one.
  kRelu,
  kGelu,
  kGeluTanh,
  kSilu,
  kSigmoid,
  kTanh,
  kMish,
  kHardswish,
  kHardsigmoid,
  kNormalize,  ///< GroupNorm without its affine part; at most one in an epilogue
  kSoftplus,   ///< log(1 + exp(y))
  kSin,
  kCos,
  kExp,
  kLog,
  kSqrt,
  kRsqrt,  ///< 1 / sqrt(y)
  kAbs,
  kReciprocal,
  kSquare,
  // With an operand.
  kPower,  ///< y to the power of a, with the special cases of C's pow
};

/// One operation of an epilogue. The values of its operand arrive with each run (see `Operand`).
struct Step {
  Op op = Op::kAdd;
  /// Empty for a scalar operand. For a tensor, one stride for each axis of [batch, out_channels, spatial...], with 0
  /// along the axes it is broadcast over: {0, 1, 0, 0} is a per-channel operand in 2D.
  Dims strides = {};
  std::int64_t groups = 1;     ///< kNormalize only
  double epsilon = 0;          ///< kNormalize and kDivideByDeviation only
  Type type = Type::kFloat32;  ///< Of a tensor operand
};

/// A sum or a mean that ends the epilogue. The output is [batch] or [batch, out_channels], contiguous.
struct Reduction {
  bool mean = true;
  bool over_channels = false;  ///< The spatial axes are always reduced.
};

enum class Layout : std::uint8_t { kChannelsFirst, kChannelsLast };

/// A Conv or ConvTranspose of one to three spatial axes, with PyTorch's meanings.
/// A spatial list left empty takes its default on every axis; an empty stride list means a contiguous tensor.
struct Problem {
  Dims input_shape = {};   ///< [batch, in_channels, spatial...]
  Dims weight_shape = {};  ///< [out, in / groups, kernel...], or [in, out / groups, kernel...] if transposed
  bool transposed = false;
  Dims stride = {};
  Dims padding = {};
  Dims padding_after = {};  ///< The padding at the far end of each axis; `padding` if empty
  Dims dilation = {};
  Dims output_padding = {};
  std::int64_t groups = 1;
  bool bias = false;
  std::vector<Step> epilogue = {};  ///< At most kMaxSteps
  std::optional<Reduction> reduction = {};
  Dims input_strides = {};
  Dims weight_strides = {};
  Layout output_layout = Layout::kChannelsFirst;  ///< The output is dense in this layout
  Type input_type = Type::kFloat32;
  Type weight_type = Type::kFloat32;
  Type bias_type = Type::kFloat32;
  Type output_type = Type::kFloat32;
  /// The input and the weight may be rounded to this type before they are multiplied, as under autocast.
  Type factor_type = Type::kFloat32;
};

inline constexpr int kMaxSteps = 24;

/// The shape of the result. Throws std::invalid_argument, naming the field and the rule, for an invalid problem.
Dims output_shape(const Problem& problem);

}  // namespace convfuse

// Describes convolutions together with what stands in front of them, between them and after them.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "convfuse/problem.h"

namespace convfuse {

/// A tensor or a number of one Graph. A tensor is [batch, channels] and one to three spatial axes.
struct Value {
  int index = -1;
  bool operator==(const Value&) const = default;
};

/// The fields of the same names in `Problem`.
struct Convolution {
  bool transposed = false;
  Dims stride = {};
  Dims padding = {};
  Dims padding_after = {};
  Dims dilation = {};
  Dims output_padding = {};
  std::int64_t groups = 1;
};

/// Max or average pooling, with PyTorch's meanings. Lists have one entry for each spatial axis.
struct Pool {
  bool maximum = true;
  Dims window = {};
  Dims stride = {};  ///< `window` if empty
  Dims padding = {};
  Dims dilation = {};  ///< Max pooling only
  bool ceil_mode = false;
  bool count_padding = true;  ///< Average pooling only: PyTorch's `count_include_pad`
  std::int64_t divisor = 0;   ///< Average pooling only: PyTorch's `divisor_override`, unless it is 0
};

/// What a reduction computes. The variance is the biased one. A NaN wins every minimum and maximum.
enum class Fold : std::uint8_t { kSum, kMean, kMinimum, kMaximum, kVariance, kLogSumExp };

/// What lies beyond a tensor's edge.
enum class Border : std::uint8_t { kZeros, kReflect, kReplicate, kCircular };

/// Each call adds one fp32 operation. It throws std::invalid_argument, naming the argument and the rule, for one that
/// is impossible, and then leaves the graph's results as they were. No axis may be empty.
class Graph {
 public:
  Graph();
  Graph(Graph&& other) noexcept;
  Graph& operator=(Graph&& other) noexcept;
  ~Graph();

  /// The next of a run's `inputs`, as a tensor. A `frozen` one that is a weight is packed once, by the caller.
  Value input(const Dims& shape, const Dims& strides = {}, bool frozen = false, Type type = Type::kFloat32);
  /// The next of a run's `inputs`, as a scalar.
  Value number();
  Value constant(float value);

  /// A bias is a following `Op::kAdd`. The `factor_type` is as in `Problem`.
  Value convolve(Value input, Value weight, const Convolution& convolution = {}, Type factor_type = Type::kFloat32);
  /// An operation without an operand, other than `Op::kNormalize`.
  Value apply(Op op, Value y);
  /// Two tensors have the same number of axes, and are broadcast against each other.
  Value apply(Op op, Value y, Value operand, double epsilon = 0);
  Value pool(Value input, const Pool& pool);

  /// The `axes` keep a size of 1. The batch, axis 0, may be among them only if every spatial axis is.
  /// With several `groups`, the axes are the channels and all of space, and each channel gets its group's result.
  Value reduce(Fold fold, Value input, const Dims& axes, std::int64_t groups = 1);
  Value softmax(Value input, const Dims& axes);
  Value log_softmax(Value input, const Dims& axes);
  /// (input - mean) / sqrt(variance + epsilon) * weight + bias, which is every normalisation: the mean and the variance
  /// may be inputs or reductions. The mean, the weight and the bias may each be left out, as `Value{}`.
  Value normalize(Value input, Value mean, Value variance, double epsilon, Value weight = {}, Value bias = {});

  /// Along the channels.
  Value join(const std::vector<Value>& parts);
  Value slice(Value input, int axis, std::int64_t first, std::int64_t count, std::int64_t step = 1);
  /// Margins of the spatial axes, which are not negative.
  Value pad(Value input, const Dims& before, const Dims& after, Border border = Border::kZeros);
  /// Repeats each pixel a whole number of times along each spatial axis.
  Value upsample(Value input, const Dims& factors);
  /// PixelShuffle, with a factor for each spatial axis.
  Value shuffle(Value input, const Dims& factors);

  /// The next of a run's `outputs`. Its strides, contiguous if empty, must give each element a place of its own.
  /// Only the stored tensor is rounded to `type`: an operation that reads `value` may see it unrounded.
  void output(Value value, const Dims& strides = {}, Type type = Type::kFloat32);

  /// Empty for a number.
  [[nodiscard]] Dims shape(Value value) const;

  struct State;
  [[nodiscard]] const State& state() const { return *state_; }  ///< For the library's own use
  [[nodiscard]] State& state() { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace convfuse

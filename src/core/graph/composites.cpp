#include "core/graph/composites.h"

#include <limits>
#include <utility>

namespace convfuse::graph {
namespace {

// A sum, minimum or maximum. The axes within a row go first, so that a band of rows can shrink by itself.
Id axis_by_axis(Builder& builder, Fold fold, Id value, const Scope& scope) {
  for (const int axis : {kChannel, kWidth, kWidth - 1, kDepth}) {
    if (scope.axes[axis]) value = builder.reduce(fold, value, axis);
  }
  return value;
}

Id mean_by_axes(Builder& builder, Id input, const Scope& scope) {
  const Id sum = axis_by_axis(builder, Fold::kSum, input, scope);
  const Index count = volume(builder.shape(input)) / volume(builder.shape(sum));
  return builder.map(Op::kDivide, sum, builder.constant(static_cast<float>(count)));
}

// Any fold but kLogSumExp.
Id folded(Builder& builder, Fold fold, Id input, const Scope& scope) {
  const Extents shape = builder.shape(input);
  const bool over_batch = scope.axes[kBatch] && shape[kBatch] > 1;
  if (scope.covers_space(shape) && (pixels(shape) > 1 || over_batch || scope.groups > 1)) {
    const Index group = scope.axes[kChannel] ? shape[kChannel] / scope.groups : 1;
    return builder.statistic({fold, group, over_batch}, input, group == shape[kChannel] ? 1 : shape[kChannel]);
  }
  if (fold != Fold::kMean && fold != Fold::kVariance) return axis_by_axis(builder, fold, input, scope);
  const Id mean = mean_by_axes(builder, input, scope);
  if (fold == Fold::kMean) return mean;
  return mean_by_axes(builder, builder.map(Op::kSquare, builder.map(Op::kSubtract, input, mean)), scope);
}

// The maximum, as a value that the result does not depend on.
Id pivot(Builder& builder, Id input, const Scope& scope) {
  const Id maximum = folded(builder, Fold::kMaximum, input, scope);
  return builder.add({Detached{}, builder.shape(maximum), {maximum}});
}

Id below_maximum(Builder& builder, Id input, const Scope& scope) {
  return builder.map(Op::kSubtract, input, pivot(builder, input, scope));
}

Id log_of_summed_exp(Builder& builder, Id input, const Scope& scope) {
  return builder.map(Op::kLog, folded(builder, Fold::kSum, builder.map(Op::kExp, input), scope));
}

}  // namespace

bool Scope::covers_space(const Extents& shape) const {
  for (int axis = kDepth; axis < kAxes; ++axis) {
    if (!axes[axis] && shape[axis] > 1) return false;
  }
  return true;
}

Id reduce(Builder& builder, Fold fold, Id input, const Scope& scope) {
  if (fold != Fold::kLogSumExp) return folded(builder, fold, input, scope);
  // An infinite maximum is the result, and subtracting it from itself would give NaN.
  constexpr float kLargest = std::numeric_limits<float>::max();
  Id maximum = pivot(builder, input, scope);
  maximum = builder.map(Op::kMinimum, maximum, builder.constant(kLargest));
  maximum = builder.map(Op::kMaximum, maximum, builder.constant(-kLargest));
  return builder.map(Op::kAdd, log_of_summed_exp(builder, builder.map(Op::kSubtract, input, maximum), scope), maximum);
}

Id softmax(Builder& builder, Id input, const Scope& scope) {
  const Id powers = builder.map(Op::kExp, below_maximum(builder, input, scope));
  // The sum is at least 1, or NaN, so its reciprocal cannot overflow.
  return builder.map(Op::kMultiply, powers, builder.map(Op::kReciprocal, folded(builder, Fold::kSum, powers, scope)));
}

Id log_softmax(Builder& builder, Id input, const Scope& scope) {
  const Id shifted = below_maximum(builder, input, scope);
  return builder.map(Op::kSubtract, shifted, log_of_summed_exp(builder, shifted, scope));
}

Id normalize(Builder& builder, Id input, Norm norm) {
  const auto is_uniform = [&](std::optional<Id> id) { return !id || pixels(builder.shape(*id)) == 1; };
  const auto take = [&](std::optional<Id>& id, float otherwise) {
    return id ? std::exchange(id, std::nullopt).value_or(0) : builder.constant(otherwise);
  };
  const bool uniform = is_uniform(norm.mean) && is_uniform(norm.variance);
  const Id numerator = uniform && is_uniform(norm.weight) ? take(norm.weight, 1) : builder.constant(1);
  const Id scale = builder.map(Op::kDivideByDeviation, numerator, norm.variance, norm.epsilon);
  Id y = norm.mean && !uniform ? builder.map(Op::kSubtract, input, *norm.mean) : input;
  y = builder.map(Op::kMultiply, y, scale);
  if (norm.mean && uniform) {
    const Id moved = builder.map(Op::kMultiply, *norm.mean, scale);
    const Id bias = !norm.weight && is_uniform(norm.bias) ? take(norm.bias, 0) : builder.constant(0);
    y = builder.map(Op::kAdd, y, builder.map(Op::kSubtract, bias, moved));
  }
  if (norm.weight) y = builder.map(Op::kMultiply, y, *norm.weight);
  return norm.bias ? builder.map(Op::kAdd, y, *norm.bias) : y;
}

}  // namespace convfuse::graph

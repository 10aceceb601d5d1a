#include "core/weight_gradient/lowering.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/checks.h"
#include "core/validation.h"

namespace convfuse::weight_gradient {
namespace {

// Each stride must pass all that the smaller ones reach.
void check_apart(const Dims& shape, const Dims& strides) {
  std::vector<std::pair<Index, Index>> axes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) axes.emplace_back(strides[axis], shape[axis]);
  }
  std::ranges::sort(axes);
  Index reach = 0;
  for (const auto& [stride, size] : axes) {
    if (stride <= reach) {
      refuse("weight_strides is " + listed(strides) + ", but must keep the elements of weight shape " + listed(shape) +
             " apart");
    }
    reach += stride * (size - 1);
  }
}

Factor factor_of(const Dims& shape, const Dims& strides, Index groups) {
  Factor factor{.channels = shape[1] / groups, .channel_step = strides[1]};
  factor.group_step = factor.channels * factor.channel_step;
  factor.sizes[0] = shape[0];
  factor.steps[0] = strides[0];
  std::copy(shape.begin() + 2, shape.end(), factor.sizes.end() - (std::ssize(shape) - 2));
  std::copy(strides.begin() + 2, strides.end(), factor.steps.end() - (std::ssize(shape) - 2));
  return factor;
}

Correlation with_long_rows(Correlation problem) {
  const auto pointwise = [&](int axis) {
    return problem.taps[axis] == 1 && problem.stride[axis] == 1 && problem.padding[axis] == 0 &&
           problem.plain.sizes[axis] == problem.shifted.sizes[axis];
  };
  int inner = kAxes - 1;
  for (int axis = inner - 1; axis >= 0; --axis) {
    const auto follows = [&](const Factor& factor) {
      return factor.sizes[axis] == 1 || factor.sizes[inner] == 1 ||
             factor.steps[axis] == factor.sizes[inner] * factor.steps[inner];
    };
    if (!pointwise(axis) || !pointwise(inner) || !follows(problem.plain) || !follows(problem.shifted)) {
      inner = axis;
      continue;
    }
    for (Factor* factor : {&problem.plain, &problem.shifted}) {
      if (factor->sizes[inner] == 1) factor->steps[inner] = factor->steps[axis];
      factor->sizes[inner] *= std::exchange(factor->sizes[axis], 1);
    }
  }
  return problem;
}

}  // namespace

bool Correlation::padded() const {
  for (int axis = 0; axis < kAxes; ++axis) {
    const Index last = (plain.sizes[axis] - 1) * stride[axis] + (taps[axis] - 1) * dilation[axis] - padding[axis];
    if (padding[axis] > 0 || last >= shifted.sizes[axis]) return true;
  }
  return false;
}

bool Correlation::has_idle_tap() const {
  for (int axis = 0; axis < kAxes; ++axis) {
    for (Index tap = 0; tap < taps[axis]; ++tap) {
      const Index offset = tap * dilation[axis] - padding[axis];
      const Index first = std::max<Index>(ceil_div(-offset, stride[axis]), 0);
      if (first >= plain.sizes[axis] || first * stride[axis] + offset >= shifted.sizes[axis]) return true;
    }
  }
  return false;
}

Correlation lower(const WeightGradient& problem) {
  if (!problem.convolution.epilogue.empty() || problem.convolution.reduction)
    refuse("the convolution has an epilogue or a reduction, but must have neither for a weight gradient");
  if (problem.convolution.input_type != Type::kFloat32 || problem.convolution.weight_type != Type::kFloat32 ||
      problem.convolution.output_type != Type::kFloat32 || problem.convolution.bias_type != Type::kFloat32) {
    refuse("a tensor has 16 bits, but every one must be fp32 for a weight gradient");
  }
  const ValidProblem valid = validated(problem.convolution);
  const Problem& layer = valid.problem;
  check_apart(layer.weight_shape, layer.weight_strides);
  Dims gradient_strides = problem.gradient_strides;
  if (gradient_strides.empty()) gradient_strides = dense_strides(valid.convolution_shape, layer.output_layout);
  fill_strides(gradient_strides, "gradient_strides", valid.convolution_shape);

  Correlation lowered{.groups = layer.groups,
                      .plain = factor_of(valid.convolution_shape, gradient_strides, layer.groups),
                      .shifted = factor_of(layer.input_shape, layer.input_strides, layer.groups),
                      .input_is_plain = layer.transposed};
  if (layer.transposed) std::swap(lowered.plain, lowered.shifted);
  lowered.plain.result_step = layer.weight_strides[0];
  lowered.shifted.result_step = layer.weight_strides[1];
  lowered.result_group = lowered.plain.channels * layer.weight_strides[0];
  for (std::size_t i = 0; i < layer.stride.size(); ++i) {
    const std::size_t axis = kAxes - layer.stride.size() + i;
    lowered.taps[axis] = layer.weight_shape[i + 2];
    if (lowered.plain.sizes[axis] > 1) lowered.stride[axis] = layer.stride[i];
    if (lowered.taps[axis] > 1) lowered.dilation[axis] = layer.dilation[i];
    lowered.padding[axis] = layer.padding[i];
    lowered.result_taps[axis] = layer.weight_strides[i + 2];
  }
  return with_long_rows(lowered);
}

Correlation bias_of(const Correlation& problem) {
  Factor gradient = problem.input_is_plain ? problem.shifted : problem.plain;
  gradient.channels *= problem.groups;
  gradient.result_step = 1;
  return with_long_rows({.plain = gradient, .shifted = {.sizes = gradient.sizes}});
}

std::optional<Correlation> exchanged(const Correlation& problem) {
  if (std::ranges::max(problem.stride) > 1) return std::nullopt;
  Correlation other = problem;
  std::swap(other.plain, other.shifted);
  other.input_is_plain = !problem.input_is_plain;
  for (int axis = 0; axis < kAxes; ++axis) {
    const Index last = problem.taps[axis] - 1;
    other.padding[axis] = last * problem.dilation[axis] - problem.padding[axis];
    other.result_origin += last * problem.result_taps[axis];
    other.result_taps[axis] = -problem.result_taps[axis];
  }
  return other;
}

}  // namespace convfuse::weight_gradient

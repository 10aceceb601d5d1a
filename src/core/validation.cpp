#include "core/validation.h"

#include <string>
#include <utility>

#include "core/arithmetic.h"
#include "core/checks.h"
#include "core/steps.h"

namespace convfuse {
namespace {

using std::to_string;

void check_shapes(const Problem& problem) {
  const Dims& input = problem.input_shape;
  const Dims& weight = problem.weight_shape;
  check_rank(input, "input shape");
  if (weight.size() != input.size()) {
    refuse("weight shape is " + listed(weight) + ", but must have as many axes as input shape " + listed(input));
  }
  check_range(input, "input shape", 0);
  check_range(input, "input shape", 1, 1);
  check_range(weight, "weight shape", 1);
  check_volume(input, "input shape");
  check_volume(weight, "weight shape");
}

void check_types(const Problem& problem) {
  check_type(problem.input_type, "input_type");
  check_type(problem.weight_type, "weight_type");
  check_type(problem.bias_type, "bias_type");
  check_type(problem.output_type, "output_type");
  check_type(problem.factor_type, "factor_type");
}

Index out_channels(const Problem& problem) {
  const Dims& weight = problem.weight_shape;
  if (problem.groups < 1) refuse("groups is " + to_string(problem.groups) + ", but must be at least 1");
  if (weight[0] % problem.groups != 0) {
    refuse("groups is " + to_string(problem.groups) + ", but must divide weight shape[0] (" + to_string(weight[0]) +
           ")");
  }
  const Index other = weight[1] * problem.groups;
  const Index in_channels = problem.transposed ? weight[0] : other;
  if (problem.input_shape[1] != in_channels) {
    refuse("input has " + to_string(problem.input_shape[1]) + " channels, but must have " + to_string(in_channels) +
           " for weight shape " + listed(weight) + " and groups " + to_string(problem.groups));
  }
  return problem.transposed ? other : weight[0];
}

Index output_size(const Problem& problem, std::size_t axis) {
  const Index input = problem.input_shape[axis + 2];
  const Index stride = problem.stride[axis];
  const Index dilation = problem.dilation[axis];
  const Index padding = problem.padding[axis] + problem.padding_after[axis];
  const Index extra = problem.output_padding[axis];
  const Index span = checked_product({problem.weight_shape[axis + 2] - 1, dilation}, "kernel size times dilation") + 1;
  const auto extra_is = [&] { return entry("output_padding", axis) + " is " + to_string(extra); };
  if (!problem.transposed) {
    if (extra != 0) refuse(extra_is() + ", but must be 0 unless the convolution is transposed");
    if (span > input + padding) {
      refuse("the dilated kernel spans " + to_string(span) + " on spatial axis " + to_string(axis) +
             ", but must fit in the padded input (" + to_string(input + padding) + ")");
    }
    return (input + padding - span) / stride + 1;
  }
  if (extra >= stride && extra >= dilation) {
    refuse(extra_is() + ", but must be less than " + entry("stride", axis) + " (" + to_string(stride) + ") or " +
           entry("dilation", axis) + " (" + to_string(dilation) + ")");
  }
  const Index full = checked_product({input - 1, stride}, "input size times stride") + span + extra;
  if (padding >= full) {
    refuse(entry("padding", axis) + " removes " + to_string(padding) + " of " + to_string(full) +
           " outputs, but must leave at least one");
  }
  return full - padding;
}

void check_epilogue(std::vector<Step>& steps, const Dims& shape) {
  if (steps.size() > kMaxSteps) {
    refuse("epilogue has " + to_string(steps.size()) + " steps, but must have at most " + to_string(kMaxSteps));
  }
  bool normalized = false;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    Step& step = steps[i];
    const std::string name = entry("epilogue", i);
    check_op(step.op, name + ".op");
    check_type(step.type, (name + ".type").c_str());
    if (!step.strides.empty()) {
      if (!traits(step.op).takes_operand) refuse(name + ".strides must be empty: its operation takes no operand");
      fill_strides(step.strides, name + ".strides", shape);
    }
    check_epsilon(step.epsilon, name + ".epsilon");
    if (step.op != Op::kNormalize) continue;
    if (normalized) refuse(name + " is a second normalisation, but an epilogue must have at most one");
    if (step.groups < 1 || shape[1] % step.groups != 0) {
      refuse(name + ".groups is " + to_string(step.groups) + ", but must divide the output channels (" +
             to_string(shape[1]) + ")");
    }
    normalized = true;
  }
}

}  // namespace

Dims dense_strides(const Dims& shape, Layout layout) {
  const bool channels_last = layout == Layout::kChannelsLast;
  Dims strides(shape.size(), 1);
  Index stride = channels_last ? shape[1] : 1;
  for (std::size_t axis = shape.size() - 1; axis >= 2; --axis) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  strides[1] = channels_last ? 1 : stride;
  strides[0] = channels_last ? stride : stride * shape[1];
  return strides;
}

void fill_strides(Dims& strides, const std::string& name, const Dims& shape) {
  fill_list(strides, name, dense_strides(shape, Layout::kChannelsFirst), 0);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (product_overflows(strides[i], shape[i])) refuse_overflow("the extent of " + name + " " + listed(strides));
  }
}

ValidProblem validated(const Problem& problem) {
  check_shapes(problem);
  check_types(problem);
  Problem full = problem;
  const std::size_t rank = full.input_shape.size() - 2;
  fill_list(full.stride, "stride", Dims(rank, 1), 1);
  fill_list(full.dilation, "dilation", Dims(rank, 1), 1);
  fill_list(full.padding, "padding", Dims(rank, 0), 0);
  fill_list(full.padding_after, "padding_after", full.padding, 0);
  fill_list(full.output_padding, "output_padding", Dims(rank, 0), 0);
  fill_strides(full.input_strides, "input_strides", full.input_shape);
  fill_strides(full.weight_strides, "weight_strides", full.weight_shape);

  Dims shape = {full.input_shape[0], out_channels(full)};
  for (std::size_t axis = 0; axis < rank; ++axis) shape.push_back(output_size(full, axis));
  check_volume(shape, "output shape");
  check_epilogue(full.epilogue, shape);
  return {std::move(full), std::move(shape)};
}

Dims output_shape(const Problem& problem) {
  Dims shape = validated(problem).convolution_shape;
  if (problem.reduction) shape.resize(problem.reduction->over_channels ? 1 : 2);
  return shape;
}

}  // namespace convfuse

#include "core/validation.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "core/arithmetic.h"
#include "core/steps.h"

namespace convfuse {
namespace {

using std::to_string;

[[noreturn]] void refuse(const std::string& message) { throw std::invalid_argument(message); }

std::string entry(const std::string& name, std::size_t index) { return name + "[" + to_string(index) + "]"; }

std::string listed(const Dims& dims) {
  std::string text;
  for (const Index value : dims) text += (text.empty() ? "" : ", ") + to_string(value);
  return "[" + text + "]";
}

void check_range(const Dims& dims, const std::string& name, Index least, std::size_t first = 0) {
  for (std::size_t i = first; i < dims.size(); ++i) {
    if (dims[i] >= least && dims[i] <= kMaxSize) continue;
    const std::string rule = dims[i] < least ? "at least " + to_string(least) : "at most 2^56";
    refuse(entry(name, i) + " is " + to_string(dims[i]) + ", but must be " + rule);
  }
}

void fill_list(Dims& dims, const std::string& name, const Dims& fallback, Index least) {
  if (dims.empty()) dims = fallback;
  if (dims.size() != fallback.size()) {
    refuse(name + " is " + listed(dims) + ", but must have " + to_string(fallback.size()) + " entries");
  }
  check_range(dims, name, least);
}

// Messages are put together only for a refusal: they would take longer than all the checks.
void check_volume(const Dims& shape, const std::string& name) {
  Index volume = 1;
  for (const Index size : shape) {
    if (product_overflows(volume, size)) refuse_overflow("the size of " + name + " " + listed(shape));
    volume *= std::max<Index>(size, 1);
  }
}

void fill_strides(Dims& strides, const std::string& name, const Dims& shape) {
  fill_list(strides, name, dense_strides(shape, Layout::kChannelsFirst), 0);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (product_overflows(strides[i], shape[i])) refuse_overflow("the extent of " + name + " " + listed(strides));
  }
}

void check_shapes(const Problem& problem) {
  const Dims& input = problem.input_shape;
  const Dims& weight = problem.weight_shape;
  if (input.size() < 3 || input.size() > 5) {
    refuse("input shape is " + listed(input) + ", but must be [batch, channels] and one to three spatial sizes");
  }
  if (weight.size() != input.size()) {
    refuse("weight shape is " + listed(weight) + ", but must have as many axes as input shape " + listed(input));
  }
  check_range(input, "input shape", 0);
  check_range(input, "input shape", 1, 1);
  check_range(weight, "weight shape", 1);
  check_volume(input, "input shape");
  check_volume(weight, "weight shape");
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
    if (static_cast<std::size_t>(step.op) >= kOpCount) refuse(name + ".op must be one of the values of Op");
    if (!step.strides.empty()) {
      if (!traits(step.op).takes_operand) refuse(name + ".strides must be empty: its operation takes no operand");
      fill_strides(step.strides, name + ".strides", shape);
    }
    if (!std::isfinite(step.epsilon) || step.epsilon < 0) {
      refuse(name + ".epsilon is " + to_string(step.epsilon) + ", but must be finite and not negative");
    }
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

ValidProblem validated(const Problem& problem) {
  check_shapes(problem);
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

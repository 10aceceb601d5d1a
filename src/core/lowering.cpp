#include "core/lowering.h"

#include <algorithm>
#include <numeric>

#include "core/validation.h"

namespace convfuse {
namespace {

// Input i and kernel entry k meet at i * stride + k * dilation. The entries of one residue are `period` apart.
void split_into_phases(Axis& axis, Index stride, Index dilation) {
  const Index common = std::gcd(stride, dilation);
  const Index period = stride / common;
  axis.output_step = stride;
  axis.tap_step = dilation / common;
  axis.kernel_step = -period;
  axis.phases.clear();
  for (Index k = 0; k < std::min(period, axis.kernel_size); ++k) {
    const Index taps = ceil_div(axis.kernel_size - k, period);
    const Index last = k + (taps - 1) * period;
    axis.phases.push_back({.residue = k * dilation % stride,
                           .taps = taps,
                           .first_offset = -(last * dilation / stride),
                           .first_kernel = last});
  }
  std::ranges::sort(axis.phases, {}, &Phase::residue);
}

Axis lower_axis(const ValidProblem& valid, std::size_t index) {
  const Problem& problem = valid.problem;
  Axis axis{.input_size = problem.input_shape[index + 2],
            .output_size = valid.convolution_shape[index + 2],
            .kernel_size = problem.weight_shape[index + 2]};
  if (problem.transposed) {
    axis.crop = problem.padding[index];
    split_into_phases(axis, problem.stride[index], problem.dilation[index]);
  } else {
    axis.input_step = problem.stride[index];
    axis.tap_step = problem.dilation[index];
    axis.phases = {{.taps = axis.kernel_size, .first_offset = -problem.padding[index]}};
  }
  if (axis.max_taps() == 1) axis.tap_step = 1;
  return axis;
}

}  // namespace

Index Axis::min_offset() const { return std::ranges::min(phases, {}, &Phase::first_offset).first_offset; }

Index Axis::max_offset() const {
  const auto last = [this](const Phase& phase) { return phase.first_offset + (phase.taps - 1) * tap_step; };
  return last(std::ranges::max(phases, {}, last));
}

Index Axis::max_taps() const { return std::ranges::max(phases, {}, &Phase::taps).taps; }

bool Lowered::is_like_output(const Strides& operand) const {
  const auto same = [](Index size, Index a, Index b) { return size == 1 || a == b; };
  bool like = same(batch, operand.batch, output.batch) && same(all_out_channels(), operand.channel, output.channel);
  for (int axis = 0; axis < 3; ++axis)
    like &= same(axes[axis].output_size, operand.spatial[axis], output.spatial[axis]);
  return like;
}

bool Lowered::is_all_float32() const {
  bool all = input_type == Type::kFloat32 && weight_type == Type::kFloat32 && output_type == Type::kFloat32;
  for (const Pass& pass : passes) {
    for (const Pointwise& step : pass.steps) all &= step.type == Type::kFloat32;
  }
  return all;
}

Lowered lower(const Problem& problem) {
  const ValidProblem valid = validated(problem);
  const Dims& shape = valid.convolution_shape;
  Lowered lowered;
  lowered.rank = static_cast<int>(shape.size()) - 2;
  lowered.batch = shape[0];
  lowered.groups = problem.groups;
  lowered.in_channels = problem.input_shape[1] / problem.groups;
  lowered.out_channels = shape[1] / problem.groups;
  for (int axis = 0; axis < lowered.rank; ++axis) lowered.axes[3 - lowered.rank + axis] = lower_axis(valid, axis);
  lowered.input = Strides::from(valid.problem.input_strides);
  lowered.output = Strides::from(dense_strides(shape, problem.output_layout));

  const Strides weight = Strides::from(valid.problem.weight_strides);
  lowered.weight = {.group = weight.batch * (problem.weight_shape[0] / problem.groups),
                    .out_channel = problem.transposed ? weight.channel : weight.batch,
                    .in_channel = problem.transposed ? weight.batch : weight.channel,
                    .kernel = weight.spatial};
  lowered.passes = list_passes(valid.problem);
  lowered.input_type = problem.input_type;
  lowered.weight_type = problem.weight_type;
  lowered.output_type = problem.output_type;
  const bool exact = problem.input_type == problem.weight_type && problem.factor_type == Type::kFloat32;
  lowered.factor_type = exact ? problem.input_type : problem.factor_type;
  return lowered;
}

}  // namespace convfuse

#include "cpu/planar/weights.h"

#include <algorithm>

namespace convfuse::cpu {
namespace {

constexpr Index kJobFloats = 16384;

WeightStrides dense_weight(const Lowered& problem) {
  const Index width = problem.axes[2].kernel_size;
  const Index filter = problem.in_channels * problem.kernel_volume();
  return {.group = problem.out_channels * filter,
          .out_channel = filter,
          .in_channel = problem.kernel_volume(),
          .kernel = {problem.axes[1].kernel_size * width, width, 1}};
}

bool has_dense_weight(const Lowered& problem) {
  const WeightStrides& given = problem.weight;
  const WeightStrides dense = dense_weight(problem);
  bool same = (problem.groups == 1 || given.group == dense.group) &&
              (problem.out_channels == 1 || given.out_channel == dense.out_channel) &&
              (problem.in_channels == 1 || given.in_channel == dense.in_channel);
  for (int axis = 0; axis < 3; ++axis)
    same &= problem.axes[axis].kernel_size == 1 || given.kernel[axis] == dense.kernel[axis];
  return same;
}

}  // namespace

Lowered with_float_weights(Lowered problem) {
  if (problem.weight_type != Type::kFloat32) problem.weight = dense_weight(problem);
  problem.weight_type = Type::kFloat32;
  return problem;
}

WeightWidener::WeightWidener(const Lowered& problem, const Kernels& kernels)
    : problem_(problem),
      kernels_(kernels),
      filters_(problem.weight_type == Type::kFloat32 ? 0 : problem.all_out_channels()),
      filter_floats_(problem.in_channels * problem.kernel_volume()),
      job_filters_(ceil_div(kJobFloats, filter_floats_)),
      dense_(has_dense_weight(problem)) {}

void WeightWidener::widen(const void* weight, Index job, float* packed) const {
  const Type type = problem_.weight_type;
  const Index first = job * job_filters_;
  const Index end = std::min(first + job_filters_, filters_);
  if (dense_) {
    kernels_.read(type, advanced(weight, first * filter_floats_, type),
                  {.to = packed + first * filter_floats_, .columns = (end - first) * filter_floats_});
    return;
  }
  const WeightStrides& strides = problem_.weight;
  const auto& [depth, height, width] = problem_.axes;
  for (Index filter = first; filter < end; ++filter) {
    const Index start =
        filter / problem_.out_channels * strides.group + filter % problem_.out_channels * strides.out_channel;
    for (Index row = 0; row < depth.kernel_size * height.kernel_size; ++row) {
      const Index taps = row / height.kernel_size * strides.kernel[0] + row % height.kernel_size * strides.kernel[1];
      kernels_.read(type, advanced(weight, start + taps, type),
                    {.from_row = strides.in_channel,
                     .from_column = strides.kernel[2],
                     .to = packed + filter * filter_floats_ + row * width.kernel_size,
                     .to_row = problem_.kernel_volume(),
                     .rows = problem_.in_channels,
                     .columns = width.kernel_size});
    }
  }
}

}  // namespace convfuse::cpu

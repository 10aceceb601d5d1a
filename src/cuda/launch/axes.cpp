#include "cuda/launch/axes.h"

#include <algorithm>
#include <numeric>

#include "cuda/launch/costs.h"

namespace convfuse::cuda {
namespace {

Index stride(const Axis& axis) { return axis.input_step * axis.output_step; }
Index padding(const Axis& axis) { return is_transposed(axis) ? axis.crop : -axis.phases[0].first_offset; }

Index dilation(const Axis& axis) {
  if (!is_transposed(axis)) return axis.tap_step;
  const Phase phase = std::ranges::max(axis.phases, {}, &Phase::first_kernel);
  return phase.first_kernel == 0 ? 1 : (phase.residue - phase.first_offset * axis.output_step) / phase.first_kernel;
}

// Of any coordinate, those of a warp's idle lanes included.
double reach(const Layer& problem) {
  double most = 0;
  for (const Axis& axis : problem.axes) {
    const Index margin = padding(axis) + stride(axis) + axis.kernel_size * dilation(axis);
    most = std::max(most, static_cast<double>(2 * axis.output_size + 32) * static_cast<double>(axis.input_step) +
                              static_cast<double>(axis.input_size + margin));
  }
  return most;
}

Vector widest(const Layer& problem, const Strides& strides, Index Axis::* size, Index channels, Type type, Vector run) {
  const auto used = [&](int axis) { return problem.axes[axis].*size > 1 ? strides.spatial[axis] : 0; };
  const Index outer =
      std::gcd(std::gcd(16 / bytes_of(type), problem.batch > 1 ? strides.batch : 0), std::gcd(used(0), used(1)));
  if (used(2) != 1) return {.channels = strides.channel == 1 ? std::gcd(std::gcd(outer, used(2)), run.channels) : 1};
  const Index rows = std::gcd(problem.axes[2].*size, channels > 1 ? strides.channel : 0);
  return {.columns = std::gcd(std::gcd(outer, rows), run.columns)};
}

}  // namespace

void describe_axes(Members& config, const Layer& problem) {
  std::vector<std::string> axes;
  for (int index = 0; index < 3; ++index) {
    const Axis& axis = problem.axes[index];
    axes.push_back(fields({{"kernel_size", axis.kernel_size},
                           {"stride", stride(axis)},
                           {"padding", padding(axis)},
                           {"dilation", dilation(axis)},
                           {"period", std::abs(axis.kernel_step)},
                           {"taps", axis.max_taps()},
                           {"weight_stride", problem.weight.kernel[index]}}));
  }
  config.alias("Coordinate", reach(problem) < 0x1p31 ? "int" : "Offset");
  config.number("kRank", problem.rank);
  config.table("kAxes", "GivenAxis", axes);
  config.flag("kTransposed", is_transposed(problem.axes[2]));
}

bool has_small_coordinates(const Layer& problem) {
  const auto has_small_stride = [](const Axis& axis) { return stride(axis) < Index{1} << 16; };
  return reach(problem) < 0x1p27 && std::ranges::all_of(problem.axes, has_small_stride);
}

Vector input_vector(const Layer& problem, Vector run) {
  const Index channels = problem.groups * problem.in_channels;
  return widest(problem, problem.input, &Axis::input_size, channels, problem.input_type, run);
}

Vector output_vector(const Layer& problem, Vector run) {
  if (!stores_convolution(problem)) return {};
  if (!stores_channels_last(problem)) run.channels = 1;
  return widest(problem, problem.output, &Axis::output_size, problem.all_out_channels(), stored_type(problem), run);
}

bool loops_to_finish(const Layer& problem) {
  constexpr double kMaxUnrolledInstructions = 24;  // for one value
  const auto has_own_offsets = [&](const Pointwise& step) {
    return step.kind == OperandKind::kTensor && !shares_offsets(problem, step);
  };
  const auto is_long = [&](const Pass& pass) {
    return pass.source == Pass::Source::kConvolution &&
           (instructions_of(pass.steps) > kMaxUnrolledInstructions || std::ranges::any_of(pass.steps, has_own_offsets));
  };
  return value_instructions(problem) > kMaxUnrolledInstructions || std::ranges::any_of(problem.passes, is_long);
}

void describe_finish(Members& config, bool loops, Vector stored) {
  config.flag("kLoopsToFinish", loops);
  config.number("kStoreColumns", stored.columns);
  config.number("kStoreChannels", stored.channels);
}

double finishing_instructions(const Layer& problem, Index channels, Index values, Vector stored) {
  const Rates& rate = rates();
  const double converting = stored_type(problem) == Type::kFloat32 ? 0 : stored.values() > 1 ? 0.5 : 1;
  const double storing = converting + rate.guarded_access_instructions / static_cast<double>(stored.values());
  const double each_channel = rate.held_operand_instructions * static_cast<double>(held_operands(problem)) +
                              (sums_convolution(problem) ? 2 * rate.round_instructions : 0);
  return static_cast<double>(channels) * each_channel +
         static_cast<double>(values) * (value_instructions(problem) + (stores_convolution(problem) ? storing : 0));
}

Index held_operands(const Layer& problem) {
  return std::ranges::count(problem.passes.front().steps, OperandKind::kChannel, &Pointwise::kind);
}

}  // namespace convfuse::cuda

#include "cpu/repair.h"

#include <algorithm>
#include <cmath>

namespace convfuse::cpu {
namespace {

// The taps of one output along one axis that fall inside the input.
struct Reach {
  Index taps = 0;
  Index input = 0;
  Index input_step = 0;
  Index weight = 0;
  Index weight_step = 0;
};

Reach reach(const Lowered& problem, int index, Index output) {
  const Axis& axis = problem.axes[index];
  const Phase& phase = axis.phases[(output + axis.crop) % axis.output_step];
  const Index input = (output + axis.crop) / axis.output_step * axis.input_step + phase.first_offset;
  const Index low = std::max<Index>(ceil_div(-input, axis.tap_step), 0);
  const Index high = std::min(ceil_div(axis.input_size - input, axis.tap_step), phase.taps);
  if (low >= high) return {};
  const Index input_stride = problem.input.spatial[index];
  const Index weight_stride = problem.weight.kernel[index];
  return {high - low, (input + low * axis.tap_step) * input_stride, high - low > 1 ? axis.tap_step * input_stride : 0,
          (phase.first_kernel + low * axis.kernel_step) * weight_stride, axis.kernel_step * weight_stride};
}

float direct_sum(const Lowered& problem, const float* input, const float* weight, const std::array<Reach, 3>& reaches) {
  const auto& [z, y, x] = reaches;
  double sum = 0;
  for (Index channel = 0; channel < problem.in_channels && !std::isnan(sum); ++channel) {
    for (Index k = 0; k < z.taps; ++k) {
      for (Index j = 0; j < y.taps; ++j) {
        const Index row = channel * problem.input.channel + z.input + k * z.input_step + y.input + j * y.input_step;
        const Index taps =
            channel * problem.weight.in_channel + z.weight + k * z.weight_step + y.weight + j * y.weight_step;
        double part = 0;
        for (Index i = 0; i < x.taps; ++i) {
          part += static_cast<double>(input[row + x.input + i * x.input_step]) *
                  weight[taps + x.weight + i * x.weight_step];
        }
        sum += part;
      }
    }
  }
  return static_cast<float>(sum);
}

}  // namespace

void repair(const Lowered& problem, const Kernels& kernels, const Call& call, const Channels& channels, float* values,
            Index pitch, std::span<const Piece> pieces) {
  const Index width = problem.axes[2].output_size;
  const Index height = problem.axes[1].output_size;
  for (const Piece& piece : pieces) {
    if (kernels.finite(values + piece.from * pitch, piece.length * pitch / kernels.lanes)) continue;
    const Index group = channels.first / problem.out_channels;
    const float* input =
        call.input + channels.sample * problem.input.batch + group * problem.in_channels * problem.input.channel;
    for (Index i = 0; i < piece.length; ++i) {
      const Index pixel = piece.pixel + i;
      const std::array reaches = {reach(problem, 0, pixel / width / height), reach(problem, 1, pixel / width % height),
                                  reach(problem, 2, pixel % width)};
      for (Index c = 0; c < channels.count; ++c) {
        float& value = values[(piece.from + i) * pitch + c];
        if (std::isfinite(value)) continue;
        const Index output = channels.first % problem.out_channels + c;
        value = direct_sum(problem, input,
                           call.weight + group * problem.weight.group + output * problem.weight.out_channel, reaches);
      }
    }
  }
}

}  // namespace convfuse::cpu

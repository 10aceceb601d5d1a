#include "cuda/launch/gemm/frame.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "cuda/launch/passes.h"

namespace convfuse::cuda::gemm {
namespace {

constexpr Index kMaxExtent = Index{1} << 29;
constexpr Index kMaxOutputStep = 64;

bool is_pointwise(const Axis& axis) {
  return axis.kernel_size == 1 && axis.input_step == 1 && axis.output_step == 1 && axis.crop == 0 &&
         axis.input_size == axis.output_size;
}

Steps drained_steps(const Layer& problem) {
  Steps steps;
  for (const Pass& pass : problem.passes) {
    if (pass.source == Pass::Source::kConvolution) steps.insert(steps.end(), pass.steps.begin(), pass.steps.end());
  }
  return steps;
}

// One of the indices that k runs over.
struct Digit {
  Index size;
  Index stride;
  bool tested;  // its values may differ in whether they lie inside the input
};

// Innermost first.
std::vector<Digit> digits_of(const Frame& frame, const Fold& fold) {
  const Layer& problem = *frame.problem;
  std::vector<Digit> digits;
  for (int index = 2; index >= 0; --index) {
    const Axis& axis = frame.axes[index];
    if (fold.axes[index])
      digits.push_back({axis.max_taps(), axis.tap_step * problem.input.spatial[index], is_padded(axis)});
  }
  if (problem.in_channels > 1) {
    digits.insert(fold.channels_innermost ? digits.begin() : digits.end(),
                  {problem.in_channels, problem.input.channel, false});
  }
  return digits;
}

// What divides the offset of every row of every halo.
Index row_alignment(const Frame& frame, const Fold& fold) {
  const Layer& problem = *frame.problem;
  Index alignment = std::gcd(problem.batch > 1 ? problem.input.batch : 0,
                             problem.groups > 1 ? problem.in_channels * problem.input.channel : 0);
  for (int index = 0; index < 3; ++index) {
    const Axis& axis = frame.axes[index];
    Index step = axis.first_position() + axis.positions() > 1 ? axis.input_step : 0;
    if (!fold.axes[index] && axis.max_taps() > 1) step = std::gcd(step, axis.tap_step);
    for (const Phase& phase : axis.phases) step = std::gcd(step, phase.first_offset);
    alignment = std::gcd(alignment, step % kVectorBytes * (problem.input.spatial[index] % kVectorBytes));
  }
  return alignment;
}

}  // namespace

std::string refusal(const Layer& problem) {
  if (problem.combines_values()) return "a warp has neither a window nor all channels";
  if (problem.groups > 1 && problem.in_channels == 1) return "a depthwise convolution is not a matrix product";
  for (const Axis& axis : problem.axes) {
    if (axis.output_step > kMaxOutputStep) return "a transposed stride is above 64";
    const Index reach =
        axis.input_size + axis.output_size + axis.crop + std::abs(axis.max_offset()) + 2 * std::abs(axis.min_offset());
    if (reach > kMaxExtent || axis.input_step > kMaxExtent >> 9) return "an axis is longer than 2^29";
  }
  if (std::max({problem.batch, problem.in_channels * problem.kernel_volume(), problem.all_out_channels()}) >
      kMaxExtent) {
    return "the batch or the weights are too large";
  }
  return "";
}

Frame::Frame(const Layer& layer) : problem(&layer), axes(layer.axes) {
  const bool is_matrix = layer.output_pixels() == 1 && layer.output.channel == 1;
  channels_first = stores_convolution(layer) && !stores_channels_last(layer) && !is_matrix;
  std::vector<Strides> by_pixel = {layer.input};
  tells_samples_apart = std::ranges::any_of(layer.passes, &Pass::sums);
  for (const Pointwise& step : drained_steps(layer)) {
    const bool is_tensor = step.kind == OperandKind::kTensor;
    if (is_tensor && stores_convolution(layer) && layer.is_like_output(step.strides)) continue;
    if (is_tensor) by_pixel.push_back(step.strides);
    tells_samples_apart |= (is_tensor || step.kind == OperandKind::kChannel) && step.strides.batch != 0;
  }
  reads_pixels = by_pixel.size() > 1;

  Axis& width = axes[2];
  for (int index = 1; index >= 0 && is_pointwise(width) && is_pointwise(axes[index]); --index) {
    const Index size = axes[index].input_size;
    const auto follows = [&](const Strides& strides) {
      return size == 1 || strides.spatial[index] == width.input_size * strides.spatial[2];
    };
    if (!std::ranges::all_of(by_pixel, follows) || width.input_size * size > kMaxExtent) break;
    width.input_size = width.output_size = width.input_size * size;
    axes[index] = {};
    ++merged_axes;
  }
}

bool is_padded(const Axis& axis) {
  const Index last = (axis.positions() - 1) * axis.input_step + axis.max_offset();
  return axis.kernel_step < 0 || axis.min_offset() < 0 || last >= axis.input_size;
}

Fold::Fold(const Frame& frame, std::array<bool, 3> folded) : axes(folded), depth(frame.problem->in_channels) {
  const Layer& problem = *frame.problem;
  for (int index = 0; index < 3; ++index) {
    const Axis& axis = frame.axes[index];
    (axes[index] ? depth : halo_taps) *= axis.max_taps();
    const Index taps = axes[index] ? std::ssize(axis.phases) : axis.kernel_size;
    mean_taps *= static_cast<double>(taps) / static_cast<double>(axis.output_step);
  }
  const bool whole_vectors = problem.in_channels % frame.vector() == 0;
  channels_innermost = any() && (whole_vectors || problem.input.channel == 1);
  shares_taps = !any() || whole_vectors;

  Index alignment = std::gcd(row_alignment(frame, *this), frame.vector());
  bool runs_on = true;
  for (const Digit& digit : digits_of(frame, *this)) {
    runs_on &= !digit.tested && digit.stride == adjacent;
    if (runs_on) {
      adjacent *= digit.size;
    } else {
      alignment = std::gcd(alignment, digit.stride);
    }
  }
  aligned_run = std::gcd(alignment, adjacent);
}

std::vector<Fold> ways_to_fold(const Frame& frame) {
  std::vector<std::array<bool, 3>> wishes = {{}, {true, false, false}, {true, true, false}, {true, true, true}};
  if (frame.problem->in_channels < frame.step()) {
    wishes.insert(wishes.end(), {{false, false, true}, {true, false, true}});
  }
  std::vector<Fold> folds;
  for (std::array<bool, 3> folded : wishes) {
    for (int index = 0; index < 3; ++index) folded[index] &= frame.axes[index].max_taps() > 1;
    if (std::ranges::find(folds, folded, &Fold::axes) == folds.end()) folds.emplace_back(frame, folded);
  }
  return folds;
}

}  // namespace convfuse::cuda::gemm

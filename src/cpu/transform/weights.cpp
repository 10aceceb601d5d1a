#include "cpu/transform/weights.h"

#include <algorithm>

namespace convfuse::cpu {

WeightTransform::WeightTransform(const Lowered& problem, const Kernels& kernels, const TransformPlan& plan,
                                 BufferMap& scratch)
    : problem_(problem),
      kernels_(kernels),
      plan_(plan),
      reader_(problem, kernels, Panels(problem.out_channels, kernels), plan.chunk_channels) {
  const Index width = Panels(problem.out_channels, kernels).width();
  point_pitch_ = odd_lines(plan.segments() * plan.chunk_channels * width);
  raw_ = scratch.reserve<float>(problem.kernel_volume() * plan.chunk_channels * width);
  buffer_ = scratch.reserve<float>(TileTransform::buffer_floats(plan, kernels.lanes));
  for (int index = 0; index < 3; ++index) {
    const Axis& axis = problem.axes[index];
    const Bilinear& transform = plan.axes[index].transform;
    const std::vector<Index> firsts = first_taps(axis);
    const Index all_taps = axis.max_taps();
    matrices_[index] = transform.weight_matrix();
    if (transform.kind != Bilinear::Kind::kNone) whole_filter_[index] = transform.kernels(kernels).weights;
    for (std::size_t phase = 0; phase < firsts.size(); ++phase) {
      const Index missing = all_taps - axis.phases[phase].taps;  // none if there is an input step
      for (const Index start : segment_starts(axis, transform)) {
        const Index skipped = std::max<Index>(missing - start, 0);
        const Index taps = std::min(transform.taps, ceil_div(all_taps - start, axis.input_step)) - skipped;
        filters_[index].push_back(
            {.first_tap = firsts[phase] + start + skipped - missing, .taps = taps, .skipped = skipped});
      }
    }
  }
}

const float* WeightTransform::read(const void* weight, const WeightSlice& slice, std::byte* scratch) const {
  reader_.read(weight, slice, raw_.in(scratch));
  return raw_.in(scratch);
}

void WeightTransform::transform(const WeightSlice& slice, Index phase, float* to, std::byte* scratch) const {
  const Index lanes = kernels_.lanes;
  const Index width = round_up(slice.outputs, lanes);
  const Index floats = slice.inputs * width;
  for (Index segment = 0; segment < plan_.segments(); ++segment, to += floats) {
    std::array<TileTransform::Line, 3> lines;
    Triple steps = {};
    Index first = 0;
    bool empty = false;
    Index tap_pitch = plan_.chunk_channels * width;
    Index phases_left = phase;
    Index segments_left = segment;
    for (int index = 2; index >= 0; --index) {
      const Axis& axis = problem_.axes[index];
      const TileAxis& tiles = plan_.axes[index];
      const Filter& filter =
          filters_[index][phases_left % axis.output_step * tiles.segments + segments_left % tiles.segments];
      phases_left /= axis.output_step;
      segments_left /= tiles.segments;
      empty |= filter.taps <= 0;
      first += filter.first_tap * tap_pitch;
      steps[index] = axis.input_step * tap_pitch;
      tap_pitch *= axis.kernel_size;
      if (tiles.transform.kind == Bilinear::Kind::kNone) continue;
      const SweepKernel fast = filter.taps == tiles.transform.taps ? whole_filter_[index] : nullptr;
      lines[index] = {.kernel = fast != nullptr ? fast : kernels_.transform_weights,
                      .inputs = filter.taps,
                      .outputs = tiles.transform.points(),
                      .matrix = matrices_[index].data() + filter.skipped,
                      .matrix_row = tiles.transform.taps};
    }
    if (empty) {
      for (Index point = 0; point < plan_.points(); ++point) std::fill_n(to + point * point_pitch_, floats, 0.0F);
    } else {
      TileTransform(lines, steps, point_strides(plan_, point_pitch_), floats / lanes, lanes)
          .apply(raw_.in(scratch) + first, to, floats / lanes, buffer_.in(scratch));
    }
  }
}

}  // namespace convfuse::cpu

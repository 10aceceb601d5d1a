// The algorithm for few output channels in a group, where lanes of channels would be mostly empty: depthwise layers of
// channels-first images, and the last layers of generators. Lanes are neighbouring positions of one phase.
//
// A block is a rectangle of positions at one depth. A few input planes at a time are staged with their padding, and
// split by residue of the input step, so that each tap reads a dense rectangle. fp32 weights are read in place.
#include <algorithm>
#include <utility>

#include "cpu/algorithms.h"
#include "cpu/driver/blocked.h"
#include "cpu/planar/plan.h"
#include "cpu/planar/weights.h"

namespace convfuse::cpu {
namespace {

PlaneStager stager_for(const Lowered& problem, const PlanarPlan& plan) {
  std::array<Strands, 3> axes;
  for (int index = 0; index < 3; ++index)
    axes[index] = {.all = plan.axes[index].strands, .input_step = plan.axes[index].input_step};
  return {problem, std::move(axes), plan.pitches, plan.chunk_channels};
}

// Where a block lies in its image.
struct Geometry {
  Index index = -1;
  Triple begin = {};    // output
  Triple size = {};     // outputs
  Triple cropped = {};  // outputs of the first position that do not exist
  std::span<const Rectangle> rectangles;
};

class PlanarKernel final : public BlockedKernel {
 public:
  PlanarKernel(const Request& request, PlanarPlan plan)
      : BlockedKernel(request.target),
        weights_(request.problem, *target_.kernels),
        problem_(with_float_weights(request.problem)),
        plan_(std::move(plan)),
        stager_(stager_for(problem_, plan_)) {
    const auto& [depth, height, width] = problem_.axes;
    plane_floats_ = odd_lines(plan_.axes[1].positions * plan_.axes[2].positions);
    planes_ = depth.output_step * height.output_step * width.output_step;
    row_pitch_ = plan_.axes[2].positions * width.output_step + kMaxLanes;
    staged_ = scratch_.reserve<float>(stager_.floats());
    sums_ = scratch_.reserve<float>(problem_.out_channels * planes_ * plane_floats_);
    rows_ = scratch_.reserve<float>(plan_.axes[1].positions * height.output_step * row_pitch_);
    rectangles_ = scratch_.reserve<Rectangle>(stager_.most_rectangles());
    finish_setup(request.whole, plan_.partition, {.floats = weights_.floats(), .jobs = weights_.jobs()});
  }

  [[nodiscard]] std::string packed_format() const override { return weights_.jobs() > 0 ? "planar" : ""; }

 private:
  void pack_job(const void* weight, Index job, float* packed, std::byte* /*scratch*/) const override {
    weights_.widen(weight, job, packed);
  }

  void move_to(Index block, Geometry& geometry, std::byte* scratch) const {
    const bool same_columns =
        geometry.index >= 0 && geometry.index % plan_.axes[2].blocks == block % plan_.axes[2].blocks;
    geometry.index = block;
    Triple origin = {};
    for (int index = 2; index >= 0; --index) {
      const Axis& axis = problem_.axes[index];
      const PlanarAxis& plan = plan_.axes[index];
      const Index position = axis.first_position() + block % plan.blocks * plan.positions;
      origin[index] = position * axis.input_step;
      block /= plan.blocks;
      const Index start = position * axis.output_step - axis.crop;
      geometry.begin[index] = std::max<Index>(start, 0);
      geometry.cropped[index] = geometry.begin[index] - start;
      geometry.size[index] =
          std::min(start + plan.positions * axis.output_step, axis.output_size) - geometry.begin[index];
    }
    geometry.rectangles = stager_.move_to(origin, same_columns, staged_.in(scratch), rectangles_.in(scratch));
  }

  // The input channels that are staged together, from `first` on.
  [[nodiscard]] Channels chunk(const Block& block, Index first) const {
    const Index inputs = problem_.in_channels;
    return block.channels(0, inputs, {.first = 0, .count = inputs}).part(first, plan_.chunk_channels);
  }

  // The inputs between a block's first tap and its last.
  [[nodiscard]] Box reach_of(Index block) const {
    Box box;
    for (int index = 2; index >= 0; --index) {
      const Axis& axis = problem_.axes[index];
      const PlanarAxis& plan = plan_.axes[index];
      const Index origin = (axis.first_position() + block % plan.blocks * plan.positions) * axis.input_step;
      box.first[index] = origin + axis.min_offset();
      box.end[index] = origin + (plan.positions - 1) * axis.input_step + axis.max_offset() + 1;
      block /= plan.blocks;
    }
    return box;
  }

  // Queues the block's chunk that begins at `channel`, or if it has no more, roughly the first one of the next block.
  void expect_chunk(Worker& worker, const Block& block, const Geometry& geometry, Index channel) const {
    if (channel < problem_.in_channels) {
      stager_.expect(worker.input, chunk(block, channel), geometry.rectangles, worker.prefetcher);
    } else if (const std::optional<Block> next = worker.after(block)) {
      stager_.expect_last_plane(worker.input, chunk(*next, 0), reach_of(next->index), worker.prefetcher);
    }
  }

  void multiply(Worker& worker, const Block& block, const Geometry& geometry, Share channels,
                PrefetchQueue* prefetch) const {
    const auto used = [&](int index) {
      return ceil_div(geometry.cropped[index] + geometry.size[index], problem_.axes[index].output_step);
    };
    PlaneProduct job{.input = staged_.in(worker.scratch),
                     .input_row = plan_.pitches[2] * plan_.axes[1].position_step,
                     .input_channel = plan_.pitches[0],
                     .weight_row = plan_.weight_row,
                     .weight_channel = problem_.weight.in_channel,
                     .output_row = plan_.axes[2].positions,
                     .rows = round_up(used(1), plan_.tile_rows),
                     .tile_rows = plan_.tile_rows,
                     .vectors = ceil_div(used(2), kernels_.lanes),
                     .channels = channels.count};
    if (plan_.folds_row) {
      job.input_row = job.output_row = kernels_.lanes;
      job.rows = round_up(std::exchange(job.vectors, 1), plan_.tile_rows);
    }
    job.prefetch = prefetch;
    const float* weights = weights_.jobs() > 0 ? worker.packed : tensor_at(worker.weight);
    for (Index output = 0; output < problem_.out_channels; ++output) {
      job.weights = weights + block.group * problem_.weight.group + output * problem_.weight.out_channel +
                    channels.first * problem_.weight.in_channel;
      for (const PlaneSum& sum : plan_.sums) {
        job.output = sums_.in(worker.scratch) + (output * planes_ + sum.plane) * plane_floats_;
        job.columns = sum.columns.data();
        job.column_count = std::ssize(sum.columns);
        job.height = sum.height;
        job.accumulate = channels.first > 0 || !sum.first;
        kernels_.multiply_plane(job);
      }
    }
  }

  // The rows of one channel at one depth. Phases are joined in `rows`.
  [[nodiscard]] Values interleave(float* sums, const Geometry& geometry, float* rows) const {
    const Index across = problem_.axes[2].output_step;
    const Index down = problem_.axes[1].output_step;
    const Index pitch = plan_.axes[2].positions;
    if (across == 1 && down == 1)
      return {.data = sums, .pitch = pitch, .rows = geometry.size[1], .columns = geometry.size[2]};
    const Index positions = ceil_div(geometry.cropped[2] + geometry.size[2], across);
    for (Index y = 0; y < geometry.size[1]; ++y) {
      const Index row = geometry.cropped[1] + y;
      kernels_.copy({.from = sums + row % down * across * plane_floats_ + row / down * pitch,
                     .from_row = 1,
                     .from_column = plane_floats_,
                     .to = rows + y * row_pitch_,
                     .to_row = across,
                     .rows = positions,
                     .columns = across,
                     .spill = true});
    }
    return {
        .data = rows + geometry.cropped[2], .pitch = row_pitch_, .rows = geometry.size[1], .columns = geometry.size[2]};
  }

  void finish(Worker& worker, const Block& block, const Geometry& geometry) const {
    const Index planes_at_a_depth = problem_.axes[1].output_step * problem_.axes[2].output_step;
    const Index width = problem_.axes[2].output_size;
    for (Index z = 0; z < geometry.size[0]; ++z) {
      const Index pixel =
          ((geometry.begin[0] + z) * problem_.axes[1].output_size + geometry.begin[1]) * width + geometry.begin[2];
      for (Index output = 0; output < problem_.out_channels; ++output) {
        const Index plane = output * planes_ + (geometry.cropped[0] + z) * planes_at_a_depth;
        const Values rows =
            interleave(sums_.in(worker.scratch) + plane * plane_floats_, geometry, rows_.in(worker.scratch));
        worker.sink.put_rows(block.sample, block.group * problem_.out_channels + output, rows, pixel, width);
      }
    }
  }

  void work(Worker& worker) const override {
    const Index inputs = problem_.in_channels;
    const bool prefetches = (problem_.input.channel > 1 || inputs == 1) && input_needs_prefetch(problem_, target_);
    const Index tiles = problem_.out_channels * std::ssize(plan_.sums) * plan_.axes[1].positions *
                        plan_.axes[2].positions / (plan_.tile_rows * kernels_.lanes);
    Geometry geometry;
    for (Block block; worker.next(block);) {
      if (block.index != geometry.index) move_to(block.index, geometry, worker.scratch);
      if (plan_.has_tapless_phases)
        std::fill_n(sums_.in(worker.scratch), problem_.out_channels * planes_ * plane_floats_, 0.0F);
      for (Index channel = 0; channel < inputs; channel += plan_.chunk_channels) {
        const Channels channels = chunk(block, channel);
        worker.prefetcher.clear();
        if (prefetches) expect_chunk(worker, block, geometry, channel + channels.count);
        const Index rows = channels.count * std::ssize(geometry.rectangles) * plan_.axes[1].staged() /
                           std::ssize(plan_.axes[1].strands);
        PrefetchQueue* prefetch = worker.prefetcher.spread(tiles + rows);
        stager_.stage(worker.input, channels, geometry.rectangles, staged_.in(worker.scratch), prefetch);
        multiply(worker, block, geometry, {.first = channel, .count = channels.count}, prefetch);
      }
      finish(worker, block, geometry);
    }
  }

  const WeightWidener weights_;
  const Lowered problem_;
  const PlanarPlan plan_;
  const Kernels& kernels_ = *target_.kernels;
  const PlaneStager stager_;
  Index planes_ = 0;  // of sums for each output channel: one for each residue, with or without taps
  Index plane_floats_ = 0;
  Index row_pitch_ = 0;

  Slot<float> staged_;
  Slot<float> sums_;
  Slot<float> rows_;
  Slot<Rectangle> rectangles_;
};

}  // namespace

void offer_planar(const std::shared_ptr<const Request>& request, std::vector<Offer>& offers) {
  if (std::string reason = planar_refusal(request->problem, request->target); !reason.empty()) {
    offers.push_back(refusal("planar", std::move(reason)));
    return;
  }
  offers.push_back(
      offer<PlanarKernel>("planar", request, PlanarPlan(with_float_weights(request->problem), request->target)));
}

}  // namespace convfuse::cpu

// The algorithm for few output channels in a group, where lanes of channels would be mostly empty: depthwise layers of
// channels-first images, and the last layers of generators. Lanes are neighbouring positions of one phase.
//
// A block is a rectangle of positions at one depth. A few input planes at a time are staged with their padding, and
// split by residue of the input step, so that each tap reads a dense rectangle. Weights are read in place.
#include <algorithm>
#include <utility>

#include "cpu/algorithms.h"
#include "cpu/planar/plan.h"

namespace convfuse::cpu {
namespace {

// Inputs of one plane that are copied together.
struct Rectangle {
  Index input = 0;
  Index staged = 0;
  Index rows = 0;
  Index columns = 0;
};

// Where a block lies in its image.
struct Geometry {
  Index index = -1;
  Triple first = {};    // position
  Triple begin = {};    // output
  Triple size = {};     // outputs
  Triple cropped = {};  // outputs of the first position that do not exist
  std::span<const Rectangle> rectangles;
};

class PlanarKernel final : public BlockedKernel {
 public:
  PlanarKernel(const Request& request, PlanarPlan plan)
      : BlockedKernel(request.whole, request.target), problem_(request.problem), plan_(std::move(plan)) {
    const auto& [depth, height, width] = problem_.axes;
    for (int index = 0; index < 3; ++index) {
      // A step past the input's end is never taken.
      steps_[index] =
          std::min(plan_.axes[index].input_step, problem_.axes[index].input_size) * problem_.input.spatial[index];
    }
    plane_floats_ = odd_lines(plan_.axes[1].positions * plan_.axes[2].positions);
    planes_ = depth.output_step * height.output_step * width.output_step;
    row_pitch_ = plan_.axes[2].positions * width.output_step + kMaxLanes;
    staged_ = scratch_.reserve<float>(plan_.chunk_channels * plan_.pitches[0]);
    sums_ = scratch_.reserve<float>(problem_.out_channels * planes_ * plane_floats_);
    rows_ = scratch_.reserve<float>(plan_.axes[1].positions * height.output_step * row_pitch_);
    rectangles_ = scratch_.reserve<Rectangle>(plan_.axes[0].staged() * std::ssize(plan_.axes[1].strands) *
                                              std::ssize(plan_.axes[2].strands));
    finish_setup(plan_.partition, 0, 0);
  }

  [[nodiscard]] std::string packed_format() const override { return {}; }

 private:
  void pack_job(const float* /*weight*/, Index /*job*/, float* /*packed*/, std::byte* /*scratch*/) const override {}

  // Calls `inside(input offset, place, count)` and `outside(place, count)` for the parts of each strand of an axis.
  template <typename Inside, typename Outside>
  void for_each_strand(int index, Index position, Inside inside, Outside outside) const {
    const Axis& axis = problem_.axes[index];
    const Index step = plan_.axes[index].input_step;
    for (const Strand& strand : plan_.axes[index].strands) {
      const Index input = position * axis.input_step + strand.offset;
      const Index begin = std::clamp<Index>(ceil_div(-input, step), 0, strand.length);
      const Index end = std::clamp(ceil_div(axis.input_size - input, step), begin, strand.length);
      if (begin > 0) outside(strand.place, begin);
      if (begin < end)
        inside((input + begin * step) * problem_.input.spatial[index], strand.place + begin, end - begin);
      if (end < strand.length) outside(strand.place + end, strand.length - end);
    }
  }

  // Also writes the block's padding, which staging leaves alone.
  void move_to(Index block, Geometry& geometry, std::byte* scratch) const {
    const bool same_columns =
        geometry.index >= 0 && geometry.index % plan_.axes[2].blocks == block % plan_.axes[2].blocks;
    geometry.index = block;
    for (int index = 2; index >= 0; --index) {
      const Axis& axis = problem_.axes[index];
      const PlanarAxis& plan = plan_.axes[index];
      geometry.first[index] = axis.first_position() + block % plan.blocks * plan.positions;
      block /= plan.blocks;
      const Index start = geometry.first[index] * axis.output_step - axis.crop;
      geometry.begin[index] = std::max<Index>(start, 0);
      geometry.cropped[index] = geometry.begin[index] - start;
      geometry.size[index] =
          std::min(start + plan.positions * axis.output_step, axis.output_size) - geometry.begin[index];
    }

    const auto& pitches = plan_.pitches;
    const auto clear = [&](Index first, Index floats) {
      for (Index c = 0; c < plan_.chunk_channels; ++c)
        std::fill_n(staged_.in(scratch) + c * pitches[0] + first, floats, 0.0F);
    };
    bool stale = false;
    if (!same_columns) for_each_strand(2, geometry.first[2], [](auto...) {}, [&](Index, Index) { stale = true; });
    if (stale) clear(0, pitches[0]);
    Rectangle* next = rectangles_.in(scratch);
    const auto add_plane = [&](Index input, Index staged) {
      const auto add_rows = [&](Index row, Index y, Index rows) {
        const auto add = [&](Index column, Index x, Index columns) {
          *next++ = {input + row + column, staged + y * pitches[2] + x, rows, columns};
        };
        for_each_strand(2, geometry.first[2], add, [](Index, Index) {});
      };
      for_each_strand(1, geometry.first[1], add_rows,
                      [&](Index y, Index rows) { clear(staged + y * pitches[2], rows * pitches[2]); });
    };
    const auto add_planes = [&](Index input, Index z, Index planes) {
      for (Index i = 0; i < planes; ++i) add_plane(input + i * steps_[0], (z + i) * pitches[1]);
    };
    for_each_strand(0, geometry.first[0], add_planes,
                    [&](Index z, Index planes) { clear(z * pitches[1], planes * pitches[1]); });
    geometry.rectangles = {rectangles_.in(scratch), next};
  }

  void stage(const float* input, Index channels, const Geometry& geometry, float* staged,
             PrefetchQueue* prefetch) const {
    const Index channel_step = problem_.input.channel;
    if (channel_step == 1 && channels >= 4) {
      for (const Rectangle& part : geometry.rectangles) {
        for (Index y = 0; y < part.rows; ++y) {
          kernels_.copy({input + part.input + y * steps_[1], 1, steps_[2], staged + part.staged + y * plan_.pitches[2],
                         plan_.pitches[0], channels, part.columns});
        }
      }
      return;
    }
    for (Index c = 0; c < channels; ++c) {
      for (const Rectangle& part : geometry.rectangles) {
        kernels_.copy({input + c * channel_step + part.input, steps_[1], steps_[2],
                       staged + c * plan_.pitches[0] + part.staged, plan_.pitches[2], part.rows, part.columns, false,
                       nullptr, prefetch});
      }
    }
  }

  // The same rectangles of further planes.
  void expect(const float* input, Index channels, const Geometry& geometry, Prefetcher& prefetcher) const {
    for (Index c = 0; c < channels; ++c) {
      const Rectangle* last = nullptr;
      for (const Rectangle& part : geometry.rectangles) {
        if (last != nullptr && std::abs(part.input - last->input) < kLineFloats) continue;  // another residue
        prefetcher.add(input + c * problem_.input.channel + part.input, part.rows, steps_[1], part.columns, steps_[2]);
        last = &part;
      }
    }
  }

  // The first planes of a coming block, roughly: the rows between its first tap and its last, at its last depth.
  void expect_block(Worker& worker, const Block& block) const {
    const float* input = worker.call.input + block.sample * problem_.input.batch +
                         block.group * problem_.in_channels * problem_.input.channel;
    Triple counts = {};
    Index left = block.index;
    for (int index = 2; index >= 0; --index) {
      const Axis& axis = problem_.axes[index];
      const PlanarAxis& plan = plan_.axes[index];
      const Index first = (axis.first_position() + left % plan.blocks * plan.positions) * axis.input_step;
      const Index end =
          std::min(first + (plan.positions - 1) * axis.input_step + axis.max_offset() + 1, axis.input_size);
      const Index begin = std::max<Index>(index == 0 ? end - 1 : first + axis.min_offset(), 0);
      if (begin >= end) return;
      input += begin * problem_.input.spatial[index];
      counts[index] = end - begin;
      left /= plan.blocks;
    }
    for (Index c = 0; c < plan_.chunk_channels; ++c) {
      worker.prefetcher.add(input + c * problem_.input.channel, counts[1], problem_.input.spatial[1], counts[2],
                            problem_.input.spatial[2]);
    }
  }

  void multiply(Worker& worker, const Block& block, const Geometry& geometry, Index channel, Index channels,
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
                     .channels = channels};
    if (plan_.folds_row) {
      job.input_row = job.output_row = kernels_.lanes;
      job.rows = round_up(std::exchange(job.vectors, 1), plan_.tile_rows);
    }
    job.prefetch = prefetch;
    for (Index output = 0; output < problem_.out_channels; ++output) {
      job.weights = worker.call.weight + block.group * problem_.weight.group + output * problem_.weight.out_channel +
                    channel * problem_.weight.in_channel;
      for (const PlaneSum& sum : plan_.sums) {
        job.output = sums_.in(worker.scratch) + (output * planes_ + sum.plane) * plane_floats_;
        job.columns = sum.columns.data();
        job.column_count = std::ssize(sum.columns);
        job.height = sum.height;
        job.accumulate = channel > 0 || !sum.first;
        kernels_.multiply_plane(job);
      }
    }
  }

  // The rows of one channel at one depth. Phases are joined in `rows`.
  [[nodiscard]] Values interleave(float* sums, const Geometry& geometry, float* rows) const {
    const Index across = problem_.axes[2].output_step;
    const Index down = problem_.axes[1].output_step;
    const Index pitch = plan_.axes[2].positions;
    if (across == 1 && down == 1) return {sums, pitch, geometry.size[1], geometry.size[2]};
    const Index positions = ceil_div(geometry.cropped[2] + geometry.size[2], across);
    for (Index y = 0; y < geometry.size[1]; ++y) {
      const Index row = geometry.cropped[1] + y;
      kernels_.copy({sums + row % down * across * plane_floats_ + row / down * pitch, 1, plane_floats_,
                     rows + y * row_pitch_, across, positions, across, true});
    }
    return {rows + geometry.cropped[2], row_pitch_, geometry.size[1], geometry.size[2]};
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
      const float* input =
          worker.call.input + block.sample * problem_.input.batch + block.group * inputs * problem_.input.channel;
      for (Index channel = 0; channel < inputs; channel += plan_.chunk_channels) {
        const Index end = std::min(channel + plan_.chunk_channels, inputs);
        worker.prefetcher.clear();
        if (prefetches && end < inputs) {
          expect(input + end * problem_.input.channel, std::min(plan_.chunk_channels, inputs - end), geometry,
                 worker.prefetcher);
        } else if (const std::optional<Block> next = prefetches ? worker.after(block) : std::nullopt) {
          expect_block(worker, *next);
        }
        const Index rows = (end - channel) * std::ssize(geometry.rectangles) * plan_.axes[1].staged() /
                           std::ssize(plan_.axes[1].strands);
        PrefetchQueue* prefetch = worker.prefetcher.spread(tiles + rows);
        stage(input + channel * problem_.input.channel, end - channel, geometry, staged_.in(worker.scratch), prefetch);
        multiply(worker, block, geometry, channel, end - channel, prefetch);
      }
      finish(worker, block, geometry);
    }
  }

  const Lowered problem_;
  const PlanarPlan plan_;
  const Kernels& kernels_ = *target_.kernels;
  Triple steps_ = {};  // in the input, between the elements of a strand
  Index planes_ = 0;   // of sums for each output channel: one for each residue, with or without taps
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
  offers.push_back(offer<PlanarKernel>("planar", request, PlanarPlan(request->problem, request->target)));
}

}  // namespace convfuse::cpu

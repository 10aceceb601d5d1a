// The algorithm for few output channels in a group, where lanes of channels would be mostly empty: depthwise layers of
// channels-first images, and the last layers of generators. Lanes are neighbouring positions of one phase.
//
// A block is a rectangle of positions at one depth. A few input planes at a time are staged with their padding, and
// split by residue of the input step, so that each tap reads a dense rectangle. Weights are read in place.
#include <algorithm>
#include <utility>

#include "cpu/algorithms.h"
#include "cpu/planar_plan.h"

namespace convfuse::cpu {
namespace {

class PlanarKernel final : public BlockedKernel {
 public:
  PlanarKernel(const Request& request, PlanarPlan plan)
      : BlockedKernel(request.whole, request.target),
        problem_(request.problem),
        plan_(std::move(plan)),
        prefetch_(input_needs_prefetch(problem_, target_)) {
    const auto& [depth, height, width] = problem_.axes;
    plane_floats_ = odd_lines(plan_.axes[1].positions * plan_.axes[2].positions);
    planes_ = depth.output_step * height.output_step * width.output_step;
    staged_ = scratch_.reserve<float>(plan_.chunk_channels * plan_.pitches[0]);
    sums_ = scratch_.reserve<float>(problem_.out_channels * planes_ * plane_floats_);
    rows_ = scratch_.reserve<float>(height.output_step * width.output_step * plane_floats_ +
                                    plan_.axes[2].positions * width.output_step);
    pieces_ = scratch_.reserve<Piece>(plan_.axes[1].positions * height.output_step);
    finish_setup(plan_.partition, 0, 0);
  }

  [[nodiscard]] std::string packed_format() const override { return {}; }

 private:
  void pack_job(const float* /*weight*/, Index /*job*/, float* /*packed*/, std::byte* /*scratch*/) const override {}

  [[nodiscard]] Triple first_position(const Block& block) const {
    Triple first = {};
    Index left = block.index;
    for (int index = 2; index >= 0; --index) {
      first[index] =
          problem_.axes[index].first_position() + left % plan_.axes[index].blocks * plan_.axes[index].positions;
      left /= plan_.axes[index].blocks;
    }
    return first;
  }

  // Calls `body(input offset, staged offset, rows, columns)` for each rectangle of a plane that the block reads.
  // Returns whether there is no padding.
  template <typename Body>
  bool for_each_rectangle(const Triple& first, Body body) const {
    bool whole = true;
    const auto for_strands = [&](int index, auto inside) {
      const Axis& axis = problem_.axes[index];
      for (const Strand& strand : plan_.axes[index].strands) {
        const Index input = first[index] * axis.input_step + strand.offset;
        const Index begin = std::max<Index>(ceil_div(-input, axis.input_step), 0);
        const Index end = std::min(ceil_div(axis.input_size - input, axis.input_step), strand.length);
        whole &= begin == 0 && end == strand.length;
        if (begin < end) {
          inside((input + begin * axis.input_step) * problem_.input.spatial[index],
                 (strand.place + begin) * plan_.pitches[index + 1], end - begin);
        }
      }
    };
    for_strands(0, [&](Index plane, Index staged_plane, Index planes) {
      for (Index z = 0; z < planes; ++z) {
        for_strands(1, [&](Index row, Index staged_row, Index rows) {
          for_strands(2, [&](Index x, Index staged_x, Index columns) {
            body(plane + z * input_step(0) + row + x, staged_plane + z * plan_.pitches[1] + staged_row + staged_x, rows,
                 columns);
          });
        });
      }
    });
    return whole;
  }

  // Between the elements of a strand. A step past the input's end is never taken.
  [[nodiscard]] Index input_step(int index) const {
    return std::min(problem_.axes[index].input_step, problem_.axes[index].input_size) * problem_.input.spatial[index];
  }

  [[nodiscard]] const float* planes(const Call& call, const Block& block, Index channel) const {
    return call.input + block.sample * problem_.input.batch +
           (block.group * problem_.in_channels + channel) * problem_.input.channel;
  }

  void stage(const float* input, Index channels, const Triple& first, float* staged) const {
    const Index channel_step = problem_.input.channel;
    for_each_rectangle(first, [&](Index offset, Index place, Index rows, Index columns) {
      if (channel_step == 1 && channels >= 4) {
        for (Index y = 0; y < rows; ++y) {
          kernels_.copy({input + offset + y * input_step(1), 1, input_step(2), staged + place + y * plan_.pitches[2],
                         plan_.pitches[0], channels, columns});
        }
        return;
      }
      for (Index c = 0; c < channels; ++c) {
        kernels_.copy({input + c * channel_step + offset, input_step(1), input_step(2),
                       staged + c * plan_.pitches[0] + place, plan_.pitches[2], rows, columns});
      }
    });
  }

  void expect_input(Worker& worker, const Block& block, Index channel) const {
    const Index channels = std::min(plan_.chunk_channels, problem_.in_channels - channel);
    const float* input = planes(worker.call, block, channel);
    Index seen_until = -1;
    for_each_rectangle(first_position(block), [&](Index offset, Index, Index rows, Index columns) {
      // The other residues of a row share its cache lines.
      if (seen_until >= 0 && std::abs(offset - seen_until) < input_step(2)) return;
      seen_until = offset;
      if (problem_.input.channel == 1 && channels > 1) {
        for (Index y = 0; y < rows; ++y)
          worker.prefetcher.add(input + offset + y * input_step(1), columns, input_step(2), channels, 1);
        return;
      }
      for (Index c = 0; c < channels; ++c) {
        worker.prefetcher.add(input + c * problem_.input.channel + offset, rows, input_step(1), columns, input_step(2));
      }
    });
  }

  // The outputs of a block at one depth, numbered as `interleave` leaves them.
  struct Outputs {
    Triple begin = {};  // in the tensor
    Triple size = {};
    Triple skipped = {};  // outputs of the first position that are cropped
  };

  [[nodiscard]] Outputs outputs_of(const Triple& first) const {
    Outputs outputs;
    for (int index = 0; index < 3; ++index) {
      const Axis& axis = problem_.axes[index];
      const Index start = first[index] * axis.output_step - axis.crop;
      outputs.begin[index] = std::max<Index>(start, 0);
      outputs.skipped[index] = outputs.begin[index] - start;
      outputs.size[index] =
          std::min(start + plan_.axes[index].positions * axis.output_step, axis.output_size) - outputs.begin[index];
    }
    return outputs;
  }

  [[nodiscard]] std::span<const Piece> pieces_of(const Outputs& outputs, Index z, std::byte* scratch) const {
    Index count = 0;
    for (Index y = 0; y < outputs.size[1]; ++y) {
      const Index row = (outputs.begin[0] + z) * problem_.axes[1].output_size + outputs.begin[1] + y;
      append(pieces_.in(scratch), count,
             {y * outputs.size[2], row * problem_.axes[2].output_size + outputs.begin[2], outputs.size[2]});
    }
    return {pieces_.in(scratch), static_cast<std::size_t>(count)};
  }

  void multiply(Worker& worker, const Block& block, const Outputs& outputs, Index channel, Index channels) const {
    const Index lanes = kernels_.lanes;
    const auto used = [&](int index) {
      return ceil_div(outputs.skipped[index] + outputs.size[index], problem_.axes[index].output_step);
    };
    PlaneProduct job{.input = staged_.in(worker.scratch),
                     .input_row = plan_.pitches[2],
                     .input_channel = plan_.pitches[0],
                     .weight_row = plan_.weight_row,
                     .weight_channel = problem_.weight.in_channel,
                     .output_row = plan_.axes[2].positions,
                     .rows = round_up(used(1), plan_.tile_rows),
                     .tile_rows = plan_.tile_rows,
                     .vectors = ceil_div(used(2), lanes),
                     .channels = channels};
    if (plan_.folds_row) {
      job.input_row = job.output_row = lanes;
      job.rows = round_up(std::exchange(job.vectors, 1), plan_.tile_rows);
    }
    job.prefetch = worker.prefetcher.spread(problem_.out_channels * std::ssize(plan_.sums) * job.vectors * job.rows /
                                            job.tile_rows);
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

  // Joins the phases of one channel at one depth into dense rows.
  void interleave(const float* sums, const Outputs& outputs, float* rows) const {
    const Index across = problem_.axes[2].output_step;
    const Index down = problem_.axes[1].output_step;
    const Index pitch = plan_.axes[2].positions;
    if (across == 1 && down == 1) {
      kernels_.copy({sums, pitch, 1, rows, outputs.size[2], outputs.size[1], outputs.size[2]});
      return;
    }
    float* whole_row = rows + down * across * plane_floats_;
    const Index positions = ceil_div(outputs.skipped[2] + outputs.size[2], across);
    for (Index y = 0; y < outputs.size[1]; ++y) {
      const Index row = outputs.skipped[1] + y;
      kernels_.copy({sums + row % down * across * plane_floats_ + row / down * pitch, 1, plane_floats_, whole_row,
                     across, positions, across, true});
      std::copy_n(whole_row + outputs.skipped[2], outputs.size[2], rows + y * outputs.size[2]);
    }
  }

  void finish(Worker& worker, const Block& block, const Outputs& outputs) const {
    float* rows = rows_.in(worker.scratch);
    const Index planes_at_a_depth = planes_ / problem_.axes[0].output_step;
    for (Index z = 0; z < outputs.size[0]; ++z) {
      const std::span<const Piece> pieces = pieces_of(outputs, z, worker.scratch);
      for (Index output = 0; output < problem_.out_channels; ++output) {
        const Index plane = output * planes_ + (outputs.skipped[0] + z) * planes_at_a_depth;
        interleave(sums_.in(worker.scratch) + plane * plane_floats_, outputs, rows);
        // The sink may write past the end of a piece, where the next one begins.
        for (const Piece& piece : pieces) {
          std::array<float, kMaxLanes> following;
          float* end = rows + piece.from + piece.length;
          std::copy_n(end, kMaxLanes, following.begin());
          worker.sink.put_run(block.sample, block.group * problem_.out_channels + output, rows + piece.from,
                              piece.pixel, piece.length);
          std::ranges::copy(following, end);
        }
      }
    }
  }

  void work(Worker& worker) const override {
    float* staged = staged_.in(worker.scratch);
    // Phases without a tap are never written.
    std::fill_n(sums_.in(worker.scratch), problem_.out_channels * planes_ * plane_floats_, 0.0F);
    Index padded_for = -1;
    for (Block block; worker.next(block);) {
      const Triple first = first_position(block);
      const Outputs outputs = outputs_of(first);
      if (block.index != padded_for && !for_each_rectangle(first, [](auto...) {})) {
        std::fill_n(staged, plan_.chunk_channels * plan_.pitches[0], 0.0F);
      }
      padded_for = block.index;
      for (Index channel = 0; channel < problem_.in_channels; channel += plan_.chunk_channels) {
        const Index channels = std::min(plan_.chunk_channels, problem_.in_channels - channel);
        stage(planes(worker.call, block, channel), channels, first, staged);
        worker.prefetcher.clear();
        if (channel + channels < problem_.in_channels) {
          if (prefetch_) expect_input(worker, block, channel + channels);
        } else {
          for (Index z = 0; z < outputs.size[0]; ++z) {
            worker.sink.expect({block.sample, block.group * problem_.out_channels, problem_.out_channels},
                               pieces_of(outputs, z, worker.scratch), worker.prefetcher);
          }
          if (const std::optional<Block> next = worker.after(block); next && prefetch_) expect_input(worker, *next, 0);
        }
        multiply(worker, block, outputs, channel, channels);
      }
      finish(worker, block, outputs);
    }
  }

  const Lowered problem_;
  const PlanarPlan plan_;
  const Kernels& kernels_ = *target_.kernels;
  const bool prefetch_;
  Index planes_ = 0;  // of sums for each output channel: one for each residue, with or without taps
  Index plane_floats_ = 0;
  Slot<float> staged_;
  Slot<float> sums_;
  Slot<float> rows_;
  Slot<Piece> pieces_;
};

}  // namespace

void offer_planar(const std::shared_ptr<const Request>& request, std::vector<Offer>& offers) {
  if (std::string reason = planar_refusal(request->problem, request->target); !reason.empty()) {
    offers.push_back(refusal("planar", std::move(reason)));
    return;
  }
  PlanarPlan plan(request->problem, request->target);
  const double seconds = plan.partition.seconds(request->problem.batch, request->target.threads);
  offers.push_back(
      {.candidate = {.name = "planar", .refusal = {}, .seconds = seconds},
       .build = [request, plan = std::move(plan)] { return std::make_unique<PlanarKernel>(*request, plan); }});
}

}  // namespace convfuse::cpu

// The algorithm for short sums with output channels in the lanes: depthwise layers, small groups, and few input
// channels. They use each input too seldom to load it for every tap, or to stage it, so it is read in place.
//
// A block is a rectangle of outputs at one depth, and is computed one panel of channels at a time. A register tile goes
// down the rectangle, so the rows that neighbours share are still in L1. With a dilation, the pixels of a tile are that
// far apart.
#include <algorithm>

#include "cpu/algorithms.h"
#include "cpu/driver/blocked.h"
#include "cpu/epilogue/tile_route.h"
#include "cpu/kernels/tile_products.h"
#include "cpu/sliding/plan.h"

namespace convfuse::cpu {
namespace {

// Of `count` inputs from `first` on, the tap step apart, those that are not padding.
Share inside(const Axis& axis, Index first, Index count) {
  const Index begin = first >= 0 ? 0 : std::min(ceil_div(-first, axis.tap_step), count);
  const bool reaches_end = first + (count - 1) * axis.tap_step >= axis.input_size;
  const Index end = reaches_end ? ceil_div(axis.input_size - first, axis.tap_step) : count;
  return {begin, std::max<Index>(end - begin, 0)};
}

Share taps_inside(const Axis& axis, Index output) { return inside(axis, first_input(axis, output), axis.kernel_size); }

struct Rectangle {
  Index z = 0;
  Share rows;
  Share columns;
};

class SlidingKernel final : public BlockedKernel {
 public:
  SlidingKernel(const Request& request, const SlidingPlan& plan)
      : BlockedKernel(request.target), problem_(request.problem), plan_(plan) {
    const auto& [depth, height, width] = problem_.axes;
    for (Index vector = 0; vector < plan.vectors && !plan.depthwise; ++vector) {
      vector_inputs_.push_back(first_channel(vector) / problem_.out_channels * problem_.in_channels *
                               problem_.input.channel);
    }
    tap_rows_ = scratch_.reserve<TapRow>(problem_.in_channels * depth.kernel_size * height.kernel_size);
    results_ =
        scratch_.reserve<float>(ceil_div(height.output_size, plan.down) * ceil_div(width.output_size, plan.across) *
                                plan.panel(plan.panels - 1).count * lanes_);
    finish_setup(request.whole, plan.partition, {.floats = plan.vectors * vector_floats_, .jobs = plan.panels});
  }

  [[nodiscard]] std::string packed_format() const override {
    return "sliding/" + std::to_string(problem_.axes[2].kernel_size) + "x" + std::to_string(lanes_);
  }

 private:
  [[nodiscard]] Index first_channel(Index vector) const {
    return std::min(vector * lanes_, problem_.all_out_channels() - lanes_);
  }

  // Packed weights are [vector][depth][height][input channel][width][lane], with taps in the order of their inputs.
  void pack_job(const void* weight, Index job, float* packed, std::byte* /*scratch*/) const override {
    const auto& [depth, height, width] = problem_.axes;
    const WeightStrides& strides = problem_.weight;
    const Type type = problem_.weight_type;
    const auto entry = [&](int index, Index tap) {
      const Axis& axis = problem_.axes[index];
      return (axis.phases[0].first_kernel + tap * axis.kernel_step) * strides.kernel[index];
    };
    const Index lane_step = plan_.depthwise ? strides.group : strides.out_channel;
    const Share panel = plan_.panel(job);
    float* to = packed + panel.first * vector_floats_;
    for (Index vector = panel.first; vector < panel.first + panel.count; ++vector) {
      const Index channel = first_channel(vector);
      const Index filter =
          channel / problem_.out_channels * strides.group + channel % problem_.out_channels * strides.out_channel;
      for (Index row = 0; row < depth.kernel_size * height.kernel_size; ++row) {
        const Index taps = filter + entry(0, row / height.kernel_size) + entry(1, row % height.kernel_size);
        for (Index input = 0; input < problem_.in_channels; ++input, to += width.kernel_size * lanes_) {
          kernels_.read(type, advanced(weight, taps + input * strides.in_channel + entry(2, 0), type),
                        {.from_row = width.kernel_step * strides.kernel[2],
                         .from_column = lane_step,
                         .to = to,
                         .to_row = lanes_,
                         .rows = width.kernel_size,
                         .columns = lanes_});
        }
      }
    }
  }

  void work(Worker& worker) const override {
    const TileRoute route(worker.sink, problem_.all_out_channels(), 1);
    Rectangle rectangle;
    const auto enter = [&](const Block& block) {
      const Index row = block.index / plan_.across;
      rectangle = {.z = row / plan_.down,
                   .rows = even_share(problem_.axes[1].output_size, plan_.down, row % plan_.down),
                   .columns = even_share(problem_.axes[2].output_size, plan_.across, block.index % plan_.across)};
    };
    worker.for_each_turn(plan_.panels, enter, [&](const Turn& turn) { compute(worker, route, turn, rectangle); });
  }

  void compute(const Worker& worker, const TileRoute& route, const Turn& turn, const Rectangle& rectangle) const {
    const auto& [depth, height, width] = problem_.axes;
    const auto& [z, rows, columns] = rectangle;
    const Share panel = plan_.panel(turn.item);
    const Channels channels{
        .sample = turn.block.sample,
        .first = panel.first * lanes_,
        .count = std::min(panel.count * lanes_, problem_.all_out_channels() - panel.first * lanes_)};
    const Index pixel = (z * height.output_size + rows.first) * width.output_size + columns.first;
    const Store to = route.aim(channels, pixel, results_.in(worker.scratch), panel.count * lanes_);
    SlidingProduct job{.input_column = width.tap_step * problem_.input.spatial[2],
                       .input_row = rows.count > 1 ? height.input_step * problem_.input.spatial[1] : 0,
                       .tap_rows = tap_rows_.in(worker.scratch),
                       .width = width.kernel_size,
                       .stride = width.input_step,
                       .vectors = panel.count,
                       .last_vector = channels.count - lanes_,
                       .vector_inputs = plan_.depthwise ? nullptr : &vector_inputs_[panel.first],
                       .weights = worker.packed + panel.first * vector_floats_,
                       .vector_weights = vector_floats_,
                       .to = to,
                       .output_row = (route.buffered() ? columns.count : width.output_size) * to.output_row};
    job.to.output_row *= width.tap_step;
    const float* input = worker.input.in_place(
        {.sample = channels.sample, .first = plan_.depthwise ? channels.first : 0, .count = 1}, 0);

    for (Index row = 0; row < rows.count; row += job.rows) {
      const Index y = rows.first + row;
      const Share taps = taps_inside(height, y);
      const auto same_taps = [&](Share other) { return other.first == taps.first && other.count == taps.count; };
      for (job.rows = 1; row + job.rows < rows.count && same_taps(taps_inside(height, y + job.rows));) ++job.rows;
      job.tap_row_count = list_tap_rows(z, y, tap_rows_.in(worker.scratch));
      multiply_rows(job, input, columns, to, row * job.output_row);
    }
    const Index at_once = plan_.across == 1 ? rows.count : 1;
    for (Index row = 0; row < rows.count; row += at_once) {
      route.finish(channels, to.output + row * job.output_row, to.output_row, pixel + row * width.output_size,
                   at_once * columns.count);
    }
  }

  // Those of a row of outputs that are not padding. Returns how many there are.
  Index list_tap_rows(Index z, Index y, TapRow* list) const {
    const auto& [depth, height, width] = problem_.axes;
    const Strides& strides = problem_.input;
    const Share planes = taps_inside(depth, z);
    const Share rows = taps_inside(height, y);
    TapRow* next = list;
    for (Index k = planes.first; k < planes.first + planes.count; ++k) {
      for (Index j = rows.first; j < rows.first + rows.count; ++j) {
        const Index input = (first_input(depth, z) + k * depth.tap_step) * strides.spatial[0] +
                            (first_input(height, y) + j * height.tap_step) * strides.spatial[1];
        const Index first_row = (k * height.kernel_size + j) * problem_.in_channels;
        for (Index channel = 0; channel < problem_.in_channels; ++channel) {
          *next++ = {input + channel * strides.channel, (first_row + channel) * width.kernel_size * lanes_};
        }
      }
    }
    return next - list;
  }

  // Covers the columns with tiles. Their results begin at `place` in `to`.
  void multiply_rows(SlidingProduct& job, const float* input, Share columns, const Store& to, Index place) const {
    const Axis& width = problem_.axes[2];
    for (Index residue = 0; residue < std::min(width.tap_step, columns.count); ++residue) {
      Index left = ceil_div(columns.count - residue, width.tap_step);
      Index x = residue;
      for (Index tiles = ceil_div(left, kSlidingPixels); tiles > 0; --tiles) {
        job.pixels = ceil_div(left, tiles);
        const Index first = first_input(width, columns.first + x);
        const Share real = inside(width, first, (job.pixels - 1) * job.stride + job.width);
        job.first_column = real.first;
        job.end_column = real.first + real.count;
        job.input = input + (first + real.first * width.tap_step) * problem_.input.spatial[2];
        move_store(to, place + x * to.output_row, 0, job.to);
        kernels_.multiply_sliding(job);
        left -= job.pixels;
        x += job.pixels * width.tap_step;
      }
    }
  }

  const Lowered problem_;
  const SlidingPlan plan_;
  const Kernels& kernels_ = *target_.kernels;
  const Index lanes_ = kernels_.lanes;
  const Index vector_floats_ = problem_.in_channels * problem_.kernel_volume() * lanes_;  // of weights
  std::vector<Index> vector_inputs_;
  Slot<TapRow> tap_rows_;
  Slot<float> results_;
};

}  // namespace

void offer_sliding(const std::shared_ptr<const Request>& request, std::vector<Offer>& offers) {
  if (std::string reason = sliding_refusal(request->problem, request->target); !reason.empty()) {
    offers.push_back(refusal("sliding", std::move(reason)));
  } else {
    offers.push_back(offer<SlidingKernel>("sliding", request, SlidingPlan(request->problem, request->target)));
  }
}

}  // namespace convfuse::cpu

// The algorithm for 1x1 kernels with output channels in the lanes: a matrix of pixels times a matrix of weights.
//
// A block is consecutive pixels of one sample, or all those of a few. Its inputs stay in L2 while it is multiplied by
// one panel of weights after another. They are read in place if they are channels-last and evenly spaced.
#include <algorithm>

#include "cpu/algorithms.h"
#include "cpu/driver/blocked.h"
#include "cpu/epilogue/tile_route.h"
#include "cpu/kernels/tile_products.h"
#include "cpu/matrix/plan.h"

namespace convfuse::cpu {
namespace {

class MatrixKernel final : public BlockedKernel {
 public:
  MatrixKernel(const Request& request, const MatrixPlan& plan)
      : BlockedKernel(request.target), problem_(request.problem), plan_(plan) {
    results_ = scratch_.reserve<float>(plan.block_pixels * kMaxPanelVectors * lanes_);
    if (!plan.in_place) staged_ = scratch_.reserve<float>(plan.block_pixels * plan.input_pixel);
    if (plan.packs_in_blocks) weights_ = scratch_.reserve<float>(kMaxPanelVectors * vector_floats_);
    const Index groups = plan.packs_in_blocks ? 0 : problem_.groups;
    finish_setup(request.whole, plan.partition,
                 {.floats = groups * plan.vectors * vector_floats_, .jobs = groups * plan.panels});
  }

  [[nodiscard]] std::string packed_format() const override {
    return "matrix/" + std::to_string(plan_.panels) + "x" + std::to_string(lanes_);
  }

 private:
  [[nodiscard]] Share channels_of(Share panel) const {
    return {panel.first * lanes_, std::min(panel.count * lanes_, problem_.out_channels - panel.first * lanes_)};
  }
  // Packed weights are [group][panel][input channel][the panel's vectors].
  [[nodiscard]] Index packed_offset(Index group, Share panel) const {
    return (group * plan_.vectors + panel.first) * vector_floats_;
  }
  [[nodiscard]] const float* filter(const float* weight, Index group, Index channel) const {
    return weight + group * problem_.weight.group + channel * problem_.weight.out_channel;
  }

  void pack_panel(const float* weight, Index group, Share panel, float* to) const {
    const Index columns = std::min(lanes_, problem_.out_channels);
    if (columns < lanes_) std::fill_n(to, vector_floats_, 0.0F);
    for (Index vector = 0; vector < panel.count; ++vector) {
      const Index channel = std::min((panel.first + vector) * lanes_, problem_.out_channels - columns);
      kernels_.copy({.from = filter(weight, group, channel),
                     .from_row = problem_.weight.in_channel,
                     .from_column = problem_.weight.out_channel,
                     .to = to + vector * lanes_,
                     .to_row = panel.count * lanes_,
                     .rows = problem_.in_channels,
                     .columns = columns,
                     .spill = true});
    }
  }

  void pack_job(const float* weight, Index job, float* packed, std::byte* /*scratch*/) const override {
    const Index group = job / plan_.panels;
    const Share panel = plan_.panel(job % plan_.panels);
    pack_panel(weight, group, panel, packed + packed_offset(group, panel));
  }

  // Returns the block's inputs as [pixel][channel].
  const float* read(const Worker& worker, const Block& block, Share pixels) const {
    const Share all{.first = 0, .count = problem_.in_channels};
    if (plan_.in_place)
      return worker.input.in_place(block.channels(0, all.count, all), pixels.first * plan_.input_pixel);
    const auto& [depth, height, width] = problem_.axes;
    const auto offset = [&](int index, Index output) {
      return output * problem_.axes[index].input_step * problem_.input.spatial[index];
    };
    Copy job{.from_row = width.output_size > 1 ? offset(2, 1) : 0,
             .from_column = problem_.input.channel,
             .to = staged_.in(worker.scratch),
             .to_row = plan_.input_pixel,
             .columns = all.count,
             .spill = true};
    for (Index sample = 0; sample < block.samples; ++sample) {
      for (Index pixel = pixels.first, end = pixel + pixels.count; pixel < end; pixel += job.rows) {
        const Index row = pixel / width.output_size;
        const Index x = pixel % width.output_size;
        job.rows = std::min(end - pixel, width.output_size - x);
        worker.input.read(block.channels(sample, all.count, all),
                          offset(0, row / height.output_size) + offset(1, row % height.output_size) + offset(2, x),
                          job);
        job.to += job.rows * job.to_row;
      }
    }
    return staged_.in(worker.scratch);
  }

  void work(Worker& worker) const override {
    const TileRoute route(worker.sink, problem_.out_channels, plan_.partition.block_samples);
    Share pixels;
    const float* input = nullptr;
    const auto enter = [&](const Block& block) {
      pixels = even_share(problem_.output_pixels(), plan_.partition.blocks, block.index);
      input = read(worker, block, pixels);
    };
    worker.for_each_turn(plan_.panels, enter, [&](const Turn& turn) { compute(worker, route, turn, input, pixels); });
  }

  void compute(const Worker& worker, const TileRoute& route, const Turn& turn, const float* input, Share pixels) const {
    const Block& block = turn.block;
    const Share panel = plan_.panel(turn.item);
    const Share channels = channels_of(panel);
    const Index width = panel.count * lanes_;
    float* results = results_.in(worker.scratch);
    Store to = route.aim(block.channels(0, problem_.out_channels, channels), pixels.first, results, width);
    MatrixProduct job{.input = input,
                      .input_pixel = plan_.input_pixel,
                      .pixels = block.samples * pixels.count,
                      .vectors = panel.count,
                      .last_vector = std::max<Index>(channels.count - lanes_, 0),
                      .earlier_pixel = width,
                      .to = {.output = results, .output_row = width}};
    const float* weights = weights_.in(worker.scratch);
    if (plan_.packs_in_blocks) {
      pack_panel(worker.weight, block.group, panel, weights_.in(worker.scratch));
    } else {
      weights = worker.packed + packed_offset(block.group, panel);
    }
    const float* coming = turn.last() ? nullptr : next_weights(worker, block.group, panel);

    for (Index done = 0; done < problem_.in_channels; done += job.depth, job.earlier = results) {
      job.depth = std::min(plan_.sum_length, problem_.in_channels - done);
      job.input = input + done;
      job.weights = weights + done * width;
      const bool last = done + job.depth == problem_.in_channels;
      if (last) {
        job.to = to;
        const bool last_panel = turn.item + 1 == plan_.panels;
        if (!route.buffered()) job.next_output = last_panel ? job.pixels * to.output_row - channels.first : width;
      }
      if (plan_.packs_in_blocks) {
        job.coming = coming == nullptr ? nullptr : coming + done * lanes_;
      } else {
        job.coming = last ? coming : job.weights + job.depth * width;
      }
      job.coming_floats = job.coming == nullptr ? 0 : job.depth * width;
      kernels_.multiply_matrix(job);
    }
    for (Index sample = 0; sample < block.samples; ++sample) {
      route.finish(block.channels(sample, problem_.out_channels, channels),
                   to.output + sample * pixels.count * to.output_row, to.output_row, pixels.first, pixels.count);
    }
  }

  // Those of the panel after this one, if they are in one piece.
  [[nodiscard]] const float* next_weights(const Worker& worker, Index group, Share panel) const {
    const Index vector = panel.first + panel.count;
    if (!plan_.packs_in_blocks) return worker.packed + packed_offset(group, {.first = vector, .count = 0});
    const bool dense = problem_.weight.in_channel == 1 && problem_.weight.out_channel == problem_.in_channels;
    return dense ? filter(worker.weight, group, vector * lanes_) : nullptr;
  }

  const Lowered problem_;
  const MatrixPlan plan_;
  const Kernels& kernels_ = *target_.kernels;
  const Index lanes_ = kernels_.lanes;
  const Index vector_floats_ = problem_.in_channels * lanes_;  // of weights
  Slot<float> results_;
  Slot<float> staged_;
  Slot<float> weights_;
};

}  // namespace

void offer_matrix(const std::shared_ptr<const Request>& request, std::vector<Offer>& offers) {
  if (std::string reason = matrix_refusal(request->problem); !reason.empty()) {
    offers.push_back(refusal("matrix", std::move(reason)));
  } else {
    offers.push_back(offer<MatrixKernel>("matrix", request, MatrixPlan(request->problem, request->target)));
  }
}

}  // namespace convfuse::cpu

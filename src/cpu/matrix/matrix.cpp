// The algorithm for 1x1 kernels with output channels in the lanes: a matrix of pixels times a matrix of weights.
//
// A block is consecutive pixels of one sample, or all those of a few. Its inputs stay in L2 while it is multiplied by
// one panel of weights after another. They are read in place if they are channels-last fp32 and evenly spaced.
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
  [[nodiscard]] const void* filter(const void* weight, Index group, Index channel) const {
    return advanced(weight, group * problem_.weight.group + channel * problem_.weight.out_channel,
                    problem_.weight_type);
  }

  void pack_panel(const void* weight, Index group, Share panel, float* to) const {
    const Index columns = std::min(lanes_, problem_.out_channels);
    if (columns < lanes_) std::fill_n(to, vector_floats_, 0.0F);
    for (Index vector = 0; vector < panel.count; ++vector) {
      const Index channel = std::min((panel.first + vector) * lanes_, problem_.out_channels - columns);
      kernels_.read(problem_.weight_type, filter(weight, group, channel),
                    {.from_row = problem_.weight.in_channel,
                     .from_column = problem_.weight.out_channel,
                     .to = to + vector * lanes_,
                     .to_row = panel.count * lanes_,
                     .rows = problem_.in_channels,
                     .columns = columns,
                     .spill = true});
    }
  }

  void pack_job(const void* weight, Index job, float* packed, std::byte* /*scratch*/) const override {
    const Index group = job / plan_.panels;
    const Share panel = plan_.panel(job % plan_.panels);
    pack_panel(weight, group, panel, packed + packed_offset(group, panel));
  }

  [[nodiscard]] Share pixels_of(Index block) const {
    return even_share(problem_.output_pixels(), plan_.partition.blocks, block);
  }

  // Calls `body(offset, step, count)` for each stretch of the pixels whose inputs are evenly spaced.
  template <typename Body>
  void for_each_stretch(Share pixels, Body body) const {
    if (plan_.in_place) return body(pixels.first * plan_.input_pixel, plan_.input_pixel, pixels.count);
    const auto& [depth, height, width] = problem_.axes;
    const auto offset = [&](int index, Index output) {
      return output * problem_.axes[index].input_step * problem_.input.spatial[index];
    };
    for (Index pixel = pixels.first, end = pixel + pixels.count, count = 0; pixel < end; pixel += count) {
      const Index row = pixel / width.output_size;
      const Index x = pixel % width.output_size;
      count = std::min(end - pixel, width.output_size - x);
      body(offset(0, row / height.output_size) + offset(1, row % height.output_size) + offset(2, x),
           count > 1 ? offset(2, 1) : 0, count);
    }
  }

  // Returns the block's inputs as [pixel][channel].
  const float* read(const Worker& worker, const Block& block, Share pixels) const {
    const Share all{.first = 0, .count = problem_.in_channels};
    if (plan_.in_place)
      return worker.input.in_place(block.channels(0, all.count, all), pixels.first * plan_.input_pixel);
    float* to = staged_.in(worker.scratch);
    for (Index sample = 0; sample < block.samples; ++sample) {
      for_each_stretch(pixels, [&](Index offset, Index step, Index count) {
        worker.input.read(block.channels(sample, all.count, all), offset,
                          {.from_row = step,
                           .from_column = problem_.input.channel,
                           .to = to,
                           .to_row = plan_.input_pixel,
                           .rows = count,
                           .columns = all.count,
                           .spill = true});
        to += count * plan_.input_pixel;
      });
    }
    return staged_.in(worker.scratch);
  }

  // A panel of a small block takes a few hundred cycles, so all that its panels share is worked out once.
  void work(Worker& worker) const override {
    const TileRoute route(worker.sink, problem_.out_channels, plan_.partition.block_samples);
    Share pixels;
    Store first_panel;
    MatrixProduct job{.input_pixel = plan_.input_pixel};
    const auto enter = [&](const Block& block) {
      pixels = pixels_of(block.index);
      job.input = read(worker, block, pixels);
      job.pixels = block.samples * pixels.count;
      job.to = first_panel = route.aim(block.channels(0, problem_.out_channels, {}), pixels.first,
                                       results_.in(worker.scratch), plan_.panel(plan_.panels - 1).count * lanes_);
    };
    worker.for_each_turn(plan_.panels, enter, [&](const Turn& turn) {
      const Share panel = plan_.panel(turn.item);
      const Share channels = channels_of(panel);
      job.vectors = panel.count;
      job.last_vector = std::max<Index>(channels.count - lanes_, 0);
      if (!route.buffered()) {
        move_store(first_panel, channels.first, channels.first, job.to);
        const bool last = turn.item + 1 == plan_.panels;
        job.next_output = last ? job.pixels * job.to.output_row - channels.first : channels.count;
      }
      job.prefetch = queue_prefetches(worker, route, turn, pixels, channels);
      multiply(worker, turn, panel, job);
      for (Index sample = 0; sample < turn.block.samples; ++sample) {
        route.finish(turn.block.channels(sample, problem_.out_channels, channels),
                     job.to.output + sample * pixels.count * job.to.output_row, job.to.output_row, pixels.first,
                     pixels.count);
      }
    });
  }

  // Those of results that go through the Sink, and this turn's share of the next block's inputs. Null if there are
  // none.
  PrefetchQueue* queue_prefetches(Worker& worker, const TileRoute& route, const Turn& turn, Share pixels,
                                  Share channels) const {
    const Block& block = turn.block;
    const bool inputs = prefetches_input_ && block.index + 1 < plan_.partition.blocks;
    if (!inputs && !route.buffered()) return nullptr;
    worker.prefetcher.clear();
    const Piece piece{.from = 0, .pixel = pixels.first, .length = pixels.count};
    for (Index sample = 0; sample < block.samples && route.buffered(); ++sample) {
      worker.sink.expect(block.channels(sample, problem_.out_channels, channels), {&piece, 1}, worker.prefetcher);
    }
    if (inputs) {
      Share next = pixels_of(block.index + 1);
      Share some{.first = 0, .count = problem_.in_channels};
      Share& cut = problem_.input.channel == 1 ? next : some;
      const Share share = even_share(cut.count, turn.count, turn.number);
      cut = {cut.first + share.first, share.count};
      for_each_stretch(next, [&](Index offset, Index step, Index count) {
        if (share.count == 0) return;
        worker.input.expect(block.channels(0, problem_.in_channels, some), offset, {.count = count, .step = step},
                            worker.prefetcher);
      });
    }
    return worker.prefetcher.spread(block.samples * pixels.count / kernels_.tile_pixels[1]);
  }

  // Gives the job its weights, and runs it in sums of bounded length.
  void multiply(const Worker& worker, const Turn& turn, Share panel, MatrixProduct& job) const {
    const Index group = turn.block.group;
    const Index width = panel.count * lanes_;
    if (plan_.packs_in_blocks) pack_panel(worker.weight, group, panel, weights_.in(worker.scratch));
    job.weights = plan_.packs_in_blocks ? weights_.in(worker.scratch) : worker.packed + packed_offset(group, panel);
    job.coming = turn.last() ? nullptr : next_weights(worker, group, panel);
    job.depth = problem_.in_channels;
    if (job.depth == plan_.sum_length) return kernels_.multiply_matrix(job);

    MatrixProduct part = job;
    part.to = {.output = results_.in(worker.scratch), .output_row = plan_.panel(plan_.panels - 1).count * lanes_};
    part.next_output = 0;
    part.earlier_pixel = part.to.output_row;
    for (Index done = 0; done < job.depth; done += part.depth, part.earlier = results_.in(worker.scratch)) {
      part.depth = std::min(plan_.sum_length, job.depth - done);
      part.input = job.input + done;
      part.weights = job.weights + done * width;
      part.coming = part.weights + part.depth * width;
      if (done + part.depth == job.depth) {
        part.to = job.to;
        part.next_output = job.next_output;
        part.coming = job.coming;
      }
      if (plan_.packs_in_blocks) part.coming = job.coming == nullptr ? nullptr : job.coming + done * lanes_;
      kernels_.multiply_matrix(part);
    }
  }

  // Those of the panel after this one, if they are in one piece.
  [[nodiscard]] const float* next_weights(const Worker& worker, Index group, Share panel) const {
    const Index vector = panel.first + panel.count;
    if (!plan_.packs_in_blocks) return worker.packed + packed_offset(group, {.first = vector, .count = 0});
    const bool dense = problem_.weight.in_channel == 1 && problem_.weight.out_channel == problem_.in_channels;
    return dense ? tensor_at(filter(worker.weight, group, vector * lanes_)) : nullptr;
  }

  const Lowered problem_;
  const MatrixPlan plan_;
  const Kernels& kernels_ = *target_.kernels;
  const Index lanes_ = kernels_.lanes;
  const Index vector_floats_ = problem_.in_channels * lanes_;  // of weights
  const bool prefetches_input_ = input_needs_prefetch(problem_, target_);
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

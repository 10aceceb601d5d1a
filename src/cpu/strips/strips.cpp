// The algorithm for channels-first layers in which each output has one tap: 1x1 kernels, and transposed ones as large
// as their stride. They multiply too little for each value to afford the direct algorithm's two transpositions.
//
// It is a matrix product of the weights, with a row for each output channel and phase, and strips of input pixels.
// A block is some strips of some rows at one depth. The last strip of a row overlaps the one before it.
#include <algorithm>
#include <cmath>
#include <utility>

#include "cpu/algorithms.h"
#include "cpu/driver/blocked.h"
#include "cpu/epilogue/tile_route.h"
#include "cpu/strips/plan.h"

namespace convfuse::cpu {
namespace {

// Where a block lies in its image.
struct Geometry {
  Index input = 0;  // offset
  Index pixel = 0;  // its first output
  Index rows = 0;
  Index columns = 0;
  Index strips = 0;
};

class StripKernel final : public BlockedKernel {
 public:
  StripKernel(const Request& request, const StripPlan& plan)
      : BlockedKernel(request.target),
        problem_(request.problem),
        plan_(plan),
        rows_(problem_.out_channels * plan.phases),
        strip_pitch_(odd_lines(problem_.in_channels * plan.strip)),
        result_pitch_(plan.block_strips * plan.strip * problem_.axes[2].output_step) {
    const auto& [depth, height, width] = problem_.axes;
    for (const Phase& z : depth.phases) {
      for (const Phase& y : height.phases) {
        for (const Phase& x : width.phases) {
          const auto& strides = problem_.weight.kernel;
          phases_.push_back({z.first_kernel * strides[0] + y.first_kernel * strides[1] + x.first_kernel * strides[2],
                             (z.residue * height.output_size + y.residue) * width.output_size});
        }
      }
    }
    const Index strips = plan.block_rows * plan.block_strips;
    strips_ = scratch_.reserve<Pixel>(strips);
    staged_ = scratch_.reserve<float>(strips * strip_pitch_);
    results_ = scratch_.reserve<float>(kMaxStripRows * plan.block_rows * result_pitch_);
    const Index jobs = plan.packs ? problem_.groups * plan.phases : 0;
    finish_setup(request.whole, plan.partition,
                 {.floats = jobs * problem_.out_channels * problem_.in_channels, .jobs = jobs});
  }

  [[nodiscard]] std::string packed_format() const override { return plan_.packs ? "strips" : ""; }

 private:
  // Packed weights are [group][output channel][phase][input channel].
  void pack_job(const void* weight, Index job, float* packed, std::byte* /*scratch*/) const override {
    const Index group = job / plan_.phases;
    const Index phase = job % plan_.phases;
    const WeightStrides& strides = problem_.weight;
    const Index inputs = problem_.in_channels;
    const Type type = problem_.weight_type;
    kernels_.read(type, advanced(weight, group * strides.group + phases_[phase].input, type),
                  {.from_row = strides.out_channel,
                   .from_column = strides.in_channel,
                   .to = packed + (group * rows_ + phase) * inputs,
                   .to_row = plan_.phases * inputs,
                   .rows = problem_.out_channels,
                   .columns = inputs});
  }

  [[nodiscard]] Index input_step(int index) const {
    return problem_.axes[index].positions() > 1 ? problem_.axes[index].input_step * problem_.input.spatial[index] : 0;
  }
  // In pixels, between the outputs of consecutive rows of positions.
  [[nodiscard]] Index output_row() const { return problem_.axes[1].output_step * problem_.axes[2].output_size; }

  // Strips are given their places in rows that are `row_pitch` apart.
  Geometry lay_out(Index block, Index row_pitch, Pixel* strips) const {
    const auto& [depth, height, width] = problem_.axes;
    const Index across = block % plan_.row_blocks;
    const Index down = ceil_div(height.positions(), plan_.block_rows);
    const Index y = block / plan_.row_blocks % down * plan_.block_rows;
    const Index z = block / plan_.row_blocks / down;
    const auto start = [&](Index part) {
      return width.positions() / plan_.strip * part / plan_.row_blocks * plan_.strip;
    };
    const Index x = start(across);
    Geometry geometry{.input = z * input_step(0) + y * input_step(1) + x * input_step(2),
                      .pixel = z * depth.output_step * height.output_size * width.output_size + y * output_row() +
                               x * width.output_step,
                      .rows = std::min(plan_.block_rows, height.positions() - y),
                      .columns = (across + 1 == plan_.row_blocks ? width.positions() : start(across + 1)) - x};
    for (Index row = 0; row < geometry.rows; ++row) {
      for (Index next = 0; next < geometry.columns; next += plan_.strip) {
        const Index column = std::min(next, geometry.columns - plan_.strip);
        strips[geometry.strips++] = {row * input_step(1) + column * input_step(2),
                                     row * row_pitch + column * width.output_step};
      }
    }
    return geometry;
  }

  // Whether register tiles go straight to the output.
  [[nodiscard]] static bool stores_tiles(const Sink& sink) {
    return sink.only_stores(1) || steps_run_in_place(sink.destination());
  }

  void work(Worker& worker) const override {
    const bool plain = stores_tiles(worker.sink);
    Geometry geometry;
    const auto enter = [&](const Block& block) {
      geometry = lay_out(block.index, plain ? output_row() : result_pitch_, strips_.in(worker.scratch));
      const Index inputs = problem_.in_channels;
      worker.input.read_strips(block.channels(0, inputs, {.first = 0, .count = inputs}), geometry.input,
                               {.from_channel = problem_.input.channel,
                                .step = input_step(2),
                                .channels = inputs,
                                .strips = strips_.in(worker.scratch),
                                .strip_count = geometry.strips,
                                .to = staged_.in(worker.scratch),
                                .to_strip = strip_pitch_});
    };
    const auto first_row = [&](Index tile) { return ceil_div(rows_, 2) * tile / plan_.tiles * 2; };
    worker.for_each_turn(plan_.tiles, enter, [&](const Turn& turn) {
      multiply(worker, turn.block, geometry, first_row(turn.item), first_row(turn.item + 1) - first_row(turn.item));
    });
  }

  // An odd last row is computed twice.
  void multiply(Worker& worker, const Block& block, const Geometry& geometry, Index first, Index count) const {
    const Index across = problem_.axes[2].output_step;
    const Index first_channel = block.group * problem_.out_channels;
    std::optional<Store> store;
    if (stores_tiles(worker.sink))
      store = worker.sink.aimed({.sample = block.sample, .first = first_channel, .count = 1}, 0, {});
    StripProduct job{.input = staged_.in(worker.scratch),
                     .input_strip = strip_pitch_,
                     .strips = strips_.in(worker.scratch),
                     .strip_count = geometry.strips,
                     .depth = problem_.in_channels,
                     .rows = count,
                     .paired = across == 2,
                     .output = store ? store->output : results_.in(worker.scratch),
                     .residual = store ? store->residual : nullptr,
                     .low = store ? store->low : -INFINITY,
                     .high = store ? store->high : INFINITY};
    for (Index i = 0; i < count; ++i) {
      const Index row = std::min(first + i, rows_ - 1);
      const Index channel = row / plan_.phases;
      const float* weights = plan_.packs ? worker.packed + (block.group * rows_ + row) * problem_.in_channels
                                         : tensor_at(worker.weight) + block.group * problem_.weight.group +
                                               row * problem_.weight.out_channel;
      job.row[i] = {.weights = weights, .output = i * plan_.block_rows * result_pitch_, .scale = 1, .shift = 0};
      if (!store) continue;
      job.row[i] = {.weights = weights,
                    .output = channel * problem_.output.channel + geometry.pixel + phases_[row % plan_.phases].output,
                    .scale = store->scale[channel],
                    .shift = store->shift[channel]};
    }
    kernels_.multiply_strips(job);
    if (worker.sink.only_stores(1)) return;
    for (Index i = 0; i < std::min(count, rows_ - first); i += across) {
      const Channels channel{.sample = block.sample, .first = first_channel + (first + i) / plan_.phases, .count = 1};
      const Index pixel = geometry.pixel + phases_[(first + i) % plan_.phases].output;
      const Values rows{.data = job.output + job.row[i].output,
                        .pitch = store ? output_row() : result_pitch_,
                        .rows = geometry.rows,
                        .columns = geometry.columns * across};
      store ? finish_in_place(worker.sink, channel, rows, pixel)
            : worker.sink.put_rows(block.sample, channel.first, rows, pixel, output_row());
    }
  }

  // Puts rows of one channel, which hold bare sums, through the steps.
  void finish_in_place(Sink& sink, const Channels& channel, Values rows, Index pixel) const {
    if (rows.columns == rows.pitch) rows.columns *= std::exchange(rows.rows, 1);
    const Index whole = rows.columns / kernels_.lanes * kernels_.lanes;
    for (Index row = 0; row < rows.rows; ++row, pixel += rows.pitch) {
      sink.apply(channel, {.data = rows.data + row * rows.pitch, .rows = 1, .columns = whole}, pixel);
      if (whole < rows.columns) sink.revisit(channel, pixel + whole, rows.columns - whole);
    }
  }

  const Lowered problem_;
  const StripPlan plan_;
  const Kernels& kernels_ = *target_.kernels;
  const Index rows_;  // of weights, in a group
  const Index strip_pitch_;
  const Index result_pitch_;
  std::vector<Pixel> phases_;  // the offset of each one's weight, and of its row of outputs
  Slot<Pixel> strips_;
  Slot<float> staged_;
  Slot<float> results_;
};

}  // namespace

void offer_strips(const std::shared_ptr<const Request>& request, std::vector<Offer>& offers) {
  if (std::string reason = strips_refusal(request->problem, request->target); !reason.empty()) {
    offers.push_back(refusal("strips", std::move(reason)));
  } else {
    offers.push_back(offer<StripKernel>("strips", request, StripPlan(request->problem, request->target)));
  }
}

}  // namespace convfuse::cpu

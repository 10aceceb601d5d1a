// The direct algorithm. A block is a box of outputs, and is computed one panel of output channels at a time.
//
// The block's pixels fall into sets that share a phase and the same taps inside the input. Each set is one product, so
// neither inserted zeros nor (along the axes that skip it) padding are multiplied.
#include <algorithm>
#include <utility>

#include "cpu/algorithms.h"
#include "cpu/direct/plan.h"
#include "cpu/driver/weights.h"

namespace convfuse::cpu {
namespace {

// Positions along one axis that have the same taps.
struct Span {
  Index output = 0;  // the first, within the block
  Index count = 0;
  Index input = 0;  // the offset of the first position's first tap
  Index first_tap = 0;
  Index taps = 0;

  bool operator==(const Span&) const = default;
};

// A block's outputs, and the arrays that describe them.
struct Layout {
  Triple first = {};
  Triple size = {};
  std::array<std::span<Span>, 3> spans;
  std::span<Piece> pieces;
  Index pixels = 0;  // of one sample
  Index samples = 0;

  [[nodiscard]] bool same_pixels(const Layout& other) const {
    return samples == other.samples && size == other.size && std::ranges::equal(spans, other.spans, std::ranges::equal);
  }
};

class DirectKernel final : public BlockedKernel {
 public:
  DirectKernel(const Request& request, DirectPlan plan)
      : BlockedKernel(request.whole, request.target),
        plan_(std::move(plan)),
        reader_(problem_, kernels_, panels_, problem_.in_channels),
        panel_floats_(problem_.kernel_volume() * problem_.in_channels * panels_.width()) {
    const auto& axes = plan_.axes;
    const Index pitch = plan_.channels % (4 * kLineFloats) == 0 ? odd_lines(plan_.channels) : plan_.channels;
    stager_ = Stager(problem_, target_, {axes[0].window, axes[1].window, axes[2].window}, pitch,
                     {!axes[0].skips_padding, !axes[1].skips_padding, !axes[2].skips_padding});
    sample_pitch_ = plan_.in_place ? problem_.input.batch : stager_.floats();
    for (int index = 0; index < 3; ++index) {
      const Axis& axis = problem_.axes[index];
      first_taps_[index] = first_taps(axis);
      pitches_[index] = plan_.in_place ? problem_.input.spatial[index] : stager_.pitches()[index];
      for (const Phase& phase : axis.phases) {
        for (Index tap = 0; tap < phase.taps; ++tap) {
          const Index offset = phase.first_offset + tap * axis.tap_step;
          tap_places_[index].push_back(plan_.in_place ? offset : axes[index].window.place_of(offset));
        }
      }
      spans_[index] = scratch_.reserve<Span>(2 * axes[index].outputs);
    }
    const Index samples = plan_.partition.block_samples;
    pieces_ = scratch_.reserve<Piece>(axes[0].outputs * axes[1].outputs);
    pixels_ = scratch_.reserve<Pixel>(samples * plan_.block_pixels());
    terms_ = scratch_.reserve<Terms>(kLongestSum);
    results_ = scratch_.reserve<float>(samples * plan_.block_pixels() * panels_.width());
    if (!plan_.in_place) staged_ = scratch_.reserve<float>(samples * stager_.floats());
    if (plan_.packs_in_blocks) weights_ = scratch_.reserve<float>(panel_floats_);
    const Index all_panels = plan_.packs_in_blocks ? 0 : problem_.groups * panels_.count();
    finish_setup(plan_.partition, all_panels * panel_floats_, all_panels);
  }

  [[nodiscard]] std::string packed_format() const override {
    return (plan_.depthwise ? "depthwise/" : "direct/") + std::to_string(panels_.channels) + "/" +
           std::to_string(panels_.vectors) + "x" + std::to_string(kernels_.lanes);
  }

 private:
  [[nodiscard]] WeightSlice slice(Index group, Index panel) const {
    return {group, panel * panels_.width(), panels_.channels_of(panel), 0, problem_.in_channels};
  }

  void pack_job(const float* weight, Index job, float* packed, std::byte* /*scratch*/) const override {
    reader_.read(weight, slice(job / panels_.count(), job % panels_.count()), packed + job * panel_floats_);
  }

  [[nodiscard]] Triple first_output(const Block& block) const {
    const auto& axes = plan_.axes;
    const Index row = block.index / axes[2].blocks;
    return {row / axes[1].blocks * axes[0].outputs, row % axes[1].blocks * axes[1].outputs,
            block.index % axes[2].blocks * axes[2].outputs};
  }

  [[nodiscard]] Source source(const Call& call, const Block& block, Index sample, Share channels) const {
    Source result{.data = call.input + (block.sample + sample) * problem_.input.batch +
                          (block.group * plan_.channels + channels.first) * problem_.input.channel,
                  .channels = channels.count,
                  .origin = first_output(block)};
    for (int index = 0; index < 3; ++index) {
      const Axis& axis = problem_.axes[index];
      result.origin[index] = (result.origin[index] + axis.crop) / axis.output_step * axis.input_step;
    }
    return result;
  }

  // It may lie outside the input, in the padding.
  [[nodiscard]] const float* origin_in_place(const Call& call, const Block& block) const {
    const Source at = source(call, block, 0, {});
    return at.data + at.origin[0] * pitches_[0] + at.origin[1] * pitches_[1] + at.origin[2] * pitches_[2];
  }

  [[nodiscard]] std::span<Span> find_spans(int index, Index first, Index size, Span* spans) const {
    const Axis& axis = problem_.axes[index];
    const Index origin = (first + axis.crop) / axis.output_step;
    Span* next = spans;
    for (std::size_t p = 0; p < axis.phases.size(); ++p) {
      const Phase& phase = axis.phases[p];
      const Index shift = axis.crop - phase.residue;
      const Index end = ceil_div(first + size + shift, axis.output_step);
      for (Index q = ceil_div(first + shift, axis.output_step); q < end; q += next++->count) {
        Index low = 0;
        Index high = phase.taps;
        Index until = end;
        if (plan_.axes[index].skips_padding) {
          const auto reaches = [&](Index tap, Index input) {  // the first position at which a tap is at or past it
            return ceil_div(input - phase.first_offset - tap * axis.tap_step, axis.input_step);
          };
          const Index input = q * axis.input_step + phase.first_offset;
          low = std::clamp<Index>(ceil_div(-input, axis.tap_step), 0, phase.taps);
          high = std::clamp<Index>(ceil_div(axis.input_size - input, axis.tap_step), 0, phase.taps);
          if (low > 0) until = std::min(until, reaches(low - 1, 0));
          if (high > 0) until = std::min(until, reaches(high - 1, axis.input_size));
        }
        *next = {.output = q * axis.output_step - shift - first, .count = until - q};
        if (low >= high) continue;
        next->first_tap = first_taps_[index][p] + low;
        next->taps = high - low;
        next->input = ((q - origin) * position_step(index) + tap_places_[index][next->first_tap]) * pitches_[index];
      }
    }
    return {spans, next};
  }

  [[nodiscard]] Index position_step(int index) const {
    return plan_.in_place ? problem_.axes[index].input_step : plan_.axes[index].position_step;
  }

  [[nodiscard]] bool has_taps(int index, Index output) const {
    const Axis& axis = problem_.axes[index];
    return std::ssize(axis.phases) == axis.output_step ||
           std::ranges::binary_search(axis.phases, (output + axis.crop) % axis.output_step, {}, &Phase::residue);
  }

  template <typename Body>
  static void for_each_set(const Layout& layout, Body body) {
    for (const Span& z : layout.spans[0]) {
      for (const Span& y : layout.spans[1]) {
        for (const Span& x : layout.spans[2]) body(z, y, x);
      }
    }
  }

  [[nodiscard]] Layout lay_out(const Block& block, const Layout& last, std::byte* scratch) const {
    Layout layout;
    layout.first = first_output(block);
    const auto& [first, size] = std::tie(layout.first, layout.size);
    for (int index = 0; index < 3; ++index) {
      size[index] = std::min(plan_.axes[index].outputs, problem_.axes[index].output_size - first[index]);
      Span* spans = spans_[index].in(scratch);
      if (spans == last.spans[index].data()) spans += plan_.axes[index].outputs;
      layout.spans[index] = find_spans(index, first[index], size[index], spans);
    }
    layout.pixels = size[0] * size[1] * size[2];
    layout.samples = block.samples;
    Index count = 0;
    for (Index z = 0; z < size[0]; ++z) {
      for (Index y = 0; y < size[1]; ++y) {
        const Index row = (first[0] + z) * problem_.axes[1].output_size + first[1] + y;
        const bool reached = has_taps(0, first[0] + z) && has_taps(1, first[1] + y);
        append(pieces_.in(scratch), count,
               {reached ? (z * size[1] + y) * size[2] : Piece::kZeros, row * problem_.axes[2].output_size + first[2],
                size[2]});
      }
    }
    layout.pieces = {pieces_.in(scratch), static_cast<std::size_t>(count)};
    return layout;
  }

  // Lists the pixels set after set, with their places among the results or in a channels-last output. Returns how many
  // there are.
  Index list_pixels(const Layout& layout, bool in_output, Pixel* pixels) const {
    const Index width = in_output ? problem_.groups * problem_.out_channels : panels_.width();
    const Triple size =
        in_output ? Triple{problem_.axes[0].output_size, problem_.axes[1].output_size, problem_.axes[2].output_size}
                  : layout.size;
    Pixel* next = pixels;
    for_each_set(layout, [&](const Span& z, const Span& y, const Span& x) {
      const bool reads = z.taps > 0 && y.taps > 0 && x.taps > 0;
      const auto input = [&](int index, const Span& span, Index i) {
        return reads ? span.input + i * position_step(index) * pitches_[index] : 0;
      };
      const auto output = [&](int index, const Span& span, Index i) {
        return span.output + i * problem_.axes[index].output_step;
      };
      const Pixel step =
          x.count > 1 ? Pixel{input(2, x, 1) - input(2, x, 0), problem_.axes[2].output_step * width} : Pixel{};
      for (Index sample = 0; sample < layout.samples; ++sample) {
        for (Index k = 0; k < z.count; ++k) {
          for (Index j = 0; j < y.count; ++j) {
            const Index row = (sample * size[0] + output(0, z, k)) * size[1] + output(1, y, j);
            Pixel pixel{sample * sample_pitch_ + input(0, z, k) + input(1, y, j) + input(2, x, 0),
                        (row * size[2] + x.output) * width};
            for (const Pixel* end = next + x.count; next != end;
                 pixel.input += step.input, pixel.output += step.output) {
              *next++ = pixel;
            }
          }
        }
      }
    });
    return next - pixels;
  }

  // Multiplies one set of pixels by all its taps, in sums of bounded length.
  void multiply_set(const PixelProduct& job, const Span& z, const Span& y, const Span& x, Terms* terms) const {
    const Index channels = problem_.in_channels;
    const auto place = [&](int index, const Span& span, Index tap) {
      return (tap_places_[index][span.first_tap + tap] - tap_places_[index][span.first_tap]) * pitches_[index];
    };
    Summation sum(kernels_, plan_.depthwise, job, terms);
    // A row of taps is often one run of inputs.
    const bool whole_rows =
        !plan_.depthwise && x.taps > 0 && pitches_[2] == channels && place(2, x, x.taps - 1) == (x.taps - 1) * channels;
    const Index run = whole_rows ? x.taps * channels : channels;
    const Index part = even_part(run, kLongestSum);
    for (Index k = 0; k < z.taps; ++k) {
      for (Index j = 0; j < y.taps; ++j) {
        const Index row = (z.first_tap + k) * problem_.axes[1].kernel_size + y.first_tap + j;
        for (Index i = 0; i < (whole_rows ? 1 : x.taps); ++i) {
          const Index input = place(0, z, k) + place(1, y, j) + place(2, x, i);
          const Index weight = (row * problem_.axes[2].kernel_size + x.first_tap + i) * channels;
          for (Index c = 0; c < run; c += part) sum.add({input + c, weight + c, std::min(part, run - c)});
        }
      }
    }
    sum.flush();
  }

  // Whether register tiles go straight to the output.
  [[nodiscard]] bool stores_tiles(const Worker& worker) const {
    return plan_.may_store_tiles && worker.sink.only_stores(plan_.partition.block_samples);
  }

  void stage(Worker& worker, const Block& block, Share channels) const {
    for (Index sample = 0; sample < block.samples && !plan_.in_place; ++sample) {
      stager_.stage(source(worker.call, block, sample, channels), staged_.in(worker.scratch) + sample * sample_pitch_);
    }
  }

  void work(Worker& worker) const override {
    std::byte* scratch = worker.scratch;
    Layout layout;
    Index pixel_count = 0;
    Index ready = -1;
    for (Block block; worker.next(block);) {
      if (block.number != ready) {
        const Layout last = std::exchange(layout, lay_out(block, layout, scratch));
        if (!layout.same_pixels(last)) pixel_count = list_pixels(layout, stores_tiles(worker), pixels_.in(scratch));
        if (!plan_.depthwise && pixel_count > 0) stage(worker, block, {0, plan_.channels});
        ready = block.number;
      }
      const auto [first, count] = plan_.partition.share(block.part, panels_.count());
      for (Index step = 0; step < count; ++step) {
        const Index panel = first + step;
        if (plan_.depthwise && pixel_count > 0)
          stage(worker, block, {panel * panels_.width(), panels_.channels_of(panel)});
        queue_prefetches(worker, block, layout, panel, step, count);
        const bool gaps = std::ssize(problem_.axes[2].phases) < problem_.axes[2].output_step;
        const bool reached = !layout.spans[0].empty() && !layout.spans[1].empty();
        if (gaps && reached && (step == 0 || !worker.sink.keeps_values())) {
          std::fill_n(results_.in(scratch), block.samples * layout.pixels * panels_.width(), 0.0F);
        }
        compute_panel(worker, block, layout, panel, pixel_count);
      }
    }
  }

  [[nodiscard]] Channels channels_of(const Block& block, Index sample, Index panel) const {
    return {block.sample + sample, block.group * problem_.out_channels + panel * panels_.width(),
            panels_.channels_of(panel)};
  }

  void queue_prefetches(Worker& worker, const Block& block, const Layout& layout, Index panel, Index step,
                        Index steps) const {
    worker.prefetcher.clear();
    for (Index sample = 0; sample < block.samples && !stores_tiles(worker); ++sample) {
      worker.sink.expect(channels_of(block, sample, panel), layout.pieces, worker.prefetcher);
    }
    if (const std::optional<Block> next = worker.after(block)) {
      const Share share =
          channel_share(problem_, plan_.depthwise ? problem_.out_channels : plan_.channels, step, steps);
      for (Index sample = 0; sample < next->samples; ++sample) {
        stager_.expect(source(worker.call, *next, sample, share), worker.prefetcher);
      }
    }
    if (plan_.packs_in_blocks && step + 1 < steps) {
      reader_.expect(worker.call.weight, slice(block.group, panel + 1), worker.prefetcher);
    }
  }

  void compute_panel(Worker& worker, const Block& block, const Layout& layout, Index panel, Index pixel_count) const {
    std::byte* scratch = worker.scratch;
    const Index sums = ceil_div(
        problem_.in_channels * problem_.axes[0].max_taps() * problem_.axes[1].max_taps() * problem_.axes[2].max_taps(),
        kLongestSum);
    PixelProduct job{.input = plan_.in_place ? origin_in_place(worker.call, block) : staged_.in(scratch),
                     .output = results_.in(scratch),
                     .pixels = pixels_.in(scratch),
                     .vectors = panels_.vectors_of(panel)};
    job.prefetch = worker.prefetcher.spread(sums * pixel_count * (plan_.depthwise ? job.vectors : 1) /
                                            kernels_.tile_pixels[plan_.depthwise ? 0 : job.vectors - 1]);
    if (plan_.depthwise && plan_.in_place) job.input += panel * panels_.width();
    Store store;
    if (stores_tiles(worker)) {
      store = worker.sink.aimed(channels_of(block, 0, panel), layout.pieces.front().pixel, {});
      job.store = &store;
      job.output = store.output;
    }
    if (plan_.packs_in_blocks) {
      job.weights = weights_.in(scratch);
      reader_.read(worker.call.weight, slice(block.group, panel), weights_.in(scratch));
    } else {
      job.weights = worker.packed + (block.group * panels_.count() + panel) * panel_floats_;
    }
    for_each_set(layout, [&](const Span& z, const Span& y, const Span& x) {
      job.pixel_count = block.samples * z.count * y.count * x.count;
      multiply_set(job, z, y, x, terms_.in(scratch));
      job.pixels += job.pixel_count;
    });
    for (Index sample = 0; sample < block.samples && job.store == nullptr; ++sample) {
      worker.sink.put_pixels(channels_of(block, sample, panel), job.output + sample * layout.pixels * panels_.width(),
                             panels_.width(), layout.pieces);
    }
  }

  const DirectPlan plan_;
  const Lowered& problem_ = plan_.problem;
  const Kernels& kernels_ = *target_.kernels;
  const Panels& panels_ = plan_.panels;
  const WeightReader reader_;
  const Index panel_floats_;
  Stager stager_;
  Triple pitches_ = {};  // of the input that the products read, staged or not
  Index sample_pitch_ = 0;
  std::array<std::vector<Index>, 3> first_taps_;  // by phase
  std::array<std::vector<Index>, 3> tap_places_;

  std::array<Slot<Span>, 3> spans_;
  Slot<Piece> pieces_;
  Slot<Pixel> pixels_;
  Slot<Terms> terms_;
  Slot<float> results_;
  Slot<float> staged_;
  Slot<float> weights_;
};

}  // namespace

void offer_direct(const std::shared_ptr<const Request>& request, std::vector<Offer>& offers) {
  const Lowered& problem = request->problem;
  for (const bool depthwise : {false, true}) {
    const char* name = depthwise ? "depthwise" : "direct";
    if (depthwise && (problem.groups == 1 || problem.in_channels != 1 || problem.out_channels != 1)) {
      offers.push_back(refusal(name, "it needs groups of one input and one output channel"));
      continue;
    }
    offers.push_back(offer<DirectKernel>(name, request, DirectPlan(problem, request->target, depthwise)));
  }
}

}  // namespace convfuse::cpu

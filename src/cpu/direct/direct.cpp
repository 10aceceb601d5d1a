// The direct algorithm. A block is a box of outputs, and is computed one panel of output channels at a time.
//
// The block's pixels fall into sets that share a phase and the same taps inside the input. Each set is one product, so
// neither inserted zeros nor (along the axes that skip it) padding are multiplied.
#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "cpu/algorithms.h"
#include "cpu/direct/plan.h"
#include "cpu/driver/blocked.h"
#include "cpu/driver/panel_turn.h"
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

  // Whichever taps they are.
  [[nodiscard]] bool same_pixels(const Span& other) const {
    return output == other.output && count == other.count && input == other.input && (taps > 0) == (other.taps > 0);
  }
};

// A block's outputs, and the arrays that describe them.
struct Geometry {
  Triple first = {};
  Triple size = {};
  std::array<std::span<Span>, 3> spans;
  std::span<Piece> pieces;
  Index pixels = 0;  // of one sample
  Index samples = 0;

  [[nodiscard]] bool same_pixels(const Geometry& other) const {
    const auto same = [](std::span<Span> a, std::span<Span> b) { return std::ranges::equal(a, b, &Span::same_pixels); };
    return samples == other.samples && size == other.size && std::ranges::equal(spans, other.spans, same);
  }
  // Whether any of its outputs belongs to a phase that has taps.
  [[nodiscard]] bool has_phases() const { return std::ranges::none_of(spans, &std::span<Span>::empty); }
};

class DirectKernel final : public BlockedKernel {
 public:
  DirectKernel(const Request& request, DirectPlan plan)
      : BlockedKernel(request.target),
        plan_(std::move(plan)),
        reader_(problem_, kernels_, panels_, problem_.in_channels),
        panel_floats_(problem_.kernel_volume() * problem_.in_channels * panels_.width()) {
    const auto& axes = plan_.axes;
    const Index pitch = staged_pitch(plan_.channels);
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
    finish_setup(request.whole, plan_.partition, {.floats = all_panels * panel_floats_, .jobs = all_panels});
  }

  [[nodiscard]] std::string packed_format() const override {
    return (plan_.depthwise ? "depthwise/" : "direct/") + std::to_string(panels_.channels) + "/" +
           std::to_string(panels_.vectors) + "x" + std::to_string(kernels_.lanes);
  }

 private:
  [[nodiscard]] WeightSlice slice(Index group, Index panel) const {
    return {.group = group,
            .first_output = panel * panels_.width(),
            .outputs = panels_.channels_of(panel),
            .first_input = 0,
            .inputs = problem_.in_channels};
  }

  void pack_job(const void* weight, Index job, float* packed, std::byte* /*scratch*/) const override {
    reader_.read(weight, slice(job / panels_.count(), job % panels_.count()), packed + job * panel_floats_);
  }

  [[nodiscard]] Triple first_output(const Block& block) const {
    const auto& axes = plan_.axes;
    const Index row = block.index / axes[2].blocks;
    return {row / axes[1].blocks * axes[0].outputs, row % axes[1].blocks * axes[1].outputs,
            block.index % axes[2].blocks * axes[2].outputs};
  }

  // The input of the block's first position.
  [[nodiscard]] Triple origin_of(const Block& block) const {
    Triple origin = first_output(block);
    for (int index = 0; index < 3; ++index) {
      const Axis& axis = problem_.axes[index];
      origin[index] = (origin[index] + axis.crop) / axis.output_step * axis.input_step;
    }
    return origin;
  }

  // It may lie outside the input, in the padding.
  [[nodiscard]] const float* origin_in_place(const Input& input, const Block& block) const {
    const Triple origin = origin_of(block);
    return input.in_place(block.channels(0, plan_.channels, {}),
                          origin[0] * pitches_[0] + origin[1] * pitches_[1] + origin[2] * pitches_[2]);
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
  static void for_each_set(const Geometry& geometry, Body body) {
    for (const Span& z : geometry.spans[0]) {
      for (const Span& y : geometry.spans[1]) {
        for (const Span& x : geometry.spans[2]) body(z, y, x);
      }
    }
  }

  // It leaves the spans of `kept` intact.
  [[nodiscard]] Geometry lay_out(const Block& block, const Geometry& kept, std::byte* scratch) const {
    Geometry geometry;
    geometry.first = first_output(block);
    const auto& [first, size] = std::tie(geometry.first, geometry.size);
    for (int index = 0; index < 3; ++index) {
      size[index] = std::min(plan_.axes[index].outputs, problem_.axes[index].output_size - first[index]);
      Span* spans = spans_[index].in(scratch);
      if (spans == kept.spans[index].data()) spans += plan_.axes[index].outputs;
      geometry.spans[index] = find_spans(index, first[index], size[index], spans);
    }
    geometry.pixels = size[0] * size[1] * size[2];
    geometry.samples = block.samples;
    Index count = 0;
    for (Index z = 0; z < size[0]; ++z) {
      for (Index y = 0; y < size[1]; ++y) {
        const Index row = (first[0] + z) * problem_.axes[1].output_size + first[1] + y;
        const bool reached = has_taps(0, first[0] + z) && has_taps(1, first[1] + y);
        append(pieces_.in(scratch), count,
               {.from = reached ? (z * size[1] + y) * size[2] : Piece::kZeros,
                .pixel = row * problem_.axes[2].output_size + first[2],
                .length = size[2]});
      }
    }
    geometry.pieces = {pieces_.in(scratch), static_cast<std::size_t>(count)};
    return geometry;
  }

  // Lists the pixels set after set, with their places among the results or in a channels-last output. Returns how many
  // there are.
  Index list_pixels(const Geometry& geometry, bool in_output, Pixel* pixels) const {
    const Index width = in_output ? problem_.output.spatial[2] : panels_.width();
    const Triple size =
        in_output ? Triple{problem_.axes[0].output_size, problem_.axes[1].output_size, problem_.axes[2].output_size}
                  : geometry.size;
    const Index sample_pitch = in_output ? problem_.output.batch : geometry.pixels * width;
    Pixel* next = pixels;
    for_each_set(geometry, [&](const Span& z, const Span& y, const Span& x) {
      const bool reads = z.taps > 0 && y.taps > 0 && x.taps > 0;
      const auto input = [&](int index, const Span& span, Index i) {
        return reads ? span.input + i * position_step(index) * pitches_[index] : 0;
      };
      const auto output = [&](int index, const Span& span, Index i) {
        return span.output + i * problem_.axes[index].output_step;
      };
      const Pixel step =
          x.count > 1 ? Pixel{input(2, x, 1) - input(2, x, 0), problem_.axes[2].output_step * width} : Pixel{};
      for (Index sample = 0; sample < geometry.samples; ++sample) {
        for (Index k = 0; k < z.count; ++k) {
          for (Index j = 0; j < y.count; ++j) {
            const Index row = output(0, z, k) * size[1] + output(1, y, j);
            Pixel pixel{sample * sample_pitch_ + input(0, z, k) + input(1, y, j) + input(2, x, 0),
                        sample * sample_pitch + (row * size[2] + x.output) * width};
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
          for (Index c = 0; c < run; c += part)
            sum.add({.input = input + c, .weight = weight + c, .length = std::min(part, run - c)});
        }
      }
    }
    sum.flush();
  }

  // The largest sets go first: they have the time to fetch weights that are not in the cache.
  void multiply_sets(PixelProduct job, const Geometry& geometry, Terms* terms) const {
    Index most = geometry.samples;
    for (const std::span<Span>& spans : geometry.spans)
      most *= spans.empty() ? 0 : std::ranges::max(spans, {}, &Span::count).count;
    const Pixel* pixels = job.pixels;
    for (const bool largest : {true, false}) {
      job.pixels = pixels;
      for_each_set(geometry, [&](const Span& z, const Span& y, const Span& x) {
        job.pixel_count = geometry.samples * z.count * y.count * x.count;
        if ((job.pixel_count == most) == largest) multiply_set(job, z, y, x, terms);
        job.pixels += job.pixel_count;
      });
    }
  }

  // Whether register tiles go straight to the output.
  [[nodiscard]] bool stores_tiles(const Worker& worker) const {
    return plan_.may_store_tiles && worker.sink.only_stores(plan_.partition.block_samples);
  }

  void stage(Worker& worker, const Block& block, Share channels) const {
    for (Index sample = 0; sample < block.samples && !plan_.in_place; ++sample) {
      stager_.stage(worker.input, block.channels(sample, plan_.channels, channels), origin_of(block),
                    staged_.in(worker.scratch) + sample * sample_pitch_);
    }
  }

  void work(Worker& worker) const override {
    std::byte* scratch = worker.scratch;
    const bool gaps = std::ssize(problem_.axes[2].phases) < problem_.axes[2].output_step;
    // What a block leaves in scratch memory may serve the next, as when the phases of one row of positions are blocks.
    Geometry geometry;
    Geometry listed;
    Index listed_pixels = 0;
    std::optional<std::tuple<Index, Index, Triple>> staged;
    bool has_zeros = false;  // in the gaps between the listed pixels' results
    const auto enter = [&](const Block& block) {
      geometry = lay_out(block, listed, scratch);
      if (!geometry.has_phases()) return;
      if (!geometry.same_pixels(listed)) {
        listed = geometry;
        listed_pixels = list_pixels(geometry, stores_tiles(worker), pixels_.in(scratch));
        has_zeros = false;
      }
      const std::tuple place(block.sample, block.group, origin_of(block));
      if (!plan_.depthwise && std::exchange(staged, place) != place)
        stage(worker, block, {.first = 0, .count = plan_.channels});
    };
    worker.for_each_turn(panels_.count(), enter, [&](const Turn& turn) {
      const Index pixel_count = geometry.has_phases() ? listed_pixels : 0;
      if (plan_.depthwise && pixel_count > 0) {
        stage(worker, turn.block, {.first = turn.item * panels_.width(), .count = panels_.channels_of(turn.item)});
      }
      queue_prefetches(worker, turn, geometry);
      const bool reached = !geometry.spans[0].empty() && !geometry.spans[1].empty();
      if (gaps && reached && (!has_zeros || pixel_count == 0)) {
        std::fill_n(results_.in(scratch), turn.block.samples * geometry.pixels * panels_.width(), 0.0F);
      }
      if (reached) has_zeros = pixel_count > 0 && worker.sink.keeps_values();
      compute_panel(worker, turn, geometry, pixel_count);
    });
  }

  void queue_prefetches(Worker& worker, const Turn& turn, const Geometry& geometry) const {
    const PanelTurn panel(worker, turn, panels_);
    worker.prefetcher.clear();
    if (!stores_tiles(worker)) panel.expect_results(geometry.pieces);
    if (!geometry.has_phases()) return;
    panel.expect_next_input(stager_, plan_.depthwise ? problem_.out_channels : plan_.channels,
                            [&](const Block& next) { return origin_of(next); });
    if (plan_.packs_in_blocks && !turn.last()) {
      reader_.expect(worker.weight, slice(turn.block.group, turn.item + 1), worker.prefetcher);
    }
  }

  void compute_panel(Worker& worker, const Turn& turn, const Geometry& geometry, Index pixel_count) const {
    const Block& block = turn.block;
    const Index panel = turn.item;
    std::byte* scratch = worker.scratch;
    const Index sums = ceil_div(
        problem_.in_channels * problem_.axes[0].max_taps() * problem_.axes[1].max_taps() * problem_.axes[2].max_taps(),
        kLongestSum);
    PixelProduct job{.input = plan_.in_place ? origin_in_place(worker.input, block) : staged_.in(scratch),
                     .output = results_.in(scratch),
                     .pixels = pixels_.in(scratch),
                     .vectors = panels_.vectors_of(panel)};
    job.prefetch = worker.prefetcher.spread(sums * pixel_count * (plan_.depthwise ? job.vectors : 1) /
                                            kernels_.tile_pixels[plan_.depthwise ? 0 : job.vectors - 1]);
    if (plan_.depthwise && plan_.in_place) job.input += panel * panels_.width();
    Store store;
    if (stores_tiles(worker)) {
      store = worker.sink.aimed(PanelTurn(worker, turn, panels_).channels(0), geometry.pieces.front().pixel, {});
      job.store = &store;
      job.output = store.output;
    }
    if (plan_.packs_in_blocks) {
      job.weights = weights_.in(scratch);
      reader_.read(worker.weight, slice(block.group, panel), weights_.in(scratch));
    } else {
      job.weights = worker.packed + (block.group * panels_.count() + panel) * panel_floats_;
    }
    multiply_sets(job, geometry, terms_.in(scratch));
    if (job.store == nullptr)
      PanelTurn(worker, turn, panels_).put_results(job.output, geometry.pixels, geometry.pieces);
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

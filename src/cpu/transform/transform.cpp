// Winograd's and Fourier's algorithms, with channels in the lanes. A block is a few dozen tiles.
//
// Its inputs are staged and transformed once, into [chunk][point][tile][segment][channel]. Then, for each panel of
// output channels and each phase, a small product for each point gives [point][tile][panel], whose transform is the
// block's results. Nothing but the input, the weights and the output has to leave the cache.
//
// Results that a transform would get wrong are summed directly instead: see screen.h and hand_made.h.
#include <algorithm>
#include <utility>

#include "cpu/algorithms.h"
#include "cpu/driver/blocked.h"
#include "cpu/driver/panel_turn.h"
#include "cpu/transform/direct_tiles.h"
#include "cpu/transform/hand_made.h"

namespace convfuse::cpu {
namespace {

using Job = DirectTiles::Job;
using Scope = DirectTiles::Scope;

// What a worker knows about the filters of a panel.
enum class Filters : std::uint8_t { kUnknown, kOrdinary, kHandMade };

class TransformKernel final : public BlockedKernel {
 public:
  TransformKernel(const Request& request, const TransformPlan& plan)
      : BlockedKernel(request.target),
        problem_(request.problem),
        plan_(plan),
        panels_(problem_.out_channels, kernels_),
        weight_transform_(problem_, kernels_, plan_, scratch_),
        tiling_(problem_, target_, plan_, scratch_),
        screen_(tiling_, kernels_, scratch_),
        direct_(tiling_, kernels_, weight_transform_, scratch_),
        chunks_(tiling_.chunks()) {
    const Index tiles = plan_.partition.block_samples * plan_.block_tiles();
    // A segment's last vector may spill over the next segment, which is written after it, but not over the next tile.
    tile_pitch_ = round_up(
        (plan_.segments() - 1) * plan_.chunk_channels + round_up(plan_.chunk_channels, kernels_.lanes), kernels_.lanes);
    input_point_ = odd_lines(tiles * tile_pitch_);
    product_point_ = odd_lines(tiles * panels_.width());
    const Index strips = ceil_div(tiling_.stager.floats() * kFloat, target_.core_cache / 8);
    strip_ = round_up(ceil_div(tiling_.stager.pixels()[2], strips), kernels_.lanes);
    set_up_inputs();
    set_up_results();

    filters_ = scratch_.reserve<Filters>(problem_.groups * panels_.count());
    buffer_ = scratch_.reserve<float>(TileTransform::buffer_floats(plan_, kernels_.lanes));
    inputs_ = scratch_.reserve<float>(chunks_ * plan_.points() * input_point_ + 8 * tile_pitch_);
    products_ = scratch_.reserve<float>(plan_.points() * product_point_);
    results_ = scratch_.reserve<float>(plan_.partition.block_samples * tiling_.result_pixels * panels_.width());
    if (plan_.transforms_in_blocks) weights_ = scratch_.reserve<float>(weight_transform_.floats());
    const Index jobs = plan_.transforms_in_blocks ? 0 : problem_.groups * panels_.count() * chunks_;
    finish_setup(request.whole, plan_.partition,
                 {.floats = jobs * phases() * weight_transform_.floats(), .jobs = jobs});
  }

  [[nodiscard]] std::string packed_format() const override {
    if (plan_.transforms_in_blocks) return {};
    return plan_.name(3) + "/" + std::to_string(plan_.chunk_channels) + "x" + std::to_string(panels_.vectors) + "x" +
           std::to_string(kernels_.lanes);
  }

 private:
  [[nodiscard]] Index phases() const { return std::ssize(tiling_.phases); }

  void set_up_inputs() {
    std::array<TileTransform::Line, 3> lines;
    segment_offsets_ = {0};
    for (int index = 0; index < 3; ++index) {
      const Bilinear& transform = plan_.axes[index].transform;
      const std::vector<Index> starts = segment_starts(problem_.axes[index], transform);
      for (const Index outer : std::exchange(segment_offsets_, {})) {
        for (const Index start : starts) segment_offsets_.push_back(outer + start * tiling_.tap_steps[index]);
      }
      if (transform.kind == Bilinear::Kind::kNone) continue;
      lines[index] = {
          .kernel = transform.kernels(kernels_).input, .inputs = transform.inputs, .outputs = transform.points()};
    }
    input_transform_ = TileTransform(lines, tiling_.input_steps, point_strides(plan_, input_point_),
                                     ceil_div(plan_.chunk_channels, kernels_.lanes), kernels_.lanes);
  }

  void set_up_results() {
    std::array<TileTransform::Line, 3> lines;
    Triple steps = {};
    for (int index = 0; index < 3; ++index) {
      const Bilinear& transform = plan_.axes[index].transform;
      steps[index] = tiling_.result_steps[index] * panels_.width();
      if (transform.kind == Bilinear::Kind::kNone) continue;
      lines[index] = {
          .kernel = transform.kernels(kernels_).result, .inputs = transform.points(), .outputs = transform.results()};
    }
    for (Index vectors = 1; vectors <= panels_.vectors; ++vectors) {
      result_transforms_[vectors - 1] =
          TileTransform(lines, point_strides(plan_, product_point_), steps, vectors, kernels_.lanes);
    }
  }

  [[nodiscard]] WeightSlice slice(Index group, Index panel, Index chunk) const {
    const Share inputs = tiling_.chunk(chunk);
    return {.group = group,
            .first_output = panel * panels_.width(),
            .outputs = panels_.channels_of(panel),
            .first_input = inputs.first,
            .inputs = inputs.count};
  }

  // Packed weights are [group][panel][phase][chunk], in the order that a block reads them.
  [[nodiscard]] Index packed_offset(Index group, Index panel, Index phase, Index chunk) const {
    return (((group * panels_.count() + panel) * phases() + phase) * chunks_ + chunk) * weight_transform_.floats();
  }

  void pack_job(const float* weight, Index job, float* packed, std::byte* scratch) const override {
    const Index chunk = job % chunks_;
    const Index panel = job / chunks_ % panels_.count();
    const Index group = job / chunks_ / panels_.count();
    weight_transform_.read(weight, slice(group, panel, chunk), scratch);
    for (Index phase = 0; phase < phases(); ++phase) {
      weight_transform_.transform(slice(group, panel, chunk), phase, packed + packed_offset(group, panel, phase, chunk),
                                  scratch);
    }
  }

  // Of the tiles that begin in some staged columns.
  void transform_inputs(const Job& job, const StagedPart& part, Share columns, std::byte* scratch) const {
    const Index channels = tiling_.chunk(part.chunk).count;
    const Index vectors = ceil_div(channels, kernels_.lanes);
    float* to = inputs_.in(scratch) + part.chunk * plan_.points() * input_point_ +
                part.sample * std::ssize(job.geometry.tiles) * tile_pitch_;
    for (const TilePlace& tile : job.geometry.tiles) {
      float* segment = std::exchange(to, to + tile_pitch_);
      if (tile.element[2] < columns.first || tile.element[2] >= columns.first + columns.count) continue;
      for (const Index offset : segment_offsets_) {
        input_transform_.apply(part.data + tile.input + offset, segment, vectors, buffer_.in(scratch));
        segment += channels;
      }
    }
  }

  // Stages, screens and transforms a block's inputs. Usually each part is transformed and measured while it is in the
  // cache, and the next overwrites it. If direct sums are expected, all are kept, and wait for the screen's findings.
  void prepare(const Input& input, Job& job, bool expects_sums, std::byte* scratch) const {
    const auto for_each_part = [&](auto body) {
      for (Index chunk = 0; chunk < chunks_; ++chunk) {
        for (Index sample = 0; sample < job.block.samples; ++sample) {
          body(StagedPart{
              .chunk = chunk,
              .sample = sample,
              .data = expects_sums ? direct_.staged(chunk, sample, scratch) : direct_.staged(0, 0, scratch)});
        }
      }
    };
    const Index width = tiling_.stager.pixels()[2];
    for_each_part([&](const StagedPart& part) {
      tiling_.stage(input, job.block, job.geometry.extents, part);
      for (Index first = 0; first < width; first += strip_) {
        const Share columns{first, std::min(strip_, width - first)};
        if (!expects_sums) transform_inputs(job, part, columns, scratch);
        screen_.measure(part, columns, scratch);
      }
    });
    job.staged = expects_sums || chunks_ * job.block.samples == 1;
    direct_.take_findings(job, screen_.judge(job.geometry, job.block.samples, scratch));
    if (!expects_sums || job.sums_all) return;
    for_each_part([&](const StagedPart& part) { transform_inputs(job, part, {0, width}, scratch); });
  }

  [[nodiscard]] bool hand_made(const Worker& worker, Index group, Index panel) const {
    Filters& filters = filters_.in(worker.scratch)[group * panels_.count() + panel];
    if (filters == Filters::kUnknown) {
      const bool found = has_hand_made_filter(problem_, worker.weight, slice(group, panel, 0));
      filters = found ? Filters::kHandMade : Filters::kOrdinary;
    }
    return filters == Filters::kHandMade;
  }

  void work(Worker& worker) const override {
    std::fill_n(filters_.in(worker.scratch), problem_.groups * panels_.count(), Filters::kUnknown);
    Job job;
    bool prepared = false;
    bool expects_sums = false;  // the last block had some
    const auto enter = [&](const Block& block) {
      expects_sums = job.listed != Scope::kNone;
      job = {.block = block, .geometry = tiling_.lay_out(block, worker.scratch), .findings = {}};
      prepared = false;
    };
    worker.for_each_turn(panels_.count(), enter, [&](const Turn& turn) {
      const bool ordinary = !hand_made(worker, turn.block.group, turn.item);
      if (ordinary && !std::exchange(prepared, true)) prepare(worker.input, job, expects_sums, worker.scratch);
      const Scope scope = !ordinary ? Scope::kAll : job.sums_all ? Scope::kAllButNan : Scope::kMarked;
      queue_prefetches(worker, turn, job.geometry, scope == Scope::kMarked);
      compute_panel(worker, turn, job, scope);
    });
  }

  void queue_prefetches(Worker& worker, const Turn& turn, const TiledBlock& geometry, bool transforms) const {
    const PanelTurn panel(worker, turn, panels_);
    worker.prefetcher.clear();
    if (plan_.transforms_in_blocks || !transforms) {
      for (Index ahead = 1; ahead <= chunks_ && (ahead < chunks_ || !turn.last()); ++ahead) {
        weight_transform_.reader().expect(
            worker.weight, slice(turn.block.group, turn.item + ahead / chunks_, ahead % chunks_), worker.prefetcher);
      }
    }
    panel.expect_next_input(tiling_.stager, problem_.in_channels,
                            [&](const Block& next) { return tiling_.origin(tiling_.extents(next)); });
    panel.expect_results(geometry.pieces);
  }

  void compute_panel(Worker& worker, const Turn& turn, Job& job, Scope scope) const {
    const Block& block = job.block;
    const Index panel = turn.item;
    float* results = results_.in(worker.scratch);
    const Index width = panels_.width();
    if (scope == Scope::kMarked) {
      multiply(worker, block, job.geometry, panel);
      if (!screen_.weights_in_range(job.findings, results, width, panels_.channels_of(panel)))
        scope = Scope::kAllButNan;
    }
    direct_.compute(worker, job, scope, slice(block.group, panel, 0), results);
    PanelTurn(worker, turn, panels_).put_results(results, tiling_.result_pixels, job.geometry.pieces);
  }

  // Takes the block's transformed inputs to one panel's results.
  void multiply(Worker& worker, const Block& block, const TiledBlock& geometry, Index panel) const {
    std::byte* scratch = worker.scratch;
    PointProduct job{.input_point = input_point_,
                     .input_tile = tile_pitch_,
                     .weight_point = weight_transform_.point_pitch(),
                     .output = products_.in(scratch),
                     .output_point = product_point_,
                     .points = plan_.points(),
                     .tiles = block.samples * std::ssize(geometry.tiles),
                     .vectors = panels_.vectors_of(panel)};
    job.prefetch = worker.prefetcher.spread(phases() * chunks_ * job.points *
                                            ceil_div(job.tiles, kernels_.tile_pixels[job.vectors - 1]));
    const Index width = panels_.width();
    for (Index phase = 0; phase < phases(); ++phase) {
      for (Index chunk = 0; chunk < chunks_; ++chunk) {
        const WeightSlice weights = slice(block.group, panel, chunk);
        if (plan_.transforms_in_blocks) {
          if (phase == 0 || chunks_ > 1) weight_transform_.read(worker.weight, weights, scratch);
          weight_transform_.transform(weights, phase, weights_.in(scratch), scratch);
          job.weights = weights_.in(scratch);
        } else {
          job.weights = worker.packed + packed_offset(block.group, panel, phase, chunk);
        }
        job.input = inputs_.in(scratch) + chunk * job.points * input_point_;
        job.depth = plan_.segments() * weights.inputs;
        job.accumulate = chunk > 0;
        kernels_.multiply_points(job);
      }
      const float* products = job.output;
      for (Index sample = 0; sample < block.samples; ++sample) {
        float* results = results_.in(scratch) + (sample * tiling_.result_pixels + tiling_.phases[phase].result) * width;
        for (const TilePlace& tile : geometry.tiles) {
          result_transforms_[job.vectors - 1].apply(products, results + tile.result * width, job.vectors,
                                                    buffer_.in(scratch));
          products += job.vectors * kernels_.lanes;
        }
      }
    }
  }

  const Lowered problem_;
  const TransformPlan plan_;
  const Kernels& kernels_ = *target_.kernels;
  const Panels panels_;
  const WeightTransform weight_transform_;
  const Tiling tiling_;
  const Screen screen_;
  const DirectTiles direct_;
  const Index chunks_;
  Index strip_ = 0;  // staged columns that are still in the cache after their transform
  Index tile_pitch_ = 0;
  Index input_point_ = 0;
  Index product_point_ = 0;
  std::vector<Index> segment_offsets_;
  TileTransform input_transform_;
  std::array<TileTransform, kMaxPanelVectors> result_transforms_;  // by vectors less one

  Slot<Filters> filters_;  // [group][panel]
  Slot<float> buffer_;
  Slot<float> inputs_;
  Slot<float> products_;
  Slot<float> results_;
  Slot<float> weights_;
};

}  // namespace

void offer_transforms(const std::shared_ptr<const Request>& request, Listing listing, std::vector<Offer>& offers) {
  const std::string reason =
      request->direct_only ? "only direct algorithms are allowed" : transform_refusal(request->problem);
  std::array<bool, 2> found = {};
  if (reason.empty()) {
    std::optional<double> to_beat;
    for (const Offer& other : offers) {
      if (listing == Listing::kAll || !other.build) continue;
      to_beat = std::min(other.candidate.seconds, to_beat.value_or(other.candidate.seconds));
    }
    for (const TransformPlan& plan :
         transform_plans(request->problem, request->whole.passes, request->target, to_beat)) {
      found[plan.has_fourier() ? 1 : 0] = true;
      offers.push_back(offer<TransformKernel>(plan.name(request->problem.rank), request, plan));
    }
  }
  if (listing == Listing::kCheapest) return;
  if (!found[0])
    offers.push_back(refusal("winograd", reason.empty() ? "its tiles would need too much memory" : reason));
  if (!found[1])
    offers.push_back(refusal("fft", reason.empty() ? "the kernel is too small, or its tiles too large" : reason));
}

}  // namespace convfuse::cpu

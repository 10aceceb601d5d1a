// Winograd's and Fourier's algorithms, with channels in the lanes. A block is a few dozen tiles.
//
// Its inputs are staged and transformed once. Then, for each panel of output channels and each phase, a small product
// for each point gives values whose transform is the block's results: see products.h. Nothing but the input, the
// weights and the output has to leave the cache.
//
// Results that a transform would get wrong are summed directly instead: see screen.h and hand_made.h.
#include <algorithm>
#include <utility>

#include "cpu/algorithms.h"
#include "cpu/driver/blocked.h"
#include "cpu/driver/panel_turn.h"
#include "cpu/transform/direct_tiles.h"
#include "cpu/transform/hand_made.h"
#include "cpu/transform/products.h"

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
        products_(TileProducts::make(tiling_, target_, scratch_)),
        chunks_(tiling_.chunks()) {
    filters_ = scratch_.reserve<Filters>(problem_.groups * panels_.count());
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

  void pack_job(const void* weight, Index job, float* packed, std::byte* scratch) const override {
    const Index chunk = job % chunks_;
    const Index panel = job / chunks_ % panels_.count();
    const Index group = job / chunks_ / panels_.count();
    weight_transform_.read(weight, slice(group, panel, chunk), scratch);
    for (Index phase = 0; phase < phases(); ++phase) {
      weight_transform_.transform(slice(group, panel, chunk), phase, packed + packed_offset(group, panel, phase, chunk),
                                  scratch);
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
    const Index strip = products_->strip();
    const TileProducts::Work work{job.geometry, job.block.samples, scratch};
    for_each_part([&](const StagedPart& part) {
      tiling_.stage(input, job.block, job.geometry.extents, part);
      for (Index first = 0; first < width; first += strip) {
        const Share columns{first, std::min(strip, width - first)};
        if (!expects_sums) products_->transform_inputs(work, part, columns);
        screen_.measure(part, columns, scratch);
      }
    });
    job.staged = expects_sums || chunks_ * job.block.samples == 1;
    direct_.take_findings(job, screen_.judge(job.geometry, job.block.samples, scratch));
    if (!expects_sums || job.sums_all) return;
    for_each_part([&](const StagedPart& part) { products_->transform_inputs(work, part, {0, width}); });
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
    PointProduct job{.weight_point = weight_transform_.point_pitch(), .vectors = panels_.vectors_of(panel)};
    const Index steps = chunks_ * products_->multiplied_points() *
                        ceil_div(block.samples * std::ssize(geometry.tiles), kernels_.tile_pixels[job.vectors - 1]);
    job.prefetch = worker.prefetcher.spread(steps);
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
        products_->multiply({geometry, block.samples, scratch}, job, phase, chunk,
                            results_.in(scratch) + tiling_.phases[phase].result * panels_.width());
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
  const std::unique_ptr<const TileProducts> products_;
  const Index chunks_;

  Slot<Filters> filters_;  // [group][panel]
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

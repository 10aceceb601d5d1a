#include "cpu/transform/direct_tiles.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "cpu/driver/summation.h"

namespace convfuse::cpu {

DirectTiles::DirectTiles(const Tiling& tiling, const Kernels& kernels, const WeightTransform& weights,
                         BufferMap& scratch)
    : tiling_(tiling),
      kernels_(kernels),
      weights_(weights),
      width_(Panels(tiling.problem.out_channels, kernels).width()),
      chunk_pitch_(tiling.plan.partition.block_samples * tiling.stager.floats()) {
  const TransformPlan& plan = tiling.plan;
  const double phases = real(std::ssize(tiling.phases));
  constexpr double kWithResults = 1.3;  // the products' share of the time, with that of transforming them
  tile_cost_ =
      kWithResults * real(plan.points() * plan.segments()) * phases * phases / real(tiling.problem.kernel_volume());
  staged_ = scratch.reserve<float>(tiling.chunks() * chunk_pitch_ + kMaxLanes * tiling.stager.pitches()[2]);
  pixels_ = scratch.reserve<Pixel>(plan.partition.block_samples * tiling.result_pixels);
  counts_ = scratch.reserve<Index>(std::ssize(tiling.phases));
  terms_ = scratch.reserve<Terms>(kLongestSum);
}

void DirectTiles::take_findings(Job& job, const Findings& findings) const {
  job.findings = findings;
  job.listed = Scope::kNone;
  job.sums_all = findings.loudest == nullptr;
  if (job.sums_all || findings.marks == nullptr) return;
  Index spared = -findings.sums - findings.nans;
  for (const Piece& piece : job.geometry.pieces) spared += job.block.samples * piece.length;
  job.sums_all = real(spared) < tile_cost_ * real(job.block.samples * std::ssize(job.geometry.tiles));
}

void DirectTiles::compute(Worker& worker, Job& job, Scope scope, WeightSlice panel, float* results) const {
  std::byte* scratch = worker.scratch;
  if (scope != Scope::kAll) fill(job, scope, results);
  if (scope == Scope::kMarked && job.findings.sums == 0) return;
  if (std::exchange(job.listed, scope) != scope) list_pixels(job, scope, scratch);
  const std::span<const Index> counts(counts_.in(scratch), tiling_.phases.size());
  const Index pixels = std::accumulate(counts.begin(), counts.end(), Index{0});
  if (pixels == 0) return;
  if (!std::exchange(job.staged, true)) stage(worker, job);

  PixelProduct product{.output = results, .vectors = ceil_div(panel.outputs, kernels_.lanes)};
  PrefetchQueue served;  // by the transform's products
  product.prefetch =
      scope == Scope::kMarked
          ? &served
          : worker.prefetcher.spread(tiling_.chunks() * pixels / kernels_.tile_pixels[product.vectors - 1]);
  for (Index chunk = 0; chunk < tiling_.chunks(); ++chunk) {
    panel.first_input = tiling_.chunk(chunk).first;
    panel.inputs = tiling_.chunk(chunk).count;
    product.weights = weights_.read(worker.weight, panel, scratch);
    product.input = staged(chunk, 0, scratch);
    product.pixels = pixels_.in(scratch);
    product.accumulate = chunk > 0;
    for (std::size_t phase = 0; phase < counts.size(); ++phase) {
      product.pixel_count = counts[phase];
      if (product.pixel_count > 0) multiply(product, tiling_.phases[phase], panel.inputs, terms_.in(scratch));
      product.pixels += product.pixel_count;
    }
  }
}

// Zeros are right only for finite weights, which is known only once the transform has run.
void DirectTiles::fill(const Job& job, Scope scope, float* results) const {
  const Findings& findings = job.findings;
  const bool zeros = scope == Scope::kMarked && findings.zeros > 0;
  if (!zeros && findings.nans == 0) return;
  const Mark* end = findings.marks + job.block.samples * tiling_.result_pixels;
  for (const Mark* run = findings.marks; run != end;) {
    const Mark mark = *run;
    const Mark* next = std::find_if(run, end, [mark](Mark other) { return other != mark; });
    if (mark == Mark::kNan || (zeros && mark == Mark::kZero)) {
      std::fill_n(results + (run - findings.marks) * width_, (next - run) * width_, mark == Mark::kNan ? NAN : 0.0F);
    }
    run = next;
  }
}

void DirectTiles::stage(Worker& worker, const Job& job) const {
  for (Index chunk = 0; chunk < tiling_.chunks(); ++chunk) {
    for (Index sample = 0; sample < job.block.samples; ++sample) {
      tiling_.stage(worker.input, job.block, job.geometry.extents,
                    {.chunk = chunk, .sample = sample, .data = staged(chunk, sample, worker.scratch)});
    }
  }
}

void DirectTiles::list_pixels(const Job& job, Scope scope, std::byte* scratch) const {
  Pixel* next = pixels_.in(scratch);
  Index* counts = counts_.in(scratch);
  const Mark* marks = scope == Scope::kAll ? nullptr : job.findings.marks;
  const auto bit = [](Mark mark) { return 1U << static_cast<int>(mark); };
  const unsigned wanted = scope == Scope::kMarked ? bit(Mark::kSum) : ~bit(Mark::kNan);
  const Index input_step = tiling_.input_steps[2];
  const Index result_step = tiling_.result_steps[2];
  const Index width = width_;
  for (const TilePhase& phase : tiling_.phases) {
    const Pixel* first = next;
    for (Index sample = 0; sample < job.block.samples; ++sample) {
      const Index inputs = sample * tiling_.stager.floats() + dot(phase.skipped, tiling_.tap_steps);
      const Index results = sample * tiling_.result_pixels;
      for (const TilePlace& tile : job.geometry.tiles) {
        tiling_.for_each_row(tile, phase, [&](const Triple& position, Index result, Index count) {
          Pixel pixel{inputs + tile.input + dot(position, tiling_.input_steps), (results + result) * width_};
          const Mark* mark = marks == nullptr ? nullptr : marks + results + result;
          for (Index x = 0; x < count; ++x, pixel.input += input_step, pixel.output += result_step * width) {
            *next = pixel;
            next += wanted >> static_cast<int>(mark == nullptr ? Mark::kKeep : mark[x * result_step]) & 1;
          }
        });
      }
    }
    *counts++ = next - first;
  }
}

void DirectTiles::multiply(const PixelProduct& product, const TilePhase& phase, Index channels, Terms* terms) const {
  const auto& axes = tiling_.problem.axes;
  const Triple tap_pitches = {axes[1].kernel_size * axes[2].kernel_size, axes[2].kernel_size, 1};
  const Index first = dot(phase.first_tap, tap_pitches);
  Summation sum(kernels_, false, product, terms);
  for (Index z = 0; z < phase.taps[0]; ++z) {
    for (Index y = 0; y < phase.taps[1]; ++y) {
      for (Index x = 0; x < phase.taps[2]; ++x) {
        const Index tap = first + dot({z, y, x}, tap_pitches);
        sum.add({.input = dot({z, y, x}, tiling_.tap_steps),
                 .weight = tap * tiling_.plan.chunk_channels,
                 .length = channels});
      }
    }
  }
  sum.flush();
}

}  // namespace convfuse::cpu

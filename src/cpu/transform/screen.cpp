#include "cpu/transform/screen.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace convfuse::cpu {
namespace {

// An output may have this many times the rounding error of a direct sum: the transform's own growth, times how much
// louder its tile is than its own inputs.
constexpr double kMostGrowth = 100;
constexpr double kMostContrast = 16;
// Outside this range, squares lose their digits or come near to overflowing, and nothing can be told from them.
constexpr float kLeastEnergy = 1e-32F;
constexpr float kMostEnergy = 1e36F;
constexpr float kLargestResult = 1e25F;

}  // namespace

Screen::Screen(const Tiling& tiling, const Kernels& kernels, BufferMap& scratch) : tiling_(tiling), kernels_(kernels) {
  const TransformPlan& plan = tiling.plan;
  const Triple staged = tiling.stager.pixels();
  const Index row = round_up(staged[2], kernels.lanes);
  pitches_ = {staged[1] * row, row, 1};
  sample_pitch_ = staged[0] * pitches_[0];
  for (int index = 0; index < 3; ++index) {
    element_steps_[index] = plan.axes[index].block_lattices * pitches_[index];
    position_steps_[index] = tiling.problem.axes[index].input_step * element_steps_[index];
  }

  const double contrast = std::min(kMostGrowth / plan.error_growth(), kMostContrast);
  for (const TilePhase& phase : tiling.phases) {
    auto family = std::ranges::find(families_, phase.taps, [](const Family& known) { return known.phases[0]->taps; });
    if (family == families_.end()) {
      double share = 1 / (contrast * contrast);
      for (int index = 0; index < 3; ++index) share *= real(phase.taps[index]) / real(tiling.reach[index]);
      family = families_.insert(family, Family{.phases = {}, .share = static_cast<float>(share)});
    }
    family->phases.push_back(&phase);
  }

  // The windows of a row's last vector run on into the next row.
  const Index samples = plan.partition.block_samples;
  for (Slot<float>* map : {&pixel_energy_, &tile_energy_, &own_energy_, &least_energy_}) {
    *map = scratch.reserve<float>(samples * sample_pitch_ + 2 * row);
  }
  marks_ = scratch.reserve<Mark>(samples * tiling.result_pixels);
}

void Screen::measure(const StagedPart& part, Share columns, std::byte* scratch) const {
  const Triple& pitches = tiling_.stager.pitches();
  kernels_.add_energy({.from = part.data + columns.first * pitches[2],
                       .from_row = pitches[1],
                       .from_pixel = pitches[2],
                       .channels = tiling_.chunk(part.chunk).count,
                       .to = pixel_energy_.in(scratch) + part.sample * sample_pitch_ + columns.first,
                       .to_row = pitches_[1],
                       .rows = sample_pitch_ / pitches_[1],
                       .pixels = columns.count,
                       .accumulate = part.chunk > 0});
}

// One axis at a time, and only in the planes and rows where windows begin.
void Screen::fold(void (*kernel)(const WindowFold&), const Windows& windows, Index samples, const float* from,
                  float* to) const {
  WindowFold job{.from = from, .to = to, .loops = {{samples, sample_pitch_}, {}, {}, {}}};
  for (int index = 0; index < 3; ++index) {
    if (index < 2) {
      WindowFold::Loop& loop = job.loops[2 * index + 1];
      loop = {windows.count[index], windows.stride[index] * element_steps_[index]};
      job.floats = element_steps_[index];
      if (windows.stride[index] == 1) job.floats *= std::exchange(loop.count, 1);
    }
    job.terms = windows.terms[index];
    job.step = windows.step[index];
    if (job.terms > 1 || (index == 2 && job.from != to)) {
      kernel(job);
      job.from = to;
    }
    if (index == 0) job.loops[2] = {job.floats / pitches_[0], pitches_[0]};
  }
}

Findings Screen::judge(const TiledBlock& block, Index samples, std::byte* scratch) const {
  Windows tiles{.count = {}, .stride = {}, .terms = tiling_.reach, .step = element_steps_};
  Windows outputs = tiles;
  for (int index = 0; index < 3; ++index) {
    tiles.count[index] = block.extents[index].tiles;
    outputs.count[index] = tiles.count[index] * tiling_.positions[index];
    outputs.stride[index] = tiling_.problem.axes[index].input_step;
    tiles.stride[index] = outputs.stride[index] * tiling_.positions[index];
  }
  float* pixels = pixel_energy_.in(scratch);
  float* whole = tile_energy_.in(scratch);
  float* own = own_energy_.in(scratch);
  float* least = least_energy_.in(scratch);
  Mark* marks = marks_.in(scratch);
  // Without a transform along the depth, a tile and its outputs read the same planes.
  const bool same_planes = tiling_.positions[0] == 1 && tiling_.problem.axes[0].output_step == 1;
  if (same_planes) {
    fold(kernels_.sum_windows, {tiles.count, tiles.stride, {std::exchange(tiles.terms[0], 1), 1, 1}, tiles.step},
         samples, pixels, pixels);
  }
  fold(kernels_.sum_windows, tiles, samples, pixels, whole);

  Findings findings;
  float most = -1;
  for (const Family& family : families_) {
    outputs.terms = family.phases[0]->taps;
    if (same_planes) outputs.terms[0] = 1;
    fold(kernels_.sum_windows, outputs, samples, pixels + dot(family.phases[0]->skipped, element_steps_), own);
    fold(kernels_.least_of_windows, {tiles.count, tiles.stride, tiling_.positions, position_steps_}, samples, own,
         least);
    for (Index sample = 0; sample < samples; ++sample) {
      for (const TilePlace& tile : block.tiles) {
        const Index place = sample * sample_pitch_ + dot(tile.element, pitches_);
        const float energy = whole[place];
        const bool in_range = energy <= kMostEnergy;
        if (in_range && energy > most) {
          most = energy;
          findings.loudest = &tile;
          findings.loudest_sample = sample;
        }
        const float needed = in_range ? std::max(energy * family.share, kLeastEnergy) : NAN;
        if (least[place] >= needed || energy == 0) continue;
        if (findings.marks == nullptr) std::fill_n(marks, samples * tiling_.result_pixels, Mark::kKeep);
        findings.marks = marks;
        mark_tile(tile, family, own + place, needed, marks + sample * tiling_.result_pixels, findings);
      }
    }
  }
  // A tile at the edge may have fallen short only in results that are no outputs.
  if (findings.sums + findings.zeros + findings.nans == 0) findings.marks = nullptr;
  return findings;
}

void Screen::mark_tile(const TilePlace& tile, const Family& family, const float* own, float needed, Mark* marks,
                       Findings& findings) const {
  const Index own_step = position_steps_[2];
  const Index result_step = tiling_.result_steps[2];
  Index short_ones = 0;
  Index zeros = 0;
  Index nans = 0;
  for (const TilePhase* phase : family.phases) {
    tiling_.for_each_row(tile, *phase, [&](const Triple& position, Index result, Index count) {
      const float* energies = own + dot(position, position_steps_);
      for (Index x = 0; x < count; ++x) {
        const float energy = energies[x * own_step];
        const int is_short = energy >= needed ? 0 : 1;
        const int is_zero = energy <= 0 ? 1 : 0;
        const int is_nan = std::isnan(energy) ? 1 : 0;
        marks[result + x * result_step] = static_cast<Mark>(is_short + is_zero + 2 * is_nan);
        short_ones += is_short;
        zeros += is_zero;
        nans += is_nan;
      }
    });
  }
  findings.sums += short_ones - zeros - nans;
  findings.zeros += zeros;
  findings.nans += nans;
}

// A weight that is not finite spoils every result of its filter, even those of zeros and those that are no outputs.
bool Screen::weights_in_range(const Findings& findings, const float* results, Index pitch, Index channels) const {
  const float* first = results + (findings.loudest_sample * tiling_.result_pixels + findings.loudest->result) * pitch;
  const Triple& positions = tiling_.positions;
  const Index last = dot({positions[0] - 1, positions[1] - 1, positions[2] - 1}, tiling_.result_steps);
  int large = 0;
  for (const TilePhase& phase : tiling_.phases) {
    for (const Index result : {phase.result, phase.result + last}) {
      for (Index c = 0; c < channels; ++c) large |= std::abs(first[result * pitch + c]) < kLargestResult ? 0 : 1;
    }
  }
  return large == 0;
}

}  // namespace convfuse::cpu

#include "cpu/planar/plan.h"

#include <algorithm>
#include <utility>

#include "cpu/machine/rates.h"

namespace convfuse::cpu {
namespace {

constexpr Index kMostPlanes = 4096;
constexpr Index kMostTaps = 1 << 14;
constexpr Index kUsualFloats = 4096;  // of a block's staged input, and of its sums

// What holds neighbouring positions of an axis.
enum class Spread : std::uint8_t { kRows, kLanes };

// Taps of one residue share a strand, unless a dilation leaves a gap between the inputs that they read.
// Only lanes need their inputs side by side, so rows that are all used stay in one strand, and are read in order.
PlanarAxis lay_out(const Axis& axis, Index positions, Spread spread) {
  PlanarAxis plan{
      .positions = positions, .blocks = ceil_div(axis.positions(), positions), .strands = {}, .tap_places = {}};
  const bool uses_all_rows = spread == Spread::kRows && axis.tap_step == 1 && axis.kernel_size >= axis.input_step;
  (uses_all_rows ? plan.position_step : plan.input_step) = axis.input_step;
  struct Tap {
    Index residue;
    Index offset;
    std::size_t number;
  };
  std::vector<Tap> taps;
  const Index least = axis.min_offset();
  for (const Phase& phase : axis.phases) {
    for (Index tap = 0; tap < phase.taps; ++tap) {
      const Index offset = phase.first_offset + tap * axis.tap_step;
      taps.push_back({.residue = (offset - least) % plan.input_step, .offset = offset, .number = taps.size()});
    }
  }
  std::ranges::sort(taps, {}, [](const Tap& tap) { return std::pair(tap.residue, tap.offset); });
  plan.tap_places.resize(taps.size());
  for (std::size_t i = 0; i < taps.size(); ++i) {
    const Tap& tap = taps[i];
    const auto shift = [&] { return (tap.offset - plan.strands.back().offset) / plan.input_step; };
    if (i == 0 || tap.residue != taps[i - 1].residue || shift() > plan.strands.back().length) {
      plan.strands.push_back({.offset = tap.offset, .length = 0, .place = i == 0 ? 0 : plan.staged()});
    }
    plan.strands.back().length = shift() + (positions - 1) * plan.position_step + 1;
    plan.tap_places[tap.number] = plan.strands.back().place + shift();
  }
  return plan;
}

Index count_planes(const Lowered& problem) {
  Index planes = problem.out_channels;
  for (const Axis& axis : problem.axes)
    planes = std::min(planes * std::min(axis.output_step, kMostPlanes + 1), kMostPlanes + 1);
  return planes;
}

// Taps that are next to each other both when staged and, `period` apart, in their phase.
struct Run {
  Index place = 0;
  Index kernel = 0;
  Index height = 0;
};

// Which taps may form a run. By default none do.
struct RunRule {
  Index period = 1;
  Index tallest = 1;
};

// `places` are those of the phase's taps.
std::vector<Run> runs_of(const Axis& axis, const PlanarAxis& plan, const Phase& taps, const Index* places,
                         RunRule rule) {
  const auto [period, tallest] = rule;
  std::vector<Run> runs;
  for (Index start = 0; start < std::min(period, taps.taps); ++start) {
    const Index limit = even_part(ceil_div(taps.taps - start, period), tallest);
    for (Index tap = start; tap < taps.taps; tap += period) {
      if (tap > start && runs.back().height < limit &&
          places[tap] == runs.back().place + runs.back().height * plan.position_step) {
        ++runs.back().height;
      } else {
        runs.push_back({.place = places[tap], .kernel = taps.first_kernel + tap * axis.kernel_step, .height = 1});
      }
    }
  }
  return runs;
}

std::vector<std::vector<Run>> runs_by_phase(const Axis& axis, const PlanarAxis& plan, RunRule rule = {}) {
  std::vector<std::vector<Run>> all;
  all.reserve(axis.phases.size());
  const Index* places = plan.tap_places.data();
  for (const Phase& phase : axis.phases) {
    all.push_back(runs_of(axis, plan, phase, places, rule));
    places += phase.taps;
  }
  return all;
}

}  // namespace

PlanarPlan::PlanarPlan(const Lowered& problem, const Target& target) {
  choose_blocks(problem, target);
  for (const Axis& axis : problem.axes) has_tapless_phases |= std::ssize(axis.phases) < axis.output_step;
  list_sums(problem);
  estimate(problem, target);
}

void PlanarPlan::choose_blocks(const Lowered& problem, const Target& target) {
  const auto& [depth, height, width] = problem.axes;
  const Index lanes = target.lanes();
  const Index rows = height.positions();
  const Index vectors = ceil_div(width.positions(), lanes);
  const Index inputs = std::min(height.input_step, height.kernel_size) * std::min(width.input_step, width.kernel_size);
  const Index budget = kUsualFloats * 2 / std::max(count_planes(problem), problem.in_channels > 1 ? inputs : 1) / lanes;
  folds_row = rows < 3;
  const Index tiled = folds_row ? vectors : rows;
  tile_rows = std::ranges::min(kPlaneTileRows, {}, [&](Index tile) { return ceil_div(tiled, tile) * (tile + 2); });
  Index block_rows = 1;
  Index block_vectors = round_up(even_part(vectors, std::max(budget, tile_rows)), tile_rows);
  if (!folds_row) {
    block_vectors =
        even_part(vectors, std::max<Index>(budget / tile_rows, std::min<Index>(16, 4 * budget / tile_rows)));
    block_rows = even_part(ceil_div(rows, tile_rows), budget / (block_vectors * tile_rows)) * tile_rows;
  }
  axes = {lay_out(depth, 1, Spread::kRows), lay_out(height, block_rows, Spread::kRows),
          lay_out(width, block_vectors * lanes, Spread::kLanes)};
  pitches[3] = 1;
  pitches[2] = round_up(axes[2].staged(), lanes);
  if (pitches[2] % (8 * kLineFloats) == 0) pitches[2] += kLineFloats;
  pitches[1] = axes[1].staged() * pitches[2];
  pitches[0] = odd_lines(axes[0].staged() * pitches[1]);
  const Index least = problem.input.channel == 1 ? kLineFloats : 4;
  chunk_channels = even_part(problem.in_channels, std::max(least, kUsualFloats / pitches[0]));
  partition = {.groups = problem.groups, .blocks = axes[0].blocks * axes[1].blocks * axes[2].blocks};
}

void PlanarPlan::list_sums(const Lowered& problem) {
  const auto& [depth, height, width] = problem.axes;
  const auto& strides = problem.weight.kernel;
  const Index period = std::min(height.input_step, height.kernel_size);
  weight_row = period * height.kernel_step * strides[1];
  const auto planes = runs_by_phase(depth, axes[0]);
  const auto rows = runs_by_phase(height, axes[1], {.period = period, .tallest = folds_row ? 1 : kMaxColumnHeight});
  const auto columns = runs_by_phase(width, axes[2]);
  for (std::size_t z = 0; z < planes.size(); ++z) {
    for (std::size_t y = 0; y < rows.size(); ++y) {
      for (std::size_t x = 0; x < columns.size(); ++x) {
        const Index plane =
            (depth.phases[z].residue * height.output_step + height.phases[y].residue) * width.output_step +
            width.phases[x].residue;
        std::array<std::vector<TapColumn>, kMaxColumnHeight> by_height;
        for (const Run& k : planes[z]) {
          for (const Run& j : rows[y]) {
            for (const Run& i : columns[x]) {
              by_height[j.height - 1].push_back(
                  {.input = k.place * pitches[1] + j.place * pitches[2] + i.place,
                   .weight = k.kernel * strides[0] + j.kernel * strides[1] + i.kernel * strides[2]});
            }
          }
        }
        bool first = true;
        for (Index tall = 0; tall < kMaxColumnHeight; ++tall) {
          if (!by_height[tall].empty()) {
            sums.push_back({.plane = plane,
                            .height = tall + 1,
                            .first = std::exchange(first, false),
                            .columns = std::move(by_height[tall])});
          }
        }
      }
    }
  }
}

void PlanarPlan::estimate(const Lowered& problem, const Target& target) {
  const Rates& rate = rates();
  const double lanes = real(target.lanes());
  const double channels = real(problem.in_channels);
  const double tile = real(tile_rows);
  double tile_cycles = 0;
  for (const PlaneSum& sum : sums) {
    const double height = real(sum.height);
    const double products = tile * height * rate.multiply_cycles * rate.planar_product_factor;
    const double loads = (tile + 2 * height) * rate.planar_load_cycles;
    const double column = std::max({products, loads, rate.planar_latency_cycles * height}) + rate.planar_column_cycles;
    const double call = tile * rate.planar_tile_row_cycles + rate.planar_tile_cycles;
    tile_cycles += real(std::ssize(sum.columns)) * channels * column + call * channels / real(chunk_channels);
  }
  const double positions = real(axes[1].positions * axes[2].positions);
  const double multiply = real(problem.out_channels) * positions / lanes / tile * tile_cycles;

  const Index step = problem.input.spatial[2] * std::min(problem.axes[2].input_step, problem.axes[2].input_size);
  const bool transposes = problem.input.channel == 1 && chunk_channels >= 4;
  const bool vectorised = (step <= 2 || transposes) && problem.axes[2].input_size >= 4;
  const double rectangles = real(axes[0].staged() * std::ssize(axes[1].strands) * std::ssize(axes[2].strands));
  const double gather = rate.planar_gather_cycles + real(std::min(step, kLineFloats)) * rate.planar_gather_step_cycles;
  const double per_float = vectorised ? rate.staging_cycles / lanes : gather;
  const double staging = channels * (real(pitches[0]) * per_float + rate.planar_rectangle_cycles * rectangles);

  const double outputs = positions * real(count_planes(problem));
  const double scatter =
      problem.all_out_channels() > kLineFloats / 2 ? rate.planar_far_scatter_cycles : rate.planar_near_scatter_cycles;
  const double finish = outputs * (rate.finishing_cycles / lanes + (problem.output.spatial[2] == 1 ? 0 : scatter) +
                                   (problem.axes[2].output_step > 2 ? rate.planar_interleaving_cycles : 0));
  partition.cycles =
      real(partition.all_blocks(problem.batch)) * (multiply + staging + finish + rate.planar_block_cycles);
}

std::string planar_refusal(const Lowered& problem, const Target& target) {
  if (problem.out_channels > 2 * target.lanes()) return "a group's output channels fill the lanes by themselves";
  if (count_planes(problem) > kMostPlanes) return "there are too many phases";
  if (problem.kernel_volume() > kMostTaps) return "there are too many taps";
  return {};
}

}  // namespace convfuse::cpu

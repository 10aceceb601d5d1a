// One way to cut a problem into tensor-core tiles, and what it needs of a multiprocessor. device/tile.cuh has the
// terms.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cuda/launch/design.h"

namespace convfuse::cuda {

// What the tensor cores multiply; device/element.cuh has the same under `name`.
struct Element {
  const char* name;
  Index bytes;
  Index depth;  // the k of one product

  [[nodiscard]] constexpr Index vector() const { return 16 / bytes; }  // in the widest copy
};

inline constexpr Element kElement = {.name = "Tf32", .bytes = 4, .depth = 8};

// The taps of one stage along one axis. Further blocks of taps have the same pattern, `block_step` on.
struct AxisTaps {
  std::vector<std::vector<Index>> offsets;  // by phase and tap, from `min_offset`
  Index min_offset = 0;
  Index blocks = 1;
  Index block_step = 0;
  Index span = 0;       // the largest offset
  Index step = 0;       // the offsets' greatest common divisor
  Index distinct = 0;   // offsets
  Index total = 0;      // taps, over all phases
  bool uniform = true;  // every phase has the same offsets

  // `blocks` divides the taps of every phase.
  AxisTaps(const Axis& axis, Index blocks);
  [[nodiscard]] Index phases() const { return static_cast<Index>(offsets.size()); }
};

using StageTaps = std::array<AxisTaps, 3>;

// What the planner chooses.
struct TileShape {
  Family family = Family::kMma;
  std::shared_ptr<const StageTaps> taps;
  Index channels = 8;
  Index stage_channels = 8;
  bool folded = false;  // k runs over depth and width taps as well as channels
  Index rows = 1;
  Index width = 64;   // 0 if flat
  Index spacing = 1;  // between the tile's rows; a dilation here lets them share their lines
  Index teams = 1;

  [[nodiscard]] bool flat() const { return width == 0; }
  // Accumulator rows lie above each other, and so share fragments across vertical taps.
  [[nodiscard]] bool stacked() const { return !flat() && width <= 64; }
  [[nodiscard]] Index positions() const { return 64 * rows; }
  [[nodiscard]] bool hopper() const { return family == Family::kWgmma; }
  [[nodiscard]] Index phases() const { return (*taps)[0].phases() * (*taps)[1].phases() * (*taps)[2].phases(); }
  [[nodiscard]] bool merged() const { return (*taps)[0].uniform && (*taps)[1].uniform && (*taps)[2].uniform; }
  [[nodiscard]] Index band_columns() const { return channels * (merged() ? phases() : 1); }
  [[nodiscard]] Index accumulators() const { return rows * channels * phases() / 2; }  // for each thread
  // Of a stage. Those of one column differ only in their vertical tap and their phase.
  [[nodiscard]] Index weight_tiles() const;
  [[nodiscard]] Index columns() const;
  [[nodiscard]] Index weight_bytes() const { return kElement.bytes * kElement.depth * band_columns() * weight_tiles(); }
};

// Whether the outputs need no other order than that of the accumulators; see device/drain.cuh.
bool drains_from_registers(const Layer& problem);

// What follows from a shape, for some of a problem's columns of positions.
struct Tiling : TileShape {
  Index first_column = 0;
  Index column_count = 0;
  std::array<Index, 3> counts = {};  // tiles in a sample
  Index jobs = 0;                    // blocks of output channels, over all groups
  Index stages = 0;

  std::array<Index, 2> lines = {};  // of the halo, in depth and height
  std::array<Index, 2> line_steps = {};
  Index halo_width = 0;
  Index pitch = 0;
  Index fragments = 0;  // loaded in a stage, roughly

  Index slots = 0;         // halos in flight
  Index weight_slots = 0;  // wgmma only, as are the next three
  Index slices = 1;        // of a stage's weights
  bool resident = false;
  Index lead = 0;
  Index shared_bytes = 0;
  Index blocks_per_multiprocessor = 1;

  [[nodiscard]] Index halo_bytes() const {
    return round_up(kElement.bytes * lines[0] * lines[1] * stage_channels * pitch, 128);
  }
  [[nodiscard]] Index tiles_per_sample() const { return counts[0] * counts[1] * counts[2]; }
  [[nodiscard]] Index items(const Layer& problem) const {
    return ceil_div(problem.batch * tiles_per_sample(), teams) * jobs;
  }
  // Of one channel's sums: one for each warp that has some of it.
  [[nodiscard]] Index parts(const Layer& problem) const {
    return tiles_per_sample() * (drains_from_registers(problem) ? 4 : 1);
  }
  [[nodiscard]] Index packed_bytes() const { return jobs * stages * weight_bytes(); }
};

// Empty if the tile does not fit in registers, in shared memory or in 32-bit indices.
std::optional<Tiling> fit(const Layer& problem, const Gpu& gpu, const TileShape& shape, Index first_column,
                          Index column_count);

// The adjacent outputs of one row of a tile.
struct OutputRun {
  Index length;
  Index alignment;  // divides the offset of every run's start and end
};

OutputRun output_run(const Layer& problem, const Tiling& tiling);

// In cost.cpp: the estimated time of one launch.
double estimate_seconds(const Layer& problem, const Gpu& gpu, const Tiling& tiling);

// In design.cpp. All the tilings have the same channels and taps, so they share their packed weights.
Design tiled_design(const Layer& problem, const Gpu& gpu, const std::vector<Tiling>& tilings);

}  // namespace convfuse::cuda

#include "cuda/launch/tiled/access.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "cuda/launch/passes.h"
#include "cuda/launch/rates.h"

namespace convfuse::cuda {
namespace {

constexpr Index kMaxBoxSize = 256;  // along each axis of a tensor map

// Whether the input's strides, other than along its width, all pass a test.
template <typename Test>
bool every_outer_stride(const Layer& problem, Test holds) {
  const Strides& input = problem.input;
  const std::array<std::pair<Index, Index>, 4> outer = {{{problem.batch, input.batch},
                                                         {problem.groups * problem.in_channels, input.channel},
                                                         {problem.axes[0].input_size, input.spatial[0]},
                                                         {problem.axes[1].input_size, input.spatial[1]}}};
  return std::ranges::all_of(outer, [holds](auto axis) { return axis.first == 1 || holds(axis.second); });
}

// The largest box of adjacent lines. Each box must land at a multiple of 128 bytes.
std::array<Index, 2> largest_box(const Layer& problem, const Tiling& tiling) {
  // A box that overhangs a group would bring the next group's channels, where cp.async writes zeros.
  const bool whole_channels = problem.groups == 1 || problem.in_channels % tiling.stage_channels == 0;
  const auto encodable = [](Index stride) { return stride > 0 && stride < Index{1} << 38; };
  if (tiling.pitch > kMaxBoxSize || !whole_channels || !every_outer_stride(problem, encodable)) return {};
  const auto adjacent = [&tiling](int axis) {
    return tiling.lines[axis] == 1 || (tiling.line_steps[axis] == 1 && tiling.lines[axis] <= kMaxBoxSize);
  };
  const std::array<Index, 2> box = {adjacent(0) && adjacent(1) ? tiling.lines[0] : 1,
                                    adjacent(1) ? tiling.lines[1] : 1};
  const bool lands =
      box == tiling.lines || box[0] * box[1] * tiling.stage_channels * tiling.pitch * kElement.bytes % 128 == 0;
  return lands ? box : std::array<Index, 2>{};
}

// The quickest arrangement of the threads that still reads whole lines of the cache, or whole sectors of channels.
CopyLanes arrange_lanes(const Tiling& tiling, Index vector, bool channels_adjacent) {
  const Index threads = tiling.hopper() ? 32 : 128;
  const Index places = tiling.halo_width / vector;
  const Index lines = tiling.lines[0] * tiling.lines[1];
  CopyLanes best;
  for (Index wanted = channels_adjacent ? 8 : 1; wanted < 2 * std::max<Index>(tiling.stage_channels, 8); wanted *= 2) {
    const Index channels = std::min(wanted, tiling.stage_channels);
    const Index most_columns = threads / channels;
    if (!channels_adjacent && most_columns < std::min(places, 32 / vector)) break;
    const Index column_rounds = ceil_div(places, most_columns);
    // Whole sectors, where there is more than one round.
    const Index columns = column_rounds == 1 ? places : most_columns;
    CopyLanes lanes = {columns, channels, std::min(most_columns / columns, lines)};
    lanes.line_rounds = ceil_div(lines, lanes.lines);
    lanes.copies = column_rounds * ceil_div(tiling.stage_channels, channels);
    if (best.copies == 0 || lanes.cycles() < best.cycles()) best = lanes;
  }
  return best;
}

}  // namespace

double CopyLanes::instructions() const {
  return static_cast<double>(line_rounds) *
         (rates().line_instructions + static_cast<double>(copies) * rates().copy_instructions);
}

double CopyLanes::cycles() const {
  return static_cast<double>(line_rounds) * (rates().line_cycles + static_cast<double>(copies) * rates().copy_cycles);
}

Access::Access(const Layer& problem, const Tiling& tiling, bool aligned) {
  choose_loads(problem, tiling, aligned);
  choose_stores(problem, tiling, aligned);
}

void Access::choose_loads(const Layer& problem, const Tiling& tiling, bool aligned) {
  const Strides& input = problem.input;
  if (aligned && input.spatial[2] == 1 &&
      every_outer_stride(problem, [](Index stride) { return stride % kElement.vector() == 0; })) {
    load_vector = kElement.vector();
    if (tiling.hopper()) box_lines = largest_box(problem, tiling);
    ragged_rows = !tma() && problem.axes[2].input_size % kElement.vector() != 0;
  } else {
    channels_adjacent = input.channel == 1 && problem.in_channels > 1;
  }
  if (!tma()) lanes = arrange_lanes(tiling, load_vector, channels_adjacent);
}

void Access::choose_stores(const Layer& problem, const Tiling& tiling, bool aligned) {
  if (problem.combines_values()) return;
  if (drains_from_registers(problem)) {
    const bool even_pixels = !stores_channels_last(problem) || problem.output.spatial[2] % 2 == 0;
    if (aligned && problem.out_channels % 2 == 0 && even_pixels) store_vector = 2;
    return;
  }
  const Index step = problem.axes[2].output_step;
  const OutputRun run = output_run(problem, tiling);
  const Index lane_outputs = tiling.positions() * step / 32;
  if (aligned) store_vector = static_cast<int>(std::gcd(std::gcd(run.alignment, lane_outputs), kElement.vector()));
  aligns_rows = !tiling.flat() && step > 1 && run.length >= 256 && store_vector < kElement.vector();
}

}  // namespace convfuse::cuda

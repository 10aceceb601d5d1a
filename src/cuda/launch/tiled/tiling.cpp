#include "cuda/launch/tiled/tiling.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "cuda/launch/passes.h"

namespace convfuse::cuda {
namespace {

constexpr Index kMaxAccumulators = 128;
constexpr Index kMaxCrowdedAccumulators = 96;
constexpr Index kMaxMmaFragments = 48;
constexpr Index kMaxStageInstructions = 1024;  // of the tensor cores; a stage is unrolled, and must stay in the cache
constexpr Index kMaxIndex = (Index{1} << 31) - 1;
constexpr Index kReservedSharedBytes = 1024;  // by the driver, for each block
constexpr Index kBarrierBytes = 512;

// The rows of positions that one tile touches.
Index tile_rows(const Tiling& tiling) {
  const Index positions = tiling.positions();
  return tiling.flat() ? (positions + tiling.column_count - 2) / tiling.column_count + 1 : positions / tiling.width;
}

void place_halo(const Layer& problem, Tiling& tiling) {
  const auto& [z, y, x] = *tiling.taps;
  const Index row_step = tiling.spacing * problem.axes[1].input_step;
  const Index rows = tile_rows(tiling);
  tiling.line_steps = {std::max<Index>(z.step, 1), std::max<Index>(std::gcd(rows > 1 ? row_step : 0, y.step), 1)};
  tiling.lines = {z.span / tiling.line_steps[0] + 1, ((rows - 1) * row_step + y.span) / tiling.line_steps[1] + 1};

  // Lines start at a whole vector of inputs, and so up to one less than that before the first tap.
  constexpr Index kVector = kElement.vector();
  const Axis& axis = problem.axes[2];
  const Index start = (axis.first_position() + tiling.first_column) * axis.input_step + x.min_offset;
  const Index shift = x.blocks == 1 || x.block_step % kVector == 0 ? start & (kVector - 1) : kVector - 1;
  const Index width = tiling.flat() ? tiling.column_count : tiling.width;
  tiling.halo_width = round_up(shift + (width - 1) * axis.input_step + x.span + 1, kVector);
  tiling.pitch = round_up(tiling.halo_width - 8, 16) + 8;
  if (tiling.flat()) tiling.halo_width = tiling.pitch;  // so that fewer widths need a kernel of their own

  const Index apart = tiling.rows * y.distinct;
  const Index shared = ((tiling.rows - 1) * row_step + y.span) / tiling.line_steps[1] + 1;

  tiling.fragments = tiling.columns() * (tiling.stacked() ? std::min(apart, shared) : apart);
}

Index drain_bytes(const Layer& problem, const Tiling& tiling) {
  if (drains_from_registers(problem)) return 0;
  const Index planes = (*tiling.taps)[0].phases() * (*tiling.taps)[1].phases();
  const Index channel_floats = planes * tiling.positions() * problem.axes[2].output_step + 4;
  return 8 * channel_floats * Index{sizeof(float)};
}

// Whether a tile has all the values that the layer's tail combines.
bool holds_tail(const Layer& problem, const TileShape& shape) {
  if (problem.across() != nullptr) return shape.channels >= problem.out_channels;
  if (problem.pooling() == nullptr) return true;
  if (shape.flat() || shape.spacing > 1) return false;
  const std::array<Index, 3> positions = {1, shape.positions() / shape.width, shape.width};
  for (int axis = 0; axis < 3; ++axis) {
    if (positions[axis] * problem.axes[axis].output_step % problem.pooling()->window[axis] != 0) return false;
  }
  return true;
}

// Whether its drain holds a tensor operand's values beside those that a formula uses twice.
bool has_crowded_drain(const Layer& problem) {
  const auto is_tensor = [](const Pointwise& step) { return step.kind == OperandKind::kTensor; };
  return problem.tail && !problem.tail->formulas.empty() &&
         std::ranges::any_of(problem.passes.front().steps, is_tensor);
}

// As many blocks as registers allow hide each other's waits better than a deeper pipeline would.
bool allocate_mma(const Layer& problem, const Gpu& gpu, Tiling& tiling) {
  const Index operands = 4 * tiling.fragments / tiling.columns();
  const Index multiplying = std::max<Index>(operands, 24) + (tiling.folded ? 2 * tiling.columns() + 24 : 48);
  // A drain across the channels holds a quarter of them twice over, and a formula a lane's values of one piece.
  Index draining = problem.tail && !problem.tail->formulas.empty() ? 88 : 0;
  if (problem.across() != nullptr) draining = tiling.channels / 2 + 48;
  // So does one that shifts long rows to whole sectors.
  const bool shifts = !drains_from_registers(problem) && problem.axes[2].output_size % kElement.vector() != 0;
  if (shifts && tiling.width >= 256) draining = std::max<Index>(draining, 120);
  const Index registers = tiling.accumulators() + std::max(multiplying, draining);
  const Index slot_bytes = tiling.weight_bytes() + tiling.teams * tiling.halo_bytes();
  if (registers > 240 || (has_crowded_drain(problem) && tiling.accumulators() > kMaxCrowdedAccumulators)) return false;
  // ptxas loads the fragments of a long stage far ahead, until it spills. One with fewer channels does the same work.
  if (tiling.stage_channels > kElement.depth && tiling.fragments > kMaxMmaFragments) return false;
  for (Index blocks = std::min<Index>(512 / round_up(registers, 8), 4) / tiling.teams; blocks > 0; --blocks) {
    const Index room =
        std::min<Index>(gpu.shared_per_multiprocessor / blocks - kReservedSharedBytes, gpu.shared_per_block);
    tiling.slots = std::min({room / slot_bytes, tiling.stages, Index{3}});
    tiling.shared_bytes = std::max(tiling.slots * slot_bytes, tiling.teams * drain_bytes(problem, tiling));
    tiling.blocks_per_multiprocessor = blocks;
    if (tiling.slots >= std::min<Index>(tiling.stages, 2) && tiling.shared_bytes <= room) return true;
  }
  return false;
}

bool allocate_wgmma(const Layer& problem, const Gpu& gpu, Tiling& tiling) {
  // A consumer also holds three batches of fragments, and two offsets for each column of folded taps.
  if (tiling.folded && tiling.accumulators() + 2 * tiling.columns() > kMaxAccumulators + 8) return false;
  const Index fixed = 2 * drain_bytes(problem, tiling) + kBarrierBytes;
  const Index room = gpu.shared_per_block - fixed;
  const Index halos = 2 * tiling.halo_bytes();
  Index weights = tiling.stages * tiling.weight_bytes();
  tiling.resident = weights + 2 * halos <= room;
  if (tiling.resident) {
    tiling.weight_slots = 1;
    tiling.lead = ceil_div(tiling.stages, 2);
  } else {
    // Slices are whole columns, and large enough to be worth a barrier. Unmerged phases have uneven columns.
    for (Index slices = 2; tiling.merged() && slices <= tiling.columns(); ++slices) {
      if (tiling.columns() % slices == 0 && tiling.weight_bytes() / slices >= 6144) tiling.slices = slices;
    }
    const Index slice_bytes = tiling.weight_bytes() / tiling.slices;
    const Index wanted_halos = std::clamp<Index>(room / 2 / halos, 2, 4);
    tiling.weight_slots = std::min<Index>((room - wanted_halos * halos) / slice_bytes, 16);
    if (tiling.weight_slots < 2) return false;
    tiling.lead = std::min(ceil_div(tiling.stages, 2), (tiling.weight_slots - 2) / tiling.slices);
    if (tiling.lead > 1) tiling.lead = ceil_div(tiling.lead, 2);  // the other slots hide L2's latency
    weights = tiling.weight_slots * slice_bytes;
  }
  tiling.slots = std::min<Index>((room - weights) / halos, 4);
  tiling.shared_bytes = fixed + weights + tiling.slots * halos;
  return true;
}

}  // namespace

bool drains_from_registers(const Layer& problem) {
  if (problem.combines_values()) return problem.across() != nullptr;
  return !stores_convolution(problem) || stores_channels_last(problem);
}

OutputRun output_run(const Layer& problem, const Tiling& tiling) {
  const Axis& x = problem.axes[2];
  const Index first = (x.first_position() + tiling.first_column) * x.output_step - x.crop;
  const Index length = (tiling.flat() ? tiling.column_count : tiling.width) * x.output_step;
  return {.length = length, .alignment = std::gcd(std::gcd(first, length), x.output_size)};
}

AxisTaps::AxisTaps(const Axis& axis, Index block_count) : min_offset(axis.min_offset()), blocks(block_count) {
  std::set<Index> all;
  for (const Phase& phase : axis.phases) {
    std::vector<Index>& own = offsets.emplace_back();
    for (Index tap = 0; tap < phase.taps / blocks; ++tap) {
      own.push_back(phase.first_offset + tap * axis.tap_step - min_offset);
      step = std::gcd(step, own.back());
    }
    all.insert(own.begin(), own.end());
    total += phase.taps / blocks;
    uniform = uniform && own == offsets.front();
  }
  if (blocks > 1) block_step = axis.max_taps() / blocks * axis.tap_step;
  span = *all.rbegin();
  distinct = static_cast<Index>(all.size());
}

Index TileShape::weight_tiles() const {
  const auto& [z, y, x] = *taps;
  if (folded) return columns() * y.distinct;
  return z.total * y.total * x.total / (merged() ? phases() : 1) * stage_channels / kElement.depth;
}

Index TileShape::columns() const {
  return ceil_div((*taps)[0].distinct * (*taps)[2].distinct * stage_channels, kElement.depth);
}

std::optional<Tiling> fit(const Layer& problem, const Gpu& gpu, const TileShape& shape, Index first_column,
                          Index column_count) {
  const Index instructions = shape.weight_tiles() * shape.rows * (shape.hopper() ? 4 : shape.band_columns() / 8);
  if (shape.accumulators() > kMaxAccumulators || instructions > kMaxStageInstructions) return {};
  if (!holds_tail(problem, shape)) return {};
  Tiling tiling{shape, first_column, column_count};
  const Index height = problem.axes[1].positions();
  tiling.counts = {problem.axes[0].positions(), ceil_div(height * column_count, shape.positions()), 1};
  if (!shape.flat()) {
    tiling.counts[1] = ceil_div(height, shape.spacing * tile_rows(tiling)) * shape.spacing;
    tiling.counts[2] = ceil_div(column_count, shape.width);
  }
  tiling.jobs = problem.groups * ceil_div(problem.out_channels, shape.channels);
  tiling.stages = ceil_div(problem.in_channels, shape.stage_channels);
  for (const AxisTaps& axis : *shape.taps) tiling.stages *= axis.blocks;
  place_halo(problem, tiling);
  if (std::max({tiling.lines[0], tiling.lines[1], tiling.pitch}) > 4096) return {};
  if (!(shape.hopper() ? allocate_wgmma : allocate_mma)(problem, gpu, tiling)) return {};
  if (tiling.items(problem) > kMaxIndex / 4 || tiling.packed_bytes() > kMaxIndex) return {};
  return tiling;
}

}  // namespace convfuse::cuda

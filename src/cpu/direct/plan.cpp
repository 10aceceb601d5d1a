#include "cpu/direct/plan.h"

#include <algorithm>
#include <utility>

#include "cpu/direct/cost.h"

namespace convfuse::cpu {
namespace {

// Positions of one phase in a block. The least is what it takes to hide the reading of weights that are not in cache.
constexpr Index kLeastPositions = 96;
constexpr Index kUsualPixels = 1024;
constexpr Index kWidestPanel = 192;  // depthwise and channels-last
constexpr Index kMostPixels = 8192;
constexpr Index kMostStagedBytes = 8 << 20;

constexpr Index kRowMultiple = 12;  // positions, which register tiles of most heights divide
constexpr Index kLongRow = 64;      // positions
// Skipping the padding of a tiny image leaves few pixels with the same taps, unless a block has many samples.
constexpr Index kTinyImagePixels = 16;
constexpr Index kTinyImageSamples = 24;
// Short copies are slow, so the gaps between a row's positions are staged too, up to this many times their extent.
constexpr Index kWidestStagedStep = 4;

// For each position, the input that its taps span, with nothing in between.
void stage_positions_apart(DirectAxis& plan, const Axis& axis, Index positions, Index extent) {
  for (Index q = 0; q < positions; ++q) plan.window.add(axis.min_offset() + q * axis.input_step, extent);
  plan.position_step = extent;
}

// For each tap, the input from its first position to its last.
void stage_runs_of_taps(DirectAxis& plan, const Axis& axis, Index positions) {
  std::vector<Index> offsets;
  for (const Phase& phase : axis.phases) {
    for (Index tap = 0; tap < phase.taps; ++tap) offsets.push_back(phase.first_offset + tap * axis.tap_step);
  }
  std::ranges::sort(offsets);
  for (const Index offset : offsets) plan.window.add(offset, (positions - 1) * axis.input_step + 1);
  plan.position_step = axis.input_step;
}

}  // namespace

DirectPlan::DirectPlan(Lowered lowered, const Target& target, bool as_depthwise)
    : problem(std::move(lowered)),
      depthwise(as_depthwise),
      channels(problem.in_channels),
      panels(problem.out_channels, *target.kernels) {
  if (depthwise) {
    problem.out_channels = std::exchange(problem.groups, 1);
    problem.weight.out_channel = problem.weight.group;
    panels = Panels(problem.out_channels, *target.kernels, problem.input.channel == 1 ? kWidestPanel : kLineFloats);
    channels = std::min(panels.width(), problem.out_channels);
  }
  partition.groups = problem.groups;
  choose_blocks(target);
  const double product_cycles = choose_borders(target);
  choose_packing_and_stores(target);
  partition.share_out(problem.batch, panels.count(), target.threads);
  partition.cycles = total_cycles(*this, target, product_cycles);
}

Index DirectPlan::block_positions(int index) const {
  return ceil_div(axes[index].outputs, problem.axes[index].output_step);
}

double DirectPlan::staged_pixels() const {
  double pixels = 1;
  for (const DirectAxis& axis : axes) pixels *= real(axis.window.size());
  return pixels;
}

double DirectPlan::staged_bytes() const { return staged_pixels() * real(channels * kFloat); }

void DirectPlan::choose_blocks(const Target& target) {
  const Index spare = shape_block(wanted_positions(target));
  shrink_block();
  partition.blocks = axes[0].blocks * axes[1].blocks * axes[2].blocks;
  partition.largest = real(partition.blocks) * real(block_pixels()) / real(problem.output_pixels());
  if (partition.blocks == 1) join_samples(spare);
}

// So many that their inputs take a third of L2 at most, and that each thread gets two blocks at least.
Index DirectPlan::wanted_positions(const Target& target) const {
  double bytes_per_position = real(channels * kFloat);
  double phases = 1;
  Index all = problem.batch * problem.groups;
  for (const Axis& axis : problem.axes) {
    bytes_per_position *= real(std::min(axis.input_step, kWidestStagedStep * axis.kernel_size));
    phases *= real(axis.output_step);
    all *= axis.positions();
  }
  const double in_cache = real(target.core_cache) / 3 / bytes_per_position;
  const double usual = kUsualPixels / phases * (depthwise ? real(kLineFloats) / real(channels) : 1);
  const Index for_threads = all / (2 * target.threads);
  const Index least = depthwise ? kLeastPositions / 2 : kLeastPositions;
  return std::max(least, std::min(static_cast<Index>(std::min(in_cache, usual)), for_threads));
}

// Spends about so many positions on the width, the height and the depth in turn. Returns how many times the block
// fits into them.
Index DirectPlan::shape_block(Index positions) {
  // Rows that share inputs are worth more than a longer row.
  const bool rows_share_inputs = problem.axes[1].max_taps() > 1 && problem.axes[1].tap_step == 1;
  for (int index = 2; index >= 0; --index) {
    const Axis& axis = problem.axes[index];
    const bool is_row = index == 2;
    const Index all = ceil_div(axis.output_size, axis.output_step);
    const Index limit =
        is_row && rows_share_inputs ? std::max(positions / 4, std::min(positions, kLongRow)) : positions;
    Index taken = even_part(all, limit + limit / 2);
    if (is_row && taken < all) taken = round_up(taken, kRowMultiple);
    set_outputs(index, std::min(taken, all) * axis.output_step);
    positions = std::max<Index>(1, positions / taken);
  }
  return positions;
}

// Many phases or a wide kernel can make even a few positions too large. The outer axes give way first.
void DirectPlan::shrink_block() {
  // Where one row of positions makes too many outputs, its vertical phases go to different blocks.
  for (int index = 0; index < 2; ++index) {
    if (block_pixels() > 2 * kUsualPixels && block_positions(index) == 1) set_outputs(index, 1);
  }
  const auto too_large = [&] { return block_pixels() > kMostPixels || staged_bytes() > kMostStagedBytes; };
  for (int index = 0; index < 3; ++index) {
    while (axes[index].outputs > 1 && too_large()) set_outputs(index, ceil_div(axes[index].outputs, 2));
  }
}

// A block that holds a whole sample may take more of them.
void DirectPlan::join_samples(Index wanted) {
  if (problem.output_pixels() <= kTinyImagePixels) wanted = std::max(wanted, kTinyImageSamples);
  const auto fit = static_cast<Index>(kMostStagedBytes / staged_bytes());
  partition.block_samples = even_part(problem.batch, std::min({wanted, fit, kMostPixels / block_pixels()}));
}

// Sets a block's size along an axis, and the window of input that it stages.
void DirectPlan::set_outputs(int index, Index outputs) {
  const Axis& axis = problem.axes[index];
  DirectAxis& plan = axes[index] = {};
  plan.outputs = std::min(outputs, axis.output_size);
  plan.blocks = ceil_div(axis.output_size, plan.outputs);
  // A block that begins inside a position touches one more.
  const Index touched = ceil_div(plan.outputs - 1, axis.output_step) + 1;
  const Index extent = axis.max_offset() - axis.min_offset() + 1;
  const bool wide_gaps = axis.input_step > extent * (index == 2 ? kWidestStagedStep : 1);
  const bool dense_taps = extent <= 2 * axis.kernel_size;
  if (wide_gaps && dense_taps) {
    stage_positions_apart(plan, axis, touched, extent);
  } else {
    stage_runs_of_taps(plan, axis, touched);
  }
}

// Along an axis that skips its padding, positions near a border have taps of their own. That saves products, but makes
// more and smaller sets of pixels. Reading in place saves the staging, but means skipping along all axes.
// Returns the cycles of the products.
double DirectPlan::choose_borders(const Target& target) {
  const ProductCost cost(*this, target);
  const SkippedAxes all = SkippedAxes().set();
  SkippedAxes best = all;
  for (unsigned some = 0; some < all.to_ulong(); ++some) {
    if (cost.cycles(some) < cost.cycles(best)) best = some;
  }
  const bool adjacent_channels = problem.input.channel == 1 || channels == 1;
  const bool whole_vectors = !depthwise || problem.out_channels % target.lanes() == 0;
  in_place = problem.input_type == Type::kFloat32 && adjacent_channels && whole_vectors &&
             cost.cycles(all) < cost.cycles(best) + staging_cycles(*this, target);
  if (in_place) best = all;
  for (int index = 0; index < 3; ++index) {
    if (best[index]) skip_padding(index);
  }
  return cost.cycles(best);
}

void DirectPlan::skip_padding(int index) {
  const Axis& axis = problem.axes[index];
  DirectAxis& plan = axes[index];
  plan.skips_padding = true;
  // Without their padding, the rows of a small image are staged as one.
  if (plan.blocks == 1 && plan.position_step == axis.input_step && plan.window.size() >= axis.input_size) {
    plan.window = {};
    plan.window.add(-axis.first_position() * axis.input_step, axis.input_size);
  }
}

void DirectPlan::choose_packing_and_stores(const Target& target) {
  packs_in_blocks = !target.prepacked && partition.all_blocks(problem.batch) <= 2 * problem.groups;
  partition.long_rows = (axes[2].blocks == 1 ? axes[1].outputs : 1) * axes[2].outputs >= 4 * kLineFloats;
  Index depth = problem.in_channels;
  may_store_tiles = problem.output.channel == 1 && problem.out_channels % target.lanes() == 0;
  for (const Axis& axis : problem.axes) {
    depth *= axis.max_taps();
    may_store_tiles &= std::ssize(axis.phases) == axis.output_step && depth <= kLongestSum;
  }
}

}  // namespace convfuse::cpu

#include "cpu/sliding/plan.h"

#include <algorithm>

#include "cpu/driver/summation.h"
#include "cpu/kernels/tile_products.h"
#include "cpu/machine/rates.h"

namespace convfuse::cpu {
namespace {

constexpr Index kWidestKernel = 7;
constexpr Index kWidestPanel = 256;  // channels
// Of a block. A panel's results are still in L2 when the steps come, and its rows share their inputs.
constexpr Index kMostColumns = 256;
constexpr Index kUsualResults = 24576;
constexpr Index kLeastRows = 4;
constexpr Index kMostExtraBlocks = 8;  // that are tried for the sake of the threads

bool is_depthwise(const Lowered& problem) { return problem.in_channels == 1 && problem.out_channels == 1; }

// The mean share of an output's taps that are not padding.
double share_inside(const Axis& axis) {
  double inside = 0;
  for (Index tap = 0; tap < axis.kernel_size; ++tap) {
    const Index offset = first_input(axis, 0) + tap * axis.tap_step;
    const Index first = std::max<Index>(0, ceil_div(-offset, axis.input_step));
    const Index end = std::min(axis.output_size, ceil_div(axis.input_size - offset, axis.input_step));
    inside += real(std::max<Index>(end - first, 0));
  }
  return inside / real(axis.kernel_size) / real(axis.output_size);
}

}  // namespace

SlidingPlan::SlidingPlan(const Lowered& problem, const Target& target)
    : depthwise(is_depthwise(problem)), vectors(ceil_div(problem.all_out_channels(), target.lanes())) {
  const auto& [depth, height, width] = problem.axes;
  grain = std::max<Index>(2, kLineFloats / target.lanes());
  across = ceil_div(width.output_size, kMostColumns);
  const Index row = ceil_div(width.output_size, across) * even_part(problem.all_out_channels(), kWidestPanel);
  const Index fewest = ceil_div(height.output_size, std::max(kUsualResults / row, kLeastRows));
  const Index most = std::min(fewest + std::min(target.threads - 1, kMostExtraBlocks), height.output_size);
  const auto seconds = [&](Index blocks) {
    cut(problem, target, blocks);
    return partition.seconds(problem.batch, target.threads);
  };
  cut(problem, target, cheapest_count(fewest, most, seconds));
}

Share SlidingPlan::panel(Index index) const {
  const Share grains = even_share(std::max<Index>(vectors / grain, 1), panels, index);
  return {grains.first * grain, index + 1 == panels ? vectors - grains.first * grain : grains.count * grain};
}

void SlidingPlan::cut(const Lowered& problem, const Target& target, Index blocks_down) {
  down = blocks_down;
  partition.blocks = problem.axes[0].output_size * down * across;
  const Index grains = std::max<Index>(vectors / grain, 1);
  partition.share_out(problem.batch, grains, target.threads);
  panels = std::min(round_up(ceil_div(problem.all_out_channels(), kWidestPanel), partition.parts), grains);
  partition.cycles = cycles(problem, target);
}

double SlidingPlan::cycles(const Lowered& problem, const Target& target) const {
  const Rates& rate = rates();
  const auto& [depth, height, width] = problem.axes;
  const Index columns = ceil_div(width.output_size, across);
  const Index classes = std::min(width.tap_step, columns);
  const double tiles = real(classes * ceil_div(ceil_div(columns, classes), kSlidingPixels));  // in a block's row
  const double pixels = real(columns) / tiles;
  const double taps = real(width.kernel_size);

  // A row of taps takes the longest of its products, its loads, and the chain of one pixel's sums.
  const double products = pixels * taps * share_inside(width) * rate.multiply_cycles * rate.sliding_product_factor;
  const double loads = ((pixels - 1) * real(width.input_step) + 2 * taps) * rate.sliding_load_cycles;
  const double tap_row = std::max({products, loads, taps * rate.sliding_chain_cycles});
  const double tap_rows =
      real(problem.in_channels * depth.kernel_size * height.kernel_size) * share_inside(depth) * share_inside(height);
  const double finishing =
      problem.output.channel == 1 ? rate.sliding_store_cycles : rate.finishing_cycles + rate.transposing_cycles;
  const double rows = real(problem.batch * depth.output_size * height.output_size * across);
  const double all_tiles =
      rows * tiles * real(vectors) * (tap_rows * tap_row + pixels * finishing + rate.sliding_tile_cycles);
  const double turns = real(partition.all_blocks(problem.batch) * panels);
  const double packing =
      target.prepacked ? 0 : real(vectors * problem.in_channels * problem.kernel_volume()) * rate.packing_cycles;
  const Index grains = std::max<Index>(vectors / grain, 1);
  double unevenness = real(round_up(grains, partition.parts)) / real(grains);
  const bool one_each = partition.all_blocks(problem.batch) <= target.threads;
  if (one_each) unevenness *= real(round_up(height.output_size, down)) / real(height.output_size);
  // Threads read the rows beside their own, and if they share out channels, those of other threads' pixels.
  const double halo_rows = real((std::min(down, target.threads) - 1) * (height.kernel_size - 1));
  const double foreign_rows = rows * (1 - 1 / real(std::min(partition.parts, target.threads)));
  const double crossing = (halo_rows + foreign_rows) * real(columns * vectors);
  return all_tiles * unevenness + crossing * rate.crossing_cycles +
         turns * (rate.sliding_panel_cycles + tiles * rate.sliding_call_cycles) + packing;
}

std::string sliding_refusal(const Lowered& problem, const Target& target) {
  const Axis& width = problem.axes[2];
  if (problem.input_type != Type::kFloat32) return "it needs an fp32 input";
  if (problem.residues() != 1) return "it needs a single phase";
  if (width.kernel_size < 3 || width.kernel_size > kWidestKernel || width.kernel_size % 2 == 0 ||
      width.input_step > 2) {
    return "it needs a kernel that is 3, 5 or 7 wide, and a stride of 1 or 2 along the width";
  }
  if (width.tap_step > width.input_size) return "the dilation is wider than the input";
  if (first_input(width, 0) + (width.kernel_size - 1) * width.tap_step < 0 ||
      first_input(width, width.output_size - 1) >= width.input_size) {
    return "the padding is wider than the kernel";
  }
  if (problem.in_channels * problem.kernel_volume() > kLongestSum) return "the sums are too long";
  if (is_depthwise(problem)) {
    return problem.input.channel == 1 && problem.groups >= target.lanes()
               ? ""
               : "it needs a channels-last input with a vector of channels";
  }
  const bool fits =
      problem.out_channels % target.lanes() == 0 || (problem.groups == 1 && problem.out_channels > target.lanes());
  return fits ? "" : "it needs whole vectors of output channels in each group";
}

}  // namespace convfuse::cpu

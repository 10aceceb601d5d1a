#include "cpu/strips/plan.h"

#include <algorithm>

#include "cpu/machine/buffers.h"
#include "cpu/machine/rates.h"

namespace convfuse::cpu {
namespace {

constexpr Index kMostDepth = 4096;  // the whole sum is taken at once
constexpr Index kMostPhases = 512;
// In a block. The least is what it takes to hide the reading of weights.
constexpr Index kLeastStrips = 4;
constexpr Index kMostStrips = 64;

}  // namespace

StripPlan::StripPlan(const Lowered& problem, const Target& target) : strip(kStripVectors * target.lanes()) {
  const auto& [depth, height, width] = problem.axes;
  phases = depth.output_step * height.output_step * width.output_step;
  const Index whole_strips = width.positions() / strip;
  const Index all_rows = problem.batch * problem.groups * depth.positions() * height.positions();
  const Index fit = target.core_cache / 3 / (problem.in_channels * strip * kFloat);
  const Index budget =
      std::clamp<Index>(std::min(fit, ceil_div(all_rows * whole_strips, target.threads)), kLeastStrips, kMostStrips);
  row_blocks = ceil_div(whole_strips, budget + budget / 2);
  if (all_rows * row_blocks < 4 * target.threads && all_rows % target.threads != 0) {
    row_blocks = std::min(round_up(row_blocks, target.threads), std::max(row_blocks, whole_strips / 4));
  }
  block_strips = ceil_div(whole_strips, row_blocks) + 1;
  if (row_blocks == 1) block_rows = even_part(height.positions(), budget / whole_strips);
  const Index rows = problem.out_channels * phases;
  tiles = ceil_div(rows, target.kernels->tile_pixels[kStripVectors - 1]);
  packs = phases > 1 || (problem.weight.in_channel != 1 && problem.in_channels > 1);

  partition = {.groups = problem.groups,
               .blocks = depth.positions() * ceil_div(height.positions(), block_rows) * row_blocks};
  const Index blocks = partition.all_blocks(problem.batch);
  partition.share_out(problem.batch, tiles, target.threads);
  const auto strips = real(all_rows * ceil_div(width.positions(), strip));
  const auto sum = real(problem.in_channels);
  const double vectors = real(std::max<Index>(round_up(rows, 2), 4) * kStripVectors);
  const double weights = real(rows) * sum;
  partition.cycles =
      strips * (vectors * (sum * rates().multiply_cycles * 1.04 + 4) +
                sum * kStripVectors * rates().staging_cycles * real(std::min(partition.parts, target.threads))) +
      real(blocks) * (500 + real(tiles) * 120 + weights / 16) +
      (packs && !target.prepacked ? weights * real(problem.groups) * 2 : 0);
}

std::string strips_refusal(const Lowered& problem, const Target& target) {
  Index phases = 1;
  for (const Axis& axis : problem.axes) {
    const bool fills = axis.kernel_size == axis.output_step && std::ssize(axis.phases) == axis.output_step;
    const bool inside = (axis.positions() - 1) * axis.input_step < axis.input_size;
    if (!fills || !inside || axis.crop != 0 || axis.min_offset() != 0 || axis.output_size % axis.output_step != 0) {
      return "it needs exactly one tap for each output, and no padding";
    }
    phases = std::min(phases * std::min(axis.output_step, kMostPhases + 1), kMostPhases + 1);
  }
  const Axis& width = problem.axes[2];
  const Index step = std::min<Index>(width.input_step, 3) * problem.input.spatial[2];
  if (problem.output.spatial[2] != 1 || step < 1 || step > 2) return "it needs channels-first rows";
  if (width.output_step > 2 || phases > kMostPhases) return "there are too many phases";
  if (width.positions() < kStripVectors * target.lanes()) return "the rows are shorter than a register tile";
  if (problem.in_channels > kMostDepth) return "there are too many input channels";
  return {};
}

}  // namespace convfuse::cpu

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

Index count_rows(const Lowered& problem) {
  return problem.batch * problem.groups * problem.axes[0].positions() * problem.axes[1].positions();
}

double cycles_of(const StripPlan& plan, const Lowered& problem, const Target& target) {
  const Rates& rate = rates();
  const Index weight_rows = problem.out_channels * plan.phases;
  const double depth = real(problem.in_channels);
  const double weights = real(weight_rows) * depth;
  // Rows of weights are taken in pairs, and fewer than four take as long as four.
  const double vectors = real(std::max<Index>(round_up(weight_rows, 2), 4) * kStripVectors);
  const double per_vector = depth * rate.multiply_cycles * rate.strips_product_factor + rate.strips_store_cycles;
  const double staging =
      depth * kStripVectors * rate.staging_cycles * real(std::min(plan.partition.parts, target.threads));
  const double per_block =
      rate.strips_block_cycles + real(plan.tiles) * rate.strips_tile_cycles + weights * rate.strips_weight_cycles;
  const double packing =
      plan.packs && !target.prepacked ? weights * real(problem.groups) * rate.strips_packing_cycles : 0;
  const double strips = real(count_rows(problem) * ceil_div(problem.axes[2].positions(), plan.strip));
  return strips * (vectors * per_vector + staging) + real(plan.partition.all_blocks(problem.batch)) * per_block +
         packing;
}

}  // namespace

StripPlan::StripPlan(const Lowered& problem, const Target& target) : strip(kStripVectors * target.lanes()) {
  const auto& [depth, height, width] = problem.axes;
  phases = depth.output_step * height.output_step * width.output_step;
  const Index whole_strips = width.positions() / strip;
  const Index all_rows = count_rows(problem);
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
  packs = phases > 1 || problem.weight_type != Type::kFloat32 ||
          (problem.weight.in_channel != 1 && problem.in_channels > 1);

  partition = {.groups = problem.groups,
               .blocks = depth.positions() * ceil_div(height.positions(), block_rows) * row_blocks};
  partition.share_out(problem.batch, tiles, target.threads);
  partition.cycles = cycles_of(*this, problem, target);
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

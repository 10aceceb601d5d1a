#include "cpu/matrix/plan.h"

#include <algorithm>

#include "cpu/driver/summation.h"
#include "cpu/machine/buffers.h"
#include "cpu/machine/rates.h"

namespace convfuse::cpu {
namespace {

// In a block. The least is what it takes to hide the reading of weights, and the most keeps a panel's results in L1.
constexpr Index kLeastPixels = 48;
constexpr Index kMostPixels = 192;
constexpr Index kMostExtraBlocks = 8;  // that are tried for the sake of the threads

// The stride from one pixel's input to the next one's in a sample, or -1 if it varies.
Index even_pitch(const Lowered& problem) {
  Index pitch = -1;
  Index pixels = 1;
  for (int index = 2; index >= 0; --index) {
    const Axis& axis = problem.axes[index];
    if (axis.output_size == 1) continue;
    const Index step = axis.input_step * problem.input.spatial[index];
    if (pitch < 0) pitch = step;
    if (step % pixels != 0 || step / pixels != pitch) return -1;
    pixels *= axis.output_size;
  }
  return pitch < 0 ? problem.input.batch : pitch;
}

}  // namespace

MatrixPlan::MatrixPlan(const Lowered& problem, const Target& target)
    : vectors(ceil_div(problem.out_channels, target.lanes())), sum_length(even_part(problem.in_channels, kLongestSum)) {
  // Three vectors save loads where registers allow as tall a tile as with two.
  const Index* heights = target.kernels->tile_pixels;
  panels = heights[2] == heights[1] ? ceil_div(vectors, 3) : std::max<Index>(vectors / 2, 1);

  const Index pixels = problem.output_pixels();
  const Index fit =
      std::clamp<Index>(target.core_cache / 3 / (problem.in_channels * kFloat), kLeastPixels, kMostPixels);
  partition.groups = problem.groups;
  partition.block_samples = even_part(problem.batch, fit / pixels);
  const Index fewest = ceil_div(pixels, fit + fit / 8);
  const Index extra = partition.block_samples > 1 ? 0 : std::min(target.threads - 1, kMostExtraBlocks);
  const auto seconds = [&](Index blocks) {
    cut(problem, target, blocks);
    return partition.seconds(problem.batch, target.threads);
  };
  cut(problem, target, cheapest_count(fewest, std::min(fewest + extra, pixels), seconds));
}

void MatrixPlan::cut(const Lowered& problem, const Target& target, Index blocks) {
  const Index pixels = problem.output_pixels();
  partition.blocks = blocks;
  block_pixels = partition.block_samples * ceil_div(pixels, blocks);
  partition.long_rows = block_pixels >= 4 * kLineFloats * partition.block_samples;
  input_pixel = even_pitch(problem);
  in_place = problem.input_type == Type::kFloat32 && (problem.input.channel == 1 || problem.in_channels == 1) &&
             input_pixel >= 0 && (partition.block_samples == 1 || problem.input.batch == pixels * input_pixel);
  if (!in_place) input_pixel = problem.in_channels < kLineFloats ? problem.in_channels : odd_lines(problem.in_channels);
  packs_in_blocks = !target.prepacked && partition.all_blocks(problem.batch) <= 2 * problem.groups;
  partition.share_out(problem.batch, panels, target.threads);
  partition.cycles = cycles(problem, target);
}

double MatrixPlan::cycles(const Lowered& problem, const Target& target) const {
  const Rates& rate = rates();
  const double depth = real(problem.in_channels);
  const double blocks = real(partition.all_blocks(problem.batch));
  const double pixels = real(problem.batch * problem.groups) * real(problem.output_pixels());
  const double weights = real(vectors) * depth;  // vectors, in a group

  const double factor = vectors == 1 ? rate.narrow_product_factor : rate.matrix_product_factor;
  const double products = pixels * weights * rate.multiply_cycles * factor;
  const double reading = blocks * weights * rate.matrix_weight_cycles;
  const double packings = target.prepacked  ? 0
                          : packs_in_blocks ? blocks
                                            : rate.direct_shared_packing * real(problem.groups);
  const bool stores_tiles =
      problem.output_type == Type::kFloat32 && problem.output.channel == 1 && problem.out_channels >= target.lanes();
  const double finishing = stores_tiles
                               ? rate.matrix_store_cycles
                               : rate.finishing_cycles + rate.transposing_cycles * rate.direct_transposing_share;
  const double all_panels =
      products + reading + packings * weights * rate.packing_cycles + pixels * real(vectors) * finishing +
      blocks * real(panels * ceil_div(problem.in_channels, sum_length)) * rate.matrix_panel_cycles;

  // Each thread that has a part of a block fetches all of its inputs, and the largest part sets the time.
  const double row = real(std::min(block_pixels, problem.axes[2].output_size));
  const double per_input = in_place                     ? rate.matrix_input_cycles
                           : problem.input.channel == 1 ? rate.staging_cycles
                                                        : rate.staging_cycles + rate.staging_row_cycles / row;
  const double input_vectors = real(ceil_div(problem.in_channels, target.lanes()));
  const double inputs = pixels * input_vectors * per_input;
  const double sharers = real(std::min(partition.parts, target.threads));
  const double crossing = pixels * (input_vectors * (sharers - 1) + real(vectors) * (1 - 1 / sharers));
  return all_panels * real(round_up(panels, partition.parts)) / real(panels) +
         (inputs + blocks * rate.matrix_block_cycles) * sharers + crossing * rate.crossing_cycles;
}

std::string matrix_refusal(const Lowered& problem) {
  for (const Axis& axis : problem.axes) {
    const bool inside = (axis.output_size - 1) * axis.input_step < axis.input_size;
    if (axis.kernel_size != 1 || axis.output_step != 1 || axis.crop != 0 || axis.min_offset() != 0 || !inside) {
      return "it needs a kernel of one tap, and no padding";
    }
  }
  return {};
}

}  // namespace convfuse::cpu

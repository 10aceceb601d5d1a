#include "cpu/direct/plan.h"

#include <algorithm>
#include <utility>

#include "cpu/machine/rates.h"

namespace convfuse::cpu {
namespace {

// Positions of one phase in a block. The least is what it takes to hide the reading of weights that are not in cache.
constexpr Index kLeastPositions = 96;
constexpr Index kUsualPixels = 1024;
constexpr Index kWidestPanel = 192;  // depthwise and channels-last
constexpr Index kMostPixels = 8192;
constexpr Index kMostStagedBytes = 8 << 20;

// The number of products along an axis whose input is real, and the number with padding counted.
struct Products {
  double real = 0;
  double all = 0;
  double borders = 0;  // the places where a tap enters or leaves the input, for each phase
};

Products count_products(const Axis& axis) {
  Products products;
  for (const Phase& phase : axis.phases) {
    const Index begin = ceil_div(axis.crop - phase.residue, axis.output_step);
    const Index end = ceil_div(axis.output_size + axis.crop - phase.residue, axis.output_step);
    for (Index tap = 0; tap < phase.taps; ++tap) {
      const Index offset = phase.first_offset + tap * axis.tap_step;
      const Index first = std::max(begin, ceil_div(-offset, axis.input_step));
      const Index last = std::min(end, ceil_div(axis.input_size - offset, axis.input_step));
      products.real += real(std::max<Index>(last - first, 0));
      products.all += real(end - begin);
      if (first < last)
        products.borders += ((first > begin ? 1.0 : 0.0) + (last < end ? 1.0 : 0.0)) / real(std::ssize(axis.phases));
    }
  }
  return products;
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
  choose_borders(target);
  estimate(target);
}

Index DirectPlan::positions(int index) const { return ceil_div(axes[index].outputs, problem.axes[index].output_step); }

double DirectPlan::staged_pixels() const {
  double pixels = 1;
  for (const DirectAxis& axis : axes) pixels *= real(axis.window.size());
  return pixels;
}

void DirectPlan::set_outputs(int index, Index outputs) {
  const Axis& axis = problem.axes[index];
  DirectAxis& plan = axes[index] = {};
  plan.outputs = std::min(outputs, axis.output_size);
  plan.blocks = ceil_div(axis.output_size, plan.outputs);
  // A block that begins inside a position touches one more.
  const Index touched = ceil_div(plan.outputs - 1, axis.output_step) + 1;
  const Index extent = axis.max_offset() - axis.min_offset() + 1;
  // Gaps between the positions of a row are staged too, unless they are wide: short copies are slow.
  if (axis.input_step > extent * (index == 2 ? 4 : 1) && extent <= 2 * axis.kernel_size) {
    for (Index q = 0; q < touched; ++q) plan.window.add(axis.min_offset() + q * axis.input_step, extent);
    plan.position_step = extent;
    return;
  }
  std::vector<Index> offsets;
  for (const Phase& phase : axis.phases) {
    for (Index tap = 0; tap < phase.taps; ++tap) offsets.push_back(phase.first_offset + tap * axis.tap_step);
  }
  std::ranges::sort(offsets);
  for (const Index offset : offsets) plan.window.add(offset, (touched - 1) * axis.input_step + 1);
  plan.position_step = axis.input_step;
}

void DirectPlan::choose_blocks(const Target& target) {
  double inputs_per_position = real(channels * kFloat);
  double phases = 1;
  for (const Axis& axis : problem.axes) {
    inputs_per_position *= real(std::min(axis.input_step, 4 * axis.kernel_size));
    phases *= real(axis.output_step);
  }
  const double fit = std::min(real(target.core_cache) / 3 / inputs_per_position,
                              kUsualPixels / phases * (depthwise ? real(kLineFloats) / real(channels) : 1));
  const Index all_positions = problem.batch * problem.groups * problem.axes[0].positions() *
                              problem.axes[1].positions() * problem.axes[2].positions();
  const Index least = depthwise ? kLeastPositions / 2 : kLeastPositions;
  Index budget = std::max(least, std::min(static_cast<Index>(fit), all_positions / (2 * target.threads)));

  for (int index = 2; index >= 0; --index) {
    const Axis& axis = problem.axes[index];
    const Index all = ceil_div(axis.output_size, axis.output_step);
    // Rows that share inputs are worth more than a longer row.
    const bool shares_rows = index == 2 && problem.axes[1].max_taps() > 1 && problem.axes[1].tap_step == 1;
    const Index limit = shares_rows ? std::max(budget / 4, std::min<Index>(budget, 64)) : budget;
    Index taken = even_part(all, limit + limit / 2);
    if (index == 2 && taken < all) taken = round_up(taken, 12);
    set_outputs(index, std::min(taken, all) * axis.output_step);
    budget = std::max<Index>(1, budget / taken);
  }
  // Where one row of positions makes too many outputs, its vertical phases go to different blocks.
  for (int index = 0; index < 2; ++index) {
    if (block_pixels() > 2 * kUsualPixels && positions(index) == 1) set_outputs(index, 1);
  }
  const auto too_large = [&] {
    return block_pixels() > kMostPixels || staged_pixels() * real(channels * kFloat) > kMostStagedBytes;
  };
  for (int index = 0; index < 3; ++index) {
    while (axes[index].outputs > 1 && too_large()) set_outputs(index, ceil_div(axes[index].outputs, 2));
  }
  partition.blocks = axes[0].blocks * axes[1].blocks * axes[2].blocks;
  if (partition.blocks == 1) {
    // Skipping the padding of a small image leaves few pixels with the same taps, unless there are many samples.
    const Index wanted = std::max(budget, problem.output_pixels() <= 16 ? 24 : Index{1});
    const auto fits = static_cast<Index>(kMostStagedBytes / (staged_pixels() * real(channels * kFloat)));
    partition.block_samples = even_part(problem.batch, std::min({wanted, fits, kMostPixels / block_pixels()}));
  }
}

// Along an axis that skips its padding, positions near a border have taps of their own. That saves products, but makes
// more and smaller sets of pixels. Reading in place means skipping along all axes.
void DirectPlan::choose_borders(const Target& target) {
  const std::array products = {count_products(problem.axes[0]), count_products(problem.axes[1]),
                               count_products(problem.axes[2])};
  const double set_overhead = depthwise ? 4 + 6 / real(panels.vectors) : panels.vectors == 1 ? 4 : 1.5;  // in pixels
  const double per_tap =
      real(ceil_div(problem.out_channels, target.lanes())) * (real(problem.in_channels) * rates().multiply_cycles *
                                                                  (depthwise             ? 1.6
                                                                   : panels.vectors == 1 ? 1.3
                                                                                         : 1.08) +
                                                              0.1);
  const auto cycles = [&](unsigned skipping) {
    double taps = real(problem.batch * problem.groups);
    double sets_per_pixel = 1 / real(partition.block_samples);
    for (int index = 0; index < 3; ++index) {
      const bool skips = (skipping >> index & 1) != 0;
      const double all = real(problem.axes[index].positions());
      taps *= skips ? products[index].real : products[index].all;
      sets_per_pixel *= std::min(1.0, 1 / real(positions(index)) + (skips ? products[index].borders / all : 0));
    }
    return taps * per_tap * (1 + set_overhead * sets_per_pixel);
  };
  constexpr unsigned kAll = 7;
  unsigned best = kAll;
  for (unsigned skipping = 0; skipping < kAll; ++skipping) {
    if (cycles(skipping) < cycles(best)) best = skipping;
  }
  const bool could =
      (problem.input.channel == 1 || channels == 1) && (!depthwise || problem.out_channels % target.lanes() == 0);
  in_place = could && cycles(kAll) < cycles(best) + staging_cycles(target);
  if (in_place) best = kAll;
  partition.cycles = cycles(best);

  for (int index = 0; index < 3; ++index) {
    const Axis& axis = problem.axes[index];
    DirectAxis& plan = axes[index];
    plan.skips_padding = (best >> index & 1) != 0;
    // Without their padding, the rows of a small image are staged as one.
    if (!plan.skips_padding || plan.blocks > 1 || plan.position_step != axis.input_step ||
        plan.window.size() < axis.input_size)
      continue;
    plan.window = {};
    plan.window.add(-axis.first_position() * axis.input_step, axis.input_size);
  }
}

double DirectPlan::staging_cycles(const Target& target) const {
  const double vectors = real(ceil_div(depthwise ? problem.out_channels : channels, target.lanes()));
  const double pixels = real(problem.batch * problem.groups * partition.blocks) * staged_pixels();
  const bool one_row = partition.blocks == 1 && axes[2].skips_padding;
  const double row = one_row ? staged_pixels() : real(axes[2].window.size());
  return pixels * vectors *
         (rates().staging_cycles + (problem.input.channel == 1 ? 10 : rates().staging_row_cycles) / row);
}

// Adds all but the products to the cost.
void DirectPlan::estimate(const Target& target) {
  const Index blocks = partition.all_blocks(problem.batch);
  partition.share_out(problem.batch, panels.count(), target.threads);
  partition.long_rows = (axes[2].blocks == 1 ? axes[1].outputs : 1) * axes[2].outputs >= 4 * kLineFloats;
  Index depth = problem.in_channels;
  may_store_tiles = problem.output.channel == 1 && problem.out_channels % target.lanes() == 0;
  for (const Axis& axis : problem.axes) {
    depth *= axis.max_taps();
    may_store_tiles &= std::ssize(axis.phases) == axis.output_step && depth <= kLongestSum;
  }
  packs_in_blocks = !target.prepacked && blocks <= 2 * problem.groups;

  const double vectors = real(ceil_div(problem.out_channels, target.lanes()));
  const double outputs = real(problem.batch * problem.groups) * real(problem.output_pixels()) * vectors;
  const double weights = real(problem.in_channels * problem.kernel_volume()) * vectors;
  partition.cycles += outputs * (rates().finishing_cycles +
                                 (problem.output.channel == 1 ? 0 : rates().transposing_cycles / (depthwise ? 1 : 2)));
  partition.cycles += real(blocks) * (600 + 300 * real(panels.count()));
  if (!in_place) partition.cycles += staging_cycles(target);
  if (!target.prepacked)
    partition.cycles +=
        weights * rates().packing_cycles * (packs_in_blocks ? real(blocks) : 1.5 * real(problem.groups));
}

}  // namespace convfuse::cpu

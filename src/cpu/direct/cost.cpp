#include "cpu/direct/cost.h"

#include <algorithm>

#include "cpu/machine/rates.h"

namespace convfuse::cpu {
namespace {

// Of all positions along an axis.
struct Taps {
  double all = 0;
  double inside = 0;   // that read the input, and not its padding
  double borders = 0;  // the places where a tap enters or leaves the input, for each phase
};

Taps count_taps(const Axis& axis) {
  Taps taps;
  for (const Phase& phase : axis.phases) {
    const Index begin = ceil_div(axis.crop - phase.residue, axis.output_step);
    const Index end = ceil_div(axis.output_size + axis.crop - phase.residue, axis.output_step);
    for (Index tap = 0; tap < phase.taps; ++tap) {
      const Index offset = phase.first_offset + tap * axis.tap_step;
      const Index first = std::max(begin, ceil_div(-offset, axis.input_step));
      const Index last = std::min(end, ceil_div(axis.input_size - offset, axis.input_step));
      taps.all += real(end - begin);
      if (first >= last) continue;
      taps.inside += real(last - first);
      taps.borders += ((first > begin ? 1.0 : 0.0) + (last < end ? 1.0 : 0.0)) / real(std::ssize(axis.phases));
    }
  }
  return taps;
}

double output_vectors(const Lowered& problem, const Target& target) {
  return real(ceil_div(problem.out_channels, target.lanes()));
}

}  // namespace

ProductCost::ProductCost(const DirectPlan& plan, const Target& target)
    : images_(real(plan.problem.batch * plan.problem.groups)), block_samples_(real(plan.partition.block_samples)) {
  const Lowered& problem = plan.problem;
  for (int index = 0; index < 3; ++index) {
    const Taps taps = count_taps(problem.axes[index]);
    const double blocks_per_position = 1 / real(plan.block_positions(index));
    const double borders_per_position = taps.borders / real(problem.axes[index].positions());
    padded_[index] = {.taps = taps.all, .sets_per_position = blocks_per_position};
    skipping_[index] = {.taps = taps.inside,
                        .sets_per_position = std::min(1.0, blocks_per_position + borders_per_position)};
  }
  const Rates& rate = rates();
  double factor = rate.direct_product_factor;
  set_pixels_ = rate.direct_set_pixels;
  if (plan.depthwise) {
    factor = rate.depthwise_product_factor;
    set_pixels_ = rate.depthwise_set_pixels + rate.depthwise_set_vectors / real(plan.panels.vectors);
  } else if (plan.panels.vectors == 1) {
    factor = rate.narrow_product_factor;
    set_pixels_ = rate.narrow_set_pixels;
  }
  tap_cycles_ = output_vectors(problem, target) *
                (real(problem.in_channels) * rate.multiply_cycles * factor + rate.direct_tap_cycles);
}

double ProductCost::cycles(SkippedAxes skipped) const {
  double taps = images_;
  double sets_per_pixel = 1 / block_samples_;
  for (int index = 0; index < 3; ++index) {
    const AxisWork& work = skipped[index] ? skipping_[index] : padded_[index];
    taps *= work.taps;
    sets_per_pixel *= work.sets_per_position;
  }
  return taps * tap_cycles_ * (1 + set_pixels_ * sets_per_pixel);
}

double staging_cycles(const DirectPlan& plan, const Target& target) {
  const Rates& rate = rates();
  const Lowered& problem = plan.problem;
  const double vectors = real(ceil_div(plan.depthwise ? problem.out_channels : plan.channels, target.lanes()));
  const double pixels = real(problem.batch * problem.groups * plan.partition.blocks) * plan.staged_pixels();
  const bool one_row = plan.partition.blocks == 1 && plan.axes[2].skips_padding;
  const double row = one_row ? plan.staged_pixels() : real(plan.axes[2].window.size());
  const double row_cycles = problem.input.channel == 1 ? rate.direct_copied_row_cycles : rate.staging_row_cycles;
  return pixels * vectors * (rate.staging_cycles + row_cycles / row);
}

double total_cycles(const DirectPlan& plan, const Target& target, double product_cycles) {
  const Rates& rate = rates();
  const Lowered& problem = plan.problem;
  const double blocks = real(plan.partition.all_blocks(problem.batch));
  const double vectors = output_vectors(problem, target);
  const double outputs = real(problem.batch * problem.groups) * real(problem.output_pixels()) * vectors;
  const double transposing = rate.transposing_cycles * (plan.depthwise ? 1 : rate.direct_transposing_share);

  // A few pixels wait for their weights. A larger kernel may skip most of its own.
  const double weights = real(problem.in_channels * problem.kernel_volume()) * vectors;
  const double reading = problem.kernel_volume() == 1 ? blocks * weights * rate.matrix_weight_cycles : 0;
  double total = std::max(product_cycles, reading) +
                 outputs * (rate.finishing_cycles + (problem.output.channel == 1 ? 0 : transposing));
  total += blocks * (rate.direct_block_cycles + rate.direct_panel_cycles * real(plan.panels.count()));
  if (!plan.in_place) total += staging_cycles(plan, target);
  if (target.prepacked) return total;
  const double packings = plan.packs_in_blocks ? blocks : rate.direct_shared_packing * real(problem.groups);
  return total + weights * rate.packing_cycles * packings;
}

}  // namespace convfuse::cpu

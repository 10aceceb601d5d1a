// The cost model of the direct algorithm, in cycles of one core.
#pragma once

#include <array>
#include <bitset>

#include "cpu/direct/plan.h"

namespace convfuse::cpu {

// The axes along which the padding is skipped, and not multiplied.
using SkippedAxes = std::bitset<3>;

// Holds what follows from a plan's blocks, so that each treatment of the padding is quick to cost.
class ProductCost {
 public:
  ProductCost(const DirectPlan& plan, const Target& target);

  [[nodiscard]] double cycles(SkippedAxes skipped) const;

 private:
  struct AxisWork {
    double taps = 0;               // of all positions
    double sets_per_position = 0;  // a set is the positions of a block that have the same taps
  };

  std::array<AxisWork, 3> padded_;
  std::array<AxisWork, 3> skipping_;
  double images_;
  double block_samples_;
  double tap_cycles_ = 0;  // for all channels of one pixel
  double set_pixels_ = 0;  // that take as long as beginning a set
};

// To copy every block's input, as the plan's windows are now.
double staging_cycles(const DirectPlan& plan, const Target& target);

// All the work of a finished plan, given that of its products.
double total_cycles(const DirectPlan& plan, const Target& target, double product_cycles);

}  // namespace convfuse::cpu

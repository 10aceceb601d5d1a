// Chooses the blocks of the sliding algorithm, and estimates its cost.
#pragma once

#include <string>

#include "cpu/driver/plan.h"

namespace convfuse::cpu {

struct SlidingPlan {
  bool depthwise = false;  // if not, a vector's output channels all lie in one group
  Index vectors = 1;       // of the output channels of all groups
  Index panels = 1;        // that they are cut into
  Index grain = 2;  // vectors that stay in one panel: a cache line, and at least a last vector with the one it overlaps
  Index down = 1;   // blocks along the height
  Index across = 1;  // and along the width
  Partition partition;

  SlidingPlan(const Lowered& problem, const Target& target);

  // In vectors. The last is the widest.
  [[nodiscard]] Share panel(Index index) const;

 private:
  void cut(const Lowered& problem, const Target& target, Index blocks_down);
  [[nodiscard]] double cycles(const Lowered& problem, const Target& target) const;
};

// The input that an output's first tap reads, which may be padding.
inline Index first_input(const Axis& axis, Index output) {
  return (output + axis.crop) * axis.input_step + axis.phases[0].first_offset;
}

// Why the algorithm does not apply; empty if it does.
std::string sliding_refusal(const Lowered& problem, const Target& target);

}  // namespace convfuse::cpu

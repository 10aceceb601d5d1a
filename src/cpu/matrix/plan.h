// Chooses the blocks of the matrix algorithm, and estimates its cost.
#pragma once

#include <string>

#include "cpu/driver/plan.h"

namespace convfuse::cpu {

struct MatrixPlan {
  Index vectors = 1;             // of a group's output channels
  Index panels = 1;              // that they are cut into, of two or three vectors each unless there is only one
  Index block_pixels = 1;        // at most, over all its samples
  Index sum_length = 1;          // of one product
  Index input_pixel = 0;         // the pitch of what the products read
  bool in_place = false;         // the input is channels-last fp32, with evenly spaced pixels
  bool packs_in_blocks = false;  // the weights are used so few times that each block packs its own
  Partition partition;

  MatrixPlan(const Lowered& problem, const Target& target);

  // In vectors.
  [[nodiscard]] Share panel(Index index) const { return even_share(vectors, panels, index); }

 private:
  void cut(const Lowered& problem, const Target& target, Index blocks);
  [[nodiscard]] double cycles(const Lowered& problem, const Target& target) const;
};

// Why the algorithm does not apply; empty if it does.
std::string matrix_refusal(const Lowered& problem);

}  // namespace convfuse::cpu

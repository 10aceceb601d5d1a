// Plans the direct algorithm in three steps, none of which is taken back: the blocks by rules of thumb, the treatment
// of the padding by its cost, and then who packs the weights and stores the results.
#pragma once

#include "cpu/driver/plan.h"
#include "cpu/driver/summation.h"
#include "cpu/input/staging.h"
#include "cpu/machine/panels.h"

namespace convfuse::cpu {

struct DirectAxis {
  Index outputs = 1;  // in a block
  Index blocks = 1;
  Window window;            // around the input of the block's first position
  Index position_step = 1;  // within the window
  bool skips_padding = false;
};

struct DirectPlan {
  // If depthwise, the groups are the output channels of one group, which has one input channel.
  Lowered problem;
  bool depthwise = false;
  Index channels = 0;  // that a block reads at a time: a group's, or if depthwise a panel's
  Panels panels;
  std::array<DirectAxis, 3> axes;
  bool in_place = false;         // the input is channels-last fp32, and is read without staging
  bool packs_in_blocks = false;  // the weights are used so few times that each block packs its own
  bool may_store_tiles = false;  // every output is one product, in whole vectors of a channels-last tensor
  Partition partition;

  DirectPlan(Lowered lowered, const Target& target, bool as_depthwise);

  [[nodiscard]] Index block_pixels() const { return axes[0].outputs * axes[1].outputs * axes[2].outputs; }
  [[nodiscard]] Index block_positions(int index) const;
  [[nodiscard]] double staged_pixels() const;  // of one sample in a block

 private:
  void choose_blocks(const Target& target);
  [[nodiscard]] Index wanted_positions(const Target& target) const;
  Index shape_block(Index positions);
  void shrink_block();
  void join_samples(Index wanted);
  void set_outputs(int index, Index outputs);
  [[nodiscard]] double staged_bytes() const;
  double choose_borders(const Target& target);
  void skip_padding(int index);
  void choose_packing_and_stores(const Target& target);
};

}  // namespace convfuse::cpu

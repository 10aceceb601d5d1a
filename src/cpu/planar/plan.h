// Chooses the blocks of the planar algorithm, lays out its staged planes, and lists its sums.
#pragma once

#include <string>
#include <vector>

#include "cpu/driver/plan.h"
#include "cpu/input/planes.h"
#include "cpu/input/staging.h"

namespace convfuse::cpu {

struct PlanarAxis {
  Index positions = 1;  // in a block
  Index blocks = 1;
  Index input_step = 1;     // between the elements of a strand
  Index position_step = 1;  // between the staged inputs of neighbouring positions
  std::vector<Strand> strands;
  std::vector<Index> tap_places;  // for the block's first position, phase after phase

  [[nodiscard]] Index staged() const { return strands.back().place + strands.back().length; }
};

// The columns of one height among the taps of a phase.
struct PlaneSum {
  Index plane = 0;  // the phase's residues, as one number
  Index height = 1;
  bool first = false;  // of its phase
  std::vector<TapColumn> columns;
};

struct PlanarPlan {
  std::array<PlanarAxis, 3> axes;
  bool folds_row = false;  // the image is too low for a register tile, whose rows are then vectors of one row
  bool has_tapless_phases = false;
  Index tile_rows = 0;
  Index chunk_channels = 1;
  std::array<Index, 4> pitches = {};  // staged: channel, depth, height, width
  Index weight_row = 0;               // between the weights of a column
  std::vector<PlaneSum> sums;
  Partition partition;

  PlanarPlan(const Lowered& problem, const Target& target);

 private:
  void choose_blocks(const Lowered& problem, const Target& target);
  void list_sums(const Lowered& problem);
  void estimate(const Lowered& problem, const Target& target);
};

// Why the algorithm does not apply; empty if it does.
std::string planar_refusal(const Lowered& problem, const Target& target);

}  // namespace convfuse::cpu

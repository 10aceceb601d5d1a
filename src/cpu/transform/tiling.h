// Where the tiles of a transform lie: in the tensors, among a block's staged inputs, and among its results.
// Along an axis, element y of lattice a is staged at y * block_lattices + a. Results are laid out likewise.
#pragma once

#include <span>

#include "cpu/driver/worker.h"
#include "cpu/input/staging.h"
#include "cpu/transform/plan.h"

namespace convfuse::cpu {

constexpr Index dot(const Triple& a, const Triple& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

// Where a block lies along one axis.
struct Extent {
  Index position = 0;  // of its first tile's first result
  Index lattices = 0;
  Index tiles = 0;
};
using Extents = std::array<Extent, 3>;

// Where a tile begins.
struct TilePlace {
  Triple element;  // among the staged inputs
  Triple output;   // of the first phase; it may have been cropped
  Index input;     // the offset of `element`
  Index result;
};

// The tiles and the outputs of one sample of a block.
struct TiledBlock {
  Extents extents;
  std::span<const TilePlace> tiles;
  std::span<const Piece> pieces;
};

// One chunk of the input channels of one sample of a block.
struct StagedPart {
  Index chunk;
  Index sample;
  float* data;
};

// A phase of the whole problem.
struct TilePhase {
  Triple residue;
  Triple taps;
  Triple first_tap;  // as a WeightReader numbers them
  Triple skipped;    // inputs before its first tap, which only other phases read
  Index result;      // of a tile's first position, from the tile's first result
};

class Tiling {
 public:
  Tiling(const Lowered& lowered, const Target& target, const TransformPlan& chosen, BufferMap& scratch);

  const Lowered& problem;
  const TransformPlan& plan;
  Stager stager;
  std::vector<TilePhase> phases;
  Triple positions = {};     // of a tile
  Triple reach = {};         // the elements of its lattice that a tile reads
  Triple tap_steps = {};     // in staged floats
  Triple input_steps = {};   // between positions, likewise
  Triple result_steps = {};  // between positions
  Index result_pixels = 1;   // of one sample

  [[nodiscard]] Index chunks() const { return ceil_div(problem.in_channels, plan.chunk_channels); }
  [[nodiscard]] Share chunk(Index number) const {
    const Index first = number * plan.chunk_channels;
    return {first, std::min(plan.chunk_channels, problem.in_channels - first)};
  }

  [[nodiscard]] Extents extents(const Block& block) const;
  [[nodiscard]] TiledBlock lay_out(const Block& block, std::byte* scratch) const;
  // The input that a block's staging begins at.
  [[nodiscard]] Triple origin(const Extents& extents) const;
  void stage(const Input& input, const Block& block, const Extents& extents, const StagedPart& part) const;

  // Calls `body(position within the tile, result number, count)` for each row of a tile's results that are outputs.
  template <typename Body>
  void for_each_row(const TilePlace& tile, const TilePhase& phase, Body body) const {
    Triple begin = {};
    Triple end = positions;
    for (int index = 0; index < 3; ++index) {
      const Axis& axis = problem.axes[index];
      const Index first = tile.output[index] + phase.residue[index];
      const Index step = axis.output_step * axis.tap_step;
      if (first < 0) begin[index] = 1;
      while (end[index] > 0 && first + (end[index] - 1) * step >= axis.output_size) --end[index];
    }
    for (Index z = begin[0]; z < end[0]; ++z) {
      for (Index y = begin[1]; y < end[1]; ++y) {
        const Triple position = {z, y, begin[2]};
        body(position, tile.result + phase.result + dot(position, result_steps), end[2] - begin[2]);
      }
    }
  }

 private:
  // Whether a block has all lattices, so that its neighbouring elements are neighbours in the tensors.
  [[nodiscard]] bool contiguous(int index) const {
    return plan.axes[index].block_lattices == problem.axes[index].tap_step;
  }
  void list_phases();
  [[nodiscard]] std::span<const TilePlace> list_tiles(const Extents& extents, TilePlace* tiles) const;
  [[nodiscard]] std::span<const Piece> list_pieces(const Extents& extents, Piece* pieces) const;
  template <typename Body>
  void for_each_run(int index, const Extent& extent, Body body) const;

  Triple result_pitches_ = {};
  Triple min_offsets_ = {};
  Slot<TilePlace> tiles_;
  Slot<Piece> pieces_;
};

}  // namespace convfuse::cpu

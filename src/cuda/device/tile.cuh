// The geometry that both tensor-core families share.
//
// A team of four warps computes a tile: kRows x 64 positions of one depth, in all their phases, by kTileChannels
// output channels. Positions are the M of the product; its N runs over [phase][channel]. The tile is a rectangle
// kTileWidth wide or, if kFlat, a run of the grid of positions in row-major order.
//
// The sum is cut into stages, each of kStageChannels input channels and a block of taps. A stage's input is a halo
// in shared memory, [plane][line][channel][kPitch], where the planes and lines are only those that its taps read.
#pragma once

#include "element.cuh"

namespace convfuse::device {

inline constexpr int kTeamThreads = 128;

CONVFUSE_INLINE int warp_in_team() { return warp_index() & 3; }

struct TileAxis {
  int input_step, output_step, crop;
  Word residues;   // a bit for each residue that has taps
  int phases;      // how many those are
  int min_offset;  // of the taps in the first block
  int blocks;      // of taps
  int block_step;  // through the input
  int block_weight_step;
  int lines, line_step;  // of the halo; unused for the width
};

// An A operand: 16 positions for each warp by 8 values of k, `offset` values into the halo from those of `row`.
struct Fragment {
  int row, offset;
  int fold;  // if taps are folded into k: which 8 of them it has
};

// accumulators[row][band] += fragment * weight tile. A band is one phase, or all of them if they read the same inputs.
struct Product {
  int fragment, tile, row, band;
};

// The first of the fragments that are loaded together, and of the products that use them.
struct Batch {
  int fragment, product;
};

struct Tile {
  int sample, group, first_channel;
  int job;      // which block of the packed weights
  int part;     // among the tiles of its sample
  int z, y, x;  // its first position
  int skipped;  // if flat: positions of the first row that belong to earlier tiles
  bool exists;
};

struct Position {
  int y, x;
};

struct StageOrigin {
  int z, y, x;  // x begins a vector
  int channel;  // in its group
  int shift;    // columns from x to the first tap
};

template <typename Config>
struct Geometry {
  static constexpr TileAxis kZ = Config::kAxes[0], kY = Config::kAxes[1], kX = Config::kAxes[2];
  static constexpr int kPositions = 64 * Config::kRows;
  static constexpr int kColumns = kZ.phases * kY.phases * kX.phases * Config::kTileChannels;
  static constexpr int kBlocks = ceil_div<int>(Config::kOutChannels, Config::kTileChannels);
  static constexpr int kJobs = Config::kAllChannels / Config::kOutChannels * kBlocks;
  static constexpr int kChunks = ceil_div<int>(Config::kInChannels, Config::kStageChannels);
  static constexpr int kStages = kZ.blocks * kY.blocks * kX.blocks * kChunks;
  static constexpr int kLines = kZ.lines * kY.lines;

  using Accumulators = float[Config::kRows][kColumns / 2];

  // An item is a tile for each team of a block, all with the same weights. A team without one repeats the last.
  static CONVFUSE_INLINE Tile tile(const Arguments& args, Word item, int team) {
    const Grid& grid = args.grid;
    Tile tile;
    tile.job = peel<Word>(item, kJobs);
    tile.group = tile.job / kBlocks;
    tile.first_channel = tile.job % kBlocks * Config::kTileChannels;
    Word index = item * Config::kTeams + team;
    tile.exists = index < static_cast<Word>(grid.total);
    index = min(index, static_cast<Word>(grid.total) - 1);
    Word x = peel(index, grid.tiles[2]);
    Word y = peel(index, grid.tiles[1]);
    const Word z = peel(index, grid.tiles[0]);
    tile.sample = index;
    tile.part = (z * grid.tiles[1].value + y) * grid.tiles[2].value + x;
    if constexpr (Config::kFlat) {
      y *= kPositions;
      tile.skipped = peel(y, grid.columns);
    } else {
      constexpr Word kSpacing = Config::kRowSpacing;
      y = y / kSpacing * (kSpacing * kPositions / Config::kTileWidth) + y % kSpacing;
      x *= Config::kTileWidth;
    }
    tile.z = grid.first_position[0] + z;
    tile.y = grid.first_position[1] + y;
    tile.x = grid.first_position[2] + x;
    return tile;
  }

  // The tile's index, in row-major order, of the position at row m of the accumulators of `row`. Where a warp's
  // accumulators lie above each other, they read the same lines of the halo for different taps.
  static __device__ constexpr int index(int row, Word m) {
    constexpr int kWidth = Config::kTileWidth;
    return Config::kFlat || kWidth > 64 ? row * 64 + m : (m / kWidth * Config::kRows + row) * kWidth + m % kWidth;
  }

  // In rows and columns of the tile.
  static CONVFUSE_INLINE Position position(const Arguments& args, const Tile& tile, Word index) {
    if constexpr (Config::kFlat) {
      const int y = (index + tile.skipped) * args.grid.column_inverse >> 20;
      return {y, static_cast<int>(index + tile.skipped - y * args.grid.columns.value)};
    } else {
      return {static_cast<int>(index / Config::kTileWidth), static_cast<int>(index % Config::kTileWidth)};
    }
  }

  static CONVFUSE_INLINE StageOrigin origin(const Tile& tile, Word stage) {
    const int chunk = peel<Word>(stage, kChunks);
    const int x = tile.x * kX.input_step + kX.min_offset + peel<Word>(stage, kX.blocks) * kX.block_step;
    const int y = tile.y * kY.input_step + kY.min_offset + peel<Word>(stage, kY.blocks) * kY.block_step;
    const int z = tile.z * kZ.input_step + kZ.min_offset + stage * kZ.block_step;
    const int shift = x & (Config::Element::kVector - 1);
    return {z, y, x - shift, chunk * Config::kStageChannels, shift};
  }

  static CONVFUSE_INLINE int line_z(const StageOrigin& origin, Word line) {
    return origin.z + line / kY.lines * kZ.line_step;
  }
  static CONVFUSE_INLINE int line_y(const StageOrigin& origin, Word line) {
    return origin.y + line % kY.lines * kY.line_step;
  }
};

}  // namespace convfuse::device

// A convolution as one matrix product, in any type and layout.
//
// M runs over a tile: a box of positions in kSamples samples, all of one residue. Each of eight warps has 16 x kRows of
// them, in row-major order. N is kTileChannels output channels. The depth, k, runs over the input channels and over the
// taps of the axes that are folded.
//
// The sum is cut into stages of kStageDepth. A stage's input is a halo in shared memory with k innermost,
// [sample][z][y][x][k], so each tap of an axis that is not folded is a constant number of rows on. Its weights come in
// slices of kSliceTaps taps. With kSplits above 1, that many blocks share the stages of a tile.
#pragma once

#include "element.cuh"

namespace convfuse::device::gemm {

inline constexpr int kWarps = 8;  // that multiply

// core/lowering.h has the terms.
struct Axis {
  int input_step, output_step, crop;
  int taps, tap_step;    // the most that a residue has
  Offset weight_step;    // from one to the next
  int phases;            // the residues that have taps
  int first_residue;     // in Config::kResidues, where those come first
  int box;               // positions
  int lines, line_step;  // of the halo
  bool folded;
  bool padded;  // some tap of a position that exists may lie outside the input

  __device__ constexpr int folded_taps() const { return folded ? taps : 1; }
  __device__ constexpr int halo_taps() const { return folded ? 1 : taps; }
};

struct Residue {
  int value, taps, first_offset;
  Offset first_weight;
};

struct Tile {
  int sample, group, first_channel;
  int position[3];  // its first
  Residue residues[3];
  int weights;  // which block of the packed ones
  int part;     // among the tiles of its samples
  int first_stage, end_stage;
};

// Counted from a tile's first.
struct Position {
  int sample, along[3];
  bool exists;  // in the box
};

// What one value of k stands for.
struct Depth {
  int channel, taps[3];
};

template <typename Config>
struct Geometry {
  using Element = typename Config::Element;

  static constexpr Axis kZ = Config::kAxes[0], kY = Config::kAxes[1], kX = Config::kAxes[2];
  static constexpr int kWarpPositions = 16 * Config::kRows;
  static constexpr int kBlocks = ceil_div<int>(Config::kOutChannels, Config::kTileChannels);
  static constexpr int kGroups = Config::kAllChannels / Config::kOutChannels;
  static constexpr int kResidues = kZ.output_step * kY.output_step * kX.output_step;
  static constexpr int kPhases = kZ.phases * kY.phases * kX.phases;
  static constexpr Word kJobs = kGroups * kResidues * kBlocks * Config::kSplits;

  static constexpr int kDepth = Config::kInChannels * kZ.folded_taps() * kY.folded_taps() * kX.folded_taps();
  static constexpr int kStages = ceil_div(kDepth, Config::kStageDepth);
  static constexpr int kVectors = Config::kStageDepth / Element::kVector;  // of 16 bytes, in a row of the halo
  static constexpr int kSteps = kVectors / 2;                              // products along one
  static constexpr int kHaloTaps = kZ.halo_taps() * kY.halo_taps() * kX.halo_taps();

  // An odd number of vectors, so that eight rows in a run cover all the banks.
  static constexpr int kRowBytes = 16 * (kVectors + 1);
  static constexpr int kLines = Config::kSamples * kZ.lines * kY.lines;
  static constexpr int kHaloBytes = ceil_div(kLines * kX.lines * kRowBytes, 128) * 128;
  static constexpr int kTapBytes = kX.tap_step / kX.line_step * kRowBytes;  // to the next along the width

  // The weights of one product are [column / 8][half of k][column % 8][16 bytes], which both ldmatrix and a wgmma
  // descriptor read without a bank conflict. All of them are [block][stage][tap][step] of those.
  static constexpr int kStepBytes = 32 * Config::kTileChannels;
  static constexpr int kSliceSteps = Config::kSliceTaps * kSteps;
  static constexpr int kSliceBytes = kSliceSteps * kStepBytes;

  using Accumulators = float[Config::kRows][Config::kTileChannels / 2];

  // An item is a tile, or one split of it.
  static CONVFUSE_INLINE Tile tile(const Arguments& args, Word item) {
    Tile tile;
    const int split = peel<Word>(item, Config::kSplits);
    const int block = peel<Word>(item, kBlocks);
    const int x = peel<Word>(item, kX.output_step), y = peel<Word>(item, kY.output_step);
    const int z = peel<Word>(item, kZ.output_step);
    tile.group = peel<Word>(item, kGroups);
    tile.first_channel = block * Config::kTileChannels;
    tile.residues[0] = residue<0>(z);
    tile.residues[1] = residue<1>(y);
    tile.residues[2] = residue<2>(x);
    tile.weights = (((tile.group * kZ.phases + z) * kY.phases + y) * kX.phases + x) * kBlocks + block;
    const bool has_taps = z < kZ.phases && y < kY.phases && x < kX.phases;
    tile.first_stage = split * kStages / Config::kSplits;
    tile.end_stage = has_taps ? (split + 1) * kStages / Config::kSplits : 0;

    const Grid& grid = args.grid;
    const Word column = peel(item, grid.tiles[2]), row = peel(item, grid.tiles[1]), plane = peel(item, grid.tiles[0]);
    tile.sample = item * Config::kSamples;
    tile.position[0] = grid.first_position[0] + plane * kZ.box;
    tile.position[1] = grid.first_position[1] + row * kY.box;
    tile.position[2] = grid.first_position[2] + column * kX.box;
    tile.part = ((plane * grid.tiles[1].value + row) * grid.tiles[2].value + column) * kResidues +
                (z * kY.output_step + y) * kX.output_step + x;
    return tile;
  }

  template <int kAxis>
  static CONVFUSE_INLINE Residue residue(int rank) {
    constexpr Axis kAlong = Config::kAxes[kAxis];
    if constexpr (kAlong.output_step == 1) {
      constexpr Residue kOnly = Config::kResidues[kAlong.first_residue];
      return kOnly;
    } else {
      static constexpr auto kAll = Config::kResidues;
      return kAll[kAlong.first_residue + rank];
    }
  }

  // The last kMergedAxes are taken for one, the width. They have no taps, and all tensors step through them evenly.
  static CONVFUSE_INLINE int extent(const Offset (&sizes)[3], int axis) {
    constexpr int kMerged = Config::kMergedAxes;
    if (axis < 2) return axis < 3 - kMerged ? static_cast<int>(sizes[axis]) : 1;
    return static_cast<int>(sizes[2] * (kMerged > 1 ? sizes[1] : 1) * (kMerged > 2 ? sizes[0] : 1));
  }

  // `index` is a row of the product. Each sample has kSamplePitch of those.
  static CONVFUSE_INLINE Position position(Word index) {
    constexpr Word kVolume = kZ.box * kY.box * kX.box, kPitch = Config::kSamplePitch;
    Word inner = peel(index, kPitch);
    const bool exists = (kPitch == kVolume || inner < kVolume) &&
                        (Config::kSamples * kPitch == kWarps * kWarpPositions || index < Config::kSamples);
    const int x = peel<Word>(inner, kX.box), y = peel<Word>(inner, kY.box), z = kZ.box > 1 ? inner : 0;
    return {Config::kSamples > 1 ? static_cast<int>(index) : 0, {z, y, x}, exists};
  }

  // In bytes: where the halo has a position's first tap. The first position stands in for one that does not exist.
  static CONVFUSE_INLINE int first_tap(const Position& at) {
    const int plane = at.sample * kZ.lines + at.along[0] * (kZ.input_step / kZ.line_step);
    const int line = plane * kY.lines + at.along[1] * (kY.input_step / kY.line_step);
    return at.exists ? (line * kX.lines + at.along[2] * (kX.input_step / kX.line_step)) * kRowBytes : 0;
  }

  static CONVFUSE_INLINE bool has_depth(Word k) { return kDepth % Config::kStageDepth == 0 || k < kDepth; }

  static CONVFUSE_INLINE Depth depth(Word k) {
    const int inner = Config::kChannelsInnermost ? peel<Word>(k, Config::kInChannels) : 0;
    const int x = peel<Word>(k, kX.folded_taps()), y = peel<Word>(k, kY.folded_taps());
    const int z = peel<Word>(k, kZ.folded_taps());
    return {Config::kChannelsInnermost || Config::kInChannels == 1 ? inner : static_cast<int>(k), {z, y, x}};
  }

  // Calls body(tap, bytes) for each slice of a stage: the number of its first tap, and that one's place in the halo.
  template <typename Body>
  static CONVFUSE_INLINE void for_each_slice(const Tile& tile, const Body& body) {
    constexpr int kLineBytes = kX.lines * kRowBytes;
    constexpr int kDown = kY.tap_step / kY.line_step * kLineBytes;
    constexpr int kDeeper = kZ.tap_step / kZ.line_step * kY.lines * kLineBytes;
    constexpr int kHeight = kY.halo_taps(), kWidth = kX.halo_taps();
#pragma unroll 1
    for (int z = 0; z < (kZ.folded ? 1 : tile.residues[0].taps); ++z) {
#pragma unroll 1
      for (int y = 0; y < (kY.folded ? 1 : tile.residues[1].taps); ++y) {
#pragma unroll 1
        for (int x = 0; x < (kX.folded ? 1 : tile.residues[2].taps); x += Config::kSliceTaps)
          body((z * kHeight + y) * kWidth + x, z * kDeeper + y * kDown + x * kTapBytes);
      }
    }
  }

  // The output channel of a column of the product. A lane's accumulators are two columns of every 8, and this order
  // makes them runs of kChannelRun channels.
  static __device__ constexpr int channel_of(Word column) {
    constexpr Word kRun = Config::kChannelRun;
    return column / (4 * kRun) * (4 * kRun) + column % 8 / 2 * kRun + column % (4 * kRun) / 8 * 2 + column % 2;
  }
};

}  // namespace convfuse::device::gemm

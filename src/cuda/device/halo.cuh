// A stage's input: its way into shared memory by cp.async, and from there into A operands.
#pragma once

#include "ptx/math.cuh"
#include "ptx/memory.cuh"
#include "tile.cuh"

namespace convfuse::device {

// kThreads threads start the copies. Each takes a place in a line through all channels, so that the bounds are tested
// once. Where channels are adjacent in memory, kChannelLanes neighbours share a place and take a channel each.
template <typename Config, int kThreads>
CONVFUSE_INLINE void copy_halo(const Arguments& args, const Tile& tile, int stage, SharedAddress halo, Word thread) {
  using G = Geometry<Config>;
  constexpr int kVector = Config::kLoadVector;
  constexpr int kChannelLanes = Config::kLoadChannelLanes;
  constexpr int kPlaces = Config::kHaloWidth / kVector;
  const StageOrigin origin = G::origin(tile, stage);
  const int first = thread % kChannelLanes;
  const int channel = origin.channel + first;
  const View& strides = args.input_strides;
  const Offset column_stride = kVector > 1 ? 1 : strides.spatial[2];
  const float* const base = args.input + offset_of(strides, tile.sample, tile.group * Config::kInChannels + channel);
#pragma unroll 1
  for (Word place = thread / kChannelLanes; place < G::kLines * kPlaces; place += kThreads / kChannelLanes) {
    const int line = place / kPlaces;
    const int column = place % kPlaces * kVector;
    const int z = G::line_z(origin, line);
    const int y = G::line_y(origin, line);
    const int x = origin.x + column;
    const bool inside = within(z, args.input_size[0]) && within(y, args.input_size[1]) && within(x, args.input_size[2]);
    const int present = inside ? min(kVector, static_cast<int>(args.input_size[2]) - x) : 0;
    const float* source = base + (inside ? offset_of(strides, Pixel{z, y, 0}) + x * column_stride : 0);
    const SharedAddress target = halo + 4 * (line * G::kLineWords + first * Config::kPitch + column);
#pragma unroll
    for (int c = 0; c < Config::kStageChannels; c += kChannelLanes) {
      const bool exists = Config::kInChannels % Config::kStageChannels == 0 || channel + c < Config::kInChannels;
      ptx::copy_async<kVector>(target + 4 * c * Config::kPitch, exists ? source : args.input, exists ? present : 0);
      source += kChannelLanes * strides.channel;
    }
  }
}

// Where one thread finds its four values of each fragment. A pitch of 8 modulo 16 words puts the 8 positions and 4
// channels of one load into 32 different banks.
template <typename Config>
class FragmentReader {
  using G = Geometry<Config>;

 public:
  CONVFUSE_INLINE FragmentReader(const Arguments& args, const Tile& tile, int warp) {
    const int m = 16 * warp + lane_index() / 4;
    const int t = lane_index() % 4;
#pragma unroll
    for (int i = 0; i < kOrigins; ++i) {
      const Position at = G::position(args, tile, G::index(i / 2, m + i % 2 * 8));
      origins_[i] = 4 * (G::halo_offset(at) + (Config::kFolded ? 0 : t * Config::kPitch));
    }
    if constexpr (Config::kFolded) {
      unroll<0, 2 * Config::kBatchCount>([&]<int i>() {
        constexpr Word kLow = Config::kFoldedOffsets[4 * i] | Config::kFoldedOffsets[4 * i + 1] << 16;
        constexpr Word kHigh = Config::kFoldedOffsets[4 * i + 2] | Config::kFoldedOffsets[4 * i + 3] << 16;
        taps_[i] = 4 * ((t < 2 ? kLow : kHigh) >> t % 2 * 16 & 0xffff);
      });
    }
  }

  // `halo` includes the stage's shift. Where taps are folded, each batch has 8 of them as its values of k.
  template <int kIndex, int kBatch = 0>
  CONVFUSE_INLINE void load(float (&values)[4], SharedAddress halo) const {
    unroll<0, 4>([&]<int i>() {
      constexpr Fragment kFragment = Config::kFragments[kIndex];
      constexpr int kIndexInTile = G::index(kFragment.row, i % 2 * 8);
      constexpr int kWidth = Config::kTileWidth;
      constexpr int kPlace = Config::kFlat ? 0 : G::halo_offset({kIndexInTile / kWidth, kIndexInTile % kWidth});
      const SharedAddress origin = halo + origins_[Config::kFlat ? 2 * kFragment.row + i % 2 : 0];
      if constexpr (Config::kFolded) {
        ptx::load_shared<1, 4 * (kPlace + kFragment.offset)>(&values[i], origin + taps_[2 * kBatch + i / 2]);
        // The padding of k repeats a real tap, which must not meet its zero weight: it might be infinite.
        constexpr int kReal = Config::kFoldedTaps - 8 * kBatch - i / 2 * 4;
        if (kReal < 4 && lane_index() % 4 >= kReal) values[i] = 0;
      } else {
        ptx::load_shared<1, 4 * (kPlace + kFragment.offset + i / 2 * 4 * Config::kPitch)>(&values[i], origin);
      }
    });
  }

 private:
  static constexpr int kOrigins = Config::kFlat ? 2 * Config::kRows : 1;
  int origins_[kOrigins];
  int taps_[Config::kFolded ? 2 * Config::kBatchCount : 1];
};

CONVFUSE_INLINE void round_fragment(Word (&rounded)[4], const float (&values)[4]) {
#pragma unroll
  for (int i = 0; i < 4; ++i) rounded[i] = ptx::round_to_tf32(values[i]);
}

}  // namespace convfuse::device

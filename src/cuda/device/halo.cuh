// A stage's input: its way into shared memory by cp.async, and from there into A operands.
#pragma once

#include "ptx/math.cuh"
#include "ptx/memory.cuh"
#include "tile.cuh"

namespace convfuse::device {

// Shares a halo among kThreads threads. Each takes a place in a line through all channels, so that the bounds are
// tested once. Where channels are adjacent in memory, kLoadChannelLanes neighbours share a place, a channel each.
template <typename Config, int kThreads, typename Body>
CONVFUSE_INLINE void for_own_places(SharedAddress halo, Word thread, const Body& body) {
  using G = Geometry<Config>;
  constexpr int kLanes = Config::kLoadChannelLanes;
  constexpr int kPlaces = Config::kHaloWidth / Config::kLoadVector;
#pragma unroll 1
  for (Word place = thread / kLanes; place < G::kLines * kPlaces; place += kThreads / kLanes) {
    const int line = place / kPlaces;
    const int column = place % kPlaces * Config::kLoadVector;
    body(line, column, halo + 4 * (line * G::kLineWords + thread % kLanes * Config::kPitch + column));
  }
}

template <typename Config, int kThreads>
CONVFUSE_INLINE void copy_halo(const Arguments& args, const Tile& tile, int stage, SharedAddress halo, Word thread) {
  using G = Geometry<Config>;
  constexpr int kVector = Config::kLoadVector;
  const StageOrigin origin = G::origin(tile, stage);
  const int channel = origin.channel + thread % Config::kLoadChannelLanes;
  const View& strides = args.input_strides;
  const float* const base = args.input + offset_of(strides, tile.sample, tile.group * Config::kInChannels + channel);
  for_own_places<Config, kThreads>(halo, thread, [&](int line, int column, SharedAddress target) {
    const int z = G::line_z(origin, line);
    const int y = G::line_y(origin, line);
    const int x = origin.x + column;
    const bool inside = within(z, args.input_size[0]) && within(y, args.input_size[1]) && within(x, args.input_size[2]);
    const int present = inside ? min(kVector, static_cast<int>(args.input_size[2]) - x) : 0;
    const Offset column_stride = kVector > 1 ? 1 : strides.spatial[2];
    const float* source = base + (inside ? offset_of(strides, Pixel{z, y, 0}) + x * column_stride : 0);
#pragma unroll
    for (int c = 0; c < Config::kStageChannels; c += Config::kLoadChannelLanes) {
      const bool exists = Config::kInChannels % Config::kStageChannels == 0 || channel + c < Config::kInChannels;
      ptx::copy_async<kVector>(target + 4 * c * Config::kPitch, exists ? source : args.input, exists ? present : 0);
      source += Config::kLoadChannelLanes * strides.channel;
    }
  });
}

// Rounds to TF32 what this thread has copied. That pays where taps are folded, because each value is loaded many times.
template <typename Config, int kThreads>
CONVFUSE_INLINE void round_halo(SharedAddress halo, Word thread) {
  static_assert(Config::kLoadChannelLanes == 1);
  constexpr int kVector = Config::kLoadVector;
  for_own_places<Config, kThreads>(halo, thread, [](int, int, SharedAddress place) {
    float values[Config::kStageChannels][kVector];
    unroll<0, Config::kStageChannels>(
        [&]<int c>() { ptx::load_shared<kVector, 4 * c * Config::kPitch>(values[c], place); });
#pragma unroll
    for (int c = 0; c < Config::kStageChannels; ++c) {
#pragma unroll
      for (float& value : values[c]) value = __uint_as_float(ptx::round_to_tf32(value));
      ptx::store_shared<kVector>(place + 4 * c * Config::kPitch, values[c]);
    }
  });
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
      unroll<0, 2 * Config::kWeightTiles>([&]<int i>() {
        constexpr Word kLow = Config::kFoldedOffsets[4 * i] | Config::kFoldedOffsets[4 * i + 1] << 16;
        constexpr Word kHigh = Config::kFoldedOffsets[4 * i + 2] | Config::kFoldedOffsets[4 * i + 3] << 16;
        taps_[i] = 4 * ((t < 2 ? kLow : kHigh) >> t % 2 * 16 & 0xffff);
      });
    }
  }

  // `halo` includes the stage's shift. kTile is the weight tile that a folded fragment meets.
  template <int kIndex, int kTile = 0>
  CONVFUSE_INLINE void load(float (&values)[4], SharedAddress halo) const {
    unroll<0, 4>([&]<int i>() {
      constexpr Fragment kFragment = Config::kFragments[kIndex];
      constexpr int kIndexInTile = G::index(kFragment.row, i % 2 * 8);
      constexpr int kWidth = Config::kTileWidth;
      constexpr int kPlace = Config::kFlat ? 0 : G::halo_offset({kIndexInTile / kWidth, kIndexInTile % kWidth});
      const SharedAddress origin = halo + origins_[Config::kFlat ? 2 * kFragment.row + i % 2 : 0];
      if constexpr (Config::kFolded) {
        ptx::load_shared<1, 4 * kPlace>(&values[i], origin + taps_[2 * kTile + i / 2]);
        // The padding of k repeats a real tap, which must not meet its zero weight: it might be infinite.
        constexpr int kReal = Config::kFoldedTaps - 8 * kTile - i / 2 * 4;
        if (kReal < 4 && lane_index() % 4 >= kReal) values[i] = 0;
      } else {
        ptx::load_shared<1, 4 * (kPlace + kFragment.offset + i / 2 * 4 * Config::kPitch)>(&values[i], origin);
      }
    });
  }

 private:
  static constexpr int kOrigins = Config::kFlat ? 2 * Config::kRows : 1;
  int origins_[kOrigins];
  int taps_[Config::kFolded ? 2 * Config::kWeightTiles : 1];
};

template <typename Config>
CONVFUSE_INLINE void round_fragment(Word (&rounded)[4], const float (&values)[4]) {
#pragma unroll
  for (int i = 0; i < 4; ++i) rounded[i] = Config::kFolded ? __float_as_uint(values[i]) : ptx::round_to_tf32(values[i]);
}

}  // namespace convfuse::device

// A stage's input: its way into shared memory by cp.async, and from there into A operands.
#pragma once

#include "ptx/math.cuh"
#include "ptx/memory.cuh"
#include "tile.cuh"

namespace convfuse::device {

// Threads stand side by side as Config::kCopyLanes says, and step through the halo together. Within a line a thread's
// copies are a constant apart, and so take about three instructions each. Neighbouring lanes follow the input's memory.
template <typename Config>
CONVFUSE_INLINE void copy_halo(const Arguments& args, const Tile& tile, int stage, SharedAddress halo, Word thread) {
  using G = Geometry<Config>;
  constexpr CopyLanes kLanes = Config::kCopyLanes;
  constexpr int kVector = Config::kLoadVector, kColumnStep = kLanes.columns * kVector;
  constexpr int kColumnUnroll = 20, kChannelUnroll = ceil_div(32, ceil_div(Config::kHaloWidth, kColumnStep));

  int channel = Config::kChannelsAdjacent ? peel<Word>(thread, kLanes.channels) : 0;
  const int column = peel<Word>(thread, kLanes.columns) * kVector;
  if constexpr (!Config::kChannelsAdjacent) channel = peel<Word>(thread, kLanes.channels);
  if (thread >= kLanes.lines) return;

  const StageOrigin origin = G::origin(tile, stage);
  const View& strides = args.input_strides;
  const Offset column_stride = Config::kColumnStride != 0 ? Config::kColumnStride : strides.spatial[2];
  const Offset channel_stride = Config::kChannelsAdjacent ? 1 : strides.channel;
  const int x = origin.x + column;
  const int channels_left = Config::kInChannels - origin.channel - channel;
  const int first_channel = tile.group * Config::kInChannels + origin.channel + channel;
  const float* const corner =
      args.input + tile.sample * strides.batch + first_channel * channel_stride + x * column_stride;
#pragma unroll 1
  for (int line = thread; line < G::kLines; line += kLanes.lines) {
    const int z = G::line_z(origin, line), y = G::line_y(origin, line);
    const int width = within(z, args.input_size[0]) & within(y, args.input_size[1]) ? args.input_size[2] : 0;
    const float* source = corner + offset_of(strides, Pixel{z, y, 0});
    const SharedAddress target = halo + 4 * (line * G::kLineWords + channel * Config::kPitch + column);
    // The addresses run along, because a producer has no registers for a table of their distances.
#pragma unroll kChannelUnroll
    for (int c = 0; c < Config::kStageChannels; c += kLanes.channels, source += kLanes.channels * channel_stride) {
      if (Config::kStageChannels % kLanes.channels != 0 && c + channel >= Config::kStageChannels) break;
      const int limit = Config::kInChannels % Config::kStageChannels == 0 || c < channels_left ? width : 0;
      const float* from = source = ptx::opaque(source);
#pragma unroll kColumnUnroll
      for (int across = 0; across < Config::kHaloWidth; across += kColumnStep, from += kColumnStep * column_stride) {
        if constexpr (Config::kColumnStride == 0) from = ptx::opaque(from);
        const bool wanted = across + kColumnStep <= Config::kHaloWidth || across + column < Config::kHaloWidth;
        const SharedAddress to = target + 4 * (c * Config::kPitch + across);
        if constexpr (Config::kRaggedRows) {
          if (wanted) ptx::copy_part_async(to, from, within(x + across, limit) ? min(4, limit - x - across) : 0);
        } else {
          ptx::copy_async<kVector>(to, from, within(x + across, limit), wanted);
        }
      }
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
      origins_[i] = 4 * (G::halo_offset(at) + (kFolds > 0 ? 0 : t * Config::kPitch));
    }
    unroll<0, 2 * kFolds>([&]<int i>() {
      constexpr Word kLow = Config::kFoldedOffsets[4 * i] | Config::kFoldedOffsets[4 * i + 1] << 16;
      constexpr Word kHigh = Config::kFoldedOffsets[4 * i + 2] | Config::kFoldedOffsets[4 * i + 3] << 16;
      taps_[i] = 4 * ((t < 2 ? kLow : kHigh) >> t % 2 * 16 & 0xffff);
    });
  }

  // `fragment` must be known when the kernel is compiled. `halo` includes the stage's shift.
  CONVFUSE_INLINE void load(float (&values)[4], int fragment, SharedAddress halo) const {
    static constexpr auto kFragments = Config::kFragments;
    const auto [row, offset, fold] = kFragments[fragment];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int index = G::index(row, i % 2 * 8);
      const int place = Config::kFlat ? 0 : G::halo_offset({index / Config::kTileWidth, index % Config::kTileWidth});
      const SharedAddress origin = halo + origins_[Config::kFlat ? 2 * row + i % 2 : 0];
      if constexpr (kFolds > 0) {
        // The padding of k repeats a real tap, which must not meet its zero weight: it might be infinite.
        const int real = Config::kFoldedTaps - 8 * fold - i / 2 * 4;
        if (real > 0) ptx::load_shared<1>(&values[i], origin + taps_[2 * fold + i / 2] + 4 * (place + offset));
        if (real < 4 && lane_index() % 4 >= real) values[i] = 0;
      } else {
        ptx::load_shared<1>(&values[i], origin + 4 * (place + offset + i / 2 * 4 * Config::kPitch));
      }
    }
  }

 private:
  static constexpr int kOrigins = Config::kFlat ? 2 * Config::kRows : 1;
  static constexpr int kFolds = ceil_div(Config::kFoldedTaps, 8);

  int origins_[kOrigins];
  int taps_[kFolds > 0 ? 2 * kFolds : 1];
};

CONVFUSE_INLINE void round_fragment(Word (&rounded)[4], const float (&values)[4]) {
#pragma unroll
  for (int i = 0; i < 4; ++i) rounded[i] = ptx::round_to_tf32(values[i]);
}

}  // namespace convfuse::device

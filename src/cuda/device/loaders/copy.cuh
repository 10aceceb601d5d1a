// Fills a halo by cp.async, from an input of any strides.
//
// Threads stand side by side and step through the halo together. Within a line a thread's copies are a constant apart,
// and so take about three instructions each. Neighbouring lanes follow the input's memory.
#pragma once

#include "halo.cuh"
#include "ptx/hopper.cuh"

namespace convfuse::device {

struct Copies {
  int vector;
  int column_lanes, channel_lanes, line_lanes;  // threads side by side along each axis of the halo
  Offset column_stride;                         // of the input; 0 if it is known only at run time
  bool channels_adjacent;
  bool ragged_rows;  // the last vector of an input row is only partly inside it
};

template <typename Config>
class CopyLoader {
  using G = Geometry<Config>;
  static constexpr Copies kCopies = Config::kCopies;
  static constexpr int kColumnStep = kCopies.column_lanes * kCopies.vector, kChannelStep = kCopies.channel_lanes;
  static constexpr bool kWholeChannels = Config::kInChannels % Config::kStageChannels == 0;

 public:
  static constexpr int kProducers = 32;

  // Only starts the copies.
  static CONVFUSE_INLINE void start(const Arguments& args, const Tile& tile, int stage, Halo<Config> halo,
                                    Word thread) {
    constexpr int kChannelUnroll = ceil_div(32, ceil_div(Config::kHaloWidth, kColumnStep));
    int channel = kCopies.channels_adjacent ? peel<Word>(thread, kChannelStep) : 0;
    const int column = peel<Word>(thread, kCopies.column_lanes) * kCopies.vector;
    if constexpr (!kCopies.channels_adjacent) channel = peel<Word>(thread, kChannelStep);
    if (thread >= kCopies.line_lanes) return;

    const StageOrigin origin = G::origin(tile, stage);
    const View& strides = args.input_strides;
    const Offset channel_stride = kCopies.channels_adjacent ? 1 : strides.channel;
    const int x = origin.x + column;
    const int channels_left = Config::kInChannels - origin.channel - channel;
    const int first_channel = tile.group * Config::kInChannels + origin.channel + channel;
    const float* const corner =
        input_of<Config>(args) + tile.sample * strides.batch + first_channel * channel_stride + x * column_stride(args);
#pragma unroll 1
    for (int line = thread; line < G::kLines; line += kCopies.line_lanes) {
      const int z = G::line_z(origin, line), y = G::line_y(origin, line);
      const int width = within(z, args.input_size[0]) & within(y, args.input_size[1]) ? args.input_size[2] : 0;
      const float* source = corner + offset_of(strides, Pixel{z, y, 0});
      // The addresses run along, because a producer has no registers for a table of their distances.
#pragma unroll kChannelUnroll
      for (int c = 0; c < Config::kStageChannels; c += kChannelStep, source += kChannelStep * channel_stride) {
        if (Config::kStageChannels % kChannelStep != 0 && c + channel >= Config::kStageChannels) break;
        source = ptx::opaque(source);
        copy_row(args, halo.at(line, channel + c, column), source, column, x,
                 kWholeChannels || c < channels_left ? width : 0);
      }
    }
  }

  static CONVFUSE_INLINE void fill(const Arguments& args, const TensorMap&, const Tile& tile, int stage,
                                   Halo<Config> halo, SharedAddress full) {
    start(args, tile, stage, halo, lane_index());
    ptx::arrive_after_copies(full);
  }

  static CONVFUSE_INLINE void finish() {
    ptx::commit_copies();
    ptx::wait_for_copies<0>();
  }

 private:
  static CONVFUSE_INLINE Offset column_stride(const Arguments& args) {
    return kCopies.column_stride != 0 ? kCopies.column_stride : args.input_strides.spatial[2];
  }

  // One thread's share of one channel of one line, from `column` of the halo and `x` of an input row of `width`.
  static CONVFUSE_INLINE void copy_row(const Arguments& args, typename Halo<Config>::Pointer target,
                                       const float* source, int column, int x, int width) {
#pragma unroll 20
    for (int across = 0; across < Config::kHaloWidth;
         across += kColumnStep, source += kColumnStep * column_stride(args)) {
      if constexpr (kCopies.column_stride == 0) source = ptx::opaque(source);
      const bool wanted = across + kColumnStep <= Config::kHaloWidth || across + column < Config::kHaloWidth;
      const bool inside = within(x + across, width);
      if constexpr (kCopies.ragged_rows) {
        if (wanted)
          ptx::copy_part_async((target + across).address, source, inside ? min(kCopies.vector, width - x - across) : 0);
      } else {
        ptx::copy_async<kCopies.vector>((target + across).address, source, inside, wanted);
      }
    }
  }
};

}  // namespace convfuse::device

// Where the outputs of one warp's share of a tile lie.
//
// A tile may span samples. If the epilogue takes sums, or has an operand that differs between samples, the host pads
// each sample to whole warps. Otherwise a sample is just one more term in the offset of a place.
#pragma once

#include "gemm/geometry.cuh"
#include "steps.cuh"

namespace convfuse::device::gemm {

template <typename Config>
class Outputs {
  using G = Geometry<Config>;

 public:
  CONVFUSE_INLINE Outputs(const Arguments& args, const Tile& tile, int warp)
      : args_(args), tile_(tile), first_row_(warp * G::kWarpPositions) {
    unroll<0, 3>([&]<int kAxis>() {
      constexpr Axis kAlong = Config::kAxes[kAxis];
      corner_[kAxis] = tile.position[kAxis] * kAlong.output_step + tile.residues[kAxis].value - kAlong.crop;
    });
    const View& strides = args.output_strides;
    origin_ = tile.sample * strides.batch + offset_of(strides, Pixel{corner_[0], corner_[1], corner_[2]});
  }

  // Channels count from the tile's first.
  CONVFUSE_INLINE bool has_channel(int number) const {
    return Config::kOutChannels % Config::kTileChannels == 0 || tile_.first_channel + number < Config::kOutChannels;
  }

  // The tile's first channel and sample stand in for ones that do not exist, so that their operands can be read.
  CONVFUSE_INLINE Channel channel(int number) const {
    const int index = tile_.group * Config::kOutChannels + tile_.first_channel + (has_channel(number) ? number : 0);
    return {tile_.sample + (has_sample() ? sample() : 0), index,
            origin_ + index * (Config::kChannelsLast ? 1 : args_.output_strides.channel)};
  }

  // The operands of the run of 32 channels that has `number`, a channel in each lane.
  template <typename Steps>
  CONVFUSE_INLINE void load(Steps& table, int number) const {
    table.load(args_, channel(min(number / 32 * 32 + lane_index(), Config::kTileChannels - 1)));
  }

  // `row` counts from the warp's first. The host has made sure that offsets within a tile fit in an int.
  CONVFUSE_INLINE Place place(Word row) const {
    const Position position = G::position(first_row_ + row);
    const View& strides = args_.output_strides;
    Word offset = position.sample * static_cast<Word>(strides.batch);
    bool exists = position.exists && (Config::kSamples == 1 || position.sample < samples_left());
    int at[3];
    unroll<0, 3>([&]<int kAxis>() {
      constexpr int kStep = Config::kAxes[kAxis].output_step;
      at[kAxis] = corner_[kAxis] + position.along[kAxis] * kStep;
      offset += position.along[kAxis] * kStep * static_cast<Word>(strides.spatial[kAxis]);
      exists &= within(at[kAxis], G::extent(args_.output_size, kAxis));
    });
    offset = ptx::opaque(exists ? offset : ~Word{0});
    return {{at[0], at[1], at[2]}, offset, offset != ~Word{0}};
  }

  // Writes the warp's sums of one channel.
  template <typename Sums>
  CONVFUSE_INLINE void close(const Sums& sums, int number) const {
    const int part =
        tile_.part * (Config::kSamplePitch / G::kWarpPositions) + first_row_ % Config::kSamplePitch / G::kWarpPositions;
    sums.close(args_, channel(number), part, has_channel(number) && has_sample());
  }

  // Asks L2 for the warp's share of each operand that is laid out like the output, 64 bytes or 8 places apart.
  template <typename Steps>
  CONVFUSE_INLINE void prefetch() const {
    constexpr int kLanes = G::kWarpPositions / (Config::kChannelsLast ? 1 : 8);
    constexpr int kApart = Config::kChannelsLast ? 64 / sizeof(typename Config::Output) : 1;
    const Place own = place(lane_index() % kLanes * (G::kWarpPositions / kLanes));
#pragma unroll 1
    for (int number = lane_index() / kLanes * kApart; number < Config::kTileChannels; number += 32 / kLanes * kApart) {
      Steps::prefetch(args_, channel(number), own);
    }
  }

 private:
  CONVFUSE_INLINE int sample() const { return first_row_ / Config::kSamplePitch; }
  CONVFUSE_INLINE int samples_left() const { return static_cast<int>(args_.batch) - tile_.sample; }
  CONVFUSE_INLINE bool has_sample() const { return sample() < min(Config::kSamples, samples_left()); }

  const Arguments& args_;
  const Tile& tile_;
  Word first_row_;
  int corner_[3];
  Offset origin_;
};

}  // namespace convfuse::device::gemm

// Where a tile's outputs lie: the part that all drains share.
#pragma once

#include "tally.cuh"
#include "tile.cuh"

namespace convfuse::device {

template <typename Config>
class TileOutputs {
  using G = Geometry<Config>;

 public:
  static constexpr int kStepZ = G::kZ.output_step, kStepY = G::kY.output_step, kStepX = G::kX.output_step;
  static constexpr int kResidues = kStepZ * kStepY * kStepX;

  // An output's distance from the first of its position.
  struct Residue {
    int z, y, x;
  };

  CONVFUSE_INLINE TileOutputs(const Arguments& args, const Tile& tile) : args_(args), tile_(tile) {}

  // Channels count from the tile's first.
  CONVFUSE_INLINE bool has_channel(int number) const {
    return Config::kOutChannels % Config::kTileChannels == 0 || tile_.first_channel + number < Config::kOutChannels;
  }

  // The tile's first stands in for one that does not exist, so that its operands can be read.
  CONVFUSE_INLINE Channel channel(int number) const {
    const int index = tile_.group * Config::kOutChannels + tile_.first_channel + (has_channel(number) ? number : 0);
    const View& strides = args_.output_strides;
    const Offset start = tile_.sample * strides.batch + first_z() * strides.spatial[0];
    return {tile_.sample, index, start + index * (Config::kChannelsLast ? 1 : strides.channel)};
  }

  // When `number` begins a run of 32 channels, loads their operands, a channel into each lane.
  template <typename Steps>
  CONVFUSE_INLINE void refill(Steps& table, int number) const {
    if (number % 32 == 0) table.load(args_, channel(min(number + lane_index(), Config::kTileChannels - 1)));
  }

  // The host has made sure that offsets from a channel's origin fit in an int. A kept place takes one register.
  template <bool kKept = false>
  CONVFUSE_INLINE Place place(Position at, Residue residue) const {
    constexpr Word kColumnStride = Config::kPixelStride;
    const int z = first_z() + residue.z;
    const int y = (tile_.y + at.y * Config::kRowSpacing) * kStepY + residue.y - G::kY.crop;
    const int x = (tile_.x + at.x) * kStepX + residue.x - G::kX.crop;
    const View& strides = args_.output_strides;
    Word offset = residue.z * static_cast<Word>(strides.spatial[0]) + y * static_cast<Word>(strides.spatial[1]) +
                  x * kColumnStride;
    bool exists = within(z, args_.output_size[0]) & within(y, args_.output_size[1]) & within(x, args_.output_size[2]);
    if constexpr (kKept) {
      offset = ptx::opaque(exists ? offset : ~Word{0});
      exists = offset != ~Word{0};
    }
    return {{z, y, x}, offset, exists};
  }

  // A residue's rank among those that have taps, in depth and height or in all three axes; negative if it has none.
  static CONVFUSE_INLINE int plane_of(Residue residue) {
    return combine(rank<0>(residue.z), G::kY.phases, rank<1>(residue.y));
  }
  static CONVFUSE_INLINE int phase_of(Residue residue) {
    return combine(plane_of(residue), G::kX.phases, rank<2>(residue.x));
  }

  template <int kAxis>
  static CONVFUSE_INLINE int rank(int residue) {
    constexpr TileAxis kAlong = Config::kAxes[kAxis];
    constexpr Word kTapped = kAlong.residues;
    if constexpr (kAlong.phases == kAlong.output_step) return residue;
    return (kTapped >> residue & 1) != 0 ? __popc(kTapped & ((1u << residue) - 1)) : -1;
  }

 private:
  static CONVFUSE_INLINE int combine(int outer, int count, int inner) {
    constexpr bool kDense = G::kZ.phases * G::kY.phases * G::kX.phases == kResidues;
    return kDense || (outer | inner) >= 0 ? outer * count + inner : -1;
  }

  CONVFUSE_INLINE int first_z() const { return tile_.z * kStepZ - G::kZ.crop; }

  const Arguments& args_;
  const Tile& tile_;
};

}  // namespace convfuse::device

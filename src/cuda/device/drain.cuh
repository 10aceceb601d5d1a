// Turns a team's accumulators into outputs, 8 channels at a time.
//
// A lane's accumulators are scattered over channels and phases, so they pass through shared memory as whole output
// rows, zeros included: [channel][depth and height phase][position][width residue]. Lanes then read them back in the
// order of the output's memory. The epilogue is compiled once, not once for each accumulator.
// Values that are only summed need no order, and stay in their registers if there are no zeros to add.
#pragma once

#include "epilogue.cuh"
#include "tile.cuh"

namespace convfuse::device {

template <typename Config, Pass kPass>
class Drain {
  using G = Geometry<Config>;
  static constexpr int kStepZ = G::kZ.output_step, kStepY = G::kY.output_step, kStepX = G::kX.output_step;
  static constexpr int kPlanes = G::kZ.phases * G::kY.phases;
  static constexpr int kPlaneWords = G::kPositions * kStepX;
  static constexpr int kChannelWords = kPlanes * kPlaneWords + 4;  // lanes two channels apart are 8 banks apart

  // With channels first, a warp takes two whole channels. With channels last, 8 neighbouring lanes take one each.
  static constexpr int kChannelLanes = Config::kChannelsLast ? 8 : 1;
  static constexpr int kSinks = Config::kChannelsLast ? 1 : 2;
  static constexpr int kPixelLanes = Config::kChannelsLast ? kTeamThreads / 8 : 32;
  using Sinks = Sink<Config, kPass>[kSinks];

 public:
  static constexpr int kBytes = Config::kSumsInPlace ? 0 : 4 * 8 * kChannelWords;

  CONVFUSE_INLINE Drain(const Arguments& args, const Tile& tile, SharedAddress staging, int warp)
      : args_(args), tile_(tile), staging_(staging), warp_(warp) {}

  CONVFUSE_INLINE void run(const typename G::Accumulators& sums, int team) const {
    if constexpr (Config::kSumsInPlace) {
      unroll<0, Config::kTileChannels / 8>([&]<int kPiece>() { sum_in_place<kPiece>(sums); });
    } else {
      pass_through_shared_memory(sums, team);
    }
  }

 private:
  // The outputs of one residue in depth and height.
  struct Plane {
    int z, y, x;  // of its first value
    bool has_taps;
    SharedAddress values;  // of the first sink; the second is 4 channels on
  };

  static __device__ constexpr int bits(Word mask) { return mask == 0 ? 0 : (mask & 1) + bits(mask >> 1); }

  // Every fourth lane has the same two channels. With one phase, a lane has no pixel at all unless it has its first.
  template <int kPiece>
  CONVFUSE_INLINE void sum_in_place(const typename G::Accumulators& sums) const {
    constexpr int kPhases = kStepZ * kStepY * kStepX;
    static_assert(kPhases * Config::kTileChannels == G::kColumns);
    Sink<Config, kPass> sinks[2];
#pragma unroll
    for (int s = 0; s < 2; ++s) {
      sinks[s].open(args_, tile_.sample, tile_.group, tile_.first_channel + 8 * kPiece + lane_index() % 4 * 2 + s);
    }
#pragma unroll
    for (int n = 0; n < Config::kRows * 2 * kPhases; ++n) {
      const int row = n / kPhases / 2, half = n / kPhases % 2, phase = n % kPhases;
      const Position at = G::position(args_, tile_, G::index(row, 16 * warp_ + 8 * half + lane_index() / 4));
      const int z = tile_.z * kStepZ + phase / kStepX / kStepY - G::kZ.crop;
      const int y = (tile_.y + at.y * Config::kRowSpacing) * kStepY + phase / kStepX % kStepY - G::kY.crop;
      const int x = (tile_.x + at.x) * kStepX + phase % kStepX - G::kX.crop;
      const bool exists =
          within(z, args_.output_size[0]) && within(y, args_.output_size[1]) && within(x, args_.output_size[2]);
#pragma unroll
      for (int s = 0; s < 2; ++s) {
        float value = sums[row][phase * (Config::kTileChannels / 2) + 4 * kPiece + 2 * half + s];
        sinks[s].template finish<1>(args_, &value, {z, y, x}, exists, n == 0 || kPhases > 1);
      }
    }
#pragma unroll
    for (int s = 0; s < 2; ++s) sinks[s].template close<4>(args_, 4 * tile_.part + warp_);
  }

  CONVFUSE_INLINE void pass_through_shared_memory(const typename G::Accumulators& sums, int team) const {
    const int pieces =
        ceil_div(min(Config::kTileChannels, static_cast<int>(Config::kOutChannels) - tile_.first_channel), 8);
    const int own = Config::kChannelsLast ? lane_index() % 8 : warp_;
#pragma unroll 1
    for (int piece = 0; piece < pieces; ++piece) {
      Sinks sinks;
#pragma unroll
      for (int s = 0; s < kSinks; ++s) {
        sinks[s].open(args_, tile_.sample, tile_.group, tile_.first_channel + 8 * piece + own + 4 * s);
      }
      ptx::sync_team(team);
      dispatch<0, Config::kTileChannels / 8>(piece, [&]<int kPiece>() { stage<kPiece>(sums); });
      ptx::sync_team(team);
#pragma unroll 1
      for (Word residue = 0; residue < kStepZ * kStepY; ++residue) finish_plane(sinks, own, residue);
#pragma unroll
      for (int s = 0; s < kSinks; ++s) {
        sinks[s].template close<kChannelLanes>(args_, Config::kChannelsLast ? 4 * tile_.part + warp_ : tile_.part);
      }
    }
  }

  template <int kPiece>
  CONVFUSE_INLINE void stage(const typename G::Accumulators& sums) const {
    constexpr int kVector = kStepX % 4 == 0 ? 4 : 2 - kStepX % 2;
    const int first = G::index(0, 16 * warp_ + lane_index() / 4);
    const SharedAddress own = staging_ + 4 * (lane_index() % 4 * 2 * kChannelWords + first * kStepX);
#pragma unroll
    for (int n = 0; n < Config::kRows * kPlanes * 4; ++n) {
      const int row = n / 4 / kPlanes, plane = n / 4 % kPlanes, i = n % 4;
      float values[kStepX] = {};
      unroll<0, kStepX>([&]<int kResidue>() {
        constexpr int kPhase = bits(G::kX.residues & ((1u << kResidue) - 1));
        if constexpr ((G::kX.residues >> kResidue & 1) != 0) {
          values[kResidue] = sums[row][(plane * G::kX.phases + kPhase) * (Config::kTileChannels / 2) + 4 * kPiece + i];
        }
      });
      const int offset = i % 2 * kChannelWords + plane * kPlaneWords + G::index(row, i / 2 * 8) * kStepX;
#pragma unroll
      for (int x = 0; x < kStepX; x += kVector) ptx::store_shared<kVector>(own + 4 * (offset + x), values + x);
    }
  }

  CONVFUSE_INLINE void finish_plane(Sinks& sinks, int own, Word residue) const {
    constexpr Word kResiduesZ = G::kZ.residues, kResiduesY = G::kY.residues;
    const int z = residue / kStepY, y = residue % kStepY;
    const bool has_taps = kPlanes == kStepZ * kStepY || (kResiduesZ >> z & kResiduesY >> y & 1) != 0;
    int staged = residue;
    if constexpr (kPlanes < kStepZ * kStepY) {
      const int rank = __popc(kResiduesZ & ((1u << z) - 1)) * G::kY.phases + __popc(kResiduesY & ((1u << y) - 1));
      staged = has_taps ? rank : 0;
    }
    const Plane plane = {tile_.z * kStepZ + z - G::kZ.crop, tile_.y * kStepY + y - G::kY.crop,
                         tile_.x * kStepX - G::kX.crop, has_taps,
                         staging_ + 4 * (own * kChannelWords + staged * kPlaneWords)};
    if (!within(plane.z, args_.output_size[0])) return;
    if constexpr (Config::kAlignsRows) {
#pragma unroll 1
      for (int row = 0; row < G::kPositions / Config::kTileWidth; ++row) {
#pragma unroll
        for (int s = 0; s < kSinks; ++s) finish_row(sinks[s], plane, row, plane.values + 16 * s * kChannelWords);
      }
    } else {
      finish_vectors(sinks, plane);
    }
  }

  // Each lane has the same places in every channel. The host has made sure that a vector is aligned, lies in one row,
  // and exists either whole or not at all, and that offsets within a plane fit in an int.
  CONVFUSE_INLINE void finish_vectors(Sinks& sinks, const Plane& plane) const {
    constexpr int kVector = Config::kStoreVector;
    constexpr int kRounds = kPlaneWords / (kPixelLanes * kVector);
    constexpr int kUnroll = kSinks * kVector >= 16 ? 1 : 16 / (kSinks * kVector);
    constexpr int kColumnStride = Config::kChannelsLast ? Config::kAllChannels : 1;
    static_assert(kPlaneWords % (kPixelLanes * kVector) == 0);
    const int row_stride = args_.output_strides.spatial[1];
    const Offset depth_offset = plane.z * args_.output_strides.spatial[0];
    const Word first = (Config::kChannelsLast ? 4 * warp_ + lane_index() / 8 : lane_index()) * kVector;
#pragma unroll kUnroll
    for (int round = 0; round < kRounds; ++round) {
      const Word word = first + round * kPixelLanes * kVector;
      const Position at = G::position(args_, tile_, word / kStepX);
      const int y = plane.y + at.y * (Config::kRowSpacing * kStepY);
      const int x = plane.x + at.x * kStepX + word % kStepX;
      const bool exists = within(y, args_.output_size[1]) && within(x, args_.output_size[2]);
      const Word offset = static_cast<Word>(y) * row_stride + static_cast<Word>(x) * kColumnStride;
#pragma unroll
      for (int s = 0; s < kSinks; ++s) {
        float values[kVector];
        ptx::load_shared<kVector>(values, plane.values + 4 * (4 * s * kChannelWords + word));
#pragma unroll
        for (float& value : values) value = plane.has_taps ? value : 0.0f;
        sinks[s].template finish<kVector>(args_, values, {plane.z, y, x}, exists);
        sinks[s].template store<kVector>(depth_offset + offset, values, exists);
      }
    }
  }

  // For long rows at any alignment: lanes follow the addresses, so that all but a row's ends go out in whole sectors.
  CONVFUSE_INLINE void finish_row(Sink<Config, kPass>& sink, const Plane& plane, int row, SharedAddress staged) const {
    constexpr int kLength = Config::kTileWidth * kStepX;
    const int y = plane.y + row * (Config::kRowSpacing * kStepY);
    if (!within(y, args_.output_size[1])) return;
    const Offset start = offset_of(args_.output_strides, Pixel{plane.z, y, 0}) + plane.x;
    const int shift = reinterpret_cast<unsigned long long>(sink.output() + start) / 4 % 8;
    const int begin = max(0, -plane.x);
    const int length = max(0, min(kLength, static_cast<int>(args_.output_size[2]) - plane.x) - begin);
    constexpr int kRounds = ceil_div(kLength + 7, 128);
    constexpr int kUnroll = kRounds <= 6 ? kRounds : 4;
#pragma unroll kUnroll
    for (int round = 0; round < kRounds; ++round) {
      const int word = 128 * round + 4 * lane_index() - shift;
      float values[8] = {};
      if (plane.has_taps) {  // two aligned loads cover the four values, and meet no bank twice
#pragma unroll
        for (int i = 0; i < 8; i += 4) {
          ptx::load_shared<4>(values + i, staged + 4 * (row * kLength + min(max((word & ~3) + i, 0), kLength - 4)));
        }
#pragma unroll
        for (int i = 0; i < 5; ++i) values[i] = (-shift & 2) != 0 ? values[i + 2] : values[i];
#pragma unroll
        for (int i = 0; i < 4; ++i) values[i] = (-shift & 1) != 0 ? values[i + 1] : values[i];
      }
      bool exists[4];
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        exists[i] = within(word + i - begin, length);
        sink.template finish<1>(args_, values + i, {plane.z, y, plane.x + word + i}, exists[i]);
      }
      const bool whole = exists[0] && exists[3];
      sink.template store<4>(start + word, values, whole);
#pragma unroll
      for (int i = 0; i < 4; ++i) sink.template store<1>(start + word + i, values + i, exists[i] && !whole);
    }
  }

  const Arguments& args_;
  const Tile& tile_;
  SharedAddress staging_;
  int warp_;  // in its team
};

}  // namespace convfuse::device

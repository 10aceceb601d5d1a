// A piece of 8 channels in shared memory.
//
// A lane's accumulators are scattered over channels and phases. Here they are whole output rows, zeros included:
// [channel][depth and height phase][position][width residue].
#pragma once

#include "drain/outputs.cuh"

namespace convfuse::device {

template <typename Config>
struct Staging {
  using G = Geometry<Config>;

  static constexpr int kStepX = G::kX.output_step;
  static constexpr int kPlanes = G::kZ.phases * G::kY.phases;
  static constexpr int kPlaneWords = G::kPositions * kStepX;
  static constexpr int kChannelWords = kPlanes * kPlaneWords + 4;  // lanes two channels apart are 8 banks apart
  static constexpr int kBytes = 8 * kChannelWords * sizeof(float);

  // The whole team calls it, and can then read the piece.
  static CONVFUSE_INLINE void fill(const typename G::Accumulators& sums, int piece, Shared<float> staging, int team,
                                   int warp) {
    ptx::sync_team(team);
    dispatch<0, Config::kTileChannels / 8>(piece, [&]<int kPiece>() { write(sums, kPiece, staging, warp); });
    ptx::sync_team(team);
  }

 private:
  static CONVFUSE_INLINE void write(const typename G::Accumulators& sums, int piece, Shared<float> staging, int warp) {
    constexpr int kWords = kStepX % 4 == 0 ? 4 : 2 - kStepX % 2;
    constexpr Word kTapped = G::kX.residues;
    const int first = G::index(0, 16 * warp + lane_index() / 4);
    const Shared<float> own = staging + (lane_index() % 4 * 2 * kChannelWords + first * kStepX);
#pragma unroll
    for (int n = 0; n < Config::kRows * kPlanes * 4; ++n) {
      const int row = n / 4 / kPlanes, plane = n / 4 % kPlanes, i = n % 4;
      float values[kStepX];
      int phase = plane * G::kX.phases;
#pragma unroll
      for (int x = 0; x < kStepX; ++x) {
        values[x] = (kTapped >> x & 1) != 0 ? sums[row][phase++ * (Config::kTileChannels / 2) + 4 * piece + i] : 0.0f;
      }
      const int offset = i % 2 * kChannelWords + plane * kPlaneWords + G::index(row, i / 2 * 8) * kStepX;
#pragma unroll
      for (int x = 0; x < kStepX; x += kWords) ptx::store_shared<kWords>(own + (offset + x), values + x);
    }
  }
};

}  // namespace convfuse::device

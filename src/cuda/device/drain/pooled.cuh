// The drain for a pool whose windows tile the output and lie within a tile. Pass::Steps come before the pool, and
// Pass::PooledSteps after it. The output's strides are those of the pooled tensor, and no axis is cropped.
//
// A warp reads two channels of a staged piece, the even lanes one and the odd lanes the other. Each takes a window.
#pragma once

#include "drain/staging.cuh"
#include "pack.cuh"

namespace convfuse::device {

template <typename Config, typename Pass>
class PooledDrain {
  using G = Geometry<Config>;
  using Outputs = TileOutputs<Config>;
  using Staged = Staging<Config>;
  using Steps = typename Pass::Steps;
  using PooledSteps = typename Pass::PooledSteps;
  using Fold = typename Pass::Fold;
  using Sums = Tally<Config, Pass, 2, true>;

  static constexpr int kDepth = Pass::kWindow[0], kHeight = Pass::kWindow[1], kWidth = Pass::kWindow[2];
  static constexpr int kRowWords = Config::kTileWidth * Outputs::kStepX;
  static constexpr int kTileRows = G::kPositions / Config::kTileWidth * Outputs::kStepY;
  static constexpr int kColumns = kRowWords / kWidth, kRows = kTileRows / kHeight;  // of windows
  static constexpr int kWindows = Outputs::kStepZ / kDepth * kRows * kColumns;
  static constexpr int kVector = kWidth % 4 == 0 ? 4 : 2 - kWidth % 2;
  static_assert(!Config::kFlat && Config::kRowSpacing == 1 && G::kZ.crop + G::kY.crop + G::kX.crop == 0);
  static_assert(kRowWords % kWidth == 0 && kTileRows % kHeight == 0 && Outputs::kStepZ % kDepth == 0);

 public:
  static constexpr int kBytes = Staged::kBytes;

  CONVFUSE_INLINE PooledDrain(const Arguments& args, const Tile& tile, int warp)
      : args_(args), tile_(tile), outputs_(args, tile), warp_(warp) {}

  CONVFUSE_INLINE void run(const typename G::Accumulators& sums, SharedAddress memory, int team) const {
    const Shared<float> staging = {memory};
    Steps table;
    PooledSteps pooled_table;
#pragma unroll 1
    for (int piece = 0; piece < Config::kTileChannels / 8 && outputs_.has_channel(8 * piece); ++piece) {
      outputs_.refill(table, 8 * piece);
      outputs_.refill(pooled_table, 8 * piece);
      Staged::fill(sums, piece, staging, team, warp_);
      const int own = warp_ + lane_index() % 2 * 4, number = 8 * piece + own;
      const Channel channel = whole_channel(args_, tile_.sample, outputs_.channel(number).index);
      Steps steps;
      PooledSteps pooled_steps;
      steps.take(table, number % 32);
      pooled_steps.take(pooled_table, number % 32);
      Sums tally;
#pragma unroll 1
      for (int first = 0; first < kWindows; first += 16) {
        Place place[1];
        float value[1][1] = {
            {pool(first + lane_index() / 2, staging + own * Staged::kChannelWords, steps, channel, place[0])}};
        pooled_steps.apply(args_, channel, place, value);
        tally.add(place, Sums::census(place), value);
        if constexpr (Pass::kStores) {
          ptx::store_if<1>(output_of<Config>(args_) + channel.origin + place[0].offset, value[0],
                           place[0].exists && outputs_.has_channel(number));
        }
      }
      tally.close(args_, channel, tile_.part, outputs_.has_channel(number));
    }
  }

 private:
  // The result of one of the tile's windows, and its `place` in the pooled tensor.
  CONVFUSE_INLINE float pool(Word window, Shared<float> staged, const Steps& steps, const Channel& channel,
                             Place& place) const {
    const bool in_tile = kWindows % 16 == 0 || window < kWindows;
    window = in_tile ? window : 0;
    const Word x = peel<Word>(window, kColumns) * kWidth, y = peel<Word>(window, kRows) * kHeight, z = window * kDepth;
    const Word corner[3] = {tile_.z * Outputs::kStepZ + z, tile_.y * Outputs::kStepY + y,
                            tile_.x * Outputs::kStepX + x};
    const Pixel pixel = {corner[0] / kDepth, corner[1] / kHeight, corner[2] / kWidth};
    place = {pixel, offset_of(args_.output_strides, pixel),
             in_tile && within(static_cast<int>(corner[0]) + kDepth - 1, args_.output_size[0]) &&
                 within(static_cast<int>(corner[1]) + kHeight - 1, args_.output_size[1]) &&
                 within(static_cast<int>(corner[2]) + kWidth - 1, args_.output_size[2])};

    float result = identity(Fold{});
#pragma unroll
    for (int line = 0; line < kDepth * kHeight; ++line) {
      const int dz = line / kHeight, dy = line % kHeight;
      const int plane = Outputs::plane_of({static_cast<int>(z + dz), static_cast<int>((y + dy) % Outputs::kStepY), 0});
      const int word = plane * Staged::kPlaneWords + (y + dy) / Outputs::kStepY * kRowWords + x;
      float values[1][kWidth] = {};
#pragma unroll
      for (int i = 0; i < kWidth; i += kVector) {
        if (Staged::kPlanes == Outputs::kStepZ * Outputs::kStepY || plane >= 0) {
          ptx::load_shared<kVector>(values[0] + i, staged + (word + i));
        }
      }
      const Place source = {{corner[0] + dz, corner[1] + dy, corner[2]}, 0, place.exists};
      steps.apply(args_, channel, &source, values);
#pragma unroll
      for (const float value : values[0]) result = Fold::apply(result, value);
    }
    return result * (1.0f / Pass::kDivisor);
  }

  const Arguments& args_;
  const Tile& tile_;
  Outputs outputs_;
  int warp_;
};

}  // namespace convfuse::device

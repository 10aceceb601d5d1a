// Rounds the weights to TF32 and lays them out as [job][stage][tile][column / 8][k / 4][column % 8][k % 4], which is
// what both ldmatrix and a wgmma descriptor read without a bank conflict. A thread takes one place in every tile
// of a stage, because a pair of channels has its taps side by side.
#pragma once

#include "ptx/math.cuh"
#include "tile.cuh"

namespace convfuse::device {

// Where a weight tile begins in the caller's weights, or one of its values of k if the taps are folded into k.
struct WeightSource {
  int channel, offset;  // a negative channel stands for padding
};

template <typename Config>
CONVFUSE_INLINE void pack_weights(const Arguments& args) {
  using G = Geometry<Config>;
  constexpr bool kFolded = Config::kFoldedTaps > 0;
  constexpr int kTileWords = G::kWeightTileBytes / 4;
  Word rest = blockIdx.x * blockDim.x + threadIdx.x;
  if (rest >= static_cast<Word>(G::kJobs) * G::kStages * kTileWords) return;
  float* const packed = args.packed + rest / kTileWords * (G::kWeightBytes / 4) + rest % kTileWords;
  int k = peel<Word>(rest, 4);
  int column = peel<Word>(rest, 8);
  k += 4 * peel<Word>(rest, 2);
  column += 8 * peel<Word>(rest, Config::kBandColumns / 8);
  const int first_in = peel<Word>(rest, G::kChunks) * Config::kStageChannels + (kFolded ? 0 : k);
  int offset = static_cast<int>(peel<Word>(rest, G::kX.blocks)) * G::kX.block_weight_step;
  offset += static_cast<int>(peel<Word>(rest, G::kY.blocks)) * G::kY.block_weight_step;
  offset += static_cast<int>(peel<Word>(rest, G::kZ.blocks)) * G::kZ.block_weight_step;
  const int out = peel<Word>(rest, G::kBlocks) * Config::kTileChannels + column % Config::kTileChannels;
  unroll<0, Config::kBandColumns / Config::kTileChannels>([&]<int kPhase>() {
    constexpr int kOffset = Config::kPhaseWeightOffsets[kPhase];
    if (column / Config::kTileChannels == kPhase) offset += kOffset;
  });
  const float* const weight = args.weight + rest * Config::kGroupStride + out * Config::kOutStride + offset;

  static constexpr auto kSources = Config::kWeightSources;
#pragma unroll
  for (int tile = 0; tile < Config::kWeightTiles; ++tile) {
    const WeightSource source = kSources[kFolded ? 8 * tile + k : tile];
    const int in = first_in + source.channel;
    const bool exists = within(in, Config::kInChannels) && out < Config::kOutChannels;
    const float value = ptx::load_or_zero(weight + in * Config::kInStride + source.offset, exists);
    packed[tile * kTileWords] = __uint_as_float(ptx::round_to_tf32(value));
  }
}

}  // namespace convfuse::device

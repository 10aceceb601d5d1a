// Rounds the weights to TF32 and lays them out as [job][stage][tile][column / 8][k / 4][column % 8][k % 4], which is
// what both ldmatrix and a wgmma descriptor read without a bank conflict. A thread writes one value.
#pragma once

#include "ptx/math.cuh"
#include "tile.cuh"

namespace convfuse::device {

// Where a weight tile begins in the caller's weights, or one of its values of k if the taps are folded into k.
struct WeightSource {
  int channel, band, offset;  // a negative channel stands for padding
};

template <typename Config>
CONVFUSE_INLINE void pack_weights(const Arguments& args) {
  using G = Geometry<Config>;
  const Word index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= static_cast<Word>(G::kJobs) * G::kStages * (G::kWeightBytes / 4)) return;
  Word rest = index;
  int k = peel<Word>(rest, 4);
  int column = peel<Word>(rest, 8);
  k += 4 * peel<Word>(rest, 2);
  column += 8 * peel<Word>(rest, Config::kBandColumns / 8);
  const int tile = peel<Word>(rest, Config::kWeightTiles);
  int in_channel = peel<Word>(rest, G::kChunks) * Config::kStageChannels;
  int offset = peel<Word>(rest, G::kX.blocks) * G::kX.block_weight_step;
  offset += peel<Word>(rest, G::kY.blocks) * G::kY.block_weight_step;
  offset += peel<Word>(rest, G::kZ.blocks) * G::kZ.block_weight_step;
  const int out_channel = peel<Word>(rest, G::kBlocks) * Config::kTileChannels + column % Config::kTileChannels;

  constexpr int kPerTile = Config::kFolded ? 8 : 1;
  WeightSource source = {};
  unroll<0, Config::kWeightTiles * kPerTile>([&]<int i>() {
    constexpr WeightSource kSource = Config::kWeightSources[i];
    if (tile * kPerTile + k % kPerTile == i) source = {kSource.channel, kSource.band, kSource.offset};
  });
  unroll<0, G::kColumns / Config::kTileChannels>([&]<int phase>() {
    constexpr int kOffset = Config::kPhaseWeightOffsets[phase];
    if (source.band + column / Config::kTileChannels == phase) offset += kOffset;
  });
  in_channel += source.channel + k / kPerTile;

  float value = 0;
  if (source.channel >= 0 && in_channel < Config::kInChannels && out_channel < Config::kOutChannels) {
    value = args.weight[rest * Config::kGroupStride + out_channel * Config::kOutStride +
                        in_channel * Config::kInStride + (offset + source.offset)];
  }
  args.packed[index] = __uint_as_float(ptx::round_to_tf32(value));
}

}  // namespace convfuse::device

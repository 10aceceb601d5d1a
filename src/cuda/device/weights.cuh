// The weights as B operands: [job][stage][tile][column / 8][k / 4][column % 8][k % 4], rounded, which is what both
// ldmatrix and a wgmma descriptor read without a bank conflict.
#pragma once

#include "ptx/memory.cuh"
#include "tile.cuh"

namespace convfuse::device {

// Some of a stage's tiles in shared memory.
template <typename Config>
class WeightTiles {
  using Stored = typename Config::Element::Stored;

 public:
  static constexpr int kTileValues = Config::Element::kDepth * Config::kBandColumns;
  static constexpr int kStageValues = Config::kWeightTiles * kTileValues;
  static constexpr int kTileBytes = kTileValues * sizeof(Stored), kStageBytes = kStageValues * sizeof(Stored);

  CONVFUSE_INLINE explicit WeightTiles(SharedAddress address) : first_{address} {}

  // `column` is a multiple of 8.
  CONVFUSE_INLINE Shared<Stored> at(int tile, int column = 0) const {
    return first_ + (tile * kTileValues + column * Config::Element::kDepth);
  }

  // Where they are in global memory.
  static CONVFUSE_INLINE const Stored* packed(const Arguments& args, const Tile& tile, int stage) {
    return static_cast<const Stored*>(args.packed) +
           (static_cast<Offset>(tile.job) * Geometry<Config>::kStages + stage) * kStageValues;
  }

 private:
  Shared<Stored> first_;
};

// Where a weight tile begins in the caller's weights, or one of its values of k if the taps are folded into k.
struct WeightSource {
  int channel, offset;  // a negative channel stands for padding
};

// A thread takes one place in every tile of a stage, because a pair of channels has its taps side by side.
template <typename Config>
CONVFUSE_INLINE void pack_weights(const Arguments& args) {
  using G = Geometry<Config>;
  constexpr bool kFolded = Config::kFoldedTaps > 0;
  constexpr int kTileValues = WeightTiles<Config>::kTileValues;
  Word rest = blockIdx.x * blockDim.x + threadIdx.x;
  if (rest >= static_cast<Word>(G::kJobs) * G::kStages * kTileValues) return;
  float* const packed =
      static_cast<float*>(args.packed) + rest / kTileValues * WeightTiles<Config>::kStageValues + rest % kTileValues;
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
  const auto* const weight = weight_of<Config>(args) + rest * Config::kGroupStride + out * Config::kOutStride + offset;

  static constexpr auto kSources = Config::kWeightSources;
#pragma unroll
  for (int tile = 0; tile < Config::kWeightTiles; ++tile) {
    const WeightSource source = kSources[kFolded ? 8 * tile + k : tile];
    const int in = first_in + source.channel;
    const bool exists = within(in, Config::kInChannels) && out < Config::kOutChannels;
    const float value = ptx::load_or_zero(weight + in * Config::kInStride + source.offset, exists);
    packed[tile * kTileValues] = __uint_as_float(Config::Element::operand(value));
  }
}

}  // namespace convfuse::device

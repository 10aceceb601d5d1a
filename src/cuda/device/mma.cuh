// The tensor-core kernel for sm_80 and later: one tile for each team, and a cp.async pipeline of kSlots stages.
// A slot holds a stage's weights and then each team's halo. The drain reuses that memory.
#pragma once

#include "drain.cuh"
#include "halo.cuh"
#include "pack.cuh"
#include "ptx/mma.cuh"

namespace convfuse::device {

// A batch is one column of taps. Its fragments stay in registers while its weight tiles pass by, each meeting all rows.
template <typename Config>
CONVFUSE_INLINE void multiply_stage(typename Geometry<Config>::Accumulators& sums, const FragmentReader<Config>& reader,
                                    SharedAddress halo, SharedAddress weights) {
  constexpr int kEighths = Config::kBandColumns / 8;
  static constexpr auto kProducts = Config::kProducts;  // by weight tile and row
  unroll<0, Config::kBatchCount>([&]<int kBatch>() {
    constexpr Batch kThis = Config::kBatches[kBatch], kNext = Config::kBatches[kBatch + 1];
    Word a[kNext.fragment - kThis.fragment][4];
#pragma unroll
    for (int i = 0; i < kNext.fragment - kThis.fragment; ++i) {
      float values[4];
      reader.load(values, kThis.fragment + i, halo);
      round_fragment(a[i], values);
    }
#pragma unroll
    for (int tile = kThis.product / Config::kRows; tile < kNext.product / Config::kRows; ++tile) {
#pragma unroll
      for (int eighth = 0; eighth < kEighths; eighth += 2) {
        const bool pair = eighth + 1 < kEighths;
        const SharedAddress first = weights + 256 * (tile * kEighths + eighth);
        Word b[4];
        pair ? ptx::load_matrices<4>(b, first + lane_index() * 16)
             : ptx::load_matrices<2>(b, first + lane_index() % 16 * 16);
#pragma unroll
        for (int row = 0; row < Config::kRows; ++row) {
          const Product product = kProducts[tile * Config::kRows + row];
          float* const d = sums[row] + 4 * (product.band * kEighths + eighth);
          ptx::mma(d, a[product.fragment - kThis.fragment], b);
          if (pair) ptx::mma(d + 4, a[product.fragment - kThis.fragment], b + 2);
        }
      }
    }
  });
}

template <typename Config, Pass kPass>
CONVFUSE_INLINE void mma_convolution(const Arguments& args) {
  using G = Geometry<Config>;
  constexpr int kSlots = Config::kSlots;
  constexpr int kSlotBytes = G::kWeightBytes + Config::kTeams * G::kHaloSlotBytes;
  static_assert(kSlots > 1 || G::kStages == 1);
  static_assert(kSlots * kSlotBytes <= Config::kSharedBytes);
  static_assert(Config::kTeams * Drain<Config, kPass>::kBytes <= Config::kSharedBytes);

  const int team = Config::kTeams == 1 ? 0 : warp_index() / 4;
  const Tile tile = G::tile(args, blockIdx.x, team);
  const SharedAddress memory = ptx::dynamic_shared_memory();
  const auto weights = [&](Word stage) { return memory + stage % kSlots * kSlotBytes; };
  const auto halo = [&](Word stage) { return weights(stage) + G::kWeightBytes + team * G::kHaloSlotBytes; };
  const auto start_copies = [&](int stage) {
    if (stage < G::kStages) {
      copy_halo<Config>(args, tile, stage, halo(stage), threadIdx.x % kTeamThreads);
      constexpr int kRoundWords = 4 * kTeamThreads * Config::kTeams;
      const float* const source = G::weights(args, tile, stage) + 4 * threadIdx.x;
#pragma unroll
      for (int word = 0; word < G::kWeightBytes / 4; word += kRoundWords) {
        if (word + kRoundWords <= G::kWeightBytes / 4 || word + 4 * threadIdx.x < G::kWeightBytes / 4) {
          ptx::copy_async<4>(weights(stage) + 4 * word + 16 * threadIdx.x, source + word);
        }
      }
    }
    ptx::commit_copies();
  };

  constexpr int kAhead = kSlots > 1 ? kSlots - 1 : 1;
#pragma unroll 1
  for (int stage = 0; stage < kAhead; ++stage) start_copies(stage);
  const FragmentReader<Config> reader(args, tile, warp_in_team());
  typename G::Accumulators sums = {};
#pragma unroll 1
  for (int stage = 0; stage < G::kStages; ++stage) {
    ptx::wait_for_copies<kAhead - 1>();

    __syncthreads();  // this stage has landed for everyone, and nobody still reads the one before
    start_copies(stage + kAhead);
    multiply_stage<Config>(sums, reader, halo(stage) + 4 * G::origin(tile, stage).shift, weights(stage));
  }
  if constexpr (Config::kTeams > 1 && Drain<Config, kPass>::kBytes > 0) __syncthreads();
  if (tile.exists)
    Drain<Config, kPass>(args, tile, warp_in_team()).run(sums, memory + team * Drain<Config, kPass>::kBytes, team);
}

}  // namespace convfuse::device

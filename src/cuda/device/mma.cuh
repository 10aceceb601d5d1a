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
  unroll<0, Config::kBatchCount>([&]<int kBatch>() {
    constexpr int kFirst = Config::kBatches[kBatch].fragment;
    constexpr int kCount = Config::kBatches[kBatch + 1].fragment - kFirst;
    constexpr int kFirstTile = Config::kBatches[kBatch].product / Config::kRows;
    Word a[kCount][4];
    unroll<0, kCount>([&]<int i>() {
      float values[4];
      reader.template load<kFirst + i, kBatch>(values, halo);
      round_fragment(a[i], values);
    });
    unroll<kFirstTile, Config::kBatches[kBatch + 1].product / Config::kRows>([&]<int kTile>() {
      unroll<0, (kEighths + 1) / 2>([&]<int kPair>() {
        constexpr int kHere = 2 * kPair + 1 < kEighths ? 2 : 1;
        Word b[4];
        ptx::load_matrices<2 * kHere, 256 * (kTile * kEighths + 2 * kPair)>(b,
                                                                            weights + lane_index() % (16 * kHere) * 16);
        unroll<0, Config::kRows>([&]<int kRow>() {
          constexpr Product kProduct = Config::kProducts[kTile * Config::kRows + kRow];
          static_assert(kProduct.tile == kTile && kProduct.row == kRow);
          float* const d = sums[kRow] + 4 * (kProduct.band * kEighths + 2 * kPair);
#pragma unroll
          for (int i = 0; i < kHere; ++i) ptx::mma(d + 4 * i, a[kProduct.fragment - kFirst], b + 2 * i);
        });
      });
    });
  });
}

template <typename Config, Pass kPass>
CONVFUSE_INLINE void mma_convolution(const Arguments& args) {
  using G = Geometry<Config>;
  constexpr int kSlots = Config::kSlots;
  constexpr int kSlotBytes = G::kWeightBytes + Config::kTeams * G::kHaloBytes;
  static_assert(kSlots > 1 || G::kStages == 1);
  static_assert(kSlots * kSlotBytes <= Config::kSharedBytes);
  static_assert(Config::kTeams * Drain<Config, kPass>::kBytes <= Config::kSharedBytes);

  const int warp = warp_index() % 4;
  const int team = Config::kTeams == 1 ? 0 : warp_index() / 4;
  const Tile tile = G::tile(args, blockIdx.x, team);
  const SharedAddress memory = ptx::dynamic_shared_memory();
  const auto weights = [&](Word stage) { return memory + stage % kSlots * kSlotBytes; };
  const auto halo = [&](Word stage) { return weights(stage) + G::kWeightBytes + team * G::kHaloBytes; };
  const auto start_copies = [&](int stage) {
    if (stage < G::kStages) {
      copy_halo<Config, kTeamThreads>(args, tile, stage, halo(stage), threadIdx.x % kTeamThreads);
      constexpr int kRoundWords = 4 * kTeamThreads * Config::kTeams;
      const float* const source = G::weights(args, tile, stage) + 4 * threadIdx.x;
#pragma unroll
      for (int word = 0; word < G::kWeightBytes / 4; word += kRoundWords) {
        if (word + kRoundWords <= G::kWeightBytes / 4 || word + 4 * threadIdx.x < G::kWeightBytes / 4) {
          ptx::copy_async<4>(weights(stage) + 4 * word + 16 * threadIdx.x, source + word, 4);
        }
      }
    }
    ptx::commit_copies();
  };

  constexpr int kAhead = kSlots > 1 ? kSlots - 1 : 1;
#pragma unroll 1
  for (int stage = 0; stage < kAhead; ++stage) start_copies(stage);
  const FragmentReader<Config> reader(args, tile, warp);
  typename G::Accumulators sums = {};
#pragma unroll 1
  for (int stage = 0; stage < G::kStages; ++stage) {
    ptx::wait_for_copies<kAhead - 1>();

    __syncthreads();  // this stage has landed for everyone, and nobody still reads the one before
    start_copies(stage + kAhead);
    multiply_stage<Config>(sums, reader, halo(stage) + 4 * G::origin(tile, stage).shift, weights(stage));
  }
  if constexpr (Config::kTeams > 1) __syncthreads();
  if (tile.exists) Drain<Config, kPass>(args, tile, memory + team * Drain<Config, kPass>::kBytes, warp).run(sums, team);
}

}  // namespace convfuse::device

// The tensor-core kernel for sm_80 and later: one tile for each team, and a cp.async pipeline of kSlots stages.
// A slot holds a stage's weights and then each team's halo. The drain reuses that memory.
#pragma once

#include "drain.cuh"
#include "loaders/copy.cuh"
#include "ptx/mma.cuh"
#include "weights.cuh"

namespace convfuse::device {

// A batch is one column of taps. Its fragments stay in registers while its weight tiles pass by, each meeting all rows.
template <typename Config>
CONVFUSE_INLINE void multiply_stage(typename Geometry<Config>::Accumulators& sums, const FragmentReader<Config>& reader,
                                    typename Halo<Config>::Pointer first_tap, WeightTiles<Config> weights) {
  using Element = typename Config::Element;
  constexpr int kEighths = Config::kBandColumns / 8;
  static constexpr auto kProducts = Config::kProducts;  // by weight tile and row
  unroll<0, Config::kBatchCount>([&]<int kBatch>() {
    constexpr Batch kThis = Config::kBatches[kBatch], kNext = Config::kBatches[kBatch + 1];
    Word a[kNext.fragment - kThis.fragment][4];
#pragma unroll
    for (int i = 0; i < kNext.fragment - kThis.fragment; ++i) {
      float values[4];
      reader.load(values, kThis.fragment + i, first_tap);
      round_fragment<Element>(a[i], values);
    }
#pragma unroll
    for (int tile = kThis.product / Config::kRows; tile < kNext.product / Config::kRows; ++tile) {
#pragma unroll
      for (int eighth = 0; eighth < kEighths; eighth += 2) {
        const bool pair = eighth + 1 < kEighths;
        const SharedAddress rows =
            (weights.at(tile, 8 * eighth) + lane_index() % (pair ? 32 : 16) * Element::kVector).address;
        Word b[4];
        pair ? ptx::load_matrices<4>(b, rows) : ptx::load_matrices<2>(b, rows);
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

// The whole block starts the copies of a stage's weights.
template <typename Config>
CONVFUSE_INLINE void copy_weights(const float* source, WeightTiles<Config> target) {
  constexpr int kVector = Config::Element::kVector, kValues = WeightTiles<Config>::kStageValues;
  constexpr int kRoundValues = kVector * kTeamThreads * Config::kTeams;
  const Word own = kVector * threadIdx.x;
#pragma unroll
  for (int first = 0; first < kValues; first += kRoundValues) {
    if (first + kRoundValues <= kValues || first + own < kValues) {
      ptx::copy_async<kVector>((target.at(0) + own + first).address, source + own + first);
    }
  }
}

template <typename Config, typename Pass>
CONVFUSE_INLINE void mma_convolution(const Arguments& args) {
  using G = Geometry<Config>;
  using Weights = WeightTiles<Config>;
  constexpr int kSlots = Config::kSlots;
  constexpr int kSlotBytes = Weights::kStageBytes + Config::kTeams * Halo<Config>::kSlotBytes;
  static_assert(kSlots > 1 || G::kStages == 1);
  static_assert(kSlots * kSlotBytes <= Config::kSharedBytes);
  static_assert(Config::kTeams * Drain<Config, Pass>::kBytes <= Config::kSharedBytes);

  const int team = Config::kTeams == 1 ? 0 : warp_index() / 4;
  const Tile tile = G::tile(args, blockIdx.x, team);
  const SharedAddress memory = ptx::dynamic_shared_memory();
  const auto slot = [&](Word stage) { return memory + stage % kSlots * kSlotBytes; };
  const auto halo = [&](Word stage) {
    return Halo<Config>(slot(stage) + Weights::kStageBytes + team * Halo<Config>::kSlotBytes);
  };
  const auto start_copies = [&](int stage) {
    if (stage < G::kStages) {
      Config::Loader::start(args, tile, stage, halo(stage), threadIdx.x % kTeamThreads);
      copy_weights<Config>(Weights::packed(args, tile, stage), Weights(slot(stage)));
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
    multiply_stage<Config>(sums, reader, halo(stage).at(0, 0, G::origin(tile, stage).shift), Weights(slot(stage)));
  }
  if constexpr (Config::kTeams > 1 && Drain<Config, Pass>::kBytes > 0) __syncthreads();
  if (tile.exists)
    Drain<Config, Pass>(args, tile, warp_in_team()).run(sums, memory + team * Drain<Config, Pass>::kBytes, team);
}

}  // namespace convfuse::device

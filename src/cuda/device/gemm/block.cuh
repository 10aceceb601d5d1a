// A persistent block: eight warps multiply and drain, three fill a ring of halos, and one a ring of weight slices.
// The loading warps run ahead into the next tile while the others drain. If all the slices of a tile fit, they are
// kResident: the host has then given each block items of only one job.
#pragma once

#include "gemm/combine.cuh"
#include "gemm/loaders.cuh"
#include "gemm/products.cuh"
#include "gemm/weights.cuh"
#include "ring.cuh"

namespace convfuse::device::gemm {

template <typename Config, typename Pass>
class Block {
  using G = Geometry<Config>;
  using Products = typename Config::Products;
  using Weights = typename Config::Weights;
  using Drain = typename DrainFor<Config, Pass>::Type;
  using HaloRing = Ring<Config::kHaloSlots, G::kHaloBytes>;
  using SliceRing = Ring<Config::kSliceSlots, G::kSliceBytes>;

  // Shared memory: the slices, the halos, each warp's drain, and the barriers.
  static constexpr int kHalos = SliceRing::kBytes;
  static constexpr int kDrains = kHalos + HaloRing::kBytes;
  static constexpr int kBarriers = kDrains + (Config::kSplits > 1 ? 0 : kWarps * Drain::kBytes);
  static_assert(kBarriers + HaloRing::kBarrierBytes + SliceRing::kBarrierBytes <= Config::kSharedBytes);

  // With wgmma, the three warpgroups share out the 168 registers that the launch bounds give each thread.
  static constexpr int kAccumulators = Config::kRows * Config::kTileChannels / 2;
  static constexpr int kMultiplyingRegisters = kAccumulators > 96 ? 216 : kAccumulators > 64 ? 200 : 184;
  static constexpr int kLoadingRegisters = 3 * 168 - 2 * kMultiplyingRegisters;

 public:
  CONVFUSE_INLINE explicit Block(const Arguments& args)
      : args_(args), memory_(ptx::dynamic_shared_memory()), items_(static_cast<Word>(args.grid.total) * G::kJobs) {}

  CONVFUSE_INLINE void run() const {
    if (threadIdx.x == 0) {
      halo_ring().init(kLoadingThreads, kWarps);
      slice_ring().init(Weights::kThreads, kWarps);
      if constexpr (Products::kHopper) ptx::publish_barriers();
    }
    __syncthreads();
    const int warp = warp_index();
    if (warp < kWarps) {
      if constexpr (Products::kHopper) ptx::claim_registers<kMultiplyingRegisters>();
      consume(warp);
      return;
    }
    if constexpr (Products::kHopper) ptx::release_registers<kLoadingRegisters>();
    if (warp < kWarps + kLoadingThreads / 32) {
      produce_halos();
    } else if (Weights::takes_part()) {
      produce_slices();
    }
    ptx::commit_copies();
    ptx::wait_for_copies<0>();
  }

 private:
  CONVFUSE_INLINE HaloRing halo_ring() const { return {memory_ + kHalos, memory_ + kBarriers}; }
  CONVFUSE_INLINE SliceRing slice_ring() const { return {memory_, memory_ + kBarriers + HaloRing::kBarrierBytes}; }

  CONVFUSE_INLINE void produce_halos() const {
    HaloRing ring = halo_ring();
    for (Word item = blockIdx.x; item < items_; item += gridDim.x) {
      const Tile tile = G::tile(args_, item);
      const Source<Config> source(args_, tile);
#pragma unroll 1
      for (int stage = tile.first_stage; stage < tile.end_stage; ++stage, ring.advance()) {
        ring.wait_until_empty();
        Config::Loader::fill(source, stage, ring.buffer(), ptx::afresh(threadIdx.x - 32 * kWarps), ring.full());
      }
    }
  }

  CONVFUSE_INLINE void produce_slices() const {
    SliceRing ring = slice_ring();
    for (Word item = blockIdx.x; item < items_; item += gridDim.x) {
      const Tile tile = G::tile(args_, item);
#pragma unroll 1
      for (int stage = tile.first_stage; stage < tile.end_stage; ++stage) {
        G::for_each_slice(tile, [&](int tap, int) {
          ring.wait_until_empty();
          Weights::fill(packed_weights<Config>(args_, tile.weights, stage, tap), ring.buffer(), ring.full());
          ring.advance();
        });
      }
      if constexpr (Config::kResident) break;
    }
  }

  CONVFUSE_INLINE void consume(int warp) const {
    HaloRing halos = halo_ring();
    SliceRing slices = slice_ring();
    const Fragments<Config> fragments(warp);
    for (Word item = blockIdx.x; item < items_; item += gridDim.x) {
      const Tile tile = G::tile(args_, item);
      if constexpr (Config::kSplits == 1) Outputs<Config>(args_, tile, warp).template prefetch<typename Pass::Steps>();
      if constexpr (Config::kResident) slices = slice_ring();
      typename G::Accumulators sums = {};
#pragma unroll 1
      for (int stage = tile.first_stage; stage < tile.end_stage; ++stage, halos.advance()) {
        halos.wait_until_full();
        G::for_each_slice(tile, [&](int, int bytes) {
          slices.wait_until_full();
          Products::multiply(sums, fragments, halos.buffer() + bytes, slices.buffer());
          if constexpr (!Config::kResident) release(slices.empty());
          slices.advance();
        });
        release(halos.empty());
      }
      if constexpr (Config::kSplits > 1) {
        SplitSums<Config>(args_, item, warp).store(sums);
      } else {
        drain(sums, ptx::afresh(item), ptx::afresh(warp));
      }
    }
  }

  // The epilogue is compiled once, in a loop over the pieces.
  CONVFUSE_INLINE void drain(const typename G::Accumulators& sums, Word item, int warp) const {
    constexpr int kChannels = Config::kPieceChannels, kPieces = Config::kTileChannels / kChannels;
    const Tile tile = G::tile(args_, item);
    const Outputs<Config> outputs(args_, tile, warp);
    const Drain drain(args_, outputs, memory_ + kDrains + warp * Drain::kBytes);
    typename Pass::Steps table;
#pragma unroll 1
    for (int index = 0; index < kPieces && outputs.has_channel(index * kChannels); ++index) {
      if (index * kChannels % 32 == 0) outputs.load(table, index * kChannels);
      Piece<Config> piece;
      dispatch<0, kPieces>(index, [&]<int kIndex>() {
#pragma unroll
        for (int n = 0; n < Config::kRows * kChannels / 2; ++n) {
          const int row = n / (kChannels / 2), i = n % (kChannels / 2);
          piece[row][i] = sums[row][kIndex * kChannels / 2 + i];
        }
      });
      drain.finish(piece, index * kChannels, table);
    }
  }

  const Arguments& args_;
  SharedAddress memory_;
  Word items_;
};

}  // namespace convfuse::device::gemm

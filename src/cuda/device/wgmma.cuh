// The tensor-core kernel for sm_90a: persistent blocks of two consumer teams and a producer warpgroup.
//
// Each team has a ring of halos, filled by a producer warp of its own. A third warp brings the weights, which both
// teams read: once if they are kResident, and otherwise slice by slice through another ring. The second team starts
// kLead stages late and stays behind, so that one multiplies while the other drains.
#pragma once

#include "drain.cuh"
#include "loaders/box.cuh"
#include "loaders/copy.cuh"
#include "ptx/hopper.cuh"
#include "ptx/wgmma.cuh"
#include "ring.cuh"
#include "weights.cuh"

namespace convfuse::device {

template <typename Config, typename Pass>
class HopperBlock {
  using G = Geometry<Config>;
  using Loader = typename Config::Loader;
  using Weights = WeightTiles<Config>;
  static constexpr int kSliceTiles = Config::kWeightTiles / Config::kSlices;
  static constexpr int kSliceBytes = kSliceTiles * Weights::kTileBytes;
  using HaloRing = Ring<Config::kSlots, Halo<Config>::kSlotBytes>;
  using WeightRing = Ring<Config::kWeightSlots, (Config::kResident ? G::kStages : 1) * kSliceBytes>;

  // The three warpgroups share out the 168 registers that the launch bounds give each thread.
  static constexpr int kConsumerRegisters = sizeof(typename G::Accumulators) > 64 * sizeof(float) ? 232 : 224;
  static constexpr int kProducerRegisters = 3 * 168 - 2 * kConsumerRegisters;

  // Shared memory: the weights, two halo rings, two drains, and the barriers.
  static constexpr int kHalos = WeightRing::kBytes;
  static constexpr int kDrains = kHalos + 2 * HaloRing::kBytes;
  static constexpr int kBarriers = kDrains + 2 * Drain<Config, Pass>::kBytes;
  static constexpr int kLeadBarrier = kBarriers + 2 * HaloRing::kBarrierBytes + WeightRing::kBarrierBytes;
  static_assert(kLeadBarrier + 8 <= Config::kSharedBytes);
  static_assert(Config::kTeams == 2);
  static_assert(Config::kResident ? Config::kSlices == 1 && Config::kWeightSlots == 1
                                  : Config::kWeightSlots >= Config::kLead * Config::kSlices + 2);

 public:
  CONVFUSE_INLINE explicit HopperBlock(const Arguments& args)
      : args_(args), memory_(ptx::dynamic_shared_memory()), items_(ceil_div<Word>(args.grid.total, 2) * G::kJobs) {}

  CONVFUSE_INLINE void run(const TensorMap& map) const {
    if (threadIdx.x == 0) {
      for (int team = 0; team < 2; ++team) halo_ring(team).init(Loader::kProducers, 4);
      weight_ring().init(1, 8);
      ptx::init_barrier(memory_ + kLeadBarrier, 4);
      ptx::publish_barriers();
    }
    __syncthreads();
    const int warp = warp_index();
    if (warp >= 8) {
      ptx::release_registers<kProducerRegisters>();
      if (warp < 10 && (Loader::kProducers > 1 || ptx::elect_one())) produce_halos(warp - 8, map);
      if (warp == 10 && ptx::elect_one()) produce_weights();
    } else {
      ptx::claim_registers<kConsumerRegisters>();
      consume(warp / 4, warp % 4);
    }
  }

 private:
  CONVFUSE_INLINE HaloRing halo_ring(int team) const {
    return {memory_ + kHalos + team * HaloRing::kBytes, memory_ + kBarriers + team * HaloRing::kBarrierBytes};
  }
  CONVFUSE_INLINE WeightRing weight_ring() const {
    return {memory_, memory_ + kBarriers + 2 * HaloRing::kBarrierBytes};
  }

  CONVFUSE_INLINE void produce_halos(int team, const TensorMap& map) const {
    HaloRing ring = halo_ring(team);
    for (Word item = blockIdx.x; item < items_; item += gridDim.x) {
      const Tile tile = G::tile(args_, item, team);
#pragma unroll 1
      for (int stage = 0; stage < G::kStages; ++stage, ring.advance()) {
        ring.wait_until_empty();
        Loader::fill(args_, map, tile, stage, Halo<Config>(ring.buffer()), ring.full());
      }
    }
    Loader::finish();
  }

  // With resident weights the grid is a multiple of the jobs, so all of a block's items have the same one.
  CONVFUSE_INLINE void produce_weights() const {
    constexpr int kCopies = Config::kResident ? G::kStages : 1;
    WeightRing ring = weight_ring();
    for (Word item = blockIdx.x; item < items_; item += gridDim.x) {
      const float* source = Weights::packed(args_, G::tile(args_, item, 0), 0);
#pragma unroll 1
      for (int slice = 0; slice < G::kStages * Config::kSlices; slice += kCopies, ring.advance()) {
        ring.wait_until_empty();
        ptx::arrive_expecting(ring.full(), kCopies * kSliceBytes);
#pragma unroll 1
        for (int copy = 0; copy < kCopies; ++copy, source += kSliceTiles * Weights::kTileValues) {
          ptx::copy_bulk(ring.buffer() + copy * kSliceBytes, source, kSliceBytes, ring.full());
        }
      }
      if constexpr (Config::kResident) break;
    }
  }

  CONVFUSE_INLINE void consume(int team, int warp) const {
    HaloRing halos = halo_ring(team);
    WeightRing weights = weight_ring();
    if constexpr (Config::kResident) weights.wait_until_full();
    if (Config::kLead > 0 && team == 1) ptx::wait(memory_ + kLeadBarrier, 0);
    for (Word item = blockIdx.x; item < items_; item += gridDim.x) {
      const Tile tile = G::tile(args_, item, team);
      const FragmentReader<Config> reader(args_, tile, warp);
      typename G::Accumulators sums = {};
      SharedAddress slice_in_use = 0;  // its `empty` barrier
      pin(sums);
#pragma unroll 1
      for (int stage = 0; stage < G::kStages; ++stage) {
        multiply_stage(sums, reader, G::origin(tile, stage).shift, stage, halos, weights, slice_in_use);
        if constexpr (Config::kLead > 0) {
          const bool ahead = stage == Config::kLead - 1 && item == blockIdx.x && team == 0;
          ptx::arrive_if(memory_ + kLeadBarrier, ahead && lane_index() == 0);
        }
      }
      ptx::wait_for_products<0>();
      pin(sums);
      if constexpr (!Config::kResident) release(slice_in_use);
      const SharedAddress staging = memory_ + kDrains + team * Drain<Config, Pass>::kBytes;
      if (tile.exists) Drain<Config, Pass>(args_, tile, warp).run(sums, staging, team);
    }
  }

  // While one batch multiplies, the next is rounded and the one after it is loaded. Every batch has registers of its
  // own, and they are written again only a whole stage later: after a wait that covers their products.
  CONVFUSE_INLINE void multiply_stage(typename G::Accumulators& sums, const FragmentReader<Config>& reader, int shift,
                                      int stage, HaloRing& halos, WeightRing& weights,
                                      SharedAddress& slice_in_use) const {
    constexpr int kBatches = Config::kBatchCount;
    constexpr int kFragments = Config::kBatches[kBatches].fragment;
    const auto first_tap = Halo<Config>(halos.buffer()).at(0, 0, shift);
    float loaded[kFragments][4];
    Word rounded[kFragments][4];
    static constexpr auto kProducts = Config::kProducts;
    const auto load = [&]<int kBatch>() {
      constexpr int kBegin = Config::kBatches[kBatch].fragment, kEnd = Config::kBatches[kBatch + 1].fragment;
#pragma unroll
      for (int i = kBegin; i < kEnd; ++i) reader.load(loaded[i], i, first_tap);
    };
    halos.wait_until_full();
    load.template operator()<0>();
    unroll<0, kBatches>([&]<int kBatch>() {
      constexpr Batch kThis = Config::kBatches[kBatch], kNext = Config::kBatches[kBatch + 1];
      constexpr int kSlice = slice_of(kThis.product);
      constexpr bool kOpensSlice = !Config::kResident && slice_of(kThis.product - 1) != kSlice;
      constexpr bool kClosesSlice = !Config::kResident && slice_of(kNext.product) != kSlice;
#pragma unroll
      for (int i = kThis.fragment; i < kNext.fragment; ++i)
        round_fragment<typename Config::Element>(rounded[i], loaded[i]);
      if constexpr (kBatch + 1 < kBatches) {
        load.template operator()<kBatch + 1>();
      } else {
        release(halos.empty());
        halos.advance();
      }
      if constexpr (kOpensSlice) weights.wait_until_full();
      const ptx::Descriptor b = ptx::describe_weights(weights.buffer() + (Config::kResident ? stage * kSliceBytes : 0));
      ptx::fence_products();
#pragma unroll
      for (int i = kThis.product; i < kNext.product; ++i) {
        const Product product = kProducts[i];
        ptx::wgmma<Config::kBandColumns>(sums[product.row] + product.band * Config::kBandColumns / 2,
                                         rounded[product.fragment],
                                         b + product.tile % kSliceTiles * (Weights::kTileBytes / 16));
      }
      ptx::commit_products();
      // One batch would overwrite its own operands, and with two ptxas 13.0 serialises every product (C7513).
      ptx::wait_for_products<(kBatches > 2 ? 1 : 0)>();
      if constexpr (kOpensSlice) release(slice_in_use, kSlice > 0 || stage > 0);
      if constexpr (kClosesSlice) {
        slice_in_use = weights.empty();
        weights.advance();
      }
    });
  }

  static __device__ constexpr int slice_of(int product) {
    return product < 0 ? -1 : product / (kSliceTiles * Config::kRows);
  }

  static CONVFUSE_INLINE void pin(typename G::Accumulators& sums) {
#pragma unroll
    for (auto& row : sums) ptx::pin(row);
  }

  const Arguments& args_;
  SharedAddress memory_;
  Word items_;
};

}  // namespace convfuse::device

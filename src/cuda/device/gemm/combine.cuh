// A sum that is split: each block leaves its accumulators in the workspace, and a second kernel adds them up in the
// order of the splits and drains them. One of its warps takes one piece of one warp of the first.
#pragma once

#include "gemm/drains.cuh"

namespace convfuse::device::gemm {

// [item][warp][piece][quad][lane][4]
template <typename Config>
class SplitSums {
  static constexpr int kRowQuads = Config::kPieceChannels / 8, kQuads = Config::kRows * kRowQuads;
  static constexpr int kPieces = Config::kTileChannels / Config::kPieceChannels;
  static constexpr Offset kItemFloats = kWarps * kPieces * kQuads * 128;

 public:
  CONVFUSE_INLINE SplitSums(const Arguments& args, Word item, int warp)
      : own_(args.split_sums + item * kItemFloats + (warp * kPieces * kQuads * 32 + lane_index()) * 4) {}

  CONVFUSE_INLINE void store(const typename Geometry<Config>::Accumulators& sums) const {
#pragma unroll
    for (int n = 0; n < kPieces * kQuads; ++n) {
      const int piece = n / kQuads, row = n % kQuads / kRowQuads, quad = n % kRowQuads;
      ptx::store_if<4>(own_ + 128 * n, sums[row] + 4 * (piece * kRowQuads + quad), true);
    }
  }

  // Over this item and those of its other splits, which follow it.
  CONVFUSE_INLINE void add_up(Piece<Config>& sums, int piece) const {
#pragma unroll(16 / kQuads)
    for (int split = 0; split < Config::kSplits; ++split) {
#pragma unroll
      for (int n = 0; n < kQuads; ++n) {
        float quad[4];
        ptx::load_or_zero<4>(quad, own_ + split * kItemFloats + 128 * (piece * kQuads + n), true);
#pragma unroll
        for (int i = 0; i < 4; ++i) sums[n / kRowQuads][n % kRowQuads * 4 + i] += quad[i];
      }
    }
  }

 private:
  float* own_;
};

template <typename Config, typename Pass>
CONVFUSE_INLINE void combine(const Arguments& args) {
  using Drain = typename DrainFor<Config, Pass>::Type;
  Word index = grid_warp_index();
  const int warp = peel<Word>(index, kWarps);
  const int piece = peel<Word>(index, Config::kTileChannels / Config::kPieceChannels);
  const Word item = index * Config::kSplits;
  const Tile tile = Geometry<Config>::tile(args, item);
  const Outputs<Config> outputs(args, tile, warp);
  const int first_channel = piece * Config::kPieceChannels;
  if (!outputs.has_channel(first_channel)) return;
  typename Pass::Steps table;
  outputs.load(table, first_channel);
  Piece<Config> sums = {};
  SplitSums<Config>(args, item, warp).add_up(sums, piece);
  Drain(args, outputs, ptx::dynamic_shared_memory() + warp_index() * Drain::kBytes).finish(sums, first_channel, table);
}

}  // namespace convfuse::device::gemm

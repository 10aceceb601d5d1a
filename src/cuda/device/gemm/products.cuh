// The two ways to multiply a slice. Both take A from registers: ldmatrix lets each row of the product lie anywhere in
// the halo, so that strides, the ends of lines and of samples cost no product.
#pragma once

#include "gemm/geometry.cuh"
#include "ptx/memory.cuh"
#include "ptx/mma.cuh"
#include "ptx/wgmma.cuh"

namespace convfuse::device::gemm {

// Where one lane points ldmatrix.
template <typename Config>
class Fragments {
  using G = Geometry<Config>;

 public:
  using Step = Word[Config::kRows][4];

  CONVFUSE_INLINE explicit Fragments(int warp) {
#pragma unroll
    for (int row = 0; row < Config::kRows; ++row) {
      const Position at = G::position(warp * G::kWarpPositions + 16 * row + lane_index() % 16);
      offsets_[row] = ptx::opaque(G::first_tap(at) + lane_index() / 16 * 16);
    }
  }

  // `taps` is where the halo has the slice's first tap of the tile's first position.
  CONVFUSE_INLINE void load(Step& a, SharedAddress taps, int step) const {
#pragma unroll
    for (int row = 0; row < Config::kRows; ++row) {
      ptx::load_matrices<4>(a[row], taps + offsets_[row] + (step / G::kSteps * G::kTapBytes + step % G::kSteps * 32));
    }
  }

  static CONVFUSE_INLINE void prepare(Step& a) {
#pragma unroll
    for (Word(&fragment)[4] : a) G::Element::prepare(fragment);
  }

 private:
  int offsets_[Config::kRows];
};

template <typename Config>
struct WarpProducts {
  using G = Geometry<Config>;
  using Stored = typename G::Element::Stored;
  static constexpr bool kHopper = false;

  static CONVFUSE_INLINE void multiply(typename G::Accumulators& sums, const Fragments<Config>& fragments,
                                       SharedAddress taps, SharedAddress slice) {
    constexpr int kEighths = Config::kTileChannels / 8;
    const SharedAddress own = slice + lane_index() % (kEighths > 1 ? 32 : 16) * 16;
    static_assert(kEighths == 1 || kEighths % 2 == 0);
#pragma unroll
    for (int step = 0; step < G::kSliceSteps; ++step) {
      typename Fragments<Config>::Step a;
      fragments.load(a, taps, step);
      fragments.prepare(a);
#pragma unroll
      for (int eighth = 0; eighth < kEighths; eighth += 2) {
        Word b[4];
        ptx::load_matrices<(kEighths > 1 ? 4 : 2)>(b, own + (step * G::kStepBytes + 256 * eighth));
#pragma unroll
        for (int row = 0; row < Config::kRows; ++row) {
          ptx::mma<Stored>(sums[row] + 4 * eighth, a[row], b);
          if constexpr (kEighths > 1) ptx::mma<Stored>(sums[row] + 4 * eighth + 4, a[row], b + 2);
        }
      }
    }
  }
};

// A warpgroup waits for each batch of products before it loads the next one's fragments, so no register is ever touched
// while in use. Meanwhile the tensor cores work for the other warpgroup.
template <typename Config>
struct WarpgroupProducts {
  using G = Geometry<Config>;
  static constexpr bool kHopper = true;
  static constexpr int kBatch = ceil_div(G::kSliceSteps, ceil_div(G::kSliceSteps, 8 / Config::kRows));

  static CONVFUSE_INLINE void multiply(typename G::Accumulators& sums, const Fragments<Config>& fragments,
                                       SharedAddress taps, SharedAddress slice) {
    const ptx::Descriptor b = ptx::describe_weights(slice);
#pragma unroll
    for (int first = 0; first < G::kSliceSteps; first += kBatch) {
      typename Fragments<Config>::Step a[kBatch];
#pragma unroll
      for (int i = 0; i < kBatch && first + i < G::kSliceSteps; ++i) fragments.load(a[i], taps, first + i);
#pragma unroll
      for (int i = 0; i < kBatch && first + i < G::kSliceSteps; ++i) fragments.prepare(a[i]);
      pin(sums);
      ptx::fence_products();
#pragma unroll
      for (int n = 0; n < kBatch * Config::kRows && first + n / Config::kRows < G::kSliceSteps; ++n) {
        const int i = n / Config::kRows, row = n % Config::kRows;
        ptx::wgmma<Config::kTileChannels, typename G::Element::Stored>(sums[row], a[i][row],
                                                                       b + (first + i) * (G::kStepBytes / 16));
      }
      ptx::commit_products();
      ptx::wait_for_products<0>();
      pin(sums);
    }
  }

 private:
  static CONVFUSE_INLINE void pin(typename G::Accumulators& sums) {
#pragma unroll
    for (auto& row : sums) ptx::pin(row);
  }
};

}  // namespace convfuse::device::gemm

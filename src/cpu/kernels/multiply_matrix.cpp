// The product of a matrix of pixels and a panel of weights. Compiled once for each instruction set.
// Its register tiles are those of multiply.h. The panel stays in L1 while the pixels pass, and the next one is fetched
// a little in each round of the inner loop.
#include "cpu/kernels/finish_tile.h"
#include "cpu/kernels/tile_products.h"

namespace convfuse::cpu::CONVFUSE_ISA {
namespace {

constexpr int kRound = 4;             // terms
constexpr Index kWeightsAhead = 768;  // floats

// The lines of `MatrixProduct::coming`, spread over all rounds.
struct Stream {
  std::uintptr_t next;
  Index step;  // bytes

  CONVFUSE_INLINE void fetch() {
    __builtin_prefetch(reinterpret_cast<const void*>(next), 0, 2);
    next += step;
  }
};

template <int kPixels, int kVectors>
CONVFUSE_INLINE void expect_tile(const float* tensor, Index place, Index pitch) {
  unroll<kPixels>([&](auto /*p*/) CONVFUSE_LAMBDA {
    __asm__("" : "+r"(place));
    unroll<(kVectors * kLanes + kLineFloats - 1) / kLineFloats>(
        [&](auto line) CONVFUSE_LAMBDA { prefetch_ahead(tensor, place + line.value * kLineFloats); });
    place += pitch;
  });
}

template <int kPixels, int kVectors>
__attribute__((noinline)) void multiply_tiles(const MatrixProduct& job, Index pixel, Index tiles, Stream& coming) {
  constexpr Index kPanel = kVectors * kLanes;
  const Bounded bounded(job.to);
  Stream stream = coming;
  for (; tiles > 0; --tiles, pixel += kPixels) {
    if (job.prefetch != nullptr) prefetch_some(*job.prefetch);
    const Index place = pixel * job.to.output_row;
    expect_tile<kPixels, kVectors>(job.to.output, place + job.next_output, job.to.output_row);
    if (job.to.residual != nullptr)
      expect_tile<kPixels, kVectors>(job.to.residual, place + job.next_output, job.to.output_row);

    // Two addresses reach three pixels each.
    const float* inputs[(kPixels + 2) / 3];
    Index pitch = job.input_pixel * Index{sizeof(float)};
    unroll<(kPixels + 2) / 3>(
        [&](auto i) CONVFUSE_LAMBDA { inputs[i.value] = job.input + (pixel + 3 * i.value) * job.input_pixel; });
    const float* weights = job.weights;
    Tile<kPixels, kVectors> tile;
    const auto add_terms = [&](auto count) CONVFUSE_LAMBDA {
      for (const float*& input : inputs) __asm__("" : "+r"(input), "+r"(pitch));
      unroll<count.value>([&](auto k) CONVFUSE_LAMBDA {
        tile.add(weights + k.value * kPanel, [&](int p, int) CONVFUSE_LAMBDA {
          return splat(
              reinterpret_cast<const float*>(reinterpret_cast<const char*>(inputs[p / 3]) + p % 3 * pitch)[k.value]);
        });
      });
      unroll<(kPixels + 2) / 3>([&](auto i) CONVFUSE_LAMBDA { inputs[i.value] += count.value; });
      weights += count.value * kPanel;
    };
    const float* const end = weights + (job.depth & -kRound) * kPanel;
    while (weights != end) {
      if constexpr (2 * kPixels <= tile_pixels(kVectors)) {
        // So short a tile is the only one, and waits for its own weights.
        unroll<(kRound * kPanel + kLineFloats - 1) / kLineFloats>(
            [&](auto line) CONVFUSE_LAMBDA { prefetch_ahead(weights, kWeightsAhead + line.value * kLineFloats); });
      } else {
        stream.fetch();
      }
      add_terms(Constant<kRound>{});
    }
    for (Index left = job.depth & (kRound - 1); left > 0; --left) add_terms(Constant<1>{});

    if (job.earlier != nullptr) {
      add_pixels(tile, job.earlier + pixel * job.earlier_pixel, job.earlier_pixel, job.last_vector);
    }
    finish_tile(tile, job.to, bounded, 0, place, job.to.output_row, job.last_vector);
  }
  coming = stream;
}

}  // namespace

void multiply_matrix(const MatrixProduct& job) {
  with_constant<1, kMaxPanelVectors>(job.vectors, [&](auto vectors) {
    constexpr Index kMost = tile_pixels(vectors.value);
    const Index tiles = (job.pixels + kMost - 1) / kMost;
    const Index bytes = smaller(kRound * vectors.value * kLanes / tiles + 1, kLineFloats) * Index{sizeof(float)};
    Stream coming{.next = reinterpret_cast<std::uintptr_t>(job.coming != nullptr ? job.coming : job.weights),
                  .step = job.coming != nullptr ? bytes : 0};
    for_tiles<vectors.value>(job.pixels, [&](auto height, Index first, Index count) {
      multiply_tiles<height.value, decltype(vectors)::value>(job, first, count, coming);
    });
  });
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

// Products with output channels in the lanes: a register tile is some pixels by a panel of one to three vectors.
// Inputs are broadcast, so their layout, stride and dilation are only offsets.
// AVX2 registers: 6 x 2 accumulators + 2 weights + 1 input = 15 of 16, or 4 x 3 + 3 + 1 = 16.
#pragma once

#include "cpu/kernels/simd.h"

namespace convfuse::cpu::CONVFUSE_ISA {

// Eight at most, because each pixel also takes an address register.
consteval int tile_pixels(int vectors) {
  const int fit = (kRegisters - 1 - vectors) / vectors;
  return fit < 8 ? fit : 8;
}

template <int kPixels, int kVectors>
struct Tile {
  Vec sums[kPixels][kVectors] = {};

  // Adds input(pixel) times a row of weights to each pixel.
  template <typename Input>
  CONVFUSE_INLINE void add(const float* weights, Input input) {
    Vec row[kVectors];
    unroll<kVectors>([&](auto v) CONVFUSE_LAMBDA { row[v.value] = in_register(load(weights + v.value * kLanes)); });
    unroll<kPixels>([&](auto p) CONVFUSE_LAMBDA {
      unroll<kVectors>([&](auto v)
                           CONVFUSE_LAMBDA { sums[p.value][v.value] += input(p.value, v.value) * row[v.value]; });
    });
  }

  // Earlier sums join at the end, so that rounding error grows with the length of one call, not of the whole sum.
  template <typename Place>
  CONVFUSE_INLINE void finish(bool accumulate, Place place) {
    unroll<kPixels>([&](auto p) CONVFUSE_LAMBDA {
      float* to = place(p.value);
      unroll<kVectors>([&](auto v) CONVFUSE_LAMBDA {
        const Vec sum = sums[p.value][v.value];
        store(to + v.value * kLanes, accumulate ? sum + load(to + v.value * kLanes) : sum);
      });
    });
  }
};

// Covers `count` pixels with the fewest tiles, of nearly equal height: a short tile would leave multipliers idle.
// Calls `body(Constant<height>, first, tiles)` for each of the two heights.
template <int kVectors, typename Body>
CONVFUSE_INLINE void for_tiles(Index count, Body body) {
  constexpr int kMost = tile_pixels(kVectors);
  const Index tiles = (count + kMost - 1) / kMost;
  const Index height = (count + tiles - 1) / tiles;
  const Index tall = count - (height - 1) * tiles;
  with_constant<1, kMost>(height, [&](auto pixels) CONVFUSE_LAMBDA {
    body(pixels, 0, tall);
    if constexpr (pixels.value > 1) {
      if (tall < tiles) body(Constant<pixels.value - 1>{}, tall * height, tiles - tall);
    }
  });
}

template <int kPixels, int kVectors, bool kDepthwise>
__attribute__((noinline)) void multiply_pixel_tiles(const PixelProduct& job, const Pixel* pixels, Index tiles) {
  for (; tiles > 0; --tiles, pixels += kPixels) {
    prefetch_some(*job.prefetch);
    const float* inputs[kPixels];
    unroll<kPixels>([&](auto p) CONVFUSE_LAMBDA { inputs[p.value] = job.input + pixels[p.value].input; });
    Tile<kPixels, kVectors> tile;
    for (const Terms* terms = job.terms; terms != job.terms + job.term_count; ++terms) {
      const float* weights = job.weights + terms->weight * (kVectors * kLanes);
      Index i = terms->input;
      if constexpr (kDepthwise) {
        tile.add(weights, [&](int p, int v) CONVFUSE_LAMBDA { return load(inputs[p] + i + v * kLanes); });
      } else {
        const Index end = i + terms->length;
        do {
          tile.add(weights, [&](int p, int) CONVFUSE_LAMBDA { return splat(inputs[p][i]); });
          weights += kVectors * kLanes;
        } while (++i != end);
      }
    }
    tile.finish(job.accumulate, [&](int p) CONVFUSE_LAMBDA { return job.output + pixels[p].output; });
  }
}

template <bool kDepthwise>
void multiply_pixels(const PixelProduct& job) {
  with_constant<1, kMaxPanelVectors>(job.vectors, [&](auto vectors) {
    for_tiles<vectors.value>(job.pixel_count, [&](auto height, Index first, Index tiles) {
      multiply_pixel_tiles<height.value, decltype(vectors)::value, kDepthwise>(job, job.pixels + first, tiles);
    });
  });
}

template <int kPixels, int kVectors>
__attribute__((noinline)) void multiply_point_tiles(const PointProduct& job, Index point, Index first, Index tiles) {
  constexpr Index kPanel = kVectors * kLanes;
  constexpr Index kWeightsAhead = 512;
  const Index pitch = job.input_tile;
  const float* input = job.input + point * job.input_point + first * pitch;
  float* output = job.output + point * job.output_point + first * kPanel;
  for (; tiles > 0; --tiles, input += kPixels * pitch, output += kPixels * kPanel) {
    prefetch_some(*job.prefetch);
    const float* weights = job.weights + point * job.weight_point;
    const float* coming = input + kPixels * pitch;
    Tile<kPixels, kVectors> tile;
    const auto step = [&](const float* from) CONVFUSE_LAMBDA {
      tile.add(weights, [&](int p, int) CONVFUSE_LAMBDA { return splat(from[p * pitch]); });
      weights += kPanel;
    };
    const float* from = input;
    for (const float* end = input + (job.depth & ~1); from != end; from += 2, coming += 2 * kPixels) {
      unroll<(2 * kPanel + kLineFloats - 1) / kLineFloats>(
          [&](auto line) CONVFUSE_LAMBDA { prefetch_ahead(weights, kWeightsAhead + line.value * kLineFloats); });
      __builtin_prefetch(coming);
      step(from);
      step(from + 1);
    }
    if (job.depth % 2 != 0) step(from);
    tile.finish(job.accumulate, [&](int p) CONVFUSE_LAMBDA { return output + p * kPanel; });
  }
}

inline void multiply_points(const PointProduct& job) {
  with_constant<1, kMaxPanelVectors>(job.vectors, [&](auto vectors) {
    for (Index point = 0; point < job.points; ++point) {
      for_tiles<vectors.value>(job.tiles, [&](auto height, Index first, Index tiles) {
        multiply_point_tiles<height.value, decltype(vectors)::value>(job, point, first, tiles);
      });
    }
  });
}

inline float spin(Index rounds) {
  Vec sums[kSpinChains];
  unroll<kSpinChains>([&](auto i) CONVFUSE_LAMBDA { sums[i.value] = splat(i.value + 2); });
  for (Index round = 0; round < rounds; ++round) {
    unroll<kSpinChains>([&](auto i) CONVFUSE_LAMBDA { sums[i.value] = sums[i.value] * 0.999F + 0.001F; });
  }
  Vec total = {};
  unroll<kSpinChains>([&](auto i) CONVFUSE_LAMBDA { total += sums[i.value]; });
  float result = 0;
  for (int lane = 0; lane < kLanes; ++lane) result += total[lane];
  return result;
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

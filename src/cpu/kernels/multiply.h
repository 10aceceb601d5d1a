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

// For two rows of weights. The first tile of a product finds them in the shared cache at best.
template <Index kPanel>
CONVFUSE_INLINE void prefetch_weights(const float* weights) {
  constexpr Index kAhead = 512;
  unroll<(2 * kPanel + kLineFloats - 1) / kLineFloats>(
      [&](auto line) CONVFUSE_LAMBDA { prefetch_ahead(weights, kAhead + line.value * kLineFloats); });
}

// Fetches the weights that follow those in use, a little in each round of a product's innermost loop, at the pace at
// which all its tiles together use them up. Memory keeps up only with requests that are spread this evenly.
// `kLocality` is that of __builtin_prefetch.
template <int kLocality>
class WeightFetcher {
 public:
  // It covers `floats` in so many rounds, beginning `distance` after `weights`.
  CONVFUSE_INLINE WeightFetcher(const float* weights, Index distance, Index floats, Index rounds)
      : next_(reinterpret_cast<std::uintptr_t>(weights) + distance * sizeof(float)),
        step_(rounds == 0 ? 0 : (floats * sizeof(float) + rounds - 1) / rounds) {}

  // Asks for so many lines, of which all but the first only matter where few tiles share the weights.
  template <int kLines = 1>
  CONVFUSE_INLINE void round() {
    unroll<kLines>([&](auto line) CONVFUSE_LAMBDA {
      __builtin_prefetch(reinterpret_cast<const void*>(next_ + line.value * kLineFloats * sizeof(float)), 0, kLocality);
    });
    next_ += step_;
  }

 private:
  std::uintptr_t next_;
  std::uintptr_t step_;
};

struct NoFetcher {
  CONVFUSE_INLINE void round() const {}
};

template <int kPixels, int kVectors>
struct Tile {
  Vec sums[kPixels][kVectors] = {};

  // Adds input(pixel) times a row of weights to each pixel.
  template <typename Input>
  CONVFUSE_INLINE void add(const float* weights, Input input) {
    Vec row[kVectors];
    unroll<kVectors>([&](auto v) CONVFUSE_LAMBDA { row[v.value] = in_register(load(weights + v.value * kLanes)); });
    unroll<kPixels>([&](auto p) CONVFUSE_LAMBDA {
      unroll<kVectors>([&](auto v) CONVFUSE_LAMBDA {
        sums[p.value][v.value] = multiply_add(input(p.value, v.value), row[v.value], sums[p.value][v.value]);
      });
    });
  }

  // Adds inputs[pixel][i] times the next row of weights, for each i in [i, end).
  template <typename Fetcher = NoFetcher>
  CONVFUSE_INLINE void add_run(const float* weights, const float* const (&inputs)[kPixels], Index i, Index end,
                               Fetcher&& fetcher = {}) {
    constexpr Index kPanel = kVectors * kLanes;
    const auto step = [&](Index ahead) CONVFUSE_LAMBDA {
      add(weights + ahead * kPanel, [&](int p, int) CONVFUSE_LAMBDA { return splat(inputs[p][i + ahead]); });
    };
    for (; i < end - 1; i += 2, weights += 2 * kPanel) {
      __asm__("" : "+r"(i));  // one index for all pixels
      prefetch_weights<kPanel>(weights);
      fetcher.round();
      step(0);
      step(1);
    }
    if (i < end) step(0);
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

template <int kVectors>
CONVFUSE_INLINE Index count_tiles(Index pixels) {
  return (pixels + tile_pixels(kVectors) - 1) / tile_pixels(kVectors);
}

// Covers `count` pixels with the fewest tiles, of nearly equal height: a short tile would leave multipliers idle.
// Calls `body(Constant<height>, first, tiles)` for each of the two heights.
template <int kVectors, typename Body>
CONVFUSE_INLINE void for_tiles(Index count, Body body) {
  constexpr int kMost = tile_pixels(kVectors);
  const Index tiles = count_tiles<kVectors>(count);
  const Index height = (count + tiles - 1) / tiles;
  const Index tall = count - (height - 1) * tiles;
  with_constant<1, kMost>(height, [&](auto pixels) CONVFUSE_LAMBDA {
    body(pixels, 0, tall);
    if constexpr (pixels.value > 1) {
      if (tall < tiles) body(Constant<pixels.value - 1>{}, tall * height, tiles - tall);
    }
  });
}

template <int kPixels>
CONVFUSE_INLINE void find_inputs(const PixelProduct& job, const Pixel* pixels, const float* (&inputs)[kPixels]) {
  unroll<kPixels>([&](auto p) CONVFUSE_LAMBDA {
    inputs[p.value] = job.input + pixels[p.value].input;
    __asm__("" : "+r"(inputs[p.value]));
  });
}

// Asks for the lines that `finish_pixels` will touch.
template <int kPixels, int kVectors>
CONVFUSE_INLINE void expect_pixels(const Store& store, const Pixel* pixels, Index lane) {
  unroll<kPixels>([&](auto p) CONVFUSE_LAMBDA {
    unroll<(kVectors * kLanes + kLineFloats - 1) / kLineFloats>([&](auto line) CONVFUSE_LAMBDA {
      const Index place = pixels[p.value].output + lane + line.value * kLineFloats;
      prefetch_ahead(store.output, place);
      if (store.residual != nullptr) prefetch_ahead(store.residual, place);
    });
  });
}

template <int kPixels, int kVectors>
CONVFUSE_INLINE void finish_pixels(Tile<kPixels, kVectors>& tile, const PixelProduct& job, const Pixel* pixels,
                                   Index lane) {
  if (job.store != nullptr) {
    const Store& to = *job.store;
    unroll<kVectors>([&](auto v) CONVFUSE_LAMBDA {
      const Index channel = lane + v.value * kLanes;
      unroll<kPixels>([&](auto p) CONVFUSE_LAMBDA {
        Vec value = tile.sums[p.value][v.value] * load(to.scale + channel) + load(to.shift + channel);
        if (to.residual != nullptr) value += load(to.residual + pixels[p.value].output + channel);
        tile.sums[p.value][v.value] = at_most(at_least(value, splat(to.low)), splat(to.high));
      });
    });
  }
  tile.finish(job.accumulate, [&](int p) CONVFUSE_LAMBDA { return job.output + pixels[p].output + lane; });
}

template <int kPixels, int kVectors>
__attribute__((noinline)) void multiply_pixel_tiles(const PixelProduct& job, const Pixel* pixels, Index tiles,
                                                    WeightFetcher<2>& shared) {
  constexpr Index kPanel = kVectors * kLanes;
  WeightFetcher<2> fetcher = shared;
  for (; tiles > 0; --tiles, pixels += kPixels) {
    prefetch_some(*job.prefetch);
    if (job.store != nullptr && tiles > 2) expect_pixels<kPixels, kVectors>(*job.store, pixels + 2 * kPixels, 0);
    const float* inputs[kPixels];
    find_inputs(job, pixels, inputs);
    Tile<kPixels, kVectors> tile;
    for (const Terms* terms = job.terms; terms != job.terms + job.term_count; ++terms) {
      tile.add_run(job.weights + terms->weight * kPanel, inputs, terms->input, terms->input + terms->length, fetcher);
    }
    finish_pixels(tile, job, pixels, 0);
  }
  shared = fetcher;
}

inline void multiply_pixels(const PixelProduct& job) {
  Index rows = 0;
  Index end = 0;
  for (const Terms* terms = job.terms; terms != job.terms + job.term_count; ++terms) {
    rows += terms->length;
    end = terms->weight + terms->length;
  }
  with_constant<1, kMaxPanelVectors>(job.vectors, [&](auto vectors) {
    constexpr int kVectors = vectors.value;
    WeightFetcher<2> fetcher(job.weights, end * kVectors * kLanes, rows * kVectors * kLanes,
                             rows / 2 * count_tiles<kVectors>(job.pixel_count));
    for_tiles<kVectors>(job.pixel_count, [&](auto height, Index first, Index tiles) {
      multiply_pixel_tiles<height.value, kVectors>(job, job.pixels + first, tiles, fetcher);
    });
  });
}

// A tile goes through all channels before the next begins, so a channels-last input is read in order.
template <int kPixels>
__attribute__((noinline)) void multiply_depthwise_tiles(const PixelProduct& job, const Pixel* pixels, Index tiles) {
  const Index width = job.vectors * kLanes;
  for (; tiles > 0; --tiles, pixels += kPixels) {
    const float* inputs[kPixels];
    find_inputs(job, pixels, inputs);
    for (Index lane = 0; lane < width; lane += kLanes) {
      prefetch_some(*job.prefetch);
      if (job.store != nullptr && tiles > 1 && lane % kLineFloats == 0)
        expect_pixels<kPixels, 1>(*job.store, pixels + kPixels, lane);
      Tile<kPixels, 1> tile;
      for (const Terms* terms = job.terms; terms != job.terms + job.term_count; ++terms) {
        Index i = terms->input + lane;
        __asm__("" : "+r"(i));
        tile.add(job.weights + terms->weight * width + lane,
                 [&](int p, int) CONVFUSE_LAMBDA { return load(inputs[p] + i); });
      }
      finish_pixels(tile, job, pixels, lane);
    }
  }
}

inline void multiply_depthwise(const PixelProduct& job) {
  for_tiles<1>(job.pixel_count, [&](auto height, Index first, Index tiles) {
    multiply_depthwise_tiles<height.value>(job, job.pixels + first, tiles);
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

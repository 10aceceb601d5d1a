// The products of a transform: for each point, evenly spaced tiles times that point's weights.
#pragma once

#include "cpu/kernels/multiply.h"

namespace convfuse::cpu::CONVFUSE_ISA {

// Some points, and in each some register tiles.
struct PointRange {
  Index first_point;
  Index points;
  Index first_tile;
  Index register_tiles;
};

template <int kPixels, int kVectors>
__attribute__((noinline)) void multiply_point_tiles(const PointProduct& job, PointRange range,
                                                    WeightFetcher<3>& shared) {
  constexpr Index kPanel = kVectors * kLanes;
  const Index pitch = job.input_tile;
  WeightFetcher<3> fetcher = shared;
  for (Index point = range.first_point; point < range.first_point + range.points; ++point) {
    const float* input = job.input + point * job.input_point + range.first_tile * pitch;
    float* output = job.output + point * job.output_point + range.first_tile * kPanel;
    for (Index left = range.register_tiles; left > 0; --left, input += kPixels * pitch, output += kPixels * kPanel) {
      prefetch_some(*job.prefetch);
      const float* weights = job.weights + point * job.weight_point;
      Tile<kPixels, kVectors> tile;
      const auto step = [&](const float* from) CONVFUSE_LAMBDA {
        tile.add(weights, [&](int p, int) CONVFUSE_LAMBDA { return splat(from[p * pitch]); });
        weights += kPanel;
      };
      const float* run = input;
      Index runs = job.runs;
      do {
        const float* from = run;
        const float* coming = from + kPixels * pitch;
        for (const float* end = from + (job.depth & ~1); from != end; from += 2, coming += 2 * kPixels) {
          __builtin_prefetch(coming);
          fetcher.round<(kPanel + kLineFloats - 1) / kLineFloats>();
          step(from);
          step(from + 1);
        }
        if (job.depth % 2 != 0) step(from);
        run += job.input_run;
      } while (--runs > 0);
      tile.finish(job.accumulate, [&](int p) CONVFUSE_LAMBDA { return output + p * kPanel; });
    }
  }
  shared = fetcher;
}

inline void multiply_points(const PointProduct& job) {
  constexpr Index kLead = 1024;      // floats of weights that are on their way, beyond those of the next point
  constexpr Index kShallowSum = 32;  // up to here a call costs more than reading the weights for each height of tile
  const Index at_once = job.runs * job.depth <= kShallowSum ? job.points : 1;
  const Index rounds = job.depth / 2 * job.runs;
  with_constant<1, kMaxPanelVectors>(job.vectors, [&](auto vectors) {
    constexpr int kVectors = vectors.value;
    WeightFetcher<3> fetcher(job.weights, job.weight_point + kLead, job.weight_point,
                             rounds * count_tiles<kVectors>(job.tiles));
    for (Index point = 0; point < job.points; point += at_once) {
      for_tiles<kVectors>(job.tiles, [&](auto height, Index first, Index tiles) {
        multiply_point_tiles<height.value, kVectors>(job, {point, at_once, first, tiles}, fetcher);
      });
    }
  });
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

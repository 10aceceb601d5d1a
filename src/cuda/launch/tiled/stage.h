// The unrolled work of one stage, as the tables that device/tile.cuh and device/pack.cuh describe.
#pragma once

#include <compare>
#include <vector>

#include "cuda/launch/tiled/tiling.h"

namespace convfuse::cuda {

struct Fragment {
  Index row = 0;
  Index offset = 0;
  Index fold = 0;
  auto operator<=>(const Fragment&) const = default;
};

struct Product {
  Index fragment = 0;
  Index tile = 0;
  Index row = 0;
  Index band = 0;
};

struct Batch {
  Index fragment = 0;
  Index product = 0;
};

struct WeightSource {
  Index channel = 0;
  Index offset = 0;
};

struct Stage {
  std::vector<Fragment> fragments;
  std::vector<Product> products;
  std::vector<Batch> batches;  // and then the ends of the fragments and the products
  std::vector<WeightSource> weight_sources;
  std::vector<Index> folded_offsets;  // into the halo, for each value of k
  Index folded_taps = 0;              // the values of k that are not padding

  Stage(const Layer& problem, const Tiling& tiling);
};

}  // namespace convfuse::cuda

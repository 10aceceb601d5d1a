// Takes a block's staged inputs to one panel's results: a transform, a product for each point, and a transform back.
#pragma once

#include <memory>

#include "cpu/transform/tile_transform.h"
#include "cpu/transform/tiling.h"

namespace convfuse::cpu {

class TileProducts {
 public:
  // A block, and the scratch memory of its worker.
  struct Work {
    const TiledBlock& geometry;
    Index samples;
    std::byte* scratch;
  };

  // Tile by tile, or row by row if the plan says so.
  static std::unique_ptr<const TileProducts> make(const Tiling& tiling, const Target& target, BufferMap& scratch);
  virtual ~TileProducts() = default;

  // The staged columns to transform at a time, so that they are still in the cache afterwards. Whole vectors.
  [[nodiscard]] virtual Index strip() const = 0;
  // Of the tiles that begin in some staged columns.
  virtual void transform_inputs(const Work& work, const StagedPart& part, Share columns) const = 0;
  // Of all phases, apart from those whose weights are zero.
  [[nodiscard]] virtual Index multiplied_points() const = 0;
  // The job has the weights of one phase and chunk, their vectors and the prefetches. The chunks come in order, and the
  // last writes that phase's `results`, which are [sample][result][the panels' full width].
  virtual void multiply(const Work& work, PointProduct job, Index phase, Index chunk, float* results) const = 0;
};

}  // namespace convfuse::cpu

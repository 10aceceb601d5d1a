// Sums some or all outputs of a transform's block directly, with the direct algorithm's product, into its results.
#pragma once

#include "cpu/transform/screen.h"
#include "cpu/transform/weights.h"

namespace convfuse::cpu {

class DirectTiles {
 public:
  enum class Scope : std::uint8_t {
    kNone,
    kMarked,  // the rest keep the transform's results
    kAllButNan,
    kAll,  // whatever the screen found, which not every worker that takes a part of the block has run
  };

  // One block, and what has been prepared for it. Its panels share that.
  struct Job {
    Block block;
    TiledBlock geometry;
    Findings findings;
    bool sums_all = false;  // so few outputs could keep a transform's result that it is quicker to sum them too
    bool staged = false;
    Scope listed = Scope::kNone;
  };

  DirectTiles(const Tiling& tiling, const Kernels& kernels, const WeightTransform& weights, BufferMap& scratch);

  // Where a part of the block is read from. `compute` stages them all, unless the job says that they are there.
  [[nodiscard]] float* staged(Index chunk, Index sample, std::byte* scratch) const {
    return staged_.in(scratch) + chunk * chunk_pitch_ + sample * tiling_.stager.floats();
  }
  void take_findings(Job& job, const Findings& findings) const;
  // `panel` names the output channels. Results are [sample][result][panel's full width].
  void compute(Worker& worker, Job& job, Scope scope, WeightSlice panel, float* results) const;

 private:
  void fill(const Job& job, Scope scope, float* results) const;
  void stage(Worker& worker, const Job& job) const;
  void list_pixels(const Job& job, Scope scope, std::byte* scratch) const;
  void multiply(const PixelProduct& product, const TilePhase& phase, Index channels, Terms* terms) const;

  const Tiling& tiling_;
  const Kernels& kernels_;
  const WeightTransform& weights_;
  Index width_;
  Index chunk_pitch_;
  double tile_cost_ = 0;  // of a tile's products and results, in direct sums of one output
  Slot<float> staged_;    // [chunk][sample]
  Slot<Pixel> pixels_;    // phase after phase
  Slot<Index> counts_;    // by phase
  Slot<Terms> terms_;
};

}  // namespace convfuse::cpu

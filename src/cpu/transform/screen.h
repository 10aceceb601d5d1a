// Finds the outputs of a block that a transform would get wrong.
//
// A transform's rounding error follows all the inputs of a tile, and a NaN or an infinity spreads over it. The measure
// here is energy: the sum of the squares of some pixels' channels. An output keeps the transform's result if the
// pixels that its own taps reach hold a fair share of its tile's energy.
#pragma once

#include <cstdint>

#include "cpu/transform/tiling.h"

namespace convfuse::cpu {

// What to do about one pixel of results.
enum class Mark : std::uint8_t {
  kKeep = 0,
  kSum = 1,   // sum it directly
  kZero = 2,  // all its inputs are zero
  kNan = 3,   // one of its inputs is NaN
};

struct Findings {
  const Mark* marks = nullptr;  // [sample][result]; null if all are kept
  Index sums = 0;
  Index zeros = 0;
  Index nans = 0;
  // The tile with the most energy, of those whose energy is in range; null if there is none.
  const TilePlace* loudest = nullptr;
  Index loudest_sample = 0;
};

class Screen {
 public:
  Screen(const Tiling& tiling, const Kernels& kernels, BufferMap& scratch);

  // Takes all columns of each chunk in turn, in whole vectors. It reads up to kMaxLanes pixels past the last.
  void measure(const StagedPart& part, Share columns, std::byte* scratch) const;
  [[nodiscard]] Findings judge(const TiledBlock& block, Index samples, std::byte* scratch) const;
  // Whether the weights are finite, and too small to overflow a transform, to judge by the results of the loudest tile.
  // Results are [sample][result][pitch].
  [[nodiscard]] bool weights_in_range(const Findings& findings, const float* results, Index pitch,
                                      Index channels) const;

 private:
  // Windows of a map that begin `stride` elements apart, and have `terms` elements that are `step` apart.
  struct Windows {
    Triple count;
    Triple stride;
    Triple terms;
    Triple step;
  };
  // Phases that have the same taps.
  struct Family {
    std::vector<const TilePhase*> phases;
    float share = 0;  // of a tile's energy, that an output must reach
  };

  void fold(void (*kernel)(const WindowFold&), const Windows& windows, Index samples, const float* from,
            float* to) const;
  void mark_tile(const TilePlace& tile, const Family& family, const float* own, float needed, Mark* marks,
                 Findings& findings) const;

  const Tiling& tiling_;
  const Kernels& kernels_;
  std::vector<Family> families_;
  // A map has a value for each staged pixel of each sample. That of a window stands at the window's first pixel.
  Triple pitches_ = {};
  Triple element_steps_ = {};  // within a lattice
  Triple position_steps_ = {};
  Index sample_pitch_ = 0;
  Slot<float> pixel_energy_;
  Slot<float> tile_energy_;
  Slot<float> own_energy_;    // of each output
  Slot<float> least_energy_;  // of any output of each tile
  Slot<Mark> marks_;
};

}  // namespace convfuse::cpu

// How a tiling moves its data between global and shared memory.
#pragma once

#include "cuda/launch/tiled/tiling.h"

namespace convfuse::cuda {

// device::CopyLanes, with what each thread then does in a stage.
struct CopyLanes {
  Index columns = 1;
  Index channels = 1;
  Index lines = 1;
  Index line_rounds = 0;
  Index copies = 0;  // in a line

  // One warp's instructions, and the cycles that it needs for them.
  [[nodiscard]] double instructions() const;
  [[nodiscard]] double cycles() const;
};

struct Access {
  int load_vector = 1;
  bool channels_adjacent = false;
  bool ragged_rows = false;  // the last vector of an input row is only partly inside it
  CopyLanes lanes;
  std::array<Index, 2> box_lines = {};  // of the halo that one TMA copy brings, in depth and height; 0 without TMA
  int store_vector = 1;
  bool aligns_rows = false;

  // `aligned` says that the input and the output begin at multiples of 16 bytes.
  Access(const Layer& problem, const Tiling& tiling, bool aligned);
  [[nodiscard]] bool tma() const { return box_lines[0] > 0; }

 private:
  void choose_loads(const Layer& problem, const Tiling& tiling, bool aligned);
  void choose_stores(const Layer& problem, const Tiling& tiling, bool aligned);
};

}  // namespace convfuse::cuda

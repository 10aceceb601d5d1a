// The positions of one tile, and the halo that their taps read.
#pragma once

#include <array>
#include <vector>

#include "cuda/launch/gemm/frame.h"

namespace convfuse::cuda::gemm {

inline constexpr Index kWarps = 8;  // that multiply

struct Box {
  Index rows = 1;  // of 16 positions, in a warp
  std::array<Index, 3> sizes = {};
  Index samples = 1;
  Index pitch = 0;  // rows of the product for each sample
  std::array<Index, 3> lines = {};
  std::array<Index, 3> line_steps = {};
  std::array<Index, 3> counts = {};  // boxes in a sample
  Index tiles = 0;                   // in the batch

  Box(const Frame& frame, const Fold& fold, Index warp_rows, std::array<Index, 3> extents);

  [[nodiscard]] Index warp_positions() const { return 16 * rows; }
  [[nodiscard]] Index positions() const { return kWarps * warp_positions(); }
  [[nodiscard]] Index halo_lines() const { return samples * lines[0] * lines[1]; }
  [[nodiscard]] Index halo_rows() const { return halo_lines() * lines[2]; }
};

// The bytes of L2's sectors that one halo asks for, for each value of k.
double loaded_bytes(const Frame& frame, const Fold& fold, const Box& box);

// For an aligned output with its channels first: how many neighbours in a box can be stored at once, and how many
// bytes of sectors a warp asks for over those that it stores.
Index row_vector(const Frame& frame, const Box& box);
double row_waste(const Frame& frame, const Box& box);

// The one that wastes fewest products, and the one that moves fewest bytes. Their offsets fit in an int.
std::vector<Box> good_boxes(const Frame& frame, const Fold& fold, Index rows);

}  // namespace convfuse::cuda::gemm

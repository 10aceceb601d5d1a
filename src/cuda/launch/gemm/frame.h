// A layer as one matrix product: the choices that do not depend on a tile. device/gemm/geometry.cuh has the terms.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "cuda/launch/layer.h"

namespace convfuse::cuda::gemm {

inline constexpr Index kVectorBytes = 16;
inline constexpr Index kSectorBytes = 32;

// Empty if the family takes the layer.
std::string refusal(const Layer& problem);

struct Frame {
  const Layer* problem;
  std::array<Axis, 3> axes;  // with the merged ones in the width
  int merged_axes = 1;
  bool tells_samples_apart = false;  // the epilogue does, so a warp must stay in one sample
  bool reads_pixels = false;         // an operand is addressed by depth, height and width
  bool channels_first = false;       // the output is stored, and its channels are not adjacent

  explicit Frame(const Layer& layer);

  [[nodiscard]] Index element_bytes() const { return bytes_of(problem->factor_type); }
  [[nodiscard]] Index vector() const { return kVectorBytes / element_bytes(); }
  [[nodiscard]] Index step() const { return 2 * vector(); }  // the k of one product
};

// Whether some tap of a position that exists may lie outside the input.
bool is_padded(const Axis& axis);

// The axes whose taps are part of k.
struct Fold {
  std::array<bool, 3> axes = {};
  Index depth = 0;  // all of k
  Index halo_taps = 1;
  double mean_taps = 1;  // of those, over all residues
  bool channels_innermost = false;
  bool shares_taps = false;  // the values of a vector differ only in their channel
  Index adjacent = 1;        // values of k that follow each other in the input
  Index aligned_run = 1;     // of those, that one load may take from an aligned input

  Fold(const Frame& frame, std::array<bool, 3> folded);
  [[nodiscard]] bool any() const { return axes[0] || axes[1] || axes[2]; }
};

// None, the outer axes, whose taps make a halo grow most, and with few channels also the width.
std::vector<Fold> ways_to_fold(const Frame& frame);

}  // namespace convfuse::cuda::gemm

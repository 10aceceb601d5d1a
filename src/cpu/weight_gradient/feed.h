// Takes the tiles of one factor to their points.
#pragma once

#include <vector>

#include "cpu/machine/buffers.h"
#include "cpu/machine/shares.h"
#include "cpu/transform/tile_transform.h"
#include "cpu/weight_gradient/staging.h"
#include "cpu/weight_gradient/tiles.h"

namespace convfuse::cpu::gradient {

// The points of a chunk are [point][tile][piece][channel].
struct PointLayout {
  Index point_step = 0;
  Index tile_step = 0;
  Index piece_step = 0;
};

// The steps along the three axes that may have a transform, for elements that are `pitch` apart in row-major order.
constexpr Triple row_major(const PerAxis& sizes, Index pitch) {
  return {sizes[2] * sizes[3] * pitch, sizes[3] * pitch, pitch};
}

// A tile is transformed from where it lies if it is inside a channels-last factor, and is staged first if not.
// A channels-first factor is staged a strip of tiles at a time, which is long enough to transpose.
class Feed {
 public:
  enum class Role : std::uint8_t { kPlain, kShifted };

  // For at most `channels`.
  Feed(const Correlation& problem, const Tiles& tiles, Role role, const Machine& machine, Index channels,
       const PointLayout& points, BufferMap& scratch);

  // For a vector of one tile's channels, with all its pieces.
  static double cycles(const Correlation& problem, const Tiles& tiles, Role role, const Machine& machine);

  // `buffer` is for the TileTransform.
  void transform(const Source& source, Share tiles, float* to, float* buffer, std::byte* scratch) const;
  void list_lines(const Source& source, Share tiles, Lines& lines) const;

 private:
  [[nodiscard]] Index first_element(int axis, Index tile) const {
    return tiles_.axes[axis].first_position(tile) * stride_[axis] - padding_[axis];
  }
  template <typename Body>
  void for_each_row(Share tiles, Body body) const;
  [[nodiscard]] Box strip(const PerAxis& index, Index tiles, const PerAxis& piece) const;

  const Kernels* kernels_;
  Tiles tiles_;
  PointLayout points_;
  PerAxis stride_ = {1, 1, 1, 1};
  PerAxis padding_ = {};
  Box tile_;                     // but for its place
  std::vector<PerAxis> pieces_;  // their offsets
  Index row_pieces_ = 1;         // consecutive ones that differ only along the width
  Index span_ = 0;               // of those, along it
  Index strip_width_ = 0;        // 0 if tiles are staged one by one
  bool in_place_ = false;
  Staged layout_;
  Slot<float> staged_;
  TileTransform from_factor_;
  TileTransform from_staged_;
};

}  // namespace convfuse::cpu::gradient

// Reduces a problem to dense filters along each axis, and chooses transforms, tiles and blocks for them.
//
//  - Phases share their inputs, and act as further output channels. One with fewer taps gets zero weights in front.
//  - A stride, or a kernel wider than the transform's, splits the taps into segments, which act as further input
//    channels. An axis without a transform has a segment for each tap.
//  - A dilation of d makes d interleaved lattices, each a dense problem.
#pragma once

#include "cpu/driver/plan.h"
#include "cpu/machine/buffers.h"
#include "cpu/machine/panels.h"
#include "cpu/transform/bilinear.h"

namespace convfuse::cpu {

struct TileAxis {
  Bilinear transform;
  double error_growth = 1;
  Index segments = 1;
  Index lattices = 1;  // that have a position
  Index tiles = 1;     // in each lattice
  // A block has some tiles of all lattices, or the same one tile of some.
  Index block_lattices = 1;
  Index block_tiles = 1;

  // The point whose weights are all zero in a phase that lacks its first tap, or -1. It is the one that evaluates at 0.
  [[nodiscard]] Index zero_point() const {
    const bool has_zero = transform.kind == Bilinear::Kind::kWinograd && transform.inputs % 2 == 0;
    return has_zero && segments == 1 ? transform.inputs - 2 : -1;
  }
  [[nodiscard]] Index blocks() const { return ceil_div(lattices, block_lattices) * ceil_div(tiles, block_tiles); }
};

struct TransformPlan {
  std::array<TileAxis, 3> axes;
  Index chunk_channels = 0;           // input channels that are staged, transformed and multiplied together
  bool in_rows = false;               // a row of tiles is transformed at once, as the width has no transform
  bool transforms_in_blocks = false;  // each block transforms the weights itself, so they never leave the cache
  Partition partition;
  double seconds = 0;

  [[nodiscard]] Index points() const;
  [[nodiscard]] Index segments() const { return axes[0].segments * axes[1].segments * axes[2].segments; }
  [[nodiscard]] Index block_tiles() const;  // of one sample
  // Those whose products are finished before any is transformed.
  [[nodiscard]] Index product_tiles(const Panels& panels, const Kernels& kernels) const;
  [[nodiscard]] double error_growth() const {
    return axes[0].error_growth * axes[1].error_growth * axes[2].error_growth;
  }
  [[nodiscard]] bool has_fourier() const;
  [[nodiscard]] std::string name(int rank) const;
};

// The first tap of each segment. Its other taps follow at the axis's input step.
std::vector<Index> segment_starts(const Axis& axis, const Bilinear& transform);

// Why no transform applies; empty if some may.
std::string transform_refusal(const Lowered& problem);

// The few best plans of each family, with or without a Fourier transform. `passes` limit the rounding error.
// With `to_beat`, only the best of all, if it takes fewer seconds than that.
std::vector<TransformPlan> transform_plans(const Lowered& problem, const std::vector<Pass>& passes,
                                           const Target& target, std::optional<double> to_beat);

}  // namespace convfuse::cpu

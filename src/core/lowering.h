// The one form in which every algorithm sees a problem: three axes of phases and taps, and a list of passes.
//
// Along each axis, position q of a phase is the output
//     o = q * output_step + phase.residue - crop
// and its tap t, for t in [0, phase.taps), multiplies the input and the kernel entry
//     i = q * input_step + phase.first_offset + t * tap_step,     k = phase.first_kernel + t * kernel_step.
// Inputs outside [0, input_size) are zero, and outputs outside [0, output_size) do not exist. A convolution has one
// phase. A transposed one has input_step 1 and a residue for each value below its stride, so no inserted zero appears.
// The phases and taps of the whole problem are the products of those of its axes.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "convfuse/problem.h"
#include "core/arithmetic.h"
#include "core/passes.h"

namespace convfuse {

struct Phase {
  Index residue = 0;
  Index taps = 1;
  Index first_offset = 0;
  Index first_kernel = 0;
};

struct Axis {
  Index input_size = 1;
  Index output_size = 1;
  Index kernel_size = 1;
  Index input_step = 1;
  Index output_step = 1;
  Index crop = 0;
  Index tap_step = 1;     // positive: taps ascend through the input
  Index kernel_step = 1;  // negative if transposed
  // By ascending residue. Residues without a tap are left out; their outputs still get the epilogue of zero.
  std::vector<Phase> phases = {Phase{}};

  // The positions that have an output in some residue.
  [[nodiscard]] Index first_position() const { return crop / output_step; }
  [[nodiscard]] Index positions() const { return (output_size - 1 + crop) / output_step + 1 - first_position(); }
  // The range of tap offsets over all phases, both ends included.
  [[nodiscard]] Index min_offset() const;
  [[nodiscard]] Index max_offset() const;
  [[nodiscard]] Index max_taps() const;
};

// weight[g * group + o * out_channel + i * in_channel + sum(k * kernel)], with o and i counted within group g.
struct WeightStrides {
  Index group = 0;
  Index out_channel = 0;
  Index in_channel = 0;
  std::array<Index, 3> kernel = {};
};

// Where a tensor is expected to be. It decides what is prefetched and what is written past the cache, never a result.
enum class Residence : std::uint8_t {
  kBySize,  // wherever a tensor of its size would be
  kNear,    // in the core's own cache
  kFar,     // not there, though a shared cache may hold it
  kMemory,  // part of a tensor that no cache could hold
};

struct Lowered {
  int rank = 0;  // axes missing from a 1D or 2D problem come first and have size 1
  Index batch = 0;
  Index groups = 1;
  Index in_channels = 0;     // in each group
  Index out_channels = 0;    // in each group
  std::array<Axis, 3> axes;  // depth, height, width
  Strides input;
  // Of the convolution's output, even where a reduction means that it is never stored. Its pixels are evenly spaced,
  // `spatial[2]` apart even if the width is 1, and either they or its channels are adjacent.
  Strides output;
  WeightStrides weight;
  std::vector<Pass> passes;
  Residence input_residence = Residence::kBySize;
  Residence weight_residence = Residence::kBySize;  // packed ones are taken to be in memory, as a network's are
  Residence output_residence = Residence::kBySize;
  Type input_type = Type::kFloat32;
  Type weight_type = Type::kFloat32;
  Type output_type = Type::kFloat32;  // of the result, be it the convolution's output or a reduction of it
  // Products may be taken in this type: the caller allows it, or the input and the weight both have it already.
  Type factor_type = Type::kFloat32;

  [[nodiscard]] Index all_out_channels() const { return groups * out_channels; }
  [[nodiscard]] Index input_pixels() const { return axes[0].input_size * axes[1].input_size * axes[2].input_size; }
  [[nodiscard]] Index output_pixels() const { return axes[0].output_size * axes[1].output_size * axes[2].output_size; }
  [[nodiscard]] Index residues() const { return axes[0].output_step * axes[1].output_step * axes[2].output_step; }
  // Whether an operand's value for each output has the offset that the output has, or would have if it were stored.
  [[nodiscard]] bool is_like_output(const Strides& operand) const;
  // Whether every tensor is fp32, the operands too.
  [[nodiscard]] bool is_all_float32() const;
  [[nodiscard]] Index kernel_volume() const { return axes[0].kernel_size * axes[1].kernel_size * axes[2].kernel_size; }
};

// Validates the problem first; see `validated`.
Lowered lower(const Problem& problem);

}  // namespace convfuse

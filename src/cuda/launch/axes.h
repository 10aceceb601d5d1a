// The host side of device/axes.cuh, and what else the families on the ordinary cores must know of their tensors.
#pragma once

#include "cuda/launch/layer.h"
#include "cuda/launch/members.h"

namespace convfuse::cuda {

inline bool is_transposed(const Axis& axis) { return axis.kernel_step < 0; }

// Adds kRank, kAxes, kTransposed and Coordinate.
void describe_axes(Members& config, const Layer& problem);

// Whether an int holds every coordinate with room to spare, even those of a few hundred positions past an end.
bool has_small_coordinates(const Layer& problem);

inline bool reads_channels_last(const Layer& problem) {
  return problem.input.channel == 1 && problem.groups * problem.in_channels > 1;
}

// The neighbours that one access of a tensor takes: columns or channels, and 1 of the other.
struct Vector {
  Index columns = 1;
  Index channels = 1;

  [[nodiscard]] Index values() const { return columns * channels; }
};

// The widest whose sizes divide those of `run`, for a tensor that begins at a multiple of 16 bytes. It is aligned if
// its first column or channel is a multiple of its size, and it never straddles the end of a row.
Vector input_vector(const Layer& problem, Vector run);
Vector output_vector(const Layer& problem, Vector run);

// Adds what device::Finisher needs.
void describe_finish(Members& config, bool loops, Vector stored);

// Whether a thread finishes its values in a loop. Unrolled, long steps would take long to compile, and ptxas would
// spill the addresses of operands that have offsets of their own.
bool loops_to_finish(const Layer& problem);

// Its instructions in a thread that has so many values in so many channels.
double finishing_instructions(const Layer& problem, Index channels, Index values, Vector stored);

// The operands that it keeps in registers for each channel.
Index held_operands(const Layer& problem);

}  // namespace convfuse::cuda

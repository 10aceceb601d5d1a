// How device/depthwise.cuh cuts a layer into the work of threads, in that file's terms.
#pragma once

#include <vector>

#include "cuda/launch/axes.h"
#include "cuda/launch/design.h"

namespace convfuse::cuda::depthwise {

inline constexpr int kThreads = 128;

// A patch along one axis, and the inputs under it.
struct Side {
  Index size = 1;
  Index spacing = 1;                 // between its outputs
  Index patches = 1;                 // that cover the axis
  bool loops = false;                // over the taps of its one output
  Index entries = 1;                 // of the kernel that are unrolled: all, or one
  Index taps = 1;                    // of all its outputs together
  std::vector<Index> offsets = {0};  // of the inputs, ascending, from the patch's origin
  std::vector<Index> inputs = {0};   // [entry][output]: a place in `offsets`, or -1 if the two do not meet

  explicit Side(const Axis& axis) : patches(axis.output_size), loops(true) {}
  // On a transposed axis, `outputs` is a multiple of the stride and `apart` is 1.
  Side(const Axis& axis, Index outputs, Index apart);
};

struct Piece {
  Index offset = 0;
  Index count = 1;
};

// The fewest and then smallest aligned pieces of at most `most` that cover the offsets.
std::vector<Piece> pieces(const std::vector<Index>& offsets, Index most);

struct Plan {
  const Layer* problem = nullptr;
  const Side* rows = nullptr;
  const Side* columns = nullptr;
  Index groups = 1;
  Index ins = 1;
  Index outs = 1;
  Index job_lanes = 1;
  bool jobs_innermost = false;

  [[nodiscard]] Index channels() const { return groups * outs; }
  [[nodiscard]] Index sums() const { return channels() * rows->size * columns->size; }
  [[nodiscard]] Index tap_weights() const { return groups * ins * outs; }
  [[nodiscard]] Index round_products() const { return tap_weights() * rows->taps * columns->taps; }
  [[nodiscard]] Index jobs() const { return problem->all_out_channels() / channels(); }
  [[nodiscard]] Index patch_lanes() const { return kThreads / job_lanes; }
  [[nodiscard]] Index warp_patches() const;
  [[nodiscard]] Index sample_patches() const;  // with those that fill its last warp, if it takes sums
  [[nodiscard]] Index blocks() const;
  [[nodiscard]] Index job_pitch() const;  // floats of shared memory
  [[nodiscard]] Index shared_bytes() const { return job_lanes * job_pitch() * Index{sizeof(float)}; }
  [[nodiscard]] Vector loaded() const;
  [[nodiscard]] Vector stored() const;
  [[nodiscard]] Index registers() const;  // a generous guess
  [[nodiscard]] int resident_blocks() const;
};

double seconds(const Plan& plan, const Gpu& gpu);
Design design(const Plan& plan);

}  // namespace convfuse::cuda::depthwise

// Transforms of a whole tile: one sweep along each axis that has a transform, through buffers that stay in L1.
#pragma once

#include "cpu/input/staging.h"
#include "cpu/transform/plan.h"

namespace convfuse::cpu {

class TileTransform {
 public:
  // One axis takes `inputs` elements to `outputs`. Without a kernel it has one element and is skipped.
  struct Line {
    SweepKernel kernel = nullptr;
    Index inputs = 1;
    Index outputs = 1;
    const float* matrix = nullptr;  // for weights
    Index matrix_row = 0;
  };

  // The size of the buffer that `apply` needs.
  static Index buffer_floats(const TransformPlan& plan, Index lanes);

  TileTransform() = default;
  // Elements have at most `vectors`, and are `from` and `to` floats apart along each axis.
  TileTransform(const std::array<Line, 3>& lines, const Triple& from, const Triple& to, Index vectors, Index lanes);

  void apply(const float* from, float* to, Index vectors, float* buffer) const {
    for (Index done = 0; done < vectors; done += slice_) {
      const Index count = std::min(slice_, vectors - done);
      const float* source = from + done * lanes_;
      for (int i = 0; i < count_; ++i) {
        float* target = i + 1 == count_ ? to + done * lanes_ : buffer + i * half_;
        kernels_[i](sweeps_[i], source, target, count);
        source = target;
      }
    }
  }

 private:
  std::array<SweepKernel, 3> kernels_ = {};
  std::array<Sweep, 3> sweeps_;
  int count_ = 0;
  Index lanes_ = 0;
  Index slice_ = 1;  // vectors at a time
  Index half_ = 0;   // the distance between the two intermediate results
};

// The strides of a tile's points, when consecutive ones are `pitch` apart.
Triple point_strides(const TransformPlan& plan, Index pitch);

}  // namespace convfuse::cpu

// The planar algorithm's products read single floats at any strides, so 16-bit weights are only widened for them.
#pragma once

#include "core/lowering.h"
#include "cpu/kernels/kernels.h"

namespace convfuse::cpu {

// With the weights that the products read: the caller's if they are fp32, and otherwise a WeightWidener's.
Lowered with_float_weights(Lowered problem);

// Writes [group][output channel][input channel][kernel...]. For fp32 weights it has no floats and no jobs.
class WeightWidener {
 public:
  WeightWidener(const Lowered& problem, const Kernels& kernels);

  [[nodiscard]] Index floats() const { return filters_ * filter_floats_; }
  [[nodiscard]] Index jobs() const { return ceil_div(filters_, job_filters_); }
  void widen(const void* weight, Index job, float* packed) const;

 private:
  const Lowered problem_;
  const Kernels& kernels_;
  Index filters_;
  Index filter_floats_;
  Index job_filters_;
  bool dense_;  // the caller's lie in the same order
};

}  // namespace convfuse::cpu

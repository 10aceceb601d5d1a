// Combines the workers' partial sums, in double and in a fixed order.
#pragma once

#include "cpu/epilogue/affine.h"
#include "cpu/kernels/kernels.h"

namespace convfuse::cpu {

// Moments of the results, as [sample][lot][channel].
struct PartialMoments {
  const Lowered& problem;
  Moments* moments;
  Index lots;

  void clear() const;
  // Adds each sample's later lots to its first. The functions below read only that one.
  void combine() const;
  // Writes [sample][group].
  void describe_groups(const Normalization& normalization, Distribution* distributions) const;
  // Makes them the moments that the values would have after `steps`, which only scale and shift.
  void follow(const Steps& steps, const StepInputs& inputs) const;
  void reduce(const Reduction& reduction, const Kernels& kernels, void* output) const;
};

}  // namespace convfuse::cpu

// Composes steps that only scale and shift, such as bias, BatchNorm and the normalisation, into one scale and shift.
#pragma once

#include "core/backend.h"
#include "cpu/driver/channels.h"
#include "cpu/kernels/kernels.h"

namespace convfuse::cpu {

// Of one group of one sample.
struct Distribution {
  double mean = 0;
  double inverse_deviation = 1;
};

// All that the steps of a run read.
struct StepInputs {
  const Lowered* problem = nullptr;
  const Kernels* kernels = nullptr;
  const Call* call = nullptr;
  const Distribution* distributions = nullptr;  // [sample][group]

  // For a step whose operand does not vary over space.
  void read(const Pointwise& step, const Channels& channels, float* to) const;
};

// y * scale + shift, with one element of each array for each channel.
struct Affine {
  Channels channels;
  double* scale = nullptr;
  double* shift = nullptr;

  [[nodiscard]] static bool can_absorb(const Pointwise& step) { return step.op == Op::kNormalize || step.affine(); }
  // Becomes the function that applies itself and then the step.
  void absorb(const Pointwise& step, const StepInputs& inputs) const;
};

}  // namespace convfuse::cpu

// Turns steps of the epilogue and one run's operands into stages, each of which is one pass over a block of results.
// A run of steps that only scale and shift, such as bias and BatchNorm, folds into the stage of the step after it.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/backend.h"
#include "cpu/kernels/kernels.h"

namespace convfuse::cpu {

// Of one group of one sample.
struct Distribution {
  double mean = 0;
  double inverse_deviation = 1;
};

// The steps that one pass applies. A step with Op::kNormalize stands for the normalisation.
using Steps = std::vector<Pointwise>;

// All that the steps of a run read.
struct StepInputs {
  const Lowered* problem = nullptr;
  const Call* call = nullptr;
  const Distribution* distributions = nullptr;  // [sample][group]

  [[nodiscard]] float operand(const Pointwise& step, Index sample, Index channel) const;
  // Follows y * scale + shift by an affine step or the normalisation, for the channels from `channel` on.
  void fold(const Pointwise& step, Index sample, Index channel, std::span<double> scale, double* shift) const;
};

class Program {
 public:
  struct Stage {
    const Pointwise* step = nullptr;  // null if the stage only scales and shifts
    StageArguments arguments;         // for channel 0 of sample 0
    bool scales = false;              // whether any step is folded into it
  };

  static Index table_floats(const Lowered& problem, const Steps& steps);

  // With `on_store`, the last stages move into `store` as far as they fit it.
  Program(const Steps& steps, const StepInputs& inputs, float* tables, bool on_store);

  // Its scale, shift, residual and bounds, for channel 0 of sample 0.
  [[nodiscard]] const Store& store() const { return store_; }

  [[nodiscard]] std::span<const Stage> stages() const { return {stages_.data(), count_}; }
  [[nodiscard]] Index table_offset(Index sample, Index channel) const { return sample * sample_step_ + channel; }

 private:
  bool build(const Steps& steps, const StepInputs& inputs, float* tables, bool fold_runs);

  void move_into_store(const StepInputs& inputs);

  Store store_;
  std::array<Stage, kMaxSteps + 1> stages_;
  std::size_t count_ = 0;
  Index sample_step_ = 0;
};

}  // namespace convfuse::cpu

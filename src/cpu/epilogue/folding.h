// Prepares the steps of one pass for one run's operands, so that a block of results is visited as seldom as may be.
//
// Steps that only scale and shift fold into the step after them. Then the last steps move into the store, as far as
// they fit it. So bias, BatchNorm, SiLU, a residual and ReLU become one visit, silu(y * scale + shift), and a store.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "cpu/epilogue/affine.h"
#include "cpu/kernels/kernels.h"

namespace convfuse::cpu {

// One visit to a block of results: y = op(y * scale + shift, operand).
struct FoldedStep {
  const Pointwise* step = nullptr;  // null if it only scales and shifts
  StepArguments arguments;          // for channel 0 of sample 0
};

class FoldedSteps {
 public:
  // The room that `tables` needs, for scales, shifts and operands as [sample][channel].
  static Index table_floats(const Lowered& problem, const Pass& pass);

  FoldedSteps(const Pass& pass, const StepInputs& inputs, float* tables);

  [[nodiscard]] std::span<const FoldedStep> steps() const { return {steps_.data(), count_}; }
  // What follows them: a scale, a shift, a residual and bounds, for channel 0 of sample 0.
  [[nodiscard]] const Store& store() const { return store_; }
  // Whether no step has moved into the store.
  [[nodiscard]] bool stores_unchanged() const { return stores_unchanged_; }
  // To add to a pointer into the tables.
  [[nodiscard]] Index table_offset(Index sample, Index channel) const {
    return (rows_ > 1 ? sample * channels_ : 0) + channel;
  }

 private:
  [[nodiscard]] Index table_size() const { return rows_ * channels_; }
  bool fold(const Steps& steps, Index longest_run, float* tables);
  bool fill_affine(std::span<const Pointwise> run, float* scales, float* shifts) const;
  void fill_operands(const Pointwise& step, float* operands) const;
  void fill_the_rest(float* tables);

  void move_tail_into_store();
  [[nodiscard]] const FoldedStep* movable() const;
  [[nodiscard]] std::optional<float> movable_bound(Op op) const;
  [[nodiscard]] const float* movable_residual() const;
  void move_last();

  StepInputs inputs_;
  Index rows_;  // of each table: one for each sample, or one for all
  Index channels_;
  Store store_;
  bool stores_unchanged_ = true;
  std::array<FoldedStep, kMaxSteps + 1> steps_;
  std::size_t count_ = 0;
};

}  // namespace convfuse::cpu

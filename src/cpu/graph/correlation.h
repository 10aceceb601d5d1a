// The task of a WeightGradient. It is alone in its stage, and shares itself out among the threads.
#pragma once

#include "core/weight_gradient/backend.h"
#include "cpu/graph/task.h"

namespace convfuse::cpu {

class CorrelationTask final : public Task {
 public:
  // Only the views' strides are read.
  CorrelationTask(const Part& part, int slot, std::span<const View> views, Options options);

  [[nodiscard]] const Choice& choice() const { return choice_; }
  [[nodiscard]] Index scratch_bytes() const override { return static_cast<Index>(kernel_->workspace_bytes()); }
  void run(const Band& band) const override;

 private:
  int input_;  // slots
  int gradient_;
  int slot_;
  Choice choice_;
  std::unique_ptr<weight_gradient::Kernel> kernel_;
};

}  // namespace convfuse::cpu

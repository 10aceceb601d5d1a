// The task of a WeightGradient. Alone in its stage, it shares itself out among the threads. Otherwise each band
// correlates what it has in its cache, and the bands' results are added in their order.
#pragma once

#include <map>
#include <vector>

#include "core/weight_gradient/backend.h"
#include "cpu/graph/task.h"
#include "cpu/machine/buffers.h"

namespace convfuse::cpu {

class CorrelationTask final : public Task {
 public:
  // The results of several bands go into `shared`, which is part of the run's workspace.
  CorrelationTask(const Part& part, int slot, const Bands& bands, Options options, BufferMap& shared);

  // Only the views' boxes and strides are read. The commonest kind comes first.
  void add_kind(Index kind, std::span<const View> views);

  [[nodiscard]] int slot() const { return slot_; }
  [[nodiscard]] const Choice& choice() const { return choice_; }
  [[nodiscard]] Index scratch_bytes() const override { return scratch_bytes_; }
  void run(const Band& band) const override;
  // After all bands.
  void finish(const Kernels& kernels, std::byte* shared, const View& result) const;

 private:
  const Part& part_;
  int slot_;
  Options options_;
  Index bands_;
  Index pitch_;           // from one band's result to the next
  Slot<float> partials_;  // and after them, their sum
  Choice choice_;
  std::map<Index, std::unique_ptr<weight_gradient::Kernel>> kernels_;  // by kind; none if it meets only padding
  Index scratch_bytes_ = 0;
};

}  // namespace convfuse::cpu

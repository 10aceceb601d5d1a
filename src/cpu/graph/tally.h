// Statistics of whole images. Each band leaves its own partial results, which are combined in double in a fixed order.
#pragma once

#include "cpu/graph/task.h"
#include "cpu/machine/buffers.h"

namespace convfuse::cpu {

class Tally final : public Task {
 public:
  // `slot` is a Statistic. Its partial results go into `shared`, which is part of the run's workspace.
  Tally(const Part& part, int slot, const Bands& bands, BufferMap& shared);

  // Whether this one's partial results also give those of another Statistic.
  [[nodiscard]] bool serves(const graph::Node& statistic) const;

  [[nodiscard]] Index scratch_bytes() const override;
  void clear(std::byte* shared) const;
  void run(const Band& band) const override;
  // After all bands: adds each sample's later cuts to its first.
  void combine(std::byte* shared) const;
  // Then writes a Statistic that it serves.
  void finish(const graph::Node& statistic, std::byte* shared, const View& result) const;

 private:
  void add(Moments& total, const Moments& more) const;
  void add_moments(const Band& band, const float* from, Loop columns, Loop rows, Moments* totals) const;
  void add_folds(const Band& band, const float* from, Loop columns, Loop rows, Moments* totals) const;

  int slot_;
  int operand_slot_;
  Id operand_;
  Fold fold_;             // kSum for a mean and a variance too. An extreme is kept in Moments::sum
  bool squares_ = false;  // a variance needs them
  Extents shape_;
  Bands bands_;
  Index cuts_;              // of one sample's pixels
  Slot<Moments> partials_;  // [sample][cut][channel]
};

}  // namespace convfuse::cpu

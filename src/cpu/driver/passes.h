// Runs a problem's list of passes on the workers. An algorithm is called only for the blocks of a convolution.
#pragma once

#include <optional>

#include "cpu/driver/worker.h"
#include "cpu/machine/buffers.h"

namespace convfuse::cpu {

class PassDriver {
 public:
  // `scratch` holds what the algorithm needs for one worker. Room for all of them is reserved in `workspace`.
  PassDriver(Lowered problem, const Target& target, const Partition& partition, BufferMap scratch,
             BufferMap& workspace);

  [[nodiscard]] Index workers() const { return workers_; }
  [[nodiscard]] Index scratch_bytes() const { return scratch_bytes_; }  // of one worker
  [[nodiscard]] std::byte* all_scratch(const Call& call) const { return all_scratch_.in(call.workspace); }

  void run(const Convolver& algorithm, const Call& call, const float* packed, const Context& context) const;

 private:
  [[nodiscard]] Destination destination(const Pass& pass, const FoldedSteps& folded, const Call& call) const;
  template <typename Task>
  void run_with_sinks(const Destination& to, const Context& context, Task task) const;
  void convolve(const Convolver& algorithm, const Factors& factors, const Destination& to,
                const Context& context) const;
  void revisit(const Destination& to, const Context& context) const;

  Lowered problem_;  // with its passes rewritten
  Target target_;
  Index workers_;
  Lots lots_;

  Index scratch_bytes_ = 0;
  Slot<float> sink_scratch_;
  Slot<PrefetchQueue::Range> prefetch_lines_;

  Slot<std::byte> all_scratch_;
  std::optional<Slot<float>> unrounded_;  // laid out like the output, for the values that a later pass revisits
  Slot<float> tables_;
  Slot<Moments> moments_;
  Slot<Distribution> distributions_;
};

}  // namespace convfuse::cpu

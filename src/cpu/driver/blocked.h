// What all CPU algorithms share: cutting the output into blocks, threads, packing, and the epilogue's passes.
#pragma once

#include <optional>

#include "cpu/driver/plan.h"
#include "cpu/epilogue/sink.h"
#include "cpu/machine/buffers.h"
#include "cpu/machine/panels.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/shares.h"
#include "cpu/machine/target.h"

namespace convfuse::cpu {

struct Block {
  Index sample = 0;
  Index samples = 1;
  Index group = 0;
  Index index = 0;  // within the image
  Index part = 0;
  Index number = -1;  // among the blocks of all images
};

// Deals blocks out in lots of neighbours. A lot lies within one image, or is made of whole ones.
struct Lots {
  Partition partition;
  Index batch = 0;
  Index length = 1;
  Index per_image = 1;

  Lots() = default;
  Lots(const Partition& blocks, Index batch_size, Index workers);
  [[nodiscard]] Index count() const;
  [[nodiscard]] Block block(Index number, Index part) const;
};

// One thread's view of a pass.
class Worker {
 public:
  const Call& call;
  const float* packed;
  std::byte* scratch;
  Sink& sink;
  Prefetcher prefetcher;

  Worker(const Call& arguments, const float* weights, std::byte* memory, Sink& results, PrefetchQueue::Range* lines,
         const Lots& lots, Tickets& tickets)
      : call(arguments),
        packed(weights),
        scratch(memory),
        sink(results),
        prefetcher(lines),
        lots_(lots),
        tickets_(tickets) {}

  // Moves on to the next block, if there is any work left.
  bool next(Block& block);
  // The block that follows in the same lot.
  [[nodiscard]] std::optional<Block> after(const Block& block) const;

 private:
  const Lots& lots_;
  Tickets& tickets_;
  Index end_ = 0;
};

class BlockedKernel : public Kernel {
 public:
  [[nodiscard]] std::size_t workspace_bytes() const final { return workspace_.bytes(); }
  [[nodiscard]] std::size_t packed_bytes() const final { return packed_floats_ * kFloat; }
  void pack(const float* weight, std::byte* packed, const Context& context) const final;
  void run(const Call& call, const Context& context) const final;

 protected:
  // `problem` is the caller's own, whose axes the epilogue's operands follow.
  BlockedKernel(Lowered problem, const Target& target) : target_(target), whole_(std::move(problem)) {}

  // Ends a derived constructor, after it has reserved its `scratch_`.
  void finish_setup(const Partition& partition, Index packed_floats, Index pack_jobs);

  virtual void work(Worker& worker) const = 0;
  virtual void pack_job(const float* weight, Index job, float* packed, std::byte* scratch) const = 0;

  Target target_;
  BufferMap scratch_;  // of one worker

 private:
  struct Pass;
  void pack_all(const float* weight, float* packed, std::byte* scratch, const Context& context) const;
  void run_pass(const Pass& pass, const Call& call, const Context& context) const;
  void revisit(Sink& sink, Tickets& tickets) const;

  Lowered whole_;
  Steps first_steps_;
  Steps waiting_steps_;
  Steps second_steps_;
  bool recompute_ = false;  // the second pass convolves again, instead of reading what the first one stored
  Lots lots_;
  Index workers_ = 1;
  Index packed_floats_ = 0;
  Index pack_jobs_ = 0;

  Slot<float> sink_scratch_;
  Slot<PrefetchQueue::Range> prefetch_lines_;
  BufferMap workspace_;
  Slot<std::byte> all_scratch_;
  Slot<float> packed_;
  Slot<float> tables_;
  Slot<Moments> moments_;
  Slot<Distribution> distributions_;
};

}  // namespace convfuse::cpu

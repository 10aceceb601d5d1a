// The base of every CPU algorithm's Kernel: it packs the weights, and hands the algorithm to the driver of the passes.
#pragma once

#include <memory>

#include "cpu/driver/kernel.h"
#include "cpu/driver/passes.h"

namespace convfuse::cpu {

class BlockedKernel : public CpuKernel, public Convolver {
 public:
  [[nodiscard]] std::size_t workspace_bytes() const final { return workspace_.bytes(); }
  [[nodiscard]] std::size_t packed_bytes() const final { return packing_.floats * kFloat; }
  [[nodiscard]] Index packing_jobs() const final { return packing_.jobs; }
  void pack(const void* weight, std::byte* packed, const Context& context) const final;
  void run(const Call& call, const Context& context) const final;

 protected:
  struct Packing {
    Index floats = 0;
    Index jobs = 0;
  };

  explicit BlockedKernel(const Target& target) : target_(target) {}

  // Ends a derived constructor, after it has reserved its `scratch_`. `whole` is the caller's own problem, whose axes
  // the epilogue's operands follow.
  void finish_setup(const Lowered& whole, const Partition& partition, Packing packing);

  Target target_;
  BufferMap scratch_;  // of one worker

 private:
  void pack_all(const void* weight, float* packed, std::byte* scratch, const Context& context) const;

  std::unique_ptr<const PassDriver> driver_;
  Packing packing_;
  BufferMap workspace_;
  Slot<float> packed_;
};

}  // namespace convfuse::cpu

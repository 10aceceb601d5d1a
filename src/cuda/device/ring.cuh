// Buffers in shared memory that some warps fill and others read.
#pragma once

#include "ptx/barriers.cuh"

namespace convfuse::device {

// One thread's place in a ring of buffers, each with a `full` and an `empty` barrier.
template <int kSlots, int kSlotBytes>
class Ring {
 public:
  static constexpr int kBytes = kSlots * kSlotBytes;
  static constexpr int kBarrierBytes = 16 * kSlots;

  CONVFUSE_INLINE Ring(SharedAddress buffers, SharedAddress barriers) : buffers_(buffers), barriers_(barriers) {}

  CONVFUSE_INLINE void init(int producers, int consumers) {
    for (slot_ = 0; slot_ < kSlots; ++slot_) {
      ptx::init_barrier(full(), producers);
      ptx::init_barrier(empty(), consumers);
    }
  }
  CONVFUSE_INLINE SharedAddress buffer() const { return buffers_ + slot_ * kSlotBytes; }
  CONVFUSE_INLINE SharedAddress full() const { return barriers_ + 16 * slot_; }
  CONVFUSE_INLINE SharedAddress empty() const { return full() + 8; }
  CONVFUSE_INLINE void wait_until_full() const { ptx::wait(full(), parity_); }
  CONVFUSE_INLINE void wait_until_empty() const { ptx::wait(empty(), parity_ ^ 1); }
  CONVFUSE_INLINE void advance() {
    const bool wraps = slot_ == kSlots - 1;
    slot_ = wraps ? 0 : slot_ + 1;
    parity_ ^= wraps;
  }

 private:
  SharedAddress buffers_, barriers_;
  int slot_ = 0;
  Word parity_ = 0;
};

// A warp's one arrival, after all its lanes have finished reading.
CONVFUSE_INLINE void release(SharedAddress empty, bool wanted = true) {
  __syncwarp();
  ptx::arrive_if(empty, wanted && lane_index() == 0);
}

}  // namespace convfuse::device

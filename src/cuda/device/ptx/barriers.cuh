// mbarriers, as far as sm_80 has them.
#pragma once

#include "support.cuh"

namespace convfuse::device::ptx {

CONVFUSE_INLINE void init_barrier(SharedAddress barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

CONVFUSE_INLINE void arrive_if(SharedAddress barrier, bool wanted) {
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p mbarrier.arrive.shared::cta.b64 _, [%0]; }" ::"r"(barrier),
               "r"(static_cast<int>(wanted))
               : "memory");
}

// One arrival, when this thread's cp.async copies so far have landed.
CONVFUSE_INLINE void arrive_after_copies(SharedAddress barrier) {
  asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(barrier) : "memory");
}

// Returns when the phase of this parity is complete. On a new barrier, parity 1 returns at once.
CONVFUSE_INLINE void wait(SharedAddress barrier, Word parity) {
  asm volatile(
      "{ .reg .pred p;\n"
#if __CUDA_ARCH__ >= 900
      "again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1;\n"
#else
      "again: mbarrier.test_wait.parity.shared::cta.b64 p, [%0], %1;\n"
      "@!p nanosleep.u32 20;\n"
#endif
      "@!p bra again; }" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

}  // namespace convfuse::device::ptx

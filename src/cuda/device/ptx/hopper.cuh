// sm_90a: the copy engine and register reallocation.
#pragma once

#include "ptx/barriers.cuh"

namespace convfuse::device::ptx {

// True in one lane of the warp. Unlike a test of the lane's index, this tells ptxas that only one lane goes on.
CONVFUSE_INLINE bool elect_one() {
  int elected;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }" : "=r"(elected));
  return elected != 0;
}

// Orders ordinary accesses to shared memory before the copy engine's.
CONVFUSE_INLINE void fence_async_proxy() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// Lets the copy engine see new barriers.
CONVFUSE_INLINE void publish_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  fence_async_proxy();
}

CONVFUSE_INLINE void arrive_expecting(SharedAddress barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

// Both addresses and the size are multiples of 16.
CONVFUSE_INLINE void copy_bulk(SharedAddress target, const void* source, int bytes, SharedAddress barrier) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(target),
               "l"(source), "r"(bytes), "r"(barrier)
               : "memory");
}

// `target` is a multiple of 128 and `x` of 4. What lies outside the tensor arrives as zeros, and counts as bytes.
CONVFUSE_INLINE void copy_box(SharedAddress target, const TensorMap& map, int x, int channel, int y, int z, int sample,
                              SharedAddress barrier) {
  asm volatile(
      "cp.async.bulk.tensor.5d.shared::cluster.global.tile.mbarrier::complete_tx::bytes "
      "[%0], [%1, {%2, %3, %4, %5, %6}], [%7];" ::"r"(target),
      "l"(&map), "r"(x), "r"(channel), "r"(y), "r"(z), "r"(sample), "r"(barrier)
      : "memory");
}

template <int kRegisters>
CONVFUSE_INLINE void release_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kRegisters));
}

template <int kRegisters>
CONVFUSE_INLINE void claim_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kRegisters));
}

}  // namespace convfuse::device::ptx

// Loads, stores and cp.async. Conditions become predicates, because a branch would keep neighbouring values apart.
#pragma once

#include "support.cuh"

namespace convfuse::device::ptx {

CONVFUSE_INLINE SharedAddress dynamic_shared_memory() {
  extern __shared__ __align__(128) unsigned char memory[];
  return static_cast<SharedAddress>(__cvta_generic_to_shared(memory));
}

// For memory that nothing writes while the kernel runs.
CONVFUSE_INLINE float load_or_zero(const float* address, bool wanted) {
  float value;
  asm("{ .reg .pred p; setp.ne.b32 p, %2, 0; mov.f32 %0, 0f00000000; @p ld.global.nc.f32 %0, [%1]; }"
      : "=&f"(value)
      : "l"(address), "r"(static_cast<int>(wanted)));
  return value;
}

template <int kCount>
CONVFUSE_INLINE void store_if(float* address, const float* v, bool wanted) {
  const int flag = wanted;
  if constexpr (kCount == 1) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p st.global.f32 [%0], %2; }" ::"l"(address), "r"(flag),
                 "f"(v[0]));
  } else if constexpr (kCount == 2) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p st.global.v2.f32 [%0], {%2, %3}; }" ::"l"(address),
                 "r"(flag), "f"(v[0]), "f"(v[1]));
  } else {
    static_assert(kCount == 4);
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p st.global.v4.f32 [%0], {%2, %3, %4, %5}; }" ::"l"(address),
                 "r"(flag), "f"(v[0]), "f"(v[1]), "f"(v[2]), "f"(v[3]));
  }
}

template <int kCount, int kBytes = 0>
CONVFUSE_INLINE void load_shared(float* v, SharedAddress address) {
  if constexpr (kCount == 1) {
    asm volatile("ld.shared.f32 %0, [%1+%2];" : "=f"(v[0]) : "r"(address), "n"(kBytes));
  } else if constexpr (kCount == 2) {
    asm volatile("ld.shared.v2.f32 {%0, %1}, [%2+%3];" : "=f"(v[0]), "=f"(v[1]) : "r"(address), "n"(kBytes));
  } else {
    static_assert(kCount == 4);
    asm volatile("ld.shared.v4.f32 {%0, %1, %2, %3}, [%4+%5];"
                 : "=f"(v[0]), "=f"(v[1]), "=f"(v[2]), "=f"(v[3])
                 : "r"(address), "n"(kBytes));
  }
}

template <int kCount>
CONVFUSE_INLINE void store_shared(SharedAddress address, const float* v) {
  if constexpr (kCount == 1) {
    asm volatile("st.shared.f32 [%0], %1;" ::"r"(address), "f"(v[0]));
  } else if constexpr (kCount == 2) {
    asm volatile("st.shared.v2.f32 [%0], {%1, %2};" ::"r"(address), "f"(v[0]), "f"(v[1]));
  } else {
    static_assert(kCount == 4);
    asm volatile("st.shared.v4.f32 [%0], {%1, %2, %3, %4};" ::"r"(address), "f"(v[0]), "f"(v[1]), "f"(v[2]), "f"(v[3]));
  }
}

// Starts to copy kCount floats, of which the first `present` come from `source` and the rest are zero.
template <int kCount>
CONVFUSE_INLINE void copy_async(SharedAddress target, const float* source, int present) {
  if constexpr (kCount == 4) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(target), "l"(source), "r"(4 * present));
  } else {
    static_assert(kCount == 1);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(target), "l"(source), "r"(4 * present));
  }
}

CONVFUSE_INLINE void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int kPending>
CONVFUSE_INLINE void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

// A barrier for the 128 threads of one team. Barrier 0 is that of __syncthreads.
CONVFUSE_INLINE void sync_team(int team) {
  if (team == 0) {
    asm volatile("bar.sync 1, 128;" ::: "memory");
  } else {
    asm volatile("bar.sync 2, 128;" ::: "memory");
  }
}

}  // namespace convfuse::device::ptx

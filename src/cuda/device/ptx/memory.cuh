// Shared memory and cp.async. Conditions become predicates, because a branch would keep neighbouring values apart.
#pragma once

#include "element.cuh"
#include "ptx/global.cuh"

namespace convfuse::device::ptx {

CONVFUSE_INLINE SharedAddress dynamic_shared_memory() {
  extern __shared__ __align__(128) unsigned char memory[];
  return static_cast<SharedAddress>(__cvta_generic_to_shared(memory));
}

// The same value, which the compiler must keep in a register rather than work out again wherever it is used.
template <typename T>
CONVFUSE_INLINE T opaque(T value) {
  if constexpr (sizeof(T) == 4) {
    asm("" : "+r"(value));
  } else {
    asm("" : "+l"(value));
  }
  return value;
}

// The same value, which the compiler must take for a new one, so that it keeps nothing that it had worked out from it.
template <typename T>
CONVFUSE_INLINE T afresh(T value) {
  asm volatile("" : "+r"(value));
  return value;
}

template <int kCount>
CONVFUSE_INLINE void load_shared(float* v, Shared<float> from) {
  const SharedAddress address = from.address;
  if constexpr (kCount == 1) {
    asm volatile("ld.shared.f32 %0, [%1];" : "=f"(v[0]) : "r"(address));
  } else if constexpr (kCount == 2) {
    asm volatile("ld.shared.v2.f32 {%0, %1}, [%2];" : "=f"(v[0]), "=f"(v[1]) : "r"(address));
  } else {
    static_assert(kCount == 4);
    asm volatile("ld.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(v[0]), "=f"(v[1]), "=f"(v[2]), "=f"(v[3])
                 : "r"(address));
  }
}

CONVFUSE_INLINE float load_shared_or_zero(Shared<float> from, bool wanted) {
  float value = 0;
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p ld.shared.f32 %0, [%1]; }"
               : "+f"(value)
               : "r"(from.address), "r"(static_cast<int>(wanted)));
  return value;
}

template <int kCount>
CONVFUSE_INLINE void store_shared(Shared<float> to, const float* v) {
  const SharedAddress address = to.address;
  if constexpr (kCount == 1) {
    asm volatile("st.shared.f32 [%0], %1;" ::"r"(address), "f"(v[0]));
  } else if constexpr (kCount == 2) {
    asm volatile("st.shared.v2.f32 [%0], {%1, %2};" ::"r"(address), "f"(v[0]), "f"(v[1]));
  } else {
    static_assert(kCount == 4);
    asm volatile("st.shared.v4.f32 [%0], {%1, %2, %3, %4};" ::"r"(address), "f"(v[0]), "f"(v[1]), "f"(v[2]), "f"(v[3]));
  }
}

CONVFUSE_INLINE void store_shared_if(SharedAddress address, const Word (&words)[4], bool wanted) {
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p st.shared.v4.b32 [%0], {%2, %3, %4, %5}; }" ::"r"(address),
               "r"(static_cast<int>(wanted)), "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]));
}

// Starts to copy kCount words, or zeros in their place if they are not `present`: `source` is then not read.
template <int kCount>
CONVFUSE_INLINE void copy_async(SharedAddress target, const void* source, bool present = true, bool wanted = true) {
#define CONVFUSE_COPY(cache, bytes)                                                                \
  asm volatile("{ .reg .pred p, q; setp.eq.b32 p, %2, 0; setp.ne.b32 q, %3, 0; @q cp.async." cache \
               ".shared.global [%0], [%1], " bytes ", p; }" ::"r"(target),                         \
               "l"(source), "r"(static_cast<int>(present)), "r"(static_cast<int>(wanted)))
  if constexpr (kCount == 4) {
    CONVFUSE_COPY("cg", "16");
  } else {
    static_assert(kCount == 1);
    CONVFUSE_COPY("ca", "4");
  }
#undef CONVFUSE_COPY
}

// The same for four floats, of which only the first `present` are read. This takes several more instructions.
CONVFUSE_INLINE void copy_part_async(SharedAddress target, const float* source, int present) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(target), "l"(source), "r"(4 * present));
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

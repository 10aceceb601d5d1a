// Loads and stores of global memory in any type. Conditions become predicates, because a branch would keep neighbouring
// values apart. A count is a power of two, and its values are aligned to their size or to 16 bytes.
#pragma once

#include "types.cuh"

namespace convfuse::device::ptx {

// For memory that nothing writes while the kernel runs. Zeros stand for values that are not wanted.
template <int kCount, typename T>
CONVFUSE_INLINE Bits<T, kCount> load_bits(const T* address, bool wanted) {
  constexpr int kBytes = Bits<T, kCount>::kBytes;
  const int flag = wanted;
  Bits<T, kCount> bits = {};
  Word* const w = bits.words;
  if constexpr (kBytes == 2) {
    asm("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p ld.global.nc.u16 %0, [%1]; }" : "+r"(w[0]) : "l"(address), "r"(flag));
  } else if constexpr (kBytes == 4) {
    asm("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p ld.global.nc.b32 %0, [%1]; }" : "+r"(w[0]) : "l"(address), "r"(flag));
  } else if constexpr (kBytes == 8) {
    asm("{ .reg .pred p; setp.ne.b32 p, %3, 0; @p ld.global.nc.v2.b32 {%0, %1}, [%2]; }"
        : "+r"(w[0]), "+r"(w[1])
        : "l"(address), "r"(flag));
  } else {
    static_assert(kBytes % 16 == 0);
#pragma unroll
    for (int i = 0; i < kBytes / 4; i += 4) {
      asm("{ .reg .pred p; setp.ne.b32 p, %5, 0; @p ld.global.nc.v4.b32 {%0, %1, %2, %3}, [%4]; }"
          : "+r"(w[i]), "+r"(w[i + 1]), "+r"(w[i + 2]), "+r"(w[i + 3])
          : "l"(address + i * 4 / sizeof(T)), "r"(flag));
    }
  }
  return bits;
}

template <int kCount, typename T>
CONVFUSE_INLINE void load_or_zero(float* values, const T* address, bool wanted) {
  widen(load_bits<kCount>(address, wanted), values);
}

template <typename T>
CONVFUSE_INLINE float load_or_zero(const T* address, bool wanted) {
  return load_bits<1>(address, wanted)[0];
}

template <typename T>
CONVFUSE_INLINE float load(const T* address) {
  if constexpr (kIsSame<T, float>) {
    return __ldg(address);
  } else {
    Word word;
    asm("ld.global.nc.u16 %0, [%1];" : "=r"(word) : "l"(address));
    return half_of<T>(word, false);
  }
}

CONVFUSE_INLINE void prefetch_if(const void* address, bool wanted) {
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p prefetch.global.L2 [%0]; }" ::"l"(address),
               "r"(static_cast<int>(wanted)));
}

template <typename T, int kCount>
CONVFUSE_INLINE void store_bits(T* address, const Bits<T, kCount>& bits, bool wanted) {
  constexpr int kBytes = Bits<T, kCount>::kBytes;
  const int flag = wanted;
  const Word* const w = bits.words;
  if constexpr (kBytes == 2) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p st.global.u16 [%0], %2; }" ::"l"(address), "r"(flag),
                 "r"(w[0]));
  } else if constexpr (kBytes == 4) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p st.global.b32 [%0], %2; }" ::"l"(address), "r"(flag),
                 "r"(w[0]));
  } else if constexpr (kBytes == 8) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p st.global.v2.b32 [%0], {%2, %3}; }" ::"l"(address),
                 "r"(flag), "r"(w[0]), "r"(w[1]));
  } else {
    static_assert(kBytes % 16 == 0);
#pragma unroll
    for (int i = 0; i < kBytes / 4; i += 4) {
      asm volatile("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p st.global.v4.b32 [%0], {%2, %3, %4, %5}; }" ::"l"(
                       address + i * 4 / sizeof(T)),
                   "r"(flag), "r"(w[i]), "r"(w[i + 1]), "r"(w[i + 2]), "r"(w[i + 3]));
    }
  }
}

template <int kCount, typename T>
CONVFUSE_INLINE void store_if(T* address, const float* values, bool wanted) {
  store_bits(address, narrowed<T, kCount>(values), wanted);
}

// Whether kCount values may be loaded at once from there.
template <int kCount, typename T>
CONVFUSE_INLINE bool is_aligned(const T* address) {
  return reinterpret_cast<unsigned long long>(address) % (kCount * sizeof(T) < 16 ? kCount * sizeof(T) : 16) == 0;
}

}  // namespace convfuse::device::ptx

// The warp-wide product, 16 x 8 x 8 words. A word of A or B is one TF32 value, or two neighbours along k of 16 bits.
// With g = lane / 4 and t = lane % 4, a lane holds
//   A: (g, t), (g + 8, t), (g, t + 4), (g + 8, t + 4)      B: (k = t, n = g), (k = t + 4, n = g)
//   D: (g, 2t), (g, 2t + 1), (g + 8, 2t), (g + 8, 2t + 1)
#pragma once

#include "types.cuh"

namespace convfuse::device::ptx {

template <typename T = float>
CONVFUSE_INLINE void mma(float* d, const Word (&a)[4], const Word* b) {
#define CONVFUSE_MMA(shape, type)                             \
  asm("mma.sync.aligned." shape ".row.col.f32." type "." type \
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "             \
      "{%8, %9}, {%0, %1, %2, %3};"                           \
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])        \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
  if constexpr (kIsSame<T, float>) {
    CONVFUSE_MMA("m16n8k8", "tf32");
  } else if constexpr (kIsSame<T, Bf16>) {
    CONVFUSE_MMA("m16n8k16", "bf16");
  } else {
    CONVFUSE_MMA("m16n8k16", "f16");
  }
#undef CONVFUSE_MMA
}

// Loads kCount matrices of 8 rows by 4 words. Lane i names row i % 8 of matrix i / 8, and gets word t of each row g.
template <int kCount>
CONVFUSE_INLINE void load_matrices(Word (&b)[4], SharedAddress row) {
  if constexpr (kCount == 2) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];" : "=r"(b[0]), "=r"(b[1]) : "r"(row));
  } else {
    static_assert(kCount == 4);
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(b[0]), "=r"(b[1]), "=r"(b[2]), "=r"(b[3])
                 : "r"(row));
  }
}

}  // namespace convfuse::device::ptx

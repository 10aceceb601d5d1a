// Single instructions for which CUDA's functions are slower or treat NaN differently.
#pragma once

#include "support.cuh"

namespace convfuse::device::ptx {

#define CONVFUSE_UNARY(name, instruction)           \
  CONVFUSE_INLINE float name(float a) {             \
    asm(instruction " %0, %1;" : "=f"(a) : "f"(a)); \
    return a;                                       \
  }
#define CONVFUSE_BINARY(name, instruction)                      \
  CONVFUSE_INLINE float name(float a, float b) {                \
    asm(instruction " %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b)); \
    return a;                                                   \
  }

CONVFUSE_UNARY(exp2, "ex2.approx.ftz.f32")
CONVFUSE_UNARY(reciprocal, "rcp.approx.ftz.f32")
CONVFUSE_UNARY(inverse_sqrt, "rsqrt.approx.f32")
CONVFUSE_UNARY(square_root, "sqrt.approx.f32")
CONVFUSE_BINARY(divide, "div.full.f32")  // within 2 ulp, and without the subroutine call of an IEEE division
CONVFUSE_BINARY(minimum, "min.NaN.f32")
CONVFUSE_BINARY(maximum, "max.NaN.f32")

#undef CONVFUSE_UNARY
#undef CONVFUSE_BINARY

// Predicated, where the compiler would spend a third instruction on a selection.
CONVFUSE_INLINE void add_with_square_if(float& sum, float& squares, float value, bool wanted) {
  asm("{ .reg .pred p; setp.ne.b32 p, %3, 0; @p add.f32 %0, %0, %2; @p fma.rn.f32 %1, %2, %2, %1; }"
      : "+&f"(sum), "+&f"(squares)
      : "f"(value), "r"(static_cast<int>(wanted)));
}

// To nearest: the tensor cores themselves would drop the low 13 bits. Ties go to even on sm_90, away from zero before.
CONVFUSE_INLINE Word round_to_tf32(float value) {
  Word rounded;
#if __CUDA_ARCH__ >= 900
  asm volatile("cvt.rn.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(value));
#else
  asm volatile("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(value));
#endif
  return rounded;
}

}  // namespace convfuse::device::ptx

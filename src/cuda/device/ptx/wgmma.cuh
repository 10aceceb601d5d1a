// The asynchronous product of a warpgroup, 64 x N x 8 words, with A in registers and B in shared memory.
// Each warp holds 16 rows of A and D, laid out as in ptx/mma.cuh; D repeats that layout for every 8 columns.
#pragma once

#include "types.cuh"

namespace convfuse::device::ptx {

using Descriptor = unsigned long long;

// B is K-major and not swizzled: matrices of 8 columns by 4 words of k take 128 bytes each, the next 4 words of k
// come 128 bytes on (the leading offset), and the next 8 columns 256 (the stride offset). All fields count 16 bytes.
CONVFUSE_INLINE Descriptor describe_weights(SharedAddress address) {
  constexpr Descriptor kOffsets = Descriptor{128 / 16} << 16 | Descriptor{256 / 16} << 32;
  return kOffsets | (address & 0x3ffff) >> 4;
}

// Orders this warpgroup's writes of A and D before the products that follow.
CONVFUSE_INLINE void fence_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
CONVFUSE_INLINE void commit_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <int kPending>
CONVFUSE_INLINE void wait_for_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kPending) : "memory");
}

// Keeps the compiler from moving an accumulator's use across a fence or a wait.
template <int kCount>
CONVFUSE_INLINE void pin(float (&values)[kCount]) {
#pragma unroll
  for (float& value : values) asm volatile("" : "+f"(value));
}

// clang-format off
#define CONVFUSE_TEXT8 "%0, %1, %2, %3"
#define CONVFUSE_TEXT16 CONVFUSE_TEXT8 ", %4, %5, %6, %7"
#define CONVFUSE_TEXT24 CONVFUSE_TEXT16 ", %8, %9, %10, %11"
#define CONVFUSE_TEXT32 CONVFUSE_TEXT24 ", %12, %13, %14, %15"
#define CONVFUSE_TEXT48 CONVFUSE_TEXT32 ", %16, %17, %18, %19, %20, %21, %22, %23"
#define CONVFUSE_TEXT64 CONVFUSE_TEXT48 ", %24, %25, %26, %27, %28, %29, %30, %31"
#define CONVFUSE_TEXT80 CONVFUSE_TEXT64 ", %32, %33, %34, %35, %36, %37, %38, %39"
#define CONVFUSE_TEXT96 CONVFUSE_TEXT80 ", %40, %41, %42, %43, %44, %45, %46, %47"
#define CONVFUSE_TEXT128 CONVFUSE_TEXT96 ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define CONVFUSE_D8(i) "+f"(d[i]), "+f"(d[(i) + 1]), "+f"(d[(i) + 2]), "+f"(d[(i) + 3])
#define CONVFUSE_D16(i) CONVFUSE_D8(i), CONVFUSE_D8((i) + 4)
#define CONVFUSE_D24(i) CONVFUSE_D16(i), CONVFUSE_D8((i) + 8)
#define CONVFUSE_D32(i) CONVFUSE_D16(i), CONVFUSE_D16((i) + 8)
#define CONVFUSE_D48(i) CONVFUSE_D32(i), CONVFUSE_D16((i) + 16)
#define CONVFUSE_D64(i) CONVFUSE_D32(i), CONVFUSE_D32((i) + 16)
#define CONVFUSE_D80(i) CONVFUSE_D64(i), CONVFUSE_D16((i) + 32)
#define CONVFUSE_D96(i) CONVFUSE_D64(i), CONVFUSE_D32((i) + 32)
#define CONVFUSE_D128(i) CONVFUSE_D64(i), CONVFUSE_D64((i) + 32)
#define CONVFUSE_PRODUCT(n, types, inputs, options)                                                         \
  asm volatile("{ .reg .pred p; setp.eq.b32 p, 0, 0; wgmma.mma_async.sync.aligned.m64n" #n types            \
               " {" CONVFUSE_TEXT##n "}, " inputs ", p, " options "; }"                                     \
               : CONVFUSE_D##n(0) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b))
#define CONVFUSE_WIDTH(n, inputs)                                                                           \
  if constexpr (kColumns % (n) == 0) {                                                                      \
    if constexpr (kIsSame<T, float>) CONVFUSE_PRODUCT(n, "k8.f32.tf32.tf32", inputs, "1, 1");               \
    if constexpr (kIsSame<T, Bf16>) CONVFUSE_PRODUCT(n, "k16.f32.bf16.bf16", inputs, "1, 1, 0");            \
    if constexpr (kIsSame<T, Fp16>) CONVFUSE_PRODUCT(n, "k16.f32.f16.f16", inputs, "1, 1, 0");              \
    if constexpr (kColumns > (n)) wgmma<kColumns - (n), T>(d + (n) / 2, a, b + 2 * (n));                    \
  }

// d += a * b, in instructions as wide as divide kColumns.
template <int kColumns, typename T = float>
CONVFUSE_INLINE void wgmma(float* d, const Word (&a)[4], Descriptor b) {
  static_assert(kColumns % 8 == 0);
  CONVFUSE_WIDTH(128, "{%64, %65, %66, %67}, %68")
  else CONVFUSE_WIDTH(96, "{%48, %49, %50, %51}, %52")
  else CONVFUSE_WIDTH(80, "{%40, %41, %42, %43}, %44")
  else CONVFUSE_WIDTH(64, "{%32, %33, %34, %35}, %36")
  else CONVFUSE_WIDTH(48, "{%24, %25, %26, %27}, %28")
  else CONVFUSE_WIDTH(32, "{%16, %17, %18, %19}, %20")
  else CONVFUSE_WIDTH(24, "{%12, %13, %14, %15}, %16")
  else CONVFUSE_WIDTH(16, "{%8, %9, %10, %11}, %12")
  else CONVFUSE_WIDTH(8, "{%4, %5, %6, %7}, %8")
}
// clang-format on

}  // namespace convfuse::device::ptx

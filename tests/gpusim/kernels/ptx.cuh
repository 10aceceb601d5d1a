// Inline PTX for the simulator's test kernels.
#pragma once

#define KERNEL extern "C" __global__ void
#define HOPPER (__CUDA_ARCH__ == 900)

using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;

enum Factors { kTf32, kFloat16, kBfloat16 };

struct alignas(64) TensorMap {
  u64 opaque[16];
};

__device__ inline u32 shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

template <int kBytes>
__device__ inline void copy_async(void* to, const void* from, u32 read = kBytes) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(shared_address(to)), "l"(from), "n"(kBytes),
               "r"(read)
               : "memory");
}
__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int kPending>
__device__ inline void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

__device__ inline void fence_proxies() {
#if HOPPER
  asm volatile("fence.proxy.async;" ::: "memory");
#endif
}

struct Mbarrier {
  u64 opaque;

  __device__ void initialize(u32 count) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(count) : "memory");
    fence_proxies();
  }
  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }
  __device__ void arrive_after_copies() {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(shared_address(this)) : "memory");
  }
  __device__ bool has_ended(u32 parity) {
    u32 ended;
    asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
                 : "=r"(ended)
                 : "r"(shared_address(this)), "r"(parity)
                 : "memory");
    return ended != 0;
  }
  __device__ void poll(u32 parity) {
    while (!has_ended(parity)) __nanosleep(20);
  }
#if HOPPER
  __device__ void expect(u32 bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(this)), "r"(bytes)
                 : "memory");
  }
  __device__ void wait(u32 parity) {
    asm volatile(
        "{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @!done bra again; }" ::"r"(
            shared_address(this)),
        "r"(parity)
        : "memory");
  }
#endif
};

#if HOPPER
__device__ inline void load_bulk(void* to, const void* from, u32 bytes, Mbarrier& barrier) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                   shared_address(to)),
               "l"(from), "r"(bytes), "r"(shared_address(&barrier))
               : "memory");
}
__device__ inline void store_bulk(void* to, const void* from, u32 bytes) {
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to), "r"(shared_address(from)),
               "r"(bytes)
               : "memory");
}
__device__ inline void wait_for_bulk_stores() {
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
}

__device__ inline void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
__device__ inline void wgmma_wait() { asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory"); }

// Keeps the compiler from moving these registers' computations or uses across this point.
template <int kCount>
__device__ inline void pin(float (&values)[kCount]) {
#pragma unroll
  for (float& value : values) asm volatile("" : "+f"(value)::"memory");
}

#define ACCUMULATORS(d) "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]), "+f"(d[7])
#define WGMMA_64x16(depth_and_types, a_and_b, majors)                                             \
  "{ .reg .pred add; setp.ne.b32 add, %8, 0; wgmma.mma_async.sync.aligned.m64n16" depth_and_types \
  " {%0,%1,%2,%3,%4,%5,%6,%7}, " a_and_b ", add, 1, 1" majors "; }"

// Bit 0 of kMajors makes B N-major, and bit 1 makes A M-major.
template <Factors kFactors, int kMajors>
__device__ inline void wgmma(float (&d)[8], const float (&a)[4], u64 b, int add) {
#define ISSUE(depth_and_types, majors)                                                                                 \
  asm volatile(WGMMA_64x16(depth_and_types, "{%10,%11,%12,%13}, %9", majors)                                           \
               : ACCUMULATORS(d)                                                                                       \
               : "r"(add), "l"(b), "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])), "r"(__float_as_uint(a[2])), \
                 "r"(__float_as_uint(a[3])), "n"(kMajors & 1))
  if constexpr (kFactors == kTf32) ISSUE("k8.f32.tf32.tf32", "");
  if constexpr (kFactors == kFloat16) ISSUE("k16.f32.f16.f16", ", %14");
  if constexpr (kFactors == kBfloat16) ISSUE("k16.f32.bf16.bf16", ", %14");
#undef ISSUE
}
template <Factors kFactors, int kMajors>
__device__ inline void wgmma(float (&d)[8], u64 a, u64 b, int add) {
#define ISSUE(depth_and_types, majors)                         \
  asm volatile(WGMMA_64x16(depth_and_types, "%10, %9", majors) \
               : ACCUMULATORS(d)                               \
               : "r"(add), "l"(b), "l"(a), "n"(kMajors >> 1), "n"(kMajors & 1))
  if constexpr (kFactors == kTf32) ISSUE("k8.f32.tf32.tf32", "");
  if constexpr (kFactors == kFloat16) ISSUE("k16.f32.f16.f16", ", %11, %12");
  if constexpr (kFactors == kBfloat16) ISSUE("k16.f32.bf16.bf16", ", %11, %12");
#undef ISSUE
}
#endif

// One small kernel for each matrix and copy instruction. Registers come and go as they are, [thread][register], so
// that these kernels assume nothing about layouts.
#include "ptx.cuh"

#define MMA(shape, types, a_and_b)                                                                      \
  asm("mma.sync.aligned." shape ".row.col.f32." types ".f32 {%0,%1,%2,%3}, " a_and_b ", {%0,%1,%2,%3};" \
      : "+f"(z.x), "+f"(z.y), "+f"(z.z), "+f"(z.w)                                                      \
      : "r"(x.x), "r"(x.y), "r"(x.z), "r"(x.w), "r"(y.x), "r"(y.y))

// A shallow product has half the depth, and takes the first half of each factor's registers.
KERNEL mma(const uint4* a, const uint2* b, const float4* c, float4* d, int factors, int shallow) {
  const uint4 x = a[threadIdx.x];
  const uint2 y = b[threadIdx.x];
  float4 z = c[threadIdx.x];
  if (factors == kTf32 && !shallow) MMA("m16n8k8", "tf32.tf32", "{%4,%5,%6,%7}, {%8,%9}");
  if (factors == kFloat16 && !shallow) MMA("m16n8k16", "f16.f16", "{%4,%5,%6,%7}, {%8,%9}");
  if (factors == kBfloat16 && !shallow) MMA("m16n8k16", "bf16.bf16", "{%4,%5,%6,%7}, {%8,%9}");
  if (factors == kTf32 && shallow) MMA("m16n8k4", "tf32.tf32", "{%4,%5}, {%8}");
  if (factors == kFloat16 && shallow) MMA("m16n8k8", "f16.f16", "{%4,%5}, {%8}");
  if (factors == kBfloat16 && shallow) MMA("m16n8k8", "bf16.bf16", "{%4,%5}, {%8}");
  d[threadIdx.x] = z;
}

#define NARROW(type)                                                              \
  asm("cvt.rn." type "x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(upper), "f"(lower)); \
  asm("cvt.rn." type ".f32 %0, %1;" : "=h"(single) : "f"(lower));                 \
  asm("cvt.rn.relu." type ".f32 %0, %1;" : "=h"(clamped) : "f"(upper))

// From two floats to four values: the pair, the first alone, and the second with .relu.
KERNEL round_to_halves(const float2* in, uint2* out, int factors) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float lower = in[i].x, upper = in[i].y;
  u32 pair;
  u16 single, clamped;
  if (factors == kFloat16) {
    NARROW("f16");
  } else {
    NARROW("bf16");
  }
  out[i] = {pair, u32{clamped} << 16 | single};
}

KERNEL widen_halves(const u16* in, float* out, int factors) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (factors == kFloat16) asm("cvt.f32.f16 %0, %1;" : "=f"(out[i]) : "h"(in[i]));
#if HOPPER
  if (factors == kBfloat16) asm("cvt.f32.bf16 %0, %1;" : "=f"(out[i]) : "h"(in[i]));
#endif
}

KERNEL round_to_tf32(const float* in, u32* out, int to_even) {
  u32 bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(in[threadIdx.x]));
#if HOPPER
  if (to_even) asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(in[threadIdx.x]));
#endif
  out[threadIdx.x] = bits & 0xFFFFE000;
}

#define LOAD_MATRICES(trans)                                                                        \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" trans                                                \
               ".shared.b16 {%0,%1,%2,%3}, [%7];"                                                   \
               "ldmatrix.sync.aligned.m8n8.x2" trans                                                \
               ".shared.b16 {%4,%5}, [%7];"                                                         \
               "ldmatrix.sync.aligned.m8n8.x1" trans ".shared.b16 {%6}, [%7];"                      \
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]), "=r"(r[4]), "=r"(r[5]), "=r"(r[6]) \
               : "r"(row)                                                                           \
               : "memory")

// Writes the results of .x4, .x2 and .x1.
KERNEL load_matrices(const uint4* rows, const int* order, u32* out, int transpose) {
  __shared__ uint4 tile[32];
  tile[threadIdx.x] = rows[threadIdx.x];
  __syncthreads();
  const u32 row = shared_address(&tile[order[threadIdx.x]]);
  u32 r[7];
  if (transpose) LOAD_MATRICES(".trans");
  if (!transpose) LOAD_MATRICES("");
  for (int i = 0; i < 7; ++i) out[threadIdx.x * 7 + i] = r[i];
}

KERNEL move_matrix(const u32* in, u32* out) {
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(out[threadIdx.x]) : "r"(in[threadIdx.x]));
}

KERNEL copy_with_zero_fill(const float4* in, const int* read, float4* out, int bytes) {
  __shared__ float4 tile[32];
  const int lane = threadIdx.x;
  tile[lane] = {-1, -1, -1, -1};
  if (bytes == 4) copy_async<4>(&tile[lane], &in[lane], read[lane]);
  if (bytes == 8) copy_async<8>(&tile[lane], &in[lane], read[lane]);
  if (bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(&tile[lane])), "l"(&in[lane]),
                 "r"(read[lane])
                 : "memory");
  }
  commit_copies();
  wait_for_copies<0>();
  out[lane] = tile[lane];
}

#define COPY_OR_IGNORE(cache, bytes)                                                                       \
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; cp.async." cache ".shared.global [%0], [%1], " bytes \
               ", p; }" ::"r"(shared_address(&tile[lane])),                                                \
               "l"(&in[lane]), "r"(ignore[lane])                                                           \
               : "memory")

KERNEL copy_or_ignore(const float4* in, const int* ignore, float4* out, int bytes) {
  __shared__ float4 tile[32];
  const int lane = threadIdx.x;
  tile[lane] = {-1, -1, -1, -1};
  if (bytes == 4) COPY_OR_IGNORE("ca", "4");
  if (bytes == 16) COPY_OR_IGNORE("cg", "16");
  commit_copies();
  wait_for_copies<0>();
  out[lane] = tile[lane];
}

KERNEL permute_bytes(const uint4* in, u32* out) {
  const uint4 given = in[threadIdx.x];
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(out[threadIdx.x]) : "r"(given.x), "r"(given.y), "r"(given.z));
}

// One warp fills two buffers in turn, by cp.async or by stores, and another reads each backwards. The first wait for an
// empty buffer is on parity 1 of a new mbarrier.
KERNEL pass_through_ring(const float* in, float* out, int rounds, int by_copies) {
  __shared__ float buffers[2][32];
  __shared__ Mbarrier full[2], empty[2];
  if (threadIdx.x < 2) {
    full[threadIdx.x].initialize(32);
    empty[threadIdx.x].initialize(1);
  }
  __syncthreads();
  const int lane = threadIdx.x % 32;
  for (int round = 0; round < rounds; ++round) {
    const int slot = round % 2, parity = round / 2 % 2;
    if (threadIdx.x >= 32) {
      full[slot].poll(parity);
      out[32 * round + lane] = buffers[slot][31 - lane];
      __syncwarp();
      if (lane == 0) empty[slot].arrive();
    } else if (empty[slot].poll(parity ^ 1); by_copies) {
      copy_async<4>(&buffers[slot][lane], &in[32 * round + lane]);
      full[slot].arrive_after_copies();
    } else {
      buffers[slot][lane] = in[32 * round + lane];
      full[slot].arrive();
    }
  }
  commit_copies();
  wait_for_copies<0>();
}

#if HOPPER
constexpr int kTileFloats = 4096;

struct Tile {
  alignas(1024) float values[kTileFloats];
  Mbarrier barrier;

  __device__ void prepare(const float* from, u32 arrivals = 1) {
    for (int i = threadIdx.x; i < kTileFloats; i += blockDim.x) values[i] = from ? from[i] : -1;
    if (threadIdx.x == 0) barrier.initialize(arrivals);
    fence_proxies();
    __syncthreads();
  }
  __device__ void wait_and_dump(float* to) {
    barrier.wait(0);
    for (int i = threadIdx.x; i < kTileFloats; i += blockDim.x) to[i] = values[i];
  }
};

#define STORE_MATRICES(trans)                                                                                 \
  asm volatile("stmatrix.sync.aligned.m8n8.x4" trans ".shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(row), "r"(r.x), \
               "r"(r.y), "r"(r.z), "r"(r.w)                                                                   \
               : "memory")

KERNEL store_matrices(const uint4* registers, const int* order, uint4* out, int transpose) {
  __shared__ uint4 tile[32];
  const uint4 r = registers[threadIdx.x];
  const u32 row = shared_address(&tile[order[threadIdx.x]]);
  if (transpose) STORE_MATRICES(".trans");
  if (!transpose) STORE_MATRICES("");
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x];
}

KERNEL copy_behind_mbarrier(const float* in, float* out) {
  __shared__ Tile tile;
  tile.prepare(nullptr, blockDim.x);
  copy_async<4>(&tile.values[blockDim.x - 1 - threadIdx.x], &in[threadIdx.x]);
  tile.barrier.arrive_after_copies();
  tile.wait_and_dump(out);
}

KERNEL copy_in_bulk(const float* in, float* out, int bytes) {
  __shared__ Tile tile;
  tile.prepare(nullptr);
  if (threadIdx.x != 0) return;
  tile.barrier.expect(bytes);
  load_bulk(tile.values + 4, in, bytes, tile.barrier);
  tile.barrier.wait(0);
  store_bulk(out, tile.values, sizeof tile.values);
  wait_for_bulk_stores();
}

KERNEL load_box(const __grid_constant__ TensorMap map, const int* at, float* out, int bytes) {
  __shared__ Tile tile;
  tile.prepare(nullptr);
  if (threadIdx.x == 0) {
    tile.barrier.expect(bytes);
    asm volatile(
        "cp.async.bulk.tensor.5d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2,%3,%4,%5,%6}], "
        "[%7];" ::"r"(shared_address(tile.values)),
        "l"(&map), "r"(at[4]), "r"(at[3]), "r"(at[2]), "r"(at[1]), "r"(at[0]), "r"(shared_address(&tile.barrier))
        : "memory");
  }
  tile.wait_and_dump(out);
}

KERNEL store_box(const __grid_constant__ TensorMap map, const float* in, int row, int column) {
  __shared__ Tile tile;
  tile.prepare(in);
  if (threadIdx.x != 0) return;
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1,%2}], [%3];" ::"l"(&map), "r"(column),
               "r"(row), "r"(shared_address(tile.values))
               : "memory");
  wait_for_bulk_stores();
}

template <Factors kFactors, int kMajors>
__device__ void multiply(float (&d)[8], float (&fragment)[4], u64 a, u64 b, int add) {
  const auto issue = [&](const auto& left) {
    pin(fragment);
    pin(d);
    wgmma_fence();
    wgmma<kFactors, kMajors>(d, left, b, add);
    wgmma_commit();
    wgmma_wait();
    pin(d);
  };
  a == 0 ? issue(fragment) : issue(a);
}

template <Factors kFactors>
__device__ void multiply(float (&d)[8], float (&fragment)[4], u64 a, u64 b, int add, int majors) {
  if (majors == 0) multiply<kFactors, 0>(d, fragment, a, b, add);
  if (majors == 1) multiply<kFactors, 1>(d, fragment, a, b, add);
  if (majors == 2) multiply<kFactors, 2>(d, fragment, a, b, add);
  if (majors == 3) multiply<kFactors, 3>(d, fragment, a, b, add);
}

// The descriptors' start addresses count from `memory`. Without a descriptor for A, it comes from registers.
KERNEL multiply_warpgroup(const float* memory, const float* a, const float* c, float* out, u64 a_descriptor,
                          u64 b_descriptor, int add, int factors, int majors) {
  __shared__ Tile tile;
  tile.prepare(memory);
  const u32 start = shared_address(tile.values) >> 4;
  float fragment[4], d[8];
  for (int i = 0; i < 4; ++i) fragment[i] = a[threadIdx.x * 4 + i];
  for (int i = 0; i < 8; ++i) d[i] = c[threadIdx.x * 8 + i];
  const u64 left = a_descriptor == 0 ? 0 : a_descriptor + start, right = b_descriptor + start;
  if (factors == kTf32) multiply<kTf32, 0>(d, fragment, left, right, add);
  if (factors == kFloat16) multiply<kFloat16>(d, fragment, left, right, add, majors);
  if (factors == kBfloat16) multiply<kBfloat16>(d, fragment, left, right, add, majors);
  for (int i = 0; i < 8; ++i) out[threadIdx.x * 8 + i] = d[i];
}

#define WIDE_WGMMA(depth_and_types, majors)                                                                 \
  asm volatile("{ .reg .pred p; setp.eq.b32 p, 0, 0; wgmma.mma_async.sync.aligned.m64n48" depth_and_types   \
               " {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23}, " \
               "{%24,%25,%26,%27}, %28, p, 1, 1" majors "; }"                                               \
               : ACCUMULATORS(d), ACCUMULATORS((d + 8)), ACCUMULATORS((d + 16))                             \
               : "r"(x.x), "r"(x.y), "r"(x.z), "r"(x.w), "l"(b))

template <Factors kFactors>
__device__ void issue_wide(float (&d)[24], uint4 x, u64 b) {
  pin(d);
  wgmma_fence();
  if constexpr (kFactors == kTf32) WIDE_WGMMA("k8.f32.tf32.tf32", "");
  if constexpr (kFactors == kFloat16) WIDE_WGMMA("k16.f32.f16.f16", ", 0");
  if constexpr (kFactors == kBfloat16) WIDE_WGMMA("k16.f32.bf16.bf16", ", 0");
  wgmma_commit();
  wgmma_wait();
  pin(d);
}

// 48 columns, which are no power of two, with A in registers.
KERNEL multiply_wide(const float* memory, const uint4* a, const float* c, float* out, u64 b_descriptor, int factors) {
  __shared__ Tile tile;
  tile.prepare(memory);
  const u64 b = b_descriptor + (shared_address(tile.values) >> 4);
  const uint4 x = a[threadIdx.x];
  float d[24];
  for (int i = 0; i < 24; ++i) d[i] = c[threadIdx.x * 24 + i];
  if (factors == kTf32) issue_wide<kTf32>(d, x, b);
  if (factors == kFloat16) issue_wide<kFloat16>(d, x, b);
  if (factors == kBfloat16) issue_wide<kBfloat16>(d, x, b);
  for (int i = 0; i < 24; ++i) out[threadIdx.x * 24 + i] = d[i];
}
#endif

// Kernels that are right when `bug` is kNone, and have one planted bug otherwise.
#include "ptx.cuh"

enum Bug {
  kNone,
  kLoadPastEnd,
  kLoadBeforeStart,
  kStorePastEnd,
  kStoreToInput,
  kSharedPastEnd,
  kLocalPastEnd,
  kMisalignedGlobal,
  kMisalignedShared,
  kMisalignedCopy,
  kUnwrittenGlobal,
  kUnwrittenShared,
  kUnwrittenLocal,
  kNoBarrierBeforeRead,
  kWriteAfterRead,
  kNoBarrierBeforeReuse,
  kNoWarpBarrier,
  kTwoWriters,
  kCopyNotAwaited,
  kOtherLanesCopy,
  kBlocksOverlap,
  kOtherBlocksResult,
  kHalfPastEnd,
  kUnwrittenGlobalHalf,
  kUnwrittenSharedHalf,
  kTwoWritersOfAHalf,
  kOtherThreadsHalf,
  kBlocksOverlapInAHalf,
  kNoBarrierBeforeMatrix,
  kDivergentBarrier,
  kBarrierCountsDiffer,
  kBarrierCountNotWarps,
  kBarrierArrivedTwice,
  kShuffleFromAbsentLane,
  kBarriersCrossed,
  kEndlessLoop,
  kTrap,
  kReuseOfA,
  kAccumulatorReadEarly,
  kAccumulatorWrittenEarly,
  kNoWgmmaFence,
  kFenceBeforeLoadOfA,
  kDescriptorsDiffer,
  kDescriptorPastEnd,
  kConsumerPhase,
  kProducerPhase,
  kPhaseNeverFlips,
  kTooFewBytes,
  kTooManyBytes,
  kTooManyArrivals,
  kTooFewArrivals,
  kUninitializedMbarrier,
  kInitializationNotPublished,
  kStoreToMbarrier,
  kReleaseBeforeWait,
  kLoadNotAwaited,
  kNoFenceBeforeWgmma,
  kNoFenceBeforeStore,
  kNoFenceBeforeLoad,
  kStoreNotAwaited,
  kTooManyRegisters,
  kRegistersWrongWay,
};

// 64 threads; out = in.
KERNEL addressing(const float* in, float* out, int bug) {
  __shared__ alignas(16) float tile[64];
  const int i = threadIdx.x;
  float local[8];
  for (int j = 0; j < 8 - (bug == kUnwrittenLocal); ++j) local[(j + i) % 8] = j;
  if (bug == kMisalignedCopy) copy_async<8>(&tile[i / 2 * 2], &in[1]);
  if (bug != kUnwrittenShared || i != 63) {
    tile[i + (bug == kSharedPastEnd)] =
        (bug == kUnwrittenGlobal ? out : in)[i + (bug == kLoadPastEnd) - (bug == kLoadBeforeStart)];
  }
  __syncthreads();
  const float2 pair = *reinterpret_cast<const float2*>(&tile[i / 2 * 2 + (bug == kMisalignedShared && i == 0)]);
  const float2 again = *reinterpret_cast<const float2*>(&in[i / 2 * 2 + (bug == kMisalignedGlobal && i == 0)]);
  const float zero = local[bug == kLocalPastEnd ? 8 : (7 + i) % 8] - 7 + (again.x + again.y) - (pair.x + pair.y);
  (bug == kStoreToInput ? const_cast<float*>(in) : out)[i + (bug == kStorePastEnd)] = fabsf(zero) > 0.5f ? 0 : tile[i];
}

// 64 threads; out = in, by way of other threads.
KERNEL sharing(const float* in, float* out, int bug) {
  __shared__ volatile float tile[64];
  __shared__ float copies[2][64];
  const int i = threadIdx.x;
  for (int stage = 0; stage < 2; ++stage) {
    copy_async<4>(&copies[stage][i], &in[i]);
    commit_copies();
  }
  wait_for_copies<1>();
  if (bug != kOtherLanesCopy) __syncwarp();
  const float neighbours = copies[bug == kCopyNotAwaited][i ^ 1];
  tile[i] = 0;
  __syncthreads();
  tile[bug == kTwoWriters ? i % 32 : i] = neighbours;
  if (bug != kNoBarrierBeforeRead) __syncthreads();
  const float far = tile[i ^ 32];
  if (bug != kNoBarrierBeforeReuse) __syncthreads();
  if (bug == kWriteAfterRead && i == 0) out[0] = tile[1];
  tile[i] = far;
  if (bug != kNoWarpBarrier) __syncwarp();
  out[i ^ 32] = tile[i ^ 1];
}

// Two blocks of 32 threads; out = in. The first block's last store would be put right by the second.
KERNEL tiling(const float* in, float* out, int bug) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  out[i] = bug == kOtherBlocksResult && i == 32 ? out[0] : in[i];
  if (i == 0) out[32] = bug == kBlocksOverlap ? -1 : in[32];
}

// Two blocks of 32 threads; out = in, for 16-bit values that begin in the middle of a word. So two threads share each
// word, and the blocks share one.
KERNEL halving(const u16* in, volatile u16* out, int bug) {
  __shared__ alignas(16) volatile u16 tile[64];
  const int lane = threadIdx.x, i = blockIdx.x * 32 + lane;
  if (bug != kUnwrittenSharedHalf || lane != 5) {
    tile[bug == kTwoWritersOfAHalf ? lane & ~1 : lane] = in[i + (bug == kHalfPastEnd)];
  }
  tile[32 + lane] = tile[lane ^ (bug == kOtherThreadsHalf)];
  if (bug != kNoBarrierBeforeMatrix) __syncwarp();
  u32 pair;  // values 2t and 2t + 1 of column g
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%1];"
               : "=r"(pair)
               : "r"(shared_address(const_cast<u16*>(&tile[lane % 8 * 8])))
               : "memory");
  const u16 value = __shfl_sync(~0U, pair, lane % 8 * 4 + lane / 16) >> lane / 8 % 2 * 16;
  if (bug != kUnwrittenGlobalHalf || i != 6) out[i] = value;
  if (out[i] != value) __trap();
  if (bug == kBlocksOverlapInAHalf && i == 0) out[32] = 1;
}

__device__ inline void barrier(int number, int threads) {
  asm volatile("bar.sync %0, %1;" ::"r"(number), "r"(threads));
}

// 64 threads; out = in.
KERNEL synchronizing(const float* in, float* out, int bug) {
  const int i = threadIdx.x, warp = i / 32;
  float value = in[i ^ 1];
  if (bug == kDivergentBarrier && i % 2 == 0) barrier(3, 64);
  if (bug == kBarrierArrivedTwice && warp == 0) asm volatile("bar.arrive 2, 64; bar.arrive 2, 64;");
  barrier(bug == kBarriersCrossed ? warp : 1, bug == kBarrierCountNotWarps          ? 48
                                              : bug == kBarrierCountsDiffer && warp ? 0
                                                                                    : 64);
  const u32 members = bug == kShuffleFromAbsentLane ? 0x7FFFFFFF : 0xFFFFFFFF;
  if (members >> i % 32 & 1) value = __shfl_xor_sync(members, value, 1);
  while (bug == kEndlessLoop && *static_cast<const volatile float*>(in) == in[0]) {
  }
  if (bug == kTrap) __trap();
  out[i] = value;
}

#if HOPPER
constexpr int kSteps = 6, kStages = 2, kStageFloats = 16 * 8;

// A producer warpgroup feeds a ring of B tiles to a consumer, which multiplies them by ones and stores the sums in
// bulk. The first tile is made by ordinary stores.
KERNEL __launch_bounds__(256, 2) pipeline(const float* in, float* out, int bug) {
  __shared__ alignas(128) float ring[kStages + 1][kStageFloats];
  __shared__ alignas(128) float result[128][8];
  __shared__ Mbarrier full[kStages], empty[kStages];
  const int i = threadIdx.x;
  if (i < kStages - (bug == kUninitializedMbarrier)) {
    full[i].initialize(1);
    empty[i].initialize(bug == kTooManyArrivals ? 1 : bug == kTooFewArrivals ? 5 : 4);
  }
  if (bug != kInitializationNotPublished) __syncthreads();

  if (i >= 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (bug == kRegistersWrongWay) asm volatile("setmaxnreg.dec.sync.aligned.u32 48;");
    if (i != 128) return;
    if (bug == kStoreToMbarrier) full[0].opaque = 0;
    for (int step = 0; step < kSteps + (bug == kLoadNotAwaited); ++step) {
      const int stage = step % kStages, half = kStageFloats / 2;
      empty[stage].wait(step / kStages % 2 ^ (bug != kProducerPhase));
      if (bug != kNoFenceBeforeLoad) fence_proxies();
      full[stage].expect(bug == kTooFewBytes ? half * 4 : bug == kTooManyBytes ? half * 12 : half * 8);
      for (int at = 0; at < kStageFloats; at += half) {
        load_bulk(&ring[stage][at], &in[step % kSteps * kStageFloats + at], half * 4, full[stage]);
      }
    }
    return;
  }

  asm volatile("setmaxnreg.inc.sync.aligned.u32 216;");
  if (bug == kTooManyRegisters) asm volatile("setmaxnreg.inc.sync.aligned.u32 224;");
  ring[kStages][i] = 0;
  if (bug != kNoFenceBeforeWgmma) fence_proxies();
  barrier(1, 128);
  float d[8] = {}, a[4], early = 0;
#pragma unroll 1
  for (int step = -1; step < kSteps; ++step) {
    const int stage = step < 0 ? kStages : step % kStages;
    if (step >= 0) full[stage].wait(bug == kPhaseNeverFlips ? 0 : step / kStages % 2 ^ (bug == kConsumerPhase));
    if (bug == kFenceBeforeLoadOfA) wgmma_fence();
    for (float& one : a) asm volatile("add.f32 %0, %1, 0f3F800000;" : "=f"(one) : "f"(early));
    pin(d);
    if (bug != kNoWgmmaFence && bug != kFenceBeforeLoadOfA) wgmma_fence();
    const u32 start = shared_address(ring[stage]) + (bug == kDescriptorPastEnd ? 8192 : 0);
    const u64 pitch = bug == kDescriptorsDiffer && i >= 96 ? 0 : 16;
    // One block of text, so that the compiler cannot rename what the planted bugs touch.
    asm volatile(
        "{ .reg .b32 a<4>; .reg .pred p; mov.b32 a0, %10; mov.b32 a1, %11; mov.b32 a2, %12; mov.b32 a3, %13;"
        "wgmma.mma_async.sync.aligned.m64n16k8.f32.tf32.tf32 {%0,%1,%2,%3,%4,%5,%6,%7}, {a0,a1,a2,a3}, %9, 1, 1, 1;"
        "wgmma.commit_group.sync.aligned;"
        "setp.eq.s32 p, %14, %15; @p ld.shared.b32 a2, [%18];"
        "setp.eq.s32 p, %14, %16; @p add.f32 %8, %8, %5;"
        "setp.eq.s32 p, %14, %17; @p mov.b32 %3, 0; }"
        : ACCUMULATORS(d), "+f"(early)
        : "l"(start >> 4 | 8 << 16 | pitch << 32), "f"(a[0]), "f"(a[1]), "f"(a[2]), "f"(a[3]), "r"(bug),
          "n"(int{kReuseOfA}), "n"(int{kAccumulatorReadEarly}), "n"(int{kAccumulatorWrittenEarly}), "r"(start));
    if (bug != kReleaseBeforeWait) wgmma_wait();
    if (bug == kNone || bug == kNoFenceBeforeLoad) early = 0 * *static_cast<volatile float*>(&ring[stage][i]);
    __syncwarp();
    if (step >= 0 && i % 32 == 0) empty[stage].arrive();
    wgmma_wait();
    pin(d);
  }
  for (int j = 0; j < 8; ++j) result[i][j] = d[j];
  if (bug != kNoFenceBeforeStore) fence_proxies();
  barrier(1, 128);
  if (i != 0) return;
  store_bulk(out, result, sizeof result);
  if (bug != kStoreNotAwaited) wait_for_bulk_stores();
}
#endif

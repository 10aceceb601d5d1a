// Everyday CUDA, for the tests of the interpreter and its counters.
#include "ptx.cuh"

#define EACH(name, In, Out, expression)                         \
  KERNEL name(const In* in, Out* out) {                         \
    const int i = blockIdx.x * blockDim.x + threadIdx.x;        \
    [[maybe_unused]] const In a = in[2 * i], b = in[2 * i + 1]; \
    out[i] = expression;                                        \
  }

// The math library leans on directed rounding, bit tricks and tables.
EACH(test_exp, float, float, expf(a))
EACH(test_expm1, float, float, expm1f(a))
EACH(test_log, float, float, logf(a))
EACH(test_log1p, float, float, log1pf(a))
EACH(test_erf, float, float, erff(a))
EACH(test_tanh, float, float, tanhf(a))
EACH(test_pow, float, float, powf(a, b))
EACH(test_fmod, float, float, fmodf(a, b))
EACH(test_sin, float, float, sinf(a))
EACH(test_rsqrt, double, double, rsqrt(a))
EACH(test_log2, double, double, log2(a))

__constant__ short kTable[5] = {-3, 1, -4, 1, -5};

__device__ int collatz_steps(u32 n) {
  int steps = 0;
  for (; n != 1; ++steps) {
    if (n % 2 == 0) {
      n /= 2;
    } else if (__builtin_expect(n > 500, 0)) {
      return -steps;
    } else {
      n = 3 * n + 1;
    }
  }
  return steps;
}

// Each lane goes its own way, through a loop, a jump table, and a pointer to any of three state spaces.
KERNEL diverge(const int* in, int* out) {
  __shared__ int shared[64];
  const int i = threadIdx.x;
  int local[4] = {i, i + 1, i + 2, i + 3};
  shared[i] = 7 * i;
  const int* spaces[3] = {&in[i], &shared[i], &local[in[i] % 4]};
  int value = collatz_steps(in[i]) + *spaces[i % 3] + kTable[i % 5];
  switch (in[i] % 7) {
    case 0:
      value *= in[0];
      break;
    case 1:
      value ^= in[1];
      break;
    case 2:
      value -= in[2];
      break;
    case 3:
      value |= in[3];
      break;
    case 4:
      value &= in[4];
      break;
    case 5:
      value += in[5];
      break;
  }
  out[i] = value;
}

// 48 threads, so the second warp is half empty.
KERNEL exchange(const int* in, int* out) {
  const int value = in[threadIdx.x];
  const u32 all = __activemask();
  int* next = &out[threadIdx.x * 10];
  *next++ = __shfl_sync(all, value, 3, 8);
  *next++ = __shfl_up_sync(all, value, 2, 16);
  *next++ = __shfl_down_sync(all, value, 2, 16);
  *next++ = __shfl_xor_sync(all, value, 5);
  *next++ = __popc(__ballot_sync(all, value > 0));
  *next++ = __any_sync(all, threadIdx.x == 40) + 2 * __all_sync(all, threadIdx.x != 40);
  *next++ = __reduce_add_sync(all, value);
  *next++ = __reduce_min_sync(all, value);
  *next++ = __syncthreads_count(value > 0);
  *next++ = __syncthreads_or(threadIdx.x == 40) + 2 * __syncthreads_and(threadIdx.x != 40);
}

KERNEL take_tickets(u32* counter, u32* out) {
  if (threadIdx.x == 0) *counter = 0;
  __syncthreads();
  out[atomicAdd(counter, 1)] = threadIdx.x;
}

// Lane i reads element indices[i] of shared and then of global memory.
template <class T>
__device__ void gather(const T* in, const int* indices, T* out) {
  __shared__ T tile[1024];
  for (int i = threadIdx.x; i < 1024; i += 32) tile[i] = {};
  __syncthreads();
  out[threadIdx.x] = tile[indices[threadIdx.x]];
  out[32 + threadIdx.x] = in[indices[threadIdx.x]];
}
KERNEL gather4(const float* in, const int* indices, float* out) { gather(in, indices, out); }
KERNEL gather8(const float2* in, const int* indices, float2* out) { gather(in, indices, out); }
KERNEL gather16(const float4* in, const int* indices, float4* out) { gather(in, indices, out); }

KERNEL add_up(const float* in, const volatile int* indices, int count, float* out) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < count; ++i) sum += __ldg(&in[indices[i]]);
  *out = sum;
}

// A block writes its number at the start of its own 2^16 elements.
KERNEL mark_blocks(int* out, int narrow) {
  const int block = blockIdx.y * gridDim.x + blockIdx.x;
  out[narrow ? block << 16 : static_cast<long long>(block) << 16] = block;
}

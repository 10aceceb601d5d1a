// The little of the standard library that the kernels need; NVRTC has none.
#pragma once

#include "arguments.h"

#define CONVFUSE_INLINE __device__ __forceinline__

namespace convfuse::device {

using Word = unsigned;
using SharedAddress = unsigned;  // in bytes

inline constexpr Word kAllLanes = 0xffffffff;

// Calls body<i>() for i in [kBegin, kEnd). Unlike `#pragma unroll`, it makes i a constant expression.
template <int kBegin, int kEnd, typename Body>
CONVFUSE_INLINE void unroll(const Body& body) {
  if constexpr (kEnd - kBegin == 1) {
    body.template operator()<kBegin>();
  } else if constexpr (kEnd > kBegin) {
    unroll<kBegin, (kBegin + kEnd) / 2>(body);
    unroll<(kBegin + kEnd) / 2, kEnd>(body);
  }
}

// Calls body<index>(), for an index in [kBegin, kEnd) that is known only at run time.
template <int kBegin, int kEnd, typename Body>
CONVFUSE_INLINE void dispatch(int index, const Body& body) {
  if constexpr (kEnd - kBegin == 1) {
    body.template operator()<kBegin>();
  } else if (index < (kBegin + kEnd) / 2) {
    dispatch<kBegin, (kBegin + kEnd) / 2>(index, body);
  } else {
    dispatch<(kBegin + kEnd) / 2, kEnd>(index, body);
  }
}

template <typename T>
__device__ constexpr T ceil_div(T a, T b) {
  return (a + b - 1) / b;
}

// Takes the fastest-varying digit off a mixed-radix number.
template <typename T>
CONVFUSE_INLINE T peel(T& number, T radix) {
  const T rest = number / radix;
  const T digit = number - rest * radix;
  number = rest;
  return digit;
}

CONVFUSE_INLINE bool within(int index, Offset size) { return static_cast<Word>(index) < static_cast<Word>(size); }
CONVFUSE_INLINE bool within(Offset index, Offset size) { return index >= 0 && index < size; }

struct Pixel {
  Offset z, y, x;
};

CONVFUSE_INLINE Offset offset_of(const View& strides, Offset sample, Offset channel) {
  return sample * strides.batch + channel * strides.channel;
}

CONVFUSE_INLINE Offset offset_of(const View& strides, const Pixel& pixel) {
  return pixel.z * strides.spatial[0] + pixel.y * strides.spatial[1] + pixel.x * strides.spatial[2];
}

CONVFUSE_INLINE int lane_index() { return threadIdx.x % 32; }

// The shuffle tells the compiler that a whole warp has one value, which keeps what follows in uniform registers.
CONVFUSE_INLINE int warp_index() { return __shfl_sync(kAllLanes, threadIdx.x / 32, 0); }

CONVFUSE_INLINE Offset grid_warp_index() { return static_cast<Offset>(blockIdx.x) * (blockDim.x / 32) + warp_index(); }

// Sums in a fixed order over the lanes that are a multiple of kStride apart. Each of them gets the result.
template <int kStride = 1, typename T>
CONVFUSE_INLINE T warp_sum(T value) {
#pragma unroll
  for (int distance = 16; distance >= kStride; distance /= 2) value += __shfl_xor_sync(kAllLanes, value, distance);
  return value;
}

}  // namespace convfuse::device

// The little of the standard library that the kernels need; NVRTC has none.
#pragma once

#include "arguments.h"

#define CONVFUSE_INLINE __device__ __forceinline__

namespace convfuse::device {

using Word = unsigned;
using SharedAddress = unsigned;  // in bytes

inline constexpr Word kAllLanes = 0xffffffff;

// A configuration's list. A kernel that indexes one in a `#pragma unroll` loop needs a `static constexpr` copy of it.
template <typename T, int kSize>
struct Table {
  T entries[kSize];
  __device__ constexpr const T& operator[](int index) const { return entries[index]; }
};

template <int... kIndices>
struct Sequence {};

// Sequence<0, ..., kCount - 1>
template <int kCount, int... kTail>
struct Counting : Counting<kCount - 1, kCount - 1, kTail...> {};
template <int... kAll>
struct Counting<0, kAll...> {
  using Type = Sequence<kAll...>;
};

template <int kBegin, typename Body, int... kIndices>
CONVFUSE_INLINE void call_each(const Body& body, Sequence<kIndices...>) {
  (body.template operator()<kBegin + kIndices>(), ...);
}

// Calls body<i>() for i in [kBegin, kEnd). Unlike `#pragma unroll`, it makes i a constant expression, but each call
// is optimised by itself and again wherever it is inlined: innermost loops compile twice as fast without it.
template <int kBegin, int kEnd, typename Body>
CONVFUSE_INLINE void unroll(const Body& body) {
  call_each<kBegin>(body, typename Counting<kEnd - kBegin>::Type{});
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

__device__ constexpr int largest_divisor(int number, int most) {
  return number % most == 0 ? most : largest_divisor(number, most - 1);
}

// Takes the fastest-varying digit off a mixed-radix number.
template <typename T>
CONVFUSE_INLINE T peel(T& number, T radix) {
  const T rest = number / radix;
  const T digit = number - rest * radix;
  number = rest;
  return digit;
}

CONVFUSE_INLINE Word peel(Word& number, const Divisor& radix) {
  const Word rest = (__umulhi(number, radix.multiplier) + number) >> radix.shift;
  const Word digit = number - rest * radix.value;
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

CONVFUSE_INLINE Offset output_pixels(const Arguments& args) {
  return args.output_size[0] * args.output_size[1] * args.output_size[2];
}

CONVFUSE_INLINE int lane_index() { return threadIdx.x % 32; }

// The shuffle tells the compiler that a whole warp has one value, which keeps what follows in uniform registers.
CONVFUSE_INLINE int warp_index() { return __shfl_sync(kAllLanes, threadIdx.x / 32, 0); }

CONVFUSE_INLINE Offset grid_warp_index() { return static_cast<Offset>(blockIdx.x) * (blockDim.x / 32) + warp_index(); }

// Sums in a fixed order over the lanes that are a multiple of kStride apart, in each run of kLanes. Each of them gets
// the result.
template <int kStride = 1, int kLanes = 32, typename T>
CONVFUSE_INLINE T warp_sum(T value) {
#pragma unroll
  for (int distance = kLanes / 2; distance >= kStride; distance /= 2)
    value += __shfl_xor_sync(kAllLanes, value, distance);
  return value;
}

}  // namespace convfuse::device

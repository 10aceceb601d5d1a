// Where a thread of a generated kernel is, and its access to the tensors there.
//
// A job's `Walk` has these constants:
//   Int                  the type of coordinates and offsets
//   kOrder, kAxes        how threads are numbered, and a bit for each axis that they are spread over
//   kVectorAxis, kVector a thread has this many neighbouring values along that axis
//   kRowAxis, kLanes     this many threads share a row that is reduced
#pragma once

#include "pack.cuh"
#include "ptx/memory.cuh"

namespace convfuse::device {

inline constexpr int kBatch = 0, kChannel = 1, kDepth = 2, kHeight = 3, kWidth = 4;

enum class Order {
  kPixels,    // for tensors with their channels first
  kChannels,  // for those with their channels last
  kCrossed,   // for both at once: a warp has kCrossedPixels by a few channels, and so whole sectors of either
};

// Nothing is read or written at a point that does not exist, and its values may be anything.
template <typename Walk>
struct Point {
  typename Walk::Int at[5];
  bool exists;
  int step;  // among the points that the thread has in a row
};

CONVFUSE_INLINE int peel(int& number, const Extent& extent) {
  Word rest = number;
  const Word digit = peel(rest, extent.divisor);
  number = rest;
  return digit;
}

CONVFUSE_INLINE Offset peel(Offset& number, const Extent& extent) { return peel<Offset>(number, extent.size); }

template <int kAxis, typename Walk>
CONVFUSE_INLINE void peel_axis(Point<Walk>& point, typename Walk::Int& number, const Domain& domain) {
  if constexpr ((Walk::kAxes >> kAxis & 1) != 0) {
    point.at[kAxis] = peel(number, domain.extents[kAxis - 1]) * (kAxis == Walk::kVectorAxis ? Walk::kVector : 1);
  }
}

template <typename Walk>
CONVFUSE_INLINE void peel_pixel(Point<Walk>& point, typename Walk::Int& number, const Domain& domain) {
  peel_axis<kWidth>(point, number, domain);
  peel_axis<kHeight>(point, number, domain);
  peel_axis<kDepth>(point, number, domain);
}

template <typename Walk>
CONVFUSE_INLINE Point<Walk> locate(const Domain& domain, typename Walk::Int number) {
  using Int = typename Walk::Int;
  Point<Walk> point = {{}, number < static_cast<Int>(domain.count)};
  const Int column = Walk::kOrder == Order::kCrossed ? peel<Int>(number, kCrossedPixels) : 0;
  if constexpr (Walk::kOrder != Order::kPixels) peel_axis<kChannel>(point, number, domain);
  peel_pixel(point, number, domain);
  if constexpr (Walk::kOrder == Order::kPixels) peel_axis<kChannel>(point, number, domain);
  point.at[kBatch] = number;
  if constexpr (Walk::kOrder == Order::kCrossed) {
    point.at[kWidth] = point.at[kWidth] * kCrossedPixels + column;
    point.exists &= point.at[kWidth] < static_cast<Int>(domain.width);
  }
  return point;
}

// kAxes has a bit for each axis that the tensor varies along.
template <typename T, int kAxes, typename Walk>
CONVFUSE_INLINE T* address(const Tensor& tensor, const Point<Walk>& point) {
  typename Walk::Int offset = 0;
#pragma unroll
  for (int axis = 0; axis < 5; ++axis) {
    if ((kAxes >> axis & 1) != 0) offset += point.at[axis] * static_cast<typename Walk::Int>(tensor.strides[axis]);
  }
  return static_cast<T*>(tensor.data) + offset;
}

template <int kAxes, typename Walk>
using PackOf = Pack<(kAxes >> Walk::kVectorAxis & 1) != 0 ? Walk::kVector : 1>;

// kWide says that a vector's values are adjacent and aligned.
template <typename T, int kAxes, bool kWide, typename Walk>
CONVFUSE_INLINE auto load(const Tensor& tensor, const Point<Walk>& point) {
  const T* const first = address<T, kAxes>(tensor, point);
  PackOf<kAxes, Walk> pack;
  constexpr int kAtOnce = kWide ? PackOf<kAxes, Walk>::kSize : 1;
#pragma unroll
  for (int i = 0; i < pack.kSize; i += kAtOnce) {
    ptx::load_or_zero<kAtOnce>(pack.values + i, first + i * tensor.strides[Walk::kVectorAxis], point.exists);
  }
  return pack;
}

template <typename T, int kAxes, bool kWide>
struct Target {
  const Tensor& tensor;

  template <typename Walk, int kCount>
  CONVFUSE_INLINE void store(const Point<Walk>& point, const Pack<kCount>& given) const {
    constexpr int kSize = PackOf<kAxes, Walk>::kSize, kAtOnce = kWide ? kSize : 1;
    T* const first = address<T, kAxes>(tensor, point);
    const Pack<kSize> pack = widened<kSize>(given);
#pragma unroll
    for (int i = 0; i < kSize; i += kAtOnce) {
      ptx::store_if<kAtOnce>(first + i * tensor.strides[Walk::kVectorAxis], pack.values + i, point.exists);
    }
  }
};

}  // namespace convfuse::device

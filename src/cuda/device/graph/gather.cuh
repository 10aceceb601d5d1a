// The nodes that read their operand at other points than their own. See src/core/graph/nodes.h for their meanings.
// The host gives a thread a vector only along an axis on which they all keep its values together.
#pragma once

#include "graph/point.cuh"

namespace convfuse::device {

// A node is broadcast along the axes where it has one value, which kAxes has bits for.
template <int kAxes, typename Walk>
CONVFUSE_INLINE Point<Walk> at_origin(Point<Walk> point) {
#pragma unroll
  for (int axis = 0; axis < 5; ++axis) point.at[axis] = (kAxes >> axis & 1) != 0 ? 0 : point.at[axis];
  return point;
}

enum class Border { kZeros, kReflect, kReplicate, kCircular, kNeverReached };

// One axis of a Remap, whose operand has `size` along it. A point in a border of zeros does not exist.
template <int kAxis, Offset kStep, Offset kRepeats, Border kBorder, typename Walk>
CONVFUSE_INLINE Point<Walk> remapped(Point<Walk> point, Offset first, Offset size) {
  using Int = typename Walk::Int;
  const Int count = static_cast<Int>(size);
  Int index = static_cast<Int>(first) + point.at[kAxis] * static_cast<Int>(kStep);
  if constexpr (kRepeats > 1) index = (index < 0 ? index - Int{kRepeats - 1} : index) / Int{kRepeats};
  if constexpr (kBorder == Border::kZeros) point.exists &= within(index, size);
  if constexpr (kBorder == Border::kReflect) index = index < 0 ? -index : min(index, 2 * (count - 1) - index);
  if constexpr (kBorder == Border::kReplicate) index = max(min(index, count - 1), Int{0});
  if constexpr (kBorder == Border::kCircular) index += index < 0 ? count : index < count ? 0 : -count;
  point.at[kAxis] = index;
  return point;
}

// One axis of a Shuffle. They are taken from the depth to the width.
template <int kAxis, Offset kFactor, typename Walk>
CONVFUSE_INLINE Point<Walk> shuffled(Point<Walk> point) {
  using Int = typename Walk::Int;
  point.at[kChannel] = point.at[kChannel] * Int{kFactor} + peel<Int>(point.at[kAxis], kFactor);
  return point;
}

// The first part of a Join has kChannels, and `rest` is the others.
template <Offset kChannels, typename Walk, typename First, typename Rest>
CONVFUSE_INLINE Pack<Walk::kVector> joined(Point<Walk> point, const First& first, const Rest& rest) {
  if (point.at[kChannel] < kChannels) return widened<Walk::kVector>(first(point));
  point.at[kChannel] -= kChannels;
  return widened<Walk::kVector>(rest(point));
}

// One axis of a Window. kInside says that none reaches past an edge.
template <int kAxis, Offset kTaps, Offset kStride, Offset kPadding, Offset kDilation, bool kInside>
struct WindowAxis {
  static constexpr Offset kSize = kTaps;
  Offset input_size;

  template <typename Walk>
  CONVFUSE_INLINE Point<Walk> tap(Point<Walk> point, typename Walk::Int number) const {
    using Int = typename Walk::Int;
    point.at[kAxis] = point.at[kAxis] * Int{kStride} - Int{kPadding} + number * Int{kDilation};
    if constexpr (!kInside) point.exists &= within(point.at[kAxis], input_size);
    return point;
  }

  template <bool kCountsPadding, typename Walk>
  CONVFUSE_INLINE float covered(const Point<Walk>& point) const {
    using Int = typename Walk::Int;
    if constexpr (kInside) return kTaps;
    constexpr Int kMargin = kCountsPadding ? kPadding : 0;
    const Int first = tap(point, 0).at[kAxis], end = static_cast<Int>(input_size) + kMargin;
    const Int skipped = ceil_div<Int>(max(-kMargin - first, Int{0}), kDilation);
    return max(min(ceil_div<Int>(end - first, kDilation), Int{kTaps}) - skipped, Int{0});
  }
};

template <typename Fold, bool kUnrolled, typename Walk, typename Z, typename Y, typename X, typename Operand>
CONVFUSE_INLINE auto pooled(const Point<Walk>& point, const Z& z, const Y& y, const X& x, const Operand& operand) {
  using Int = typename Walk::Int;
  constexpr int kOuterUnroll = kUnrolled ? 1024 : 1, kInnerUnroll = kUnrolled ? 1024 : 2;
  auto result = widened<decltype(operand(point))::kSize>(single(identity(Fold{})));
#pragma unroll kOuterUnroll
  for (Int k = 0; k < Z::kSize; ++k) {
#pragma unroll kOuterUnroll
    for (Int j = 0; j < Y::kSize; ++j) {
#pragma unroll kInnerUnroll
      for (Int i = 0; i < X::kSize; ++i) {
        const Point<Walk> tap = x.tap(y.tap(z.tap(point, k), j), i);
        result = map<Fold>(result, kept_if(tap.exists, operand(tap), identity(Fold{})));
      }
    }
  }
  return result;
}

// What an average divides by.
template <bool kCountsPadding, typename Walk, typename... Axes>
CONVFUSE_INLINE Pack<1> covered(const Point<Walk>& point, const Axes&... axes) {
  return single((axes.template covered<kCountsPadding>(point) * ...));
}

}  // namespace convfuse::device

// The two jobs of a Statistic. One makes Partials, as a convolution's drain also does. The other combines them, in
// double and in a fixed order. A Partial of a minimum or maximum has that as its `sum`.
#pragma once

#include "graph/point.cuh"

namespace convfuse::device {

// Walk::kLanes threads take a part: kSteps vectors for each, of the `vectors` that one channel of one sample has.
template <typename Walk, typename Fold, bool kMeasuresSpread, int kSteps, typename Expression>
CONVFUSE_INLINE void measure(Word block, const Domain& domain, const Extent& parts, Offset vectors, Partial* partials,
                             const Expression& expression) {
  using Int = typename Walk::Int;
  constexpr int kLanes = Walk::kLanes, kVector = Walk::kVector;
  static_assert(kLanes == 1 || kLanes == 32);
  Int number = static_cast<Int>(block) * (kJobThreads / kLanes) + threadIdx.x / kLanes;
  if (number >= static_cast<Int>(domain.count)) return;
  Point<Walk> row = {};
  if constexpr (Walk::kOrder != Order::kPixels) peel_axis<kChannel>(row, number, domain);
  const Int part = peel(number, parts);
  if constexpr (Walk::kOrder == Order::kPixels) peel_axis<kChannel>(row, number, domain);
  row.at[kBatch] = number;

  const Int first = part * (kLanes * kSteps);
  const int count = min(static_cast<Int>(vectors) - first, Int{kLanes * kSteps});
  const auto point_at = [&](int index) {
    Point<Walk> point = row;
    Int pixel = first + index;
    peel_pixel(point, pixel, domain);
    point.exists = index < count;
    return point;
  };
  float shift = 0, total = identity(Fold{}), squares = 0;
  if constexpr (kMeasuresSpread) {
    shift = expression(point_at(0))[0];
    shift = shift - shift == 0 ? shift : 0;  // an infinite one would make the mean NaN
  }
#pragma unroll 4
  for (int done = 0; done < count; done += kLanes) {
    const Point<Walk> point = point_at(done + threadIdx.x % kLanes);
    const Pack<kVector> shifted = map<Subtract>(widened<kVector>(expression(point)), single(shift));
    const Pack<kVector> values = kept_if(point.exists, shifted, identity(Fold{}));
    total = Fold::apply(total, fold_pack<Fold>(values));
    if constexpr (kMeasuresSpread) squares += fold_pack<Add>(map<Multiply>(values, values));
  }
  total = fold_lanes<Fold, kLanes>(total);
  if constexpr (kMeasuresSpread) squares = fold_lanes<Add, kLanes>(squares);
  if (threadIdx.x % kLanes == 0) {
    const Offset channel = row.at[kBatch] * domain.extents[0].size + row.at[kChannel];
    partials[channel * parts.size + part] = {static_cast<float>(count * kVector), total, shift, squares};
  }
}

// What some Partials come to. Doubles have 29 bits to spare for the cancellation in the variance.
struct Sums {
  double values, squares;

  static CONVFUSE_INLINE Sums none() { return {0, 0}; }
  static CONVFUSE_INLINE Sums of(const Partial& partial) {
    const double shift = partial.shift, total = partial.count * shift + partial.sum;
    return {total, partial.squares + shift * (total + partial.sum)};
  }
  CONVFUSE_INLINE Sums with(const Sums& other) const { return {values + other.values, squares + other.squares}; }
  CONVFUSE_INLINE Sums over_warp() const { return {warp_sum(values), warp_sum(squares)}; }

  CONVFUSE_INLINE float sum(double) const { return static_cast<float>(values); }
  CONVFUSE_INLINE float mean(double count) const { return static_cast<float>(values / count); }
  CONVFUSE_INLINE float variance(double count) const {
    const double result = squares / count - (values / count) * (values / count);
    return static_cast<float>(result < 0 ? 0 : result);
  }
};

template <typename Fold>
struct Extreme {
  float value;

  static CONVFUSE_INLINE Extreme none() { return {identity(Fold{})}; }
  static CONVFUSE_INLINE Extreme of(const Partial& partial) { return {partial.sum}; }
  CONVFUSE_INLINE Extreme with(const Extreme& other) const { return {Fold::apply(value, other.value)}; }
  CONVFUSE_INLINE Extreme over_warp() const { return {fold_lanes<Fold, 32>(value)}; }

  CONVFUSE_INLINE float extreme(double) const { return value; }
};

// Calls write(sample, channel, total) for each channel that gets a result.
template <typename Total, bool kOverBatch, typename Write>
CONVFUSE_INLINE void conclude(Word block, const Groups& groups, const Partial* partials, const Write& write) {
  constexpr Word kWarps = kJobThreads / 32;
  __shared__ Total totals[kWarps];
  const Word warps = groups.warps, warp = warp_index(), thread = threadIdx.x % (32 * warps);
  const Offset result = static_cast<Offset>(block) * (kWarps / warps) + warp / warps;
  const Word count = result < groups.results ? groups.samples * groups.partials : 0;
  Total total = Total::none();
#pragma unroll 4
  for (Word index = thread; index < count; index += 32 * warps) {
    Word sample = kOverBatch ? index : 0;
    const Word part = kOverBatch ? peel<Word>(sample, groups.partials) : index;
    total = total.with(Total::of(partials[(sample * groups.per_sample + result) * groups.partials + part]));
  }
  total = total.over_warp();
  if (lane_index() == 0) totals[warp] = total;
  __syncthreads();
  if (count == 0) return;
  total = Total::none();
  for (Word each = 0; each < warps; ++each) total = total.with(totals[warp - warp % warps + each]);
  Offset sample = result;
  const Offset group = peel<Offset>(sample, groups.per_sample);
  for (Offset copy = thread; copy < groups.copies; copy += 32 * warps)
    write(sample, group * groups.copies + copy, total);
}

template <typename T>
CONVFUSE_INLINE void put(const Tensor& tensor, Offset sample, Offset channel, float value) {
  T* const data = static_cast<T*>(tensor.data);
  ptx::store_if<1>(data + sample * tensor.strides[kBatch] + channel * tensor.strides[kChannel], &value, true);
}

}  // namespace convfuse::device

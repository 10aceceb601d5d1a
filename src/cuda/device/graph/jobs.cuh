// The two jobs that store an expression: point by point, or row by row if it reduces along an axis.
#pragma once

#include "graph/gather.cuh"

namespace convfuse::device {

// A thread takes kRounds points, and stores none before it has read all.
template <typename Walk, int kRounds, typename Output, typename Expression>
CONVFUSE_INLINE void store_points(Word block, const Domain& domain, const Output& target,
                                  const Expression& expression) {
  using Int = typename Walk::Int;
  Point<Walk> points[kRounds];
  Pack<Walk::kVector> results[kRounds];
#pragma unroll
  for (int round = 0; round < kRounds; ++round) {
    points[round] = locate<Walk>(domain, (static_cast<Int>(block) * kRounds + round) * kJobThreads + threadIdx.x);
    results[round] = widened<Walk::kVector>(expression(points[round]));
  }
#pragma unroll
  for (int round = 0; round < kRounds; ++round) target.store(points[round], results[round]);
}

// Walk::kLanes neighbouring threads share a row, and each takes kSteps vectors of it. With 0 for kSteps, a sweep over
// the row is a loop of any length.
template <typename Walk, int kSteps>
class Row {
  using Int = typename Walk::Int;

 public:
  CONVFUSE_INLINE Row(Word block, const Domain& domain)
      : start_(locate<Walk>(domain,
                            static_cast<Int>(block) * (kJobThreads / Walk::kLanes) + threadIdx.x / Walk::kLanes)) {}

  // The same expression for several sweeps, with its values in registers if they fit: a softmax reads its input once.
  template <typename Expression>
  CONVFUSE_INLINE auto hold(Offset length, const Expression& expression) const {
    if constexpr (kSteps == 0) {
      return expression;
    } else {
      Held<decltype(expression(start_))> held;
      sweep(length, [&](const Point<Walk>& point) { held.values[point.step] = expression(point); });
      return held;
    }
  }

  // The whole warp calls it.
  template <typename Fold, typename Expression>
  CONVFUSE_INLINE Pack<1> reduce(Offset length, const Expression& expression) const {
    float result = identity(Fold{});
    sweep(length, [&](const Point<Walk>& point) {
      const float own = fold_pack<Fold>(widened<Walk::kVector>(expression(point)));
      result = Fold::apply(result, point.exists ? own : identity(Fold{}));
    });
    return single(fold_lanes<Fold, Walk::kLanes>(result));
  }

  template <typename Output, typename Expression>
  CONVFUSE_INLINE void store(Offset length, const Output& target, const Expression& expression) const {
    sweep(length, [&](const Point<Walk>& point) { target.store(point, expression(point)); });
  }

  // For a result with one value in each row.
  template <typename Output, typename Expression>
  CONVFUSE_INLINE void store_one(const Output& target, const Expression& expression) const {
    Point<Walk> point = start_;
    point.exists &= threadIdx.x % Walk::kLanes == 0;
    target.store(point, expression(point));
  }

 private:
  template <typename Values>
  struct Held {
    Values values[kSteps > 0 ? kSteps : 1];

    CONVFUSE_INLINE Values operator()(const Point<Walk>& point) const { return values[point.step]; }
  };

  template <typename Body>
  CONVFUSE_INLINE void sweep(Offset length, const Body& body) const {
    constexpr int kSpan = Walk::kLanes * Walk::kVector, kUnroll = kSteps > 0 ? kSteps : 4;
    const Int steps = kSteps > 0 ? kSteps : ceil_div<Int>(length, kSpan);
#pragma unroll kUnroll
    for (Int step = 0; step < steps; ++step) {
      Point<Walk> point = start_;
      point.at[Walk::kRowAxis] = step * kSpan + threadIdx.x % Walk::kLanes * Walk::kVector;
      point.exists &= point.at[Walk::kRowAxis] < static_cast<Int>(length);
      point.step = step;
      body(point);
    }
  }

  Point<Walk> start_;
};

// A launch runs several jobs side by side, each on its share of the blocks.
template <typename... Jobs>
CONVFUSE_INLINE void run_jobs(const Jobs&... jobs) {
  if constexpr (sizeof...(Jobs) == 1) {
    (jobs.run(blockIdx.x), ...);
  } else {
    ((blockIdx.x - jobs.share.first_block < jobs.share.blocks ? jobs.run(blockIdx.x - jobs.share.first_block) : void()),
     ...);
  }
}

}  // namespace convfuse::device

// Sums, minima and maxima, for pools and reductions. Long sums are taken in two levels, to keep their accuracy.
#pragma once

#include <cmath>

#include "cpu/kernels/bands.h"
#include "cpu/kernels/simd.h"

namespace convfuse::cpu::CONVFUSE_ISA {

inline constexpr Index kLongestChain = 64;

struct Summing {
  static constexpr float kNeutral = -0.0F;
  static CONVFUSE_INLINE Vec of(Vec a, Vec b) { return a + b; }
};

// A float whose bits are all set is a NaN.
CONVFUSE_INLINE Vec or_nan(Vec result, Vec operand) {
  return reinterpret_cast<Vec>(reinterpret_cast<Ints>(result) |
                               (operand != operand));  // NOLINT(misc-redundant-expression)
}

struct Minimizing {
  static constexpr float kNeutral = INFINITY;
  static CONVFUSE_INLINE Vec of(Vec a, Vec b) { return or_nan(at_most(a, b), b); }
};

struct Maximizing {
  static constexpr float kNeutral = -INFINITY;
  static CONVFUSE_INLINE Vec of(Vec a, Vec b) { return or_nan(at_least(a, b), b); }
};

// `read(from, i)` gives the i-th of kVectors vectors at a tap.
template <typename Folding, int kVectors, typename Read>
CONVFUSE_INLINE void fold_vectors(const TapFold& job, const float* from, Read read, Vec (&totals)[kVectors]) {
  const auto fold_run = [&](const float* tap, Index count, Vec(&into)[kVectors]) CONVFUSE_LAMBDA {
    unroll<kVectors>([&](auto i) CONVFUSE_LAMBDA { into[i.value] = read(tap, i.value); });
    for (Index k = 1; k < count; ++k) {
      unroll<kVectors>([&](auto i) CONVFUSE_LAMBDA {
        into[i.value] = Folding::of(into[i.value], in_register(read(tap + k * job.inner.step, i.value)));
      });
    }
  };
  const Index head = smaller(job.inner.count, kLongestChain);
  fold_run(from, head, totals);
  for (Index outer = 0, first = head; outer < job.outer.count; ++outer, first = 0) {
    for (; first < job.inner.count; first += kLongestChain) {
      Vec some[kVectors];
      fold_run(from + outer * job.outer.step + first * job.inner.step, smaller(job.inner.count - first, kLongestChain),
               some);
      unroll<kVectors>([&](auto i) CONVFUSE_LAMBDA { totals[i.value] = Folding::of(totals[i.value], some[i.value]); });
    }
  }
}

// A last, partial vector overlaps the one before it.
template <typename Folding>
void fold_taps(const TapFold& request) {
  const TapFold job = request;
  const Vec scale = splat(job.scale);
  // kVectors vectors that lie `from_step` and `to_step` apart.
  const auto some = [&](auto vectors, const float* from, Index from_step, float* to, Index to_step) CONVFUSE_LAMBDA {
    Vec totals[vectors.value];
    fold_vectors<Folding>(
        job, from, [&](const float* tap, int i) CONVFUSE_LAMBDA { return load(tap + i * from_step); }, totals);
    unroll<vectors.value>([&](auto i) CONVFUSE_LAMBDA { store(to + i.value * to_step, totals[i.value] * scale); });
  };
  if (job.columns < kLanes) {
    for (Index row = 0; row < job.rows; ++row) {
      for (Index column = 0; column < job.columns; ++column) {
        Vec total[1];
        fold_vectors<Folding>(
            job, job.from + row * job.from_row + column,
            [](const float* tap, int) CONVFUSE_LAMBDA { return splat(*tap); }, total);
        job.to[row * job.to_row + column] = total[0][0] * job.scale;
      }
    }
    return;
  }
  const Index wide = job.columns / (4 * kLanes) * (4 * kLanes);
  for (Index row = 0; row < job.rows && wide > 0; ++row) {
    for (Index i = 0; i < wide; i += 4 * kLanes) {
      some(Constant<4>{}, job.from + row * job.from_row + i, kLanes, job.to + row * job.to_row + i, kLanes);
    }
  }
  for (Index next = wide; next < job.columns; next += kLanes) {
    const Index i = smaller(next, job.columns - kLanes);
    Index row = 0;
    for (; row + 4 <= job.rows; row += 4) {
      some(Constant<4>{}, job.from + row * job.from_row + i, job.from_row, job.to + row * job.to_row + i, job.to_row);
    }
    for (; row < job.rows; ++row)
      some(Constant<1>{}, job.from + row * job.from_row + i, 0, job.to + row * job.to_row + i, 0);
  }
}

// Lane i of the result is the fold of the lanes of vectors[i]. Each round halves both the vectors and their partials.
template <typename Folding, int kCount>
CONVFUSE_INLINE Vec fold_lanes(const Vec (&vectors)[kCount]) {
  if constexpr (kCount == 1) {
    return vectors[0];
  } else {
    // The first two rounds stay within groups of four lanes, which is cheaper. The others join those groups.
    constexpr int kGrain = kLanes / kCount < 4 ? 1 : 4;
    constexpr int kSpan = kGrain == 1 ? 4 : kLanes;
    constexpr auto kEven = [](int lane) {
      const int grain = lane % kSpan / kGrain;
      constexpr int kHalf = kSpan / kGrain / 2;
      return lane / kSpan * kSpan + grain % kHalf * 2 * kGrain + lane % kGrain + grain / kHalf * kLanes;
    };
    constexpr auto kOdd = [](int lane) { return decltype(kEven){}(lane) + kGrain; };
    Vec halves[kCount / 2];
    unroll<kCount / 2>([&](auto i) CONVFUSE_LAMBDA {
      const Vec a = vectors[2 * i.value];
      const Vec b = vectors[2 * i.value + 1];
      halves[i.value] = Folding::of(shuffle<kEven>(a, b), shuffle<kOdd>(a, b));
    });
    return fold_lanes<Folding>(halves);
  }
}

// Takes kLanes rows at a time, each to one vector, and then those to one. Rows past the last repeat it.
template <typename Folding>
void fold_rows(const RowFold& request) {
  const RowFold job = request;
  if (job.columns < kLanes) {
    fold_taps<Folding>({.from = job.from,
                        .from_row = job.from_row,
                        .to = job.to,
                        .to_row = job.to_row,
                        .rows = job.rows,
                        .columns = 1,
                        .inner = {.count = job.columns, .step = 1},
                        .scale = job.scale});
    return;
  }
  const TapFold whole{.inner = {.count = job.columns / kLanes, .step = kLanes}};
  Ints lane;
  for (int i = 0; i < kLanes; ++i) lane[i] = i;
  const Ints is_new = lane >= static_cast<int>(kLanes - job.columns % kLanes);  // in the last vector of a row
  for (Index row = 0; row < job.rows; row += kLanes) {
    const Index rows = smaller(kLanes, job.rows - row);
    Vec totals[kLanes];
    for (Index first = 0; first < kLanes; first += 4) {
      if (kLanes > 4 && first >= rows) {
        unroll<4>([&](auto i) CONVFUSE_LAMBDA { totals[first + i.value] = Vec{}; });
        continue;
      }
      Index offsets[4];
      unroll<4>([&](auto i)
                    CONVFUSE_LAMBDA { offsets[i.value] = (row + smaller(first + i.value, rows - 1)) * job.from_row; });
      Vec four[4];
      fold_vectors<Folding>(
          whole, job.from, [&](const float* tap, int i) CONVFUSE_LAMBDA { return load(tap + offsets[i]); }, four);
      unroll<4>([&](auto i) CONVFUSE_LAMBDA {
        if (job.columns % kLanes != 0) {
          const Vec last = load(job.from + offsets[i.value] + job.columns - kLanes);
          four[i.value] = Folding::of(four[i.value], is_new ? last : splat(Folding::kNeutral));
        }
        totals[first + i.value] = four[i.value];
      });
    }
    const Vec results = fold_lanes<Folding>(totals) * job.scale;
    if (rows == kLanes && job.to_row == 1) {
      store(job.to + row, results);
    } else {
      for (Index i = 0; i < rows; ++i) job.to[(row + i) * job.to_row] = results[i];
    }
  }
}

template <typename Folding>
inline constexpr FoldKernels kFoldKernels = {.taps = fold_taps<Folding>, .rows = fold_rows<Folding>};

}  // namespace convfuse::cpu::CONVFUSE_ISA

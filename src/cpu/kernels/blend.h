// Weighted sums along one axis.
#pragma once

#include <type_traits>

#include "cpu/kernels/bands.h"
#include "cpu/kernels/simd.h"

namespace convfuse::cpu::CONVFUSE_ISA {

// Element i of some adjacent columns, of which each of the kCount `Value`s has one or a vector.
template <typename Value, int kCount>
CONVFUSE_INLINE void blend_columns(const Blending& job, Index i, Index column) {
  constexpr Index kStep = std::is_same_v<Value, float> ? 1 : kLanes;
  Value sums[kCount] = {};
  for (Index k = job.starts[i]; k < job.starts[i + 1]; ++k) {
    const float* from = job.from + (job.terms[k].source - job.first_source) * job.from_step + column;
    const float weight = job.terms[k].weight;
    unroll<kCount>([&](auto v) CONVFUSE_LAMBDA { sums[v.value] += weight * load<Value>(from + v.value * kStep); });
  }
  __builtin_memcpy(job.to + i * job.to_step + column, sums, sizeof(sums));
}

inline void blend(const Blending& request) {
  const Blending job = request;
  if (job.columns == 1 && job.copies) {
    const graph::Blend::Term* terms = job.terms + job.starts[0];
    for (Index i = 0; i < job.count; ++i)
      job.to[i * job.to_step] = job.from[(terms[i].source - job.first_source) * job.from_step];
    return;
  }
  for (Index i = 0; i < job.count; ++i) {
    Index column = 0;
    if (job.columns < kLanes) {
      for (; column < job.columns; ++column) blend_columns<float, 1>(job, i, column);
      continue;
    }
    for (; column + 4 * kLanes <= job.columns; column += 4 * kLanes) blend_columns<Vec, 4>(job, i, column);
    // A last, partial vector overlaps the one before it.
    for (; column < job.columns; column += kLanes) blend_columns<Vec, 1>(job, i, smaller(column, job.columns - kLanes));
  }
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

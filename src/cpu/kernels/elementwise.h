// One operation of a graph on a run of floats, and the copies that arrange its operands.
#pragma once

#include "cpu/kernels/bands.h"
#include "cpu/kernels/operations.h"
#include "cpu/kernels/store.h"

namespace convfuse::cpu::CONVFUSE_ISA {

// `formula` takes an array of kOperands Batches.
template <int kOperands, typename Function>
CONVFUSE_INLINE void for_elements(const Elementwise& job, Function formula) {
  constexpr int kAtOnce = 4;
  float spare[kOperands + 1][kAtOnce * kLanes];  // for uniform operands, and for the last, partial batch
  const float* from[kOperands];
  Index step[kOperands];
  unroll<kOperands>([&](auto k) CONVFUSE_LAMBDA {
    const bool uniform = job.uniform[k.value];
    from[k.value] = uniform ? spare[k.value] : job.from[k.value];
    step[k.value] = uniform ? 0 : kAtOnce * kLanes;
    if (!uniform) return;
    unroll<kAtOnce>([&](auto i)
                        CONVFUSE_LAMBDA { store(spare[k.value] + i.value * kLanes, splat(*job.from[k.value])); });
  });
  const float* ahead = job.ahead;
  float* to = job.to;
  Index fetched = 0;
  const Index rest = job.count % (kAtOnce * kLanes);
  // The second round is the partial batch. Going round keeps the formula to one copy.
  for (Index batches = job.count / (kAtOnce * kLanes), round = 0;; batches = 1, ++round) {
    for (; batches > 0; --batches, to += kAtOnce * kLanes, fetched += kAtOnce * kLanes) {
      unroll<kAtOnce * kLanes / kLineFloats>(
          [&](auto line) CONVFUSE_LAMBDA { prefetch_ahead(ahead, fetched + line.value * kLineFloats); });
      Batch<kAtOnce> operands[kOperands];
      unroll<kOperands>([&](auto k) CONVFUSE_LAMBDA {
        unroll<kAtOnce>([&](auto i) CONVFUSE_LAMBDA {
          operands[k.value].vectors[i.value] = load(from[k.value] + i.value * kLanes);
        });
        from[k.value] += step[k.value];
      });
      const Batch<kAtOnce> result = formula(operands);
      unroll<kAtOnce>([&](auto i) CONVFUSE_LAMBDA { store(to + i.value * kLanes, result.vectors[i.value]); });
    }
    if (rest == 0) return;
    if (round == 1) break;
    for (int k = 0; k < kOperands; ++k) {
      if (step[k] == 0) continue;
      unroll<kAtOnce>([&](auto i) CONVFUSE_LAMBDA { store(spare[k] + i.value * kLanes, splat(1.0F)); });
      copy_row(from[k], spare[k], rest);
      from[k] = spare[k];
    }
    to = spare[kOperands];
  }
  copy_row(spare[kOperands], job.to + job.count - rest, rest);
}

template <Op kOp>
void apply_elementwise(const Elementwise& job) {
  constexpr int kOperands = Formula<kOp>::kHasOperand ? 2 : 1;
  for_elements<kOperands>(job, [epsilon = job.epsilon](const auto* operands) CONVFUSE_LAMBDA {
    return Formula<kOp>::of(operands[0], operands[kOperands - 1], epsilon);
  });
}

inline void multiply_add_elements(const Elementwise& job) {
  for_elements<3>(job, [](const auto* operands) CONVFUSE_LAMBDA { return operands[0] * operands[1] + operands[2]; });
}

template <std::size_t... kOps>
consteval std::array<ElementwiseKernel, kOpCount> list_elementwise(std::index_sequence<kOps...> /*ops*/) {
  const auto kernel = []<Op kOp>() -> ElementwiseKernel {
    if constexpr (kOp == Op::kNormalize) {
      return nullptr;
    } else {
      return apply_elementwise<kOp>;
    }
  };
  return {kernel.template operator()<static_cast<Op>(kOps)>()...};
}

inline void fill_rows(const Copy& request) {
  const Copy job = request;
  for (Index row = 0; row < job.rows; ++row) {
    const float value = job.from[row * job.from_row];
    float* to = job.to + row * job.to_row;
    if (job.columns < kLanes) {
      for (Index i = 0; i < job.columns; ++i) to[i] = value;
      continue;
    }
    for (Index i = 0; i < job.columns - kLanes; i += kLanes) store(to + i, in_register(splat(value)));
    store(to + job.columns - kLanes, splat(value));
  }
}

inline void stream_rows(const Copy& request) {
  const Copy job = request;
  for (Index row = 0; row < job.rows; ++row) {
    const float* from = job.from + row * job.from_row;
    float* to = job.to + row * job.to_row;
    const Lines lines = whole_lines(to, job.columns);
    copy_row(from, to, lines.begin);
    for (Index i = lines.begin; i < lines.end; i += kLanes) store_past_cache(to + i, load(from + i));
    copy_row(from + lines.end, to + lines.end, job.columns - lines.end);
  }
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

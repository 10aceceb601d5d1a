// A few vectors that go through a formula in step.
// An activation is a long chain of dependent operations, and the processor does not look far enough ahead to overlap
// one vector's chain with the next one's by itself.
#pragma once

#include "cpu/kernels/simd.h"

namespace convfuse::cpu::CONVFUSE_ISA {

template <int kCount>
struct Batch {
  Vec vectors[kCount];
};

// The number of vectors in a Batch, and 0 for a Vec or a float, which stand for the same value in each.
template <typename T>
inline constexpr int kCountOf = 0;
template <int kCount>
inline constexpr int kCountOf<Batch<kCount>> = kCount;

template <int kCount>
CONVFUSE_INLINE Vec part(const Batch<kCount>& batch, int i) {
  return batch.vectors[i];
}
CONVFUSE_INLINE Vec part(Vec value, int /*i*/) { return value; }
CONVFUSE_INLINE Vec part(float value, int /*i*/) { return splat(value); }

// Applies a function of vectors to arguments of which at least one is a Batch.
template <typename Function, typename First, typename... Rest>
CONVFUSE_INLINE auto each(Function function, const First& first, const Rest&... rest) {
  constexpr int kCount = (kCountOf<First> | ... | kCountOf<Rest>);
  Batch<kCount> result;
  unroll<kCount>([&](auto i) CONVFUSE_LAMBDA {
    result.vectors[i.value] = function(part(first, i.value), part(rest, i.value)...);
  });
  return result;
}

#define CONVFUSE_BATCH_FUNCTION(name, expression)                                        \
  template <typename A, typename B>                                                      \
    requires(kCountOf<A> + kCountOf<B> > 0)                                              \
  CONVFUSE_INLINE auto name(const A& first, const B& second) {                           \
    return each([](Vec a, Vec b) CONVFUSE_LAMBDA { return expression; }, first, second); \
  }
CONVFUSE_BATCH_FUNCTION(operator+, a + b)
CONVFUSE_BATCH_FUNCTION(operator-, a - b)
CONVFUSE_BATCH_FUNCTION(operator*, (a * b))
CONVFUSE_BATCH_FUNCTION(operator/, a / b)
CONVFUSE_BATCH_FUNCTION(at_most, at_most(a, b))
CONVFUSE_BATCH_FUNCTION(at_least, at_least(a, b))
#undef CONVFUSE_BATCH_FUNCTION

template <typename B, typename Yes, typename No>
CONVFUSE_INLINE B where_positive(const B& test, const Yes& yes, const No& no) {
  return each([](Vec x, Vec a, Vec b) CONVFUSE_LAMBDA { return x > 0.0F ? a : b; }, test, yes, no);
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

// The vector type of the instruction set being compiled, and all that differs between instruction sets.
//
// Everything in this folder lives in the namespace CONVFUSE_ISA and calls no inline function from outside it, or the
// linker could hand an AVX-512 copy of that function to an AVX2 machine.
#pragma once

#include <cstdint>
#include <utility>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "cpu/kernels/kernels.h"

#define CONVFUSE_INLINE inline __attribute__((always_inline))
#define CONVFUSE_LAMBDA __attribute__((always_inline))

namespace convfuse::cpu::CONVFUSE_ISA {

#ifdef __AVX512F__
inline constexpr int kLanes = 16;
#elif defined(__AVX2__)
inline constexpr int kLanes = 8;
#else
inline constexpr int kLanes = 4;
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
inline constexpr int kRegisters = 32;
#else
inline constexpr int kRegisters = 16;
#endif

using Vec = float __attribute__((vector_size(4 * kLanes)));
using Ints = std::int32_t __attribute__((vector_size(4 * kLanes)));
using Bits = std::uint32_t __attribute__((vector_size(4 * kLanes)));
using Quad = float __attribute__((vector_size(16)));

template <typename V = Vec>
CONVFUSE_INLINE V load(const float* from) {
  V value;
  __builtin_memcpy(&value, from, sizeof(V));
  return value;
}

// Through a vector of floats rather than memcpy, which the compiler must assume to overwrite loop bounds.
CONVFUSE_INLINE void store(float* to, Vec value) {
  using Unaligned __attribute__((aligned(4))) = Vec;
  *reinterpret_cast<Unaligned*>(to) = value;
}

CONVFUSE_INLINE Vec splat(float value) { return value - Vec{}; }

// Both return `x` if either is NaN.
CONVFUSE_INLINE Vec at_most(Vec x, Vec limit) { return limit < x ? limit : x; }
CONVFUSE_INLINE Vec at_least(Vec x, Vec limit) { return limit > x ? limit : x; }

CONVFUSE_INLINE Vec square_root(Vec x) {
#ifdef __AVX512F__
  return _mm512_maskz_sqrt_ps(0xFFFF, x);
#elif defined(__AVX2__)
  return _mm256_sqrt_ps(x);
#elif defined(__x86_64__)
  return _mm_sqrt_ps(x);
#else
  for (int lane = 0; lane < kLanes; ++lane) x[lane] = __builtin_sqrtf(x[lane]);
  return x;
#endif
}

// Whether a comparison holds anywhere.
CONVFUSE_INLINE bool any_lane(Ints holds) {
#ifdef __AVX512F__
  return _mm512_movepi32_mask(reinterpret_cast<__m512i>(holds)) != 0;
#elif defined(__AVX2__)
  return _mm256_movemask_ps(reinterpret_cast<Vec>(holds)) != 0;
#elif defined(__x86_64__)
  return _mm_movemask_ps(reinterpret_cast<Vec>(holds)) != 0;
#else
  return (holds[0] | holds[1] | holds[2] | holds[3]) != 0;
#endif
}

CONVFUSE_INLINE Index smaller(Index a, Index b) { return a < b ? a : b; }

// Stops the compiler from loading a value again for each use, which would make loads the bottleneck.
CONVFUSE_INLINE Vec in_register(Vec value) {
#ifdef __x86_64__
  __asm__("" : "+v"(value));
#endif
  return value;
}

// a * b + sum, in the register of `sum`. Left to itself, the compiler shuffles a full tile of sums around.
CONVFUSE_INLINE Vec multiply_add(Vec a, Vec b, Vec sum) {
#if defined(__x86_64__) && defined(__FMA__) && !defined(__clang__)
  __asm__("vfmadd231ps %1, %2, %0" : "+v"(sum) : "vm"(a), "v"(b));
  return sum;
#else
  return sum + a * b;
#endif
}

template <int kValue>
struct Constant {
  static constexpr int value = kValue;
};

// Calls `body(Constant<i>)` for each i in [0, kCount).
template <int kCount, typename Body>
CONVFUSE_INLINE void unroll(Body body) {
  [&]<int... kIndex>(std::integer_sequence<int, kIndex...>)
      CONVFUSE_LAMBDA { (body(Constant<kIndex>{}), ...); }(std::make_integer_sequence<int, kCount>{});
}

// Calls `body(Constant<value>)` for a value in [kFirst, kLast].
template <int kFirst, int kLast, typename Body>
CONVFUSE_INLINE void with_constant(Index value, Body body) {
  if constexpr (kFirst == kLast) {
    body(Constant<kLast>{});
  } else if (value == kLast) {
    body(Constant<kLast>{});
  } else {
    with_constant<kFirst, kLast - 1>(value, body);
  }
}

// Lane i of the result is lane `kSource(i)` of the concatenation of a and b.
template <auto kSource>
CONVFUSE_INLINE Vec shuffle(Vec a, Vec b) {
  return [&]<int... kLane>(std::integer_sequence<int, kLane...>) CONVFUSE_LAMBDA {
    return __builtin_shufflevector(a, b, kSource(kLane)...);
  }(std::make_integer_sequence<int, kLanes>{});
}

// Four floats from each of kLanes / 4 places; `place(i)` is the i-th.
template <typename Place>
CONVFUSE_INLINE Vec load_quads(Place place) {
#ifdef __AVX512F__
  const __m512 low = _mm512_insertf32x4(_mm512_zextps128_ps512(_mm_loadu_ps(place(0))), _mm_loadu_ps(place(1)), 1);
  return _mm512_insertf32x4(_mm512_insertf32x4(low, _mm_loadu_ps(place(2)), 2), _mm_loadu_ps(place(3)), 3);
#elif defined(__AVX2__)
  return _mm256_loadu2_m128(place(1), place(0));
#else
  return load(place(0));
#endif
}

// Reads no further than the last element that it returns.
template <typename Element>
CONVFUSE_INLINE Vec load_every_other(const Element* from) {
  const Vec low = load(from);
  const Vec high = load(from + kLanes - 1);
#if defined(__AVX2__) && !defined(__AVX512F__)
  // The compiler would use two general permutations, which are slow on AMD.
  return _mm256_castpd_ps(_mm256_permute4x64_pd(_mm256_castps_pd(_mm256_shuffle_ps(low, high, 0xD8)), 0xD8));
#else
  constexpr auto kEven = [](int lane) { return 2 * lane + (2 * lane < kLanes ? 0 : 1); };
  return shuffle<kEven>(low, high);
#endif
}

// `to` is aligned to a vector.
CONVFUSE_INLINE void store_past_cache(float* to, Vec value) {
#ifdef __AVX512F__
  _mm512_stream_ps(to, value);
#elif defined(__AVX2__)
  _mm256_stream_ps(to, value);
#elif defined(__x86_64__)
  _mm_stream_ps(to, value);
#else
  store(to, value);
#endif
}

inline void fence() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

// While it lives, x86 takes denormal numbers for zero. Some processors need a hundred cycles to multiply one.
class WithoutDenormals {
 public:
  WithoutDenormals(const WithoutDenormals&) = delete;
  WithoutDenormals& operator=(const WithoutDenormals&) = delete;
#ifdef __x86_64__
  WithoutDenormals() : saved_(_mm_getcsr()) { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~WithoutDenormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_;
#else
  WithoutDenormals() = default;
#endif
};

CONVFUSE_INLINE void prefetch_some(PrefetchQueue& queue) {
  for (Index left = queue.per_step; queue.range != queue.end; ++queue.range) {
    PrefetchQueue::Range& range = *queue.range;
    const Index lines = smaller(left, range.lines);
    for (Index i = 0; i < lines; ++i) __builtin_prefetch(range.next + i * range.step, 0, 2);
    left -= lines;
    if (lines < range.lines) {
      range.next += lines * range.step;
      range.lines -= lines;
      return;
    }
  }
}

// Prefetches past the end of an array, where forming the pointer would be undefined.
template <typename Element>
CONVFUSE_INLINE void prefetch_ahead(const Element* from, Index count) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(from) + count * sizeof(Element)));
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

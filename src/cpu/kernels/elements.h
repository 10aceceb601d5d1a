// Loads and stores of 16-bit elements, which are floats while they are in a register.
//
// A store rounds to the nearest value, and to the even one of two. NaN stays NaN, and what is too large becomes
// infinite. No result depends on whether the processor flushes denormal numbers.
#pragma once

#include <type_traits>

#ifdef __aarch64__
#include <arm_neon.h>
#endif

#include "cpu/kernels/simd.h"

namespace convfuse::cpu::CONVFUSE_ISA {

enum class Bfloat16 : std::uint16_t {};
enum class Float16 : std::uint16_t {};

template <typename Element>
concept Half = std::is_same_v<Element, Bfloat16> || std::is_same_v<Element, Float16>;

using Halves = std::uint16_t __attribute__((vector_size(2 * kLanes)));
using HalfQuads = std::uint64_t __attribute__((vector_size(2 * kLanes)));

// The compiler's own code for these two takes several instructions for each half of a wide vector.
CONVFUSE_INLINE Bits extended(Halves halves) {
#ifdef __AVX512F__
  return reinterpret_cast<Bits>(_mm512_maskz_cvtepu16_epi32(0xFFFF, reinterpret_cast<__m256i>(halves)));
#elif defined(__AVX2__)
  return reinterpret_cast<Bits>(_mm256_cvtepu16_epi32(reinterpret_cast<__m128i>(halves)));
#else
  return __builtin_convertvector(halves, Bits);
#endif
}

// Each lane is below 2^16.
CONVFUSE_INLINE Halves shortened(Bits bits) {
#if defined(__AVX2__) && !defined(__AVX512F__)
  const auto both = reinterpret_cast<__m256i>(bits);
  return reinterpret_cast<Halves>(_mm_packus_epi32(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1)));
#else
  return __builtin_convertvector(bits, Halves);
#endif
}

// Drops the low bits.
template <int kDropped>
CONVFUSE_INLINE Bits rounded_off(Bits bits) {
  return (bits + ((1U << (kDropped - 1)) - 1) + (bits >> kDropped & 1)) >> kDropped;
}

template <Half Element>
Vec widened(Halves halves);
template <Half Element>
Halves narrowed(Vec values);

template <>
CONVFUSE_INLINE Vec widened<Bfloat16>(Halves halves) {
  return reinterpret_cast<Vec>(extended(halves) << 16);
}

template <>
CONVFUSE_INLINE Halves narrowed<Bfloat16>(Vec values) {
  constexpr std::uint32_t kQuietNan = 0x7FC0;
  // NOLINTNEXTLINE(misc-redundant-expression)
  return shortened(values == values ? rounded_off<16>(reinterpret_cast<Bits>(values)) : Bits{} + kQuietNan);
}

// A float has 13 more bits of fraction than fp16, and its exponent's bias is larger by 112.
inline constexpr int kFloat16Shift = 13;
inline constexpr std::uint32_t kFloat16Rebias = 112U << 23;

template <>
CONVFUSE_INLINE Vec widened<Float16>(Halves halves) {
#ifdef __AVX512F__
  return _mm512_maskz_cvtph_ps(0xFFFF, reinterpret_cast<__m256i>(halves));
#elif defined(__AVX2__)
  return _mm256_cvtph_ps(reinterpret_cast<__m128i>(halves));
#elif defined(__aarch64__)
  return reinterpret_cast<Vec>(vcvt_f32_f16(reinterpret_cast<float16x4_t>(halves)));
#else
  const Bits bits = extended(halves);
  const auto size = reinterpret_cast<Ints>(bits & 0x7FFF);
  const auto denormal = reinterpret_cast<Bits>(__builtin_convertvector(size, Vec) * 0x1p-24F);
  const Bits normal = (reinterpret_cast<Bits>(size) << kFloat16Shift) + kFloat16Rebias;
  const Bits magnitude = size < 0x0400 ? denormal : size < 0x7C00 ? normal : normal + kFloat16Rebias;
  return reinterpret_cast<Vec>(magnitude | (bits & 0x8000) << 16);
#endif
}

template <>
CONVFUSE_INLINE Halves narrowed<Float16>(Vec values) {
#ifdef __AVX512F__
  return reinterpret_cast<Halves>(_mm512_maskz_cvtps_ph(0xFFFF, values, _MM_FROUND_TO_NEAREST_INT));
#elif defined(__AVX2__)
  return reinterpret_cast<Halves>(_mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
#elif defined(__aarch64__)
  return reinterpret_cast<Halves>(vcvt_f16_f32(reinterpret_cast<float32x4_t>(values)));
#else
  const auto bits = reinterpret_cast<Bits>(values);
  const auto size = reinterpret_cast<Vec>(bits & 0x7FFFFFFF);
  // The last bit of a float between 0.5 and 1 is worth that of a denormal fp16.
  const Bits denormal = reinterpret_cast<Bits>(size + 0.5F) & 0xFFFF;
  const Bits normal = rounded_off<kFloat16Shift>(reinterpret_cast<Bits>(size) - kFloat16Rebias);
  const Bits beyond = size >= 0x1p16F ? Bits{} + 0x7C00 : Bits{} + 0x7E00;
  return shortened((size < 0x1p-14F ? denormal : size < 0x1p16F ? normal : beyond) | (bits >> 16 & 0x8000));
#endif
}

template <Half Element>
CONVFUSE_INLINE Vec load(const Element* from) {
  Halves halves;
  __builtin_memcpy(&halves, from, sizeof(halves));
  return widened<Element>(halves);
}

template <Half Element>
CONVFUSE_INLINE void store(Element* to, Vec values) {
  const Halves halves = narrowed<Element>(values);
  __builtin_memcpy(to, &halves, sizeof(halves));
}

template <typename Place>
using ElementAt = std::remove_cvref_t<decltype(*std::declval<Place>()(0))>;

template <typename Place>
  requires Half<ElementAt<Place>>
CONVFUSE_INLINE Vec load_quads(Place place) {
  HalfQuads quads = {};
  unroll<kLanes / 4>([&](auto i) CONVFUSE_LAMBDA {
    std::uint64_t quad = 0;
    __builtin_memcpy(&quad, place(i.value), sizeof(quad));
    quads[i.value] = quad;
  });
  return widened<ElementAt<Place>>(reinterpret_cast<Halves>(quads));
}

// Moves one element, or four. At most one side has 16 bits.
template <int kCount, typename From, typename To>
CONVFUSE_INLINE void move(const From* from, To* to) {
  if constexpr (Half<From>) {
    std::uint64_t bits = 0;
    __builtin_memcpy(&bits, from, kCount * sizeof(From));
    const Vec values = widened<From>(reinterpret_cast<Halves>(HalfQuads{bits}));
    __builtin_memcpy(to, &values, kCount * sizeof(To));
  } else if constexpr (Half<To>) {
    const Halves halves =
        narrowed<To>(kCount == 1 ? splat(*from) : load_quads([&](int /*quad*/) CONVFUSE_LAMBDA { return from; }));
    __builtin_memcpy(to, &halves, kCount * sizeof(To));
  } else if constexpr (kCount == 1) {
    *to = *from;
  } else {
    __builtin_memcpy(to, from, kCount * sizeof(To));
  }
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

// The types that a tensor may have in memory: float, Bf16 and Fp16. All arithmetic is on floats.
#pragma once

#include "support.cuh"

namespace convfuse::device {

struct Bf16 {
  unsigned short bits;
};

struct Fp16 {
  unsigned short bits;
};

template <typename A, typename B>
inline constexpr bool kIsSame = false;
template <typename T>
inline constexpr bool kIsSame<T, T> = true;

template <typename Config>
CONVFUSE_INLINE auto input_of(const Arguments& args) {
  return static_cast<const typename Config::Input*>(args.input);
}

template <typename Config>
CONVFUSE_INLINE auto weight_of(const Arguments& args) {
  return static_cast<const typename Config::Weight*>(args.weight);
}

template <typename Config>
CONVFUSE_INLINE auto output_of(const Arguments& args) {
  return static_cast<typename Config::Output*>(args.output);
}

// Rounds to nearest, with ties to even. A value beyond the type's range becomes infinite.
template <typename T>
CONVFUSE_INLINE Word pack_pair(float low, float high) {
  Word pair;
  if constexpr (kIsSame<T, Bf16>) {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else {
    static_assert(kIsSame<T, Fp16>);
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  }
  return pair;
}

template <typename T>
CONVFUSE_INLINE float half_of(Word pair, bool high) {
  if constexpr (kIsSame<T, Bf16>) {
    return __uint_as_float(high ? pair & 0xffff0000 : pair << 16);
  } else {
    static_assert(kIsSame<T, Fp16>);
    float value;
    if (high) {
      asm("{ .reg .b16 l, h; mov.b32 {l, h}, %1; cvt.f32.f16 %0, h; }" : "=f"(value) : "r"(pair));
    } else {
      asm("{ .reg .b16 l, h; mov.b32 {l, h}, %1; cvt.f32.f16 %0, l; }" : "=f"(value) : "r"(pair));
    }
    return value;
  }
}

template <typename T>
CONVFUSE_INLINE void unpack_pair(Word pair, float* values) {
  values[0] = half_of<T>(pair, false);
  values[1] = half_of<T>(pair, true);
}

// Neighbouring values as they lie in memory. A single one of 16 bits is the low half of a word.
template <typename T, int kCount>
struct Bits {
  static constexpr int kBytes = kCount * sizeof(T), kWords = (kBytes + 3) / 4;
  Word words[kWords];

  CONVFUSE_INLINE float operator[](int index) const {
    if constexpr (kIsSame<T, float>) {
      return __uint_as_float(words[index]);
    } else {
      return half_of<T>(words[index / 2], index % 2 != 0);
    }
  }
};

template <typename T, int kCount>
CONVFUSE_INLINE void widen(const Bits<T, kCount>& bits, float* values) {
#pragma unroll
  for (int i = 0; i < kCount; ++i) values[i] = bits[i];
}

template <typename T, int kCount>
CONVFUSE_INLINE Bits<T, kCount> narrowed(const float* values) {
  Bits<T, kCount> bits;
#pragma unroll
  for (int i = 0; i < bits.kWords; ++i) {
    if constexpr (kIsSame<T, float>) {
      bits.words[i] = __float_as_uint(values[i]);
    } else {
      bits.words[i] = pack_pair<T>(values[2 * i], kCount > 1 ? values[2 * i + 1] : 0.0f);
    }
  }
  return bits;
}

}  // namespace convfuse::device

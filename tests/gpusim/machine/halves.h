// The two 16-bit floating-point formats, as bits. Nothing here branches, so that loops over lanes vectorise.
#pragma once

#include <bit>
#include <cstdint>

namespace gpusim {

inline constexpr std::uint32_t kHalfNan = 0x7FFF;  ///< What a GPU's conversions give, in both formats

/// These two read the low 16 bits.
inline float from_bfloat16(std::uint32_t bits) { return std::bit_cast<float>(bits << 16); }

inline float from_float16(std::uint32_t bits) {
  const std::uint32_t exponent = bits & 0x7C00, normal = ((bits & 0x7FFF) << 13) + (112U << 23);
  const float subnormal = static_cast<float>(static_cast<int>(bits & 0x3FF)) * 0x1p-24F;
  const std::uint32_t large = exponent == 0x7C00 ? normal | 0x7F800000 : normal;
  return std::bit_cast<float>((exponent == 0 ? std::bit_cast<std::uint32_t>(subnormal) : large) | bits >> 15 << 31);
}

/// These two round to nearest, ties to even.
inline std::uint32_t to_bfloat16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return (bits & 0x7FFFFFFF) > 0x7F800000 ? kHalfNan : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

inline std::uint32_t to_float16(float value) {
  const std::uint32_t bits = std::bit_cast<std::uint32_t>(value), size = bits & 0x7FFFFFFF;
  // Floats next to 0.5 are spaced as the subnormals are, so the addition rounds.
  const std::uint32_t subnormal = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) & 0x7FF;
  const std::uint32_t normal = (size - (112U << 23) + 0xFFF + (size >> 13 & 1)) >> 13;
  const std::uint32_t rounded = size < 113U << 23 ? subnormal : normal < 0x7C00 ? normal : 0x7C00;
  return size > 0x7F800000 ? kHalfNan : rounded | bits >> 31 << 15;
}

}  // namespace gpusim

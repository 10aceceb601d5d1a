// The product that mma.sync and wgmma are made of: 16 x 8 outputs, from factors that are 32 bytes deep.
//
// A register of a factor is a matrix of 8 rows of 4 words, and lane 4g + t holds word t of row g. A word is one TF32
// value, which loses its low 13 bits, or two 16-bit ones with the lower k in the lower half.
//   A:  a0 = rows 0-7, words 0-3    a1 = rows 8-15, words 0-3    a2, a3 = the same rows, words 4-7
//   B:  b0 = columns 0-7, words 0-3                              b1 = the same columns, words 4-7
//   D:  d0 = (g, 2t)    d1 = (g, 2t + 1)    d2 = (g + 8, 2t)    d3 = (g + 8, 2t + 1)
// Sums are rounded to nearest in fp32; the ISA leaves the hardware's rounding open.
#pragma once

#include <array>
#include <cstdint>

#include "ptx/kernel.h"

namespace gpusim {

enum class Factors : std::uint8_t { kTf32, kFloat16, kBfloat16 };

/// The values in a word. A product is done in as many planes: that of the lower halves, and that of the upper.
constexpr unsigned planes_of(Factors factors) { return factors == Factors::kTf32 ? 1 : 2; }

using Floats = float __attribute__((vector_size(32)));  ///< Eight lanes: two values of g
inline constexpr unsigned kVectors = kLanes / 8;

struct LeftFactor {
  LeftFactor(Factors factors, const std::array<const Row*, 4>& fragment, bool negate);

  unsigned planes;
  Floats values[4][2][kVectors];  ///< By register and plane
};

struct RightFactor {
  RightFactor(Factors factors, const Row& first, const Row& second);

  Floats values[2][8][2];  ///< By plane, word and parity: lane t has column 2t + parity
};

/// D = A * B + C, where `d` and `c` each name four of the `rows`. A null `c` stands for zero.
void multiply(const LeftFactor& a, const RightFactor& b, Row* rows, const Register* d, const Register* c);

/// Of a register that holds 8 x 8 values of 16 bits.
Row transposed(const Row& matrix);

}  // namespace gpusim

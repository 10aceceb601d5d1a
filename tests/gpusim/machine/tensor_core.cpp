#include "machine/tensor_core.h"

#include <bit>
#include <cstring>

#include "machine/halves.h"

namespace gpusim {
namespace {

using Planes = Floats[2][kVectors];

template <class Widen>
[[gnu::always_inline]] inline void fill_plane(Floats (&plane)[kVectors], const Row& __restrict words, Widen widen) {
  float* __restrict values = reinterpret_cast<float*>(plane);
  for (unsigned lane = 0; lane < kLanes; ++lane) values[lane] = widen(words[lane]);
}

[[gnu::always_inline]] inline void unpack(Factors factors, const Row& words, Planes& planes) {
  if (factors == Factors::kTf32) {
    fill_plane(planes[0], words, [](std::uint32_t word) { return std::bit_cast<float>(word & 0xFFFFE000); });
  } else if (factors == Factors::kBfloat16) {
    fill_plane(planes[0], words, [](std::uint32_t word) { return from_bfloat16(word); });
    fill_plane(planes[1], words, [](std::uint32_t word) { return from_bfloat16(word >> 16); });
  } else {
    fill_plane(planes[0], words, [](std::uint32_t word) { return from_float16(word); });
    fill_plane(planes[1], words, [](std::uint32_t word) { return from_float16(word >> 16); });
  }
}

[[gnu::always_inline]] inline void store_parities(Floats (&to)[2], Floats both) {
  to[0] = __builtin_shufflevector(both, both, 0, 1, 2, 3, 0, 1, 2, 3);
  to[1] = __builtin_shufflevector(both, both, 4, 5, 6, 7, 4, 5, 6, 7);
}

// Adds the products of one word, for eight rows.
template <int kWord>
[[gnu::always_inline]] inline void add_word(Floats (&sums)[2][kVectors], const Floats (&a)[kVectors],
                                            const Floats (&b)[2]) {
#pragma GCC unroll 4
  for (unsigned v = 0; v < kVectors; ++v) {
    constexpr int kNext = kWord + 4;
    const Floats spread = __builtin_shufflevector(a[v], a[v], kWord, kWord, kWord, kWord, kNext, kNext, kNext, kNext);
    sums[0][v] += spread * b[0];
    sums[1][v] += spread * b[1];
  }
}

}  // namespace

LeftFactor::LeftFactor(Factors factors, const std::array<const Row*, 4>& fragment, bool negate)
    : planes(planes_of(factors)) {
  for (unsigned part = 0; part < 4; ++part) {
    unpack(factors, *fragment[part], values[part]);
    for (unsigned plane = 0; negate && plane < planes; ++plane) {
      for (Floats& some : values[part][plane]) some = -some;
    }
  }
}

RightFactor::RightFactor(Factors factors, const Row& first, const Row& second) {
  for (unsigned half = 0; half < 2; ++half) {
    Planes planes;
    unpack(factors, half == 0 ? first : second, planes);
    for (unsigned plane = 0; plane < planes_of(factors); ++plane) {
      const auto& [p, q, r, s] = planes[plane];  // each has two columns
      const Floats pq_low = __builtin_shufflevector(p, q, 0, 8, 1, 9, 4, 12, 5, 13);
      const Floats rs_low = __builtin_shufflevector(r, s, 0, 8, 1, 9, 4, 12, 5, 13);
      const Floats pq_high = __builtin_shufflevector(p, q, 2, 10, 3, 11, 6, 14, 7, 15);
      const Floats rs_high = __builtin_shufflevector(r, s, 2, 10, 3, 11, 6, 14, 7, 15);
      auto* words = &values[plane][4 * half];
      store_parities(words[0], __builtin_shufflevector(pq_low, rs_low, 0, 1, 8, 9, 4, 5, 12, 13));
      store_parities(words[1], __builtin_shufflevector(pq_low, rs_low, 2, 3, 10, 11, 6, 7, 14, 15));
      store_parities(words[2], __builtin_shufflevector(pq_high, rs_high, 0, 1, 8, 9, 4, 5, 12, 13));
      store_parities(words[3], __builtin_shufflevector(pq_high, rs_high, 2, 3, 10, 11, 6, 7, 14, 15));
    }
  }
}

// Eight rows at a time, so that their sums stay in eight vector registers.
void multiply(const LeftFactor& a, const RightFactor& b, Row* rows, const Register* d, const Register* c) {
  Floats results[2][2][kVectors];
  for (unsigned upper = 0; upper < 2; ++upper) {
    Floats sums[2][kVectors];
#pragma GCC unroll 8
    for (unsigned i = 0; i < 2 * kVectors; ++i) {
      Floats start{};
      if (c != nullptr) std::memcpy(&start, &rows[c[2 * upper + i / kVectors]][i % kVectors * 8], sizeof start);
      sums[i / kVectors][i % kVectors] = start;
    }
    for (unsigned step = 0; step < 2 * a.planes; ++step) {
      const unsigned plane = step / 2, half = step % 2;
      const auto& left = a.values[2 * half + upper][plane];
      const auto* right = &b.values[plane][4 * half];
      add_word<0>(sums, left, right[0]);
      add_word<1>(sums, left, right[1]);
      add_word<2>(sums, left, right[2]);
      add_word<3>(sums, left, right[3]);
    }
#pragma GCC unroll 8
    for (unsigned i = 0; i < 2 * kVectors; ++i) {
      results[upper][i / kVectors][i % kVectors] = sums[i / kVectors][i % kVectors];
    }
  }
#pragma GCC unroll 16
  for (unsigned i = 0; i < 4 * kVectors; ++i) {
    const unsigned part = i / kVectors, v = i % kVectors;
    const Floats result = results[part / 2][part % 2][v];
    std::memcpy(&rows[d[part]][v * 8], &result, sizeof result);
  }
}

Row transposed(const Row& matrix) {
  using Line = std::uint16_t __attribute__((vector_size(16)));
  auto lines = std::bit_cast<std::array<Line, 8>>(matrix);
#pragma GCC unroll 3
  for (unsigned round = 0; round < 3; ++round) {  // each rotates an element's six bits of index by one
    const std::array<Line, 8> old = lines;
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i) {
      lines[2 * i] = __builtin_shufflevector(old[i], old[i + 4], 0, 8, 1, 9, 2, 10, 3, 11);
      lines[2 * i + 1] = __builtin_shufflevector(old[i], old[i + 4], 4, 12, 5, 13, 6, 14, 7, 15);
    }
  }
  return std::bit_cast<Row>(lines);
}

}  // namespace gpusim

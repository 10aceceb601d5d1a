// The energy of staged pixels, and sums and minima over windows of it. Lanes are neighbouring pixels.
#pragma once

#include "cpu/kernels/copy.h"

namespace convfuse::cpu::CONVFUSE_ISA {

// A sum of squares that is zero only if all the values are, even where their squares underflow.
struct Squares {
  Vec sum = {};
  Bits seen = {};

  CONVFUSE_INLINE void add(Vec value) {
    sum += value * value;
    seen |= reinterpret_cast<Bits>(value);
  }
  [[nodiscard]] CONVFUSE_INLINE Vec total() const { return sum + (seen + seen == 0 ? Vec{} : splat(__FLT_MIN__)); }
};

// Four channels of kLanes pixels, such that `transpose_quads` leaves a channel in each vector.
CONVFUSE_INLINE Vec load_pixel_quads(const float* from, Index pitch, int vector) {
  return load_quads([&](int quad) CONVFUSE_LAMBDA { return from + (4 * quad + vector) * pitch; });
}

CONVFUSE_INLINE Vec energy_of_quads(const float* from, Index pitch, Index channels) {
  Squares squares[4];
  for (const float* end = from + channels; from != end; from += 4) {
    unroll<4>([&](auto i) CONVFUSE_LAMBDA { squares[i.value].add(load_pixel_quads(from, pitch, i.value)); });
  }
  Vec v[4];
  unroll<4>([&](auto i) CONVFUSE_LAMBDA { v[i.value] = squares[i.value].total(); });
  transpose_quads(v);
  return (v[0] + v[1]) + (v[2] + v[3]);
}

template <int kChannels>
CONVFUSE_INLINE Vec energy_of_few(const float* from, Index pitch) {
  Vec v[4];
  unroll<4>([&](auto i) CONVFUSE_LAMBDA { v[i.value] = load_pixel_quads(from, pitch, i.value); });
  transpose_quads(v);
  Squares squares{v[0] * v[0], reinterpret_cast<Bits>(v[0])};
  unroll<kChannels - 1>([&](auto i) CONVFUSE_LAMBDA { squares.add(v[i.value + 1]); });
  return squares.total();
}

template <int kRest>
__attribute__((noinline)) void add_energy_with_rest(const Energy job) {
  const Index in_quads = job.channels - kRest;
  for (Index row = 0; row < job.rows; ++row) {
    const float* from = job.from + row * job.from_row;
    float* to = job.to + row * job.to_row;
    for (const float* end = to + job.pixels; to < end; to += kLanes, from += kLanes * job.from_pixel) {
      Vec total = job.accumulate ? load(to) : Vec{};
      if (in_quads > 0) total += energy_of_quads(from, job.from_pixel, in_quads);
      if constexpr (kRest > 0) total += energy_of_few<kRest>(from + in_quads, job.from_pixel);
      store(to, total);
    }
  }
}

inline void add_energy(const Energy& job) {
  [[maybe_unused]] const WithoutDenormals quickly;
  with_constant<0, 3>(job.channels % 4, [&](auto rest) CONVFUSE_LAMBDA { add_energy_with_rest<rest.value>(job); });
}

template <typename Combine>
CONVFUSE_INLINE void fold_windows(const WindowFold job, Combine combine) {
  const auto some = [&](auto vectors, Index place) CONVFUSE_LAMBDA {
    const float* from = job.from + place;
    Vec values[vectors.value];
    unroll<vectors.value>([&](auto i) CONVFUSE_LAMBDA { values[i.value] = load(from + i.value * kLanes); });
    for (Index left = job.terms - 1; left > 0; --left) {
      from += job.step;
      unroll<vectors.value>(
          [&](auto i) CONVFUSE_LAMBDA { values[i.value] = combine(values[i.value], load(from + i.value * kLanes)); });
    }
    unroll<vectors.value>([&](auto i) CONVFUSE_LAMBDA { store(job.to + place + i.value * kLanes, values[i.value]); });
  };
  const auto repeat = [&](int loop, Index first, auto body) CONVFUSE_LAMBDA {
    for (Index i = 0; i < job.loops[loop].count; ++i) body(first + i * job.loops[loop].step);
  };
  const auto run = [&](Index place) CONVFUSE_LAMBDA {
    const Index end = place + job.floats;
    for (; place + 4 * kLanes <= end; place += 4 * kLanes) some(Constant<4>{}, place);
    for (; place < end; place += kLanes) some(Constant<1>{}, place);
  };
  repeat(0, 0, [&](Index a) CONVFUSE_LAMBDA {
    repeat(1, a, [&](Index b) CONVFUSE_LAMBDA { repeat(2, b, [&](Index c) CONVFUSE_LAMBDA { repeat(3, c, run); }); });
  });
}

inline void sum_windows(const WindowFold& job) {
  fold_windows(job, [](Vec a, Vec b) CONVFUSE_LAMBDA { return a + b; });
}

inline void least_of_windows(const WindowFold& job) {
  fold_windows(job, [](Vec a, Vec b) CONVFUSE_LAMBDA { return at_most(a, b); });
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

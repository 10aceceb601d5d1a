// Moves floats between layouts. Nothing here reads outside the rectangle that it is given.
#pragma once

#include "cpu/kernels/simd.h"

namespace convfuse::cpu::CONVFUSE_ISA {

CONVFUSE_INLINE void copy_row(const float* from, float* to, Index count) {
  if (count >= kLanes) {
    for (Index i = 0; i < count - kLanes; i += kLanes) store(to + i, in_register(load(from + i)));
    store(to + count - kLanes, load(from + count - kLanes));
  } else if (count >= 4) {
    for (Index i = 0; i < count - 4; i += 4) __builtin_memcpy(to + i, from + i, sizeof(Quad));
    __builtin_memcpy(to + count - 4, from + count - 4, sizeof(Quad));
  } else if (count > 0) {
    to[0] = from[0];
    to[count / 2] = from[count / 2];
    to[count - 1] = from[count - 1];
  }
}

// Needs at least kLanes elements.
CONVFUSE_INLINE void copy_every_other(const float* from, float* to, Index count) {
  constexpr auto kEven = [](int lane) { return 2 * lane + (2 * lane < kLanes ? 0 : 1); };
  const auto step = [&](Index i) CONVFUSE_LAMBDA {
    store(to + i, shuffle<kEven>(load(from + 2 * i), load(from + 2 * i + kLanes - 1)));
  };
  for (Index i = 0; i < count - kLanes; i += kLanes) step(i);
  step(count - kLanes);
}

// Transposes the 4 x 4 matrix that each group of four lanes forms.
CONVFUSE_INLINE void transpose_quads(Vec (&v)[4]) {
  constexpr auto kLowHalves = [](int lane) { return lane / 4 * 4 + lane % 2 + (lane & 2 ? kLanes : 0); };
  constexpr auto kHighHalves = [](int lane) { return lane / 4 * 4 + 2 + lane % 2 + (lane & 2 ? kLanes : 0); };
  constexpr auto kEven = [](int lane) { return lane / 4 * 4 + lane % 2 * 2 + (lane & 2 ? kLanes : 0); };
  constexpr auto kOdd = [](int lane) { return lane / 4 * 4 + lane % 2 * 2 + 1 + (lane & 2 ? kLanes : 0); };
  const Vec low[2] = {shuffle<kLowHalves>(v[0], v[1]), shuffle<kLowHalves>(v[2], v[3])};
  const Vec high[2] = {shuffle<kHighHalves>(v[0], v[1]), shuffle<kHighHalves>(v[2], v[3])};
  v[0] = shuffle<kEven>(low[0], low[1]);
  v[1] = shuffle<kOdd>(low[0], low[1]);
  v[2] = shuffle<kEven>(high[0], high[1]);
  v[3] = shuffle<kOdd>(high[0], high[1]);
}

// Needs at least 4 rows. A last, partial block of rows or columns overlaps the one before it; with fewer columns than
// lanes, the last column repeats.
template <typename Place>
CONVFUSE_INLINE void transpose(const Copy& job, Place place) {
  Index offsets[kLanes];
  for (int lane = 0; lane < kLanes; ++lane) offsets[lane] = smaller(lane, job.columns - 1) * job.from_column;
  const Index last_column = job.columns < kLanes ? 0 : job.columns - kLanes;
  for (Index next = 0; next < job.columns; next += kLanes) {
    const Index column = smaller(next, last_column);
    const float* from = job.from + column * job.from_column;
    float* to = job.to + column;
    const auto step = [&](Index row) CONVFUSE_LAMBDA {
      Vec v[4];
      unroll<4>([&](auto i) CONVFUSE_LAMBDA {
        v[i.value] = load_quads([&](int quad) CONVFUSE_LAMBDA { return from + offsets[4 * quad + i.value] + row; });
      });
      transpose_quads(v);
      unroll<4>([&](auto i) CONVFUSE_LAMBDA { store(to + place(row + i.value), v[i.value]); });
    };
    for (Index row = 0; row < job.rows - 4; row += 4) step(row);
    step(job.rows - 4);
  }
}

template <typename Place>
CONVFUSE_INLINE void copy_to(const Copy& job, Place place) {
  if (job.from_column == 1) {
    for (Index row = 0; row < job.rows; ++row)
      copy_row(job.from + row * job.from_row, job.to + place(row), job.columns);
  } else if (job.from_row == 1 && job.rows >= 4 && (job.columns >= kLanes || job.spill)) {
    transpose(job, place);
  } else if (job.from_column == 2 && job.columns >= kLanes) {
    for (Index row = 0; row < job.rows; ++row) {
      copy_every_other(job.from + row * job.from_row, job.to + place(row), job.columns);
    }
  } else {
    for (Index row = 0; row < job.rows; ++row) {
      const float* from = job.from + row * job.from_row;
      float* to = job.to + place(row);
#pragma GCC unroll 4
      for (Index column = 0; column < job.columns; ++column) to[column] = from[column * job.from_column];
    }
  }
}

inline void copy(const Copy& request) {
  Copy job = request;
  if (job.row_places != nullptr) {
    copy_to(job, [&](Index row) CONVFUSE_LAMBDA { return job.row_places[row]; });
    return;
  }
  if (job.to_row == job.columns && (job.columns == 1 || job.from_row == job.columns * job.from_column)) {
    if (job.columns == 1) job.from_column = job.from_row;
    job.columns *= job.rows;
    job.rows = 1;
  }
  copy_to(job, [&](Index row) CONVFUSE_LAMBDA { return row * job.to_row; });
}

// Only whole cache lines go past the cache: a partial one would cost memory a read and a write.
inline void stream(const Copy& job) {
  for (Index row = 0; row < job.rows; ++row) {
    const float* from = job.from + row * job.from_row;
    float* to = job.to + row * job.to_row;
    const auto misalignment = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) / sizeof(float) % kLineFloats);
    const Index begin = smaller(misalignment, job.columns);
    const Index end = begin + (job.columns - begin) / kLineFloats * kLineFloats;
    copy_row(from, to, begin);
    for (Index i = begin; i < end; i += kLanes) store_past_cache(to + i, load(from + i));
    copy_row(from + end, to + end, job.columns - end);
  }
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

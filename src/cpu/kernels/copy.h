// Moves elements between layouts and types. Nothing here reads outside the rectangle that it is given.
#pragma once

#include "cpu/kernels/elements.h"

namespace convfuse::cpu::CONVFUSE_ISA {

template <typename From, typename To>
CONVFUSE_INLINE void copy_row(const From* from, To* to, Index count) {
  if (count >= kLanes) {
    for (Index i = 0; i < count - kLanes; i += kLanes) store(to + i, in_register(load(from + i)));
    store(to + count - kLanes, load(from + count - kLanes));
  } else if (count >= 4) {
    for (Index i = 0; i < count - 4; i += 4) move<4>(from + i, to + i);
    move<4>(from + count - 4, to + count - 4);
  } else if (count > 0) {
    move<1>(from, to);
    move<1>(from + count / 2, to + count / 2);
    move<1>(from + count - 1, to + count - 1);
  }
}

// The first or second half of a[0], b[0], a[1], b[1], ...
template <int kHalf>
CONVFUSE_INLINE Vec interleaved(Vec a, Vec b) {
  constexpr auto kSource = [](int lane) { return kHalf * kLanes / 2 + lane / 2 + lane % 2 * kLanes; };
  return shuffle<kSource>(a, b);
}

// This and the next need at least kLanes elements.
template <typename From, typename To>
CONVFUSE_INLINE void copy_every_other(const From* from, To* to, Index count) {
  for (Index i = 0; i < count - kLanes; i += kLanes) store(to + i, load_every_other(from + 2 * i));
  store(to + count - kLanes, load_every_other(from + 2 * (count - kLanes)));
}

template <typename From, typename To>
CONVFUSE_INLINE void interleave_two(const From* first, const From* second, To* to, Index count) {
  for (Index next = 0; next < count; next += kLanes) {
    const Index i = smaller(next, count - kLanes);
    const Vec a = load(first + i);
    const Vec b = load(second + i);
    store(to + 2 * i, interleaved<0>(a, b));
    store(to + 2 * i + kLanes, interleaved<1>(a, b));
  }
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
template <typename From, typename To, typename Place>
__attribute__((noinline)) void transpose(const From* source, To* target, const Copy job, Place place) {
  Index offsets[kLanes];
  for (int lane = 0; lane < kLanes; ++lane) offsets[lane] = smaller(lane, job.columns - 1) * job.from_column;
  const Index last_column = job.columns < kLanes ? 0 : job.columns - kLanes;
  for (Index next = 0; next < job.columns; next += kLanes) {
    const Index column = smaller(next, last_column);
    const From* from = source + column * job.from_column;
    To* to = target + column;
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

// The same for exactly kLanes rows and many columns, which is how every channels-first result leaves its block.
template <typename From, typename To>
__attribute__((noinline)) void transpose_to_rows(const From* source, To* target, const Copy job) {
  const auto step = [&](Index column) CONVFUSE_LAMBDA {
    const From* from = source + column * job.from_column;
    __asm__("" : "+r"(from));
    To* to = target + column;
    unroll<kLanes / 4>([&](auto block) CONVFUSE_LAMBDA {
      Vec v[4];
      unroll<4>([&](auto i) CONVFUSE_LAMBDA {
        v[i.value] = load_quads(
            [&](int quad) CONVFUSE_LAMBDA { return from + (4 * quad + i.value) * job.from_column + 4 * block.value; });
      });
      transpose_quads(v);
      unroll<4>([&](auto i) CONVFUSE_LAMBDA {
        store(to, v[i.value]);
        to += job.to_row;
        __asm__("" : "+r"(to));
      });
    });
  };
  for (Index column = 0; column < job.columns - kLanes; column += kLanes) step(column);
  step(job.columns - kLanes);
}

template <typename From, typename To, typename Place>
CONVFUSE_INLINE void copy_to(const From* source, To* target, const Copy& job, Place place) {
  if (job.from_column == 1) {
    for (Index row = 0; row < job.rows; ++row) {
      if (job.prefetch != nullptr) prefetch_some(*job.prefetch);
      copy_row(source + row * job.from_row, target + place(row), job.columns);
    }
  } else if (job.from_row == 1 && job.columns == 2 && job.to_row == 2 && job.row_places == nullptr &&
             job.rows >= kLanes) {
    interleave_two(source, source + job.from_column, target, job.rows);
  } else if (job.from_row == 1 && job.rows >= 4 && (job.columns >= kLanes || job.spill)) {
    if (job.rows == kLanes && job.columns > kLanes && job.row_places == nullptr) {
      transpose_to_rows(source, target, job);
    } else {
      transpose(source, target, job, place);
    }
  } else if (job.from_column == 2 && job.columns >= kLanes) {
    for (Index row = 0; row < job.rows; ++row) {
      if (job.prefetch != nullptr) prefetch_some(*job.prefetch);
      copy_every_other(source + row * job.from_row, target + place(row), job.columns);
    }
  } else {
    for (Index row = 0; row < job.rows; ++row) {
      const From* from = source + row * job.from_row;
      To* to = target + place(row);
#pragma GCC unroll 4
      for (Index column = 0; column < job.columns; ++column) move<1>(from + column * job.from_column, to + column);
    }
  }
}

// The job's own addresses are not read.
template <typename From, typename To>
CONVFUSE_INLINE void copy_between(const From* source, To* target, Copy job) {
  if (job.row_places != nullptr) {
    copy_to(source, target, job, [places = job.row_places](Index row) CONVFUSE_LAMBDA { return places[row]; });
    return;
  }
  if (job.to_row == job.columns && (job.columns == 1 || job.from_row == job.columns * job.from_column)) {
    if (job.columns == 1) job.from_column = job.from_row;
    job.columns *= job.rows;
    job.rows = 1;
  }
  copy_to(source, target, job, [pitch = job.to_row](Index row) CONVFUSE_LAMBDA { return row * pitch; });
}

inline void copy(const Copy& job) { copy_between(job.from, job.to, job); }

}  // namespace convfuse::cpu::CONVFUSE_ISA

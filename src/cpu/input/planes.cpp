#include "cpu/input/planes.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace convfuse::cpu {

PlaneStager::PlaneStager(const Lowered& problem, std::array<Strands, 3> axes, const std::array<Index, 4>& pitches,
                         Index channels)
    : axes_(std::move(axes)),
      input_(problem.input),
      channels_(channels),
      channel_pitch_(pitches[0]),
      plane_pitch_(pitches[1]),
      row_pitch_(pitches[2]) {
  for (int axis = 0; axis < 3; ++axis) {
    sizes_[axis] = problem.axes[axis].input_size;
    // A step past the input's end is never taken.
    steps_[axis] = std::min(axes_[axis].input_step, sizes_[axis]) * input_.spatial[axis];
  }
}

Index PlaneStager::most_rectangles() const {
  const Strand& deepest = axes_[0].all.back();
  return (deepest.place + deepest.length) * std::ssize(axes_[1].all) * std::ssize(axes_[2].all);
}

// Calls `inside(input offset, place, count)` and `outside(place, count)` for the parts of each strand of an axis.
template <typename Inside, typename Outside>
void PlaneStager::for_each_strand(int axis, Index origin, Inside inside, Outside outside) const {
  const Index step = axes_[axis].input_step;
  for (const Strand& strand : axes_[axis].all) {
    const Index first = origin + strand.offset;
    const Index begin = std::clamp<Index>(ceil_div(-first, step), 0, strand.length);
    const Index end = std::clamp(ceil_div(sizes_[axis] - first, step), begin, strand.length);
    if (begin > 0) outside(strand.place, begin);
    if (begin < end) inside((first + begin * step) * input_.spatial[axis], strand.place + begin, end - begin);
    if (end < strand.length) outside(strand.place + end, strand.length - end);
  }
}

std::span<const Rectangle> PlaneStager::move_to(const Triple& origin, bool same_columns, float* staged,
                                                Rectangle* rectangles) const {
  const auto clear = [&](Index first, Index floats) {
    for (Index c = 0; c < channels_; ++c) std::fill_n(staged + c * channel_pitch_ + first, floats, 0.0F);
  };
  bool stale = false;
  if (!same_columns) for_each_strand(2, origin[2], [](auto...) {}, [&](Index, Index) { stale = true; });
  if (stale) clear(0, channel_pitch_);

  Rectangle* next = rectangles;
  const auto add_plane = [&](Index input, Index plane) {
    const auto add_rows = [&](Index row, Index y, Index rows) {
      const auto add = [&](Index column, Index x, Index columns) {
        *next++ = {
            .input = input + row + column, .staged = plane + y * row_pitch_ + x, .rows = rows, .columns = columns};
      };
      for_each_strand(2, origin[2], add, [](Index, Index) {});
    };
    for_each_strand(1, origin[1], add_rows,
                    [&](Index y, Index rows) { clear(plane + y * row_pitch_, rows * row_pitch_); });
  };
  const auto add_planes = [&](Index input, Index z, Index planes) {
    for (Index i = 0; i < planes; ++i) add_plane(input + i * steps_[0], (z + i) * plane_pitch_);
  };
  for_each_strand(0, origin[0], add_planes,
                  [&](Index z, Index planes) { clear(z * plane_pitch_, planes * plane_pitch_); });
  return {rectangles, next};
}

void PlaneStager::stage(const Input& input, const Channels& channels, std::span<const Rectangle> rectangles,
                        float* staged, PrefetchQueue* prefetch) const {
  if (input_.channel == 1 && channels.count >= 4) {  // each row is transposed for all channels at once
    for (const Rectangle& part : rectangles) {
      for (Index y = 0; y < part.rows; ++y) {
        input.read(channels, part.input + y * steps_[1],
                   {.from_row = 1,
                    .from_column = steps_[2],
                    .to = staged + part.staged + y * row_pitch_,
                    .to_row = channel_pitch_,
                    .rows = channels.count,
                    .columns = part.columns});
      }
    }
    return;
  }
  for (Index c = 0; c < channels.count; ++c) {
    for (const Rectangle& part : rectangles) {
      input.read(channels.part(c, 1), part.input,
                 {.from_row = steps_[1],
                  .from_column = steps_[2],
                  .to = staged + c * channel_pitch_ + part.staged,
                  .to_row = row_pitch_,
                  .rows = part.rows,
                  .columns = part.columns,
                  .prefetch = prefetch});
    }
  }
}

void PlaneStager::expect(const Input& input, const Channels& channels, std::span<const Rectangle> rectangles,
                         Prefetcher& prefetcher) const {
  for (Index c = 0; c < channels.count; ++c) {
    const Rectangle* last = nullptr;
    for (const Rectangle& part : rectangles) {
      if (last != nullptr && std::abs(part.input - last->input) < kLineFloats) continue;  // another residue
      input.expect(channels.part(c, 1), part.input, {.count = part.rows, .step = steps_[1]},
                   {.count = part.columns, .step = steps_[2]}, prefetcher);
      last = &part;
    }
  }
}

void PlaneStager::expect_last_plane(const Input& input, const Channels& channels, const Box& box,
                                    Prefetcher& prefetcher) const {
  Index pixel = 0;
  std::array<Prefetcher::Side, 3> sides;
  for (int axis = 0; axis < 3; ++axis) {
    const Index end = std::min(box.end[axis], sizes_[axis]);
    const Index first = std::max<Index>(axis == 0 ? end - 1 : box.first[axis], 0);
    if (first >= end) return;
    pixel += first * input_.spatial[axis];
    sides[axis] = {.count = end - first, .step = input_.spatial[axis]};
  }
  for (Index c = 0; c < channels.count; ++c) input.expect(channels.part(c, 1), pixel, sides[1], sides[2], prefetcher);
}

}  // namespace convfuse::cpu

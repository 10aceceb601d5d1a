#include "cpu/input/staging.h"

#include <algorithm>

namespace convfuse::cpu {

void Window::add(Index offset, Index length) {
  if (!runs_.empty() && offset <= runs_.back().offset + runs_.back().length) {
    runs_.back().length = std::max(runs_.back().length, offset + length - runs_.back().offset);
  } else {
    runs_.push_back({.offset = offset, .length = length, .place = size()});
  }
}

Index Window::place_of(Index offset) const {
  const Run& run = *std::prev(std::ranges::upper_bound(runs_.begin() + 1, runs_.end(), offset, {}, &Run::offset));
  return run.place + offset - run.offset;
}

Stager::Stager(const Lowered& problem, const Target& target, std::array<Window, 3> windows, Index pixel_pitch,
               std::array<bool, 3> padded)
    : lanes_(target.lanes()),
      windows_(std::move(windows)),
      input_(problem.input),
      padded_(padded),
      prefetch_(input_needs_prefetch(problem, target)) {
  for (int axis = 0; axis < 3; ++axis) sizes_[axis] = problem.axes[axis].input_size;
  pitches_[2] = pixel_pitch;
  pitches_[1] = checked_product({windows_[2].size(), pixel_pitch}, "the size of the workspace");
  const bool spreads = pitches_[1] >= 16 * kLineFloats;
  whole_rows_ = !(padded_[2] && spreads) && windows_[2].runs().size() == 1 && windows_[2].size() == sizes_[2] &&
                input_.spatial[1] == sizes_[2] * input_.spatial[2];
  if (spreads && !whole_rows_) pitches_[1] = odd_lines(pitches_[1]);
  pitches_[0] = checked_product({windows_[1].size(), pitches_[1]}, "the size of the workspace");
}

// Calls `inside(input offset, staged offset, pixels)` for each stretch of real pixels, and `outside(staged offset,
// floats)` for each stretch of padding that must be written.
template <typename Inside, typename Outside>
void Stager::for_each_row(const Triple& origin, Inside inside, Outside outside) const {
  const auto for_runs = [&](int axis, Index staged, auto real) {
    const Index pitch = pitches_[axis];
    for (const Window::Run& run : windows_[axis].runs()) {
      const Index first = origin[axis] + run.offset;
      const Index begin = std::clamp<Index>(-first, 0, run.length);
      const Index end = std::clamp<Index>(sizes_[axis] - first, begin, run.length);
      if (padded_[axis] && begin > 0) outside(staged + run.place * pitch, begin * pitch);
      if (begin < end) real((first + begin) * input_.spatial[axis], staged + (run.place + begin) * pitch, end - begin);
      if (padded_[axis] && end < run.length) outside(staged + (run.place + end) * pitch, (run.length - end) * pitch);
    }
  };
  for_runs(0, 0, [&](Index first_plane, Index staged_plane, Index planes) {
    for (Index z = 0; z < planes; ++z) {
      for_runs(1, staged_plane + z * pitches_[0], [&](Index first_row, Index staged_row, Index rows) {
        if (whole_rows_ && origin[2] + windows_[2].runs()[0].offset == 0) {
          inside(first_plane + z * input_.spatial[0] + first_row, staged_row, rows * sizes_[2]);
          return;
        }
        for (Index y = 0; y < rows; ++y) {
          const Index row = first_plane + z * input_.spatial[0] + first_row + y * input_.spatial[1];
          for_runs(2, staged_row + y * pitches_[1],
                   [&](Index x, Index staged, Index pixels) { inside(row + x, staged, pixels); });
        }
      });
    }
  });
}

void Stager::stage(const Input& input, const Channels& channels, const Triple& origin, float* to) const {
  // Planes of a channels-first input are read a few at a time, so that each is a stream.
  const Index group = input_.channel == 1 ? channels.count : std::min(channels.count, kLineFloats);
  for (Index next = 0; next < channels.count; next += group) {
    const Index first = std::min(next, std::max<Index>(channels.count - lanes_, 0));
    const Channels some = channels.part(first, group);
    const auto copy = [&](Index offset, Index staged, Index pixels) {
      // Anything that spills lands on pixels or padding that are written later.
      input.read(some, offset,
                 {.from_row = input_.spatial[2],
                  .from_column = input_.channel,
                  .to = to + staged + first,
                  .to_row = pitches_[2],
                  .rows = pixels,
                  .columns = some.count,
                  .spill = channels.count < lanes_ && some.count == channels.count});
    };
    for_each_row(origin, copy, [&](Index staged, Index floats) {
      if (next == 0) std::fill_n(to + staged, floats, 0.0F);
    });
  }
}

void Stager::expect(const Input& input, const Channels& channels, const Triple& origin, Prefetcher& prefetcher) const {
  if (!prefetch_ || channels.count <= 0) return;
  const auto add = [&](Index offset, Index, Index pixels) {
    input.expect(channels, offset, {.count = pixels, .step = input_.spatial[2]}, prefetcher);
  };
  for_each_row(origin, add, [](Index, Index) {});
}

Share Stager::channel_share(Index channels, Index step, Index steps) const {
  const Index grain = input_.channel == 1 ? kLineFloats : 1;
  const Index grains = ceil_div(channels, grain);
  const Index first = grains * step / steps * grain;
  return {first, std::min(channels, grains * (step + 1) / steps * grain) - first};
}

}  // namespace convfuse::cpu

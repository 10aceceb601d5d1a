#include "cpu/weight_gradient/staging.h"

#include <algorithm>

#include "cpu/machine/buffers.h"
#include "cpu/weight_gradient/rates.h"

namespace convfuse::cpu::gradient {
namespace {

// The values of i for which a box's elements lie inside the factor.
struct Inside {
  PerAxis begin;
  PerAxis end;

  Inside(const Factor& factor, const Box& box) : begin{}, end(box.count) {
    for (int axis = 0; axis < kAxes; ++axis) {
      const Index first = box.first[axis];
      const Index step = box.step[axis];
      if (first < 0) begin[axis] = std::min(ceil_div(-first, step), end[axis]);
      if (first + (end[axis] - 1) * step >= factor.sizes[axis])
        end[axis] = std::max(ceil_div(factor.sizes[axis] - first, step), begin[axis]);
    }
  }
  [[nodiscard]] bool has(int axis, Index i) const { return i >= begin[axis] && i < end[axis]; }
};

Staged with_pitch(const PerAxis& sizes, Index pitch) {
  Staged layout{.floats = pitch};
  for (int axis = kAxes - 1; axis >= 0; --axis) {
    layout.steps[axis] = layout.floats;
    layout.floats = checked_product({layout.floats, sizes[axis]}, "the size of the workspace");
  }
  return layout;
}

}  // namespace

Staged Staged::by_pixel(const PerAxis& sizes, Index channels, Index lanes) {
  return with_pitch(sizes, channels <= 2 * kLineFloats ? round_up(channels, lanes) : odd_lines(channels));
}

Staged Staged::packed(const PerAxis& sizes, Index channels) { return with_pitch(sizes, channels); }

Staged Staged::by_channel(const PerAxis& sizes, Index channels) {
  Staged layout = with_pitch(sizes, 1);
  layout.channel_step = odd_lines(layout.floats);
  layout.floats = checked_product({layout.channel_step, channels}, "the size of the workspace");
  return layout;
}

void stage(const Kernels& kernels, const Source& source, const Box& box, const Staged& layout, float* to) {
  const Factor& factor = source.factor;
  const Inside inside(factor, box);
  const Index pitch = layout.steps[3];
  const Index pixels = inside.end[3] - inside.begin[3];
  const Index pixel_step = pixels > 1 ? box.step[3] * factor.steps[3] : 1;
  const bool by_pixel = layout.channel_step == 1;
  const auto clear = [&](float* row, Index begin, Index end) {
    if (begin == end) return;
    for (Index channel = 0; channel < (by_pixel ? 1 : source.channels); ++channel)
      std::fill_n(row + channel * layout.channel_step + begin * pitch, (end - begin) * pitch, 0.0F);
  };
  Copy copy = by_pixel ? Copy{.from_row = pixel_step,
                              .from_column = factor.channel_step,
                              .to_row = pitch,
                              .rows = pixels,
                              .columns = source.channels,
                              .spill = pitch >= kernels.lanes}
                       : Copy{.from_row = factor.channel_step,
                              .from_column = pixel_step,
                              .to_row = layout.channel_step,
                              .rows = source.channels,
                              .columns = pixels};
  PerAxis i = {};
  for (i[0] = 0; i[0] < box.count[0]; ++i[0]) {
    for (i[1] = 0; i[1] < box.count[1]; ++i[1]) {
      for (i[2] = 0; i[2] < box.count[2]; ++i[2]) {
        float* row = to + dot(i, layout.steps);
        if (pixels == 0 || !inside.has(0, i[0]) || !inside.has(1, i[1]) || !inside.has(2, i[2])) {
          clear(row, 0, box.count[3]);
          continue;
        }
        PerAxis element = {i[0], i[1], i[2], inside.begin[3]};
        for (int axis = 0; axis < kAxes; ++axis) element[axis] = box.first[axis] + element[axis] * box.step[axis];
        copy.from = source.data + dot(element, factor.steps);
        copy.to = row + inside.begin[3] * pitch;
        clear(row, 0, inside.begin[3]);
        kernels.copy(copy);
        clear(row, inside.end[3], box.count[3]);
      }
    }
  }
}

double staging_cycles(const Factor& factor, Index step) {
  if (factor.channel_step == 1) return rates().copy_cycles;
  const bool shuffled = (factor.steps[3] == 1 && step == 1) || factor.channel_step == 2;
  return shuffled ? rates().transpose_cycles : rates().gather_cycles;
}

void Lines::add(const Source& source, const Box& box) {
  struct Loop {
    Index step;
    Index count;
  };
  const Factor& factor = source.factor;
  const Inside inside(factor, box);
  std::array<Loop, kAxes + 1> loops = {};
  Index origin = 0;
  for (int axis = 0; axis < kAxes; ++axis) {
    const Index count = inside.end[axis] - inside.begin[axis];
    if (count == 0) return;
    origin += (box.first[axis] + inside.begin[axis] * box.step[axis]) * factor.steps[axis];
    loops[axis] = {count > 1 ? box.step[axis] * factor.steps[axis] : 0, count};
  }
  loops[kAxes] = {factor.channel_step, source.channels};
  std::ranges::sort(loops, {}, &Loop::step);

  // The innermost loops, as far as they skip no line, make one stretch.
  Index floats = 1;
  std::size_t outer = 0;
  for (; outer < loops.size() && loops[outer].step < floats + kLineFloats; ++outer)
    floats += loops[outer].step * (loops[outer].count - 1);
  constexpr std::uintptr_t kLine = kLineFloats * kFloat;
  std::array<Index, kAxes + 1> index = {};
  std::uintptr_t* next = room_.data() + count_;
  std::uintptr_t* const full = room_.data() + room_.size();
  for (std::size_t loop = 0; loop < loops.size() && next != full;) {
    const auto begin = reinterpret_cast<std::uintptr_t>(source.data + origin);
    const auto lines = std::min<Index>((begin % kLine + floats * kFloat + kLine - 1) / kLine, full - next);
    for (Index line = 0; line < lines; ++line) *next++ = begin + line * kLine;
    for (loop = outer; loop < loops.size() && ++index[loop] == loops[loop].count; ++loop) {
      index[loop] = 0;
      origin -= (loops[loop].count - 1) * loops[loop].step;
    }
    if (loop < loops.size()) origin += loops[loop].step;
  }
  count_ = next - room_.data();
}

}  // namespace convfuse::cpu::gradient

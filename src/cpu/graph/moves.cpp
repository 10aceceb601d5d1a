#include "cpu/graph/moves.h"

#include <numeric>

#include "cpu/machine/shares.h"

namespace convfuse::cpu {
namespace {

using graph::Remap;

constexpr float kZero = 0;

// Some elements along one axis, as offsets. `inner` makes a group of neighbours for each turn of `outer`.
struct Segment {
  Index from = 0;
  Index to = 0;
  Loop outer = {};
  Loop inner = {};
  bool zeros = false;
};

// Copies a box as the product of its axes' segments. `cut(axis, emit)` calls `emit(segment)` for those of an axis.
template <typename Cut>
void copy_segments(const Kernels& kernels, const View& from, const View& to, bool stream, Cut cut) {
  std::array<Segment, kAxes> chosen;
  const auto choose = [&](const auto& next, int axis) -> void {
    if (axis < kAxes) {
      cut(axis, [&](const Segment& segment) {
        chosen[axis] = segment;
        next(next, axis + 1);
      });
      return;
    }
    const bool zeros = std::ranges::any_of(chosen, &Segment::zeros);
    Loops loops;
    Index source = 0;
    Index place = 0;
    for (const Segment& segment : chosen) {
      source += segment.from;
      place += segment.to;
      for (const Loop& loop : {segment.outer, segment.inner}) loops.add({loop.count, zeros ? 0 : loop.from, loop.to});
    }
    copy_loops(kernels, zeros ? &kZero : from.data + source, to.data + place, loops, stream);
  };
  choose(choose, 0);
}

// Elements come in groups of `size`, each from one place along the operand's axis, and `within` apart inside a group.
// Element i is number `first + i`. Emits a partial group, the whole ones, and another partial one.
template <typename Emit>
void cut_groups(const View& from, const View& to, int axis, Index first, Index size, Index within, Emit emit) {
  const Range range = to.box[axis];
  for (Index i = range.begin; i < range.end;) {
    const Index skipped = (first + i) % size;
    const Index members = std::min(size - skipped, range.end - i);
    const Index groups = members == size ? (range.end - i) / size : 1;
    emit({.from = from.offset(axis, (first + i) / size) + skipped * within,
          .to = to.offset(axis, i),
          .outer = {groups, from.strides[axis], size * to.strides[axis]},
          .inner = {members, within, to.strides[axis]}});
    i += groups * members;
  }
}

// Elements that are a period apart come from evenly spaced places, until those pass an edge.
template <typename Emit>
void cut_remap(const Remap& remap, Index size, const View& from, const View& to, int axis, Emit emit) {
  const Remap::Axis& rule = remap.axes[axis];
  const Range range = to.box[axis];
  if (rule.step == 1 && rule.first + range.begin >= 0 && rule.first + range.end <= size * rule.repeats) {
    cut_groups(from, to, axis, rule.first, rule.repeats, 0, emit);
    return;
  }
  const Index period = rule.repeats / std::gcd(rule.step, rule.repeats);
  const Index step = period * rule.step / rule.repeats;
  for (Index residue = range.begin; residue < std::min(range.begin + period, range.end); ++residue) {
    for (Index i = residue; i < range.end;) {
      const Index place = floor_div(rule.first + i * rule.step, rule.repeats);
      const int side = place < 0 ? -1 : place >= size ? 1 : 0;
      Index count = ceil_div(range.end - i, period);
      if (step > 0 && side < 1) count = std::min(count, ceil_div((side < 0 ? 0 : size) - place, step));
      if (step < 0 && side > -1) count = std::min(count, ceil_div(place + 1 - (side > 0 ? size : 0), -step));
      Index source = place;
      Index source_step = step;
      if (side != 0 && remap.border == Border::kReflect) {
        source = side < 0 ? -place : 2 * size - 2 - place;
        source_step = -step;
      } else if (side != 0 && remap.border == Border::kReplicate) {
        source = side < 0 ? 0 : size - 1;
        source_step = 0;
      } else {
        source -= side * size;
      }
      emit({.from = from.offset(axis, source),
            .to = to.offset(axis, i),
            .outer = {count, source_step * from.strides[axis], period * to.strides[axis]},
            .zeros = side != 0 && remap.border == Border::kZeros});
      i += count * period;
    }
  }
}

// Calls `copy(source, place, job)` for each piece of a copy, with its offsets and a job that lacks only its pointers.
template <typename Body>
void for_rectangles(const Kernels& kernels, Loops& loops, Body copy) {
  const Loop columns = loops.take([](const Loop& loop) { return loop.to == 1; });
  const Index from_column = columns.count == 1 ? 1 : columns.from;
  // The copy transposes where rows are adjacent in the source.
  Loop rows = from_column == 1 ? Loop{} : loops.take([](const Loop& loop) { return loop.from == 1; });
  if (rows.count == 1) {
    rows = columns.count < kernels.lanes
               ? loops.take([](const Loop&) { return true; })
               : loops.take([](const Loop&) { return true; }, [](const Loop& loop) { return loop.to; });
  }
  // A transposition goes in pieces that stay in L1, so that it uses each line whole.
  const bool transposes = rows.from == 1 && from_column > 1 && columns.count >= kernels.lanes;
  const Index most_rows =
      !transposes ? rows.count : even_part(rows.count, columns.count > rows.count ? kernels.lanes : 64);
  loops.for_each([&](Index source, Index place) {
    for (Index row = 0; row < rows.count; row += most_rows) {
      copy(source + row * rows.from, place + row * rows.to,
           Copy{.from_row = rows.from,
                .from_column = from_column,
                .to_row = rows.to,
                .rows = std::min(most_rows, rows.count - row),
                .columns = columns.count});
    }
  });
}

class MoveTask final : public Task {
 public:
  MoveTask(const Part& part, int slot, bool stream) : part_(part), slot_(slot), stream_(stream) {}

  void run(const Band& band) const override {
    const graph::Node& node = part_.node(slot_);
    const int operand = part_.slot(slot_).operands[0];
    const View& from = band.views[operand];
    const View& to = band.views[slot_];
    if (from.type != to.type) {
      copy_box(*band.kernels, from, to, to.box, false);
    } else if (const auto* remap = node.as<Remap>()) {
      copy_segments(*band.kernels, from, to, stream_, [&](int axis, auto emit) {
        cut_remap(*remap, part_.node(operand).shape[axis], from, to, axis, emit);
      });
    } else if (const auto* shuffle = node.as<graph::Shuffle>()) {
      copy_shuffled(*band.kernels, shuffle->factors, from, to);
    } else {
      join(band);
    }
  }

 private:
  void copy_shuffled(const Kernels& kernels, const std::array<Index, 3>& factors, const View& from,
                     const View& to) const {
    copy_segments(kernels, from, to, stream_, [&](int axis, auto emit) {
      Index channels = 1;  // of the operand, for one step along this axis
      for (int inner = std::max(axis + 1, kDepth); inner < kAxes; ++inner) channels *= factors[inner - kDepth];
      if (axis == kChannel) {
        emit(Segment{.from = from.offset(axis, to.box[axis].begin * channels),
                     .outer = {to.box[axis].size(), channels * from.strides[axis], to.strides[axis]}});
      } else {
        cut_groups(from, to, axis, 0, axis == kBatch ? 1 : factors[axis - kDepth], channels * from.strides[kChannel],
                   emit);
      }
    });
  }

  void join(const Band& band) const {
    const View& whole = band.views[slot_];
    Index before = 0;
    for (const int operand : part_.slot(slot_).operands) {
      const Index channels = part_.node(operand).shape[kChannel];
      View to = whole;
      to.box[kChannel] = {whole.box[kChannel].begin - before, whole.box[kChannel].end - before};
      Box box = to.box;
      box[kChannel] = {std::max<Index>(box[kChannel].begin, 0), std::min(box[kChannel].end, channels)};
      before += channels;
      const View& from = band.views[operand];
      if (box[kChannel].size() > 0 && from.at(box) != to.at(box)) copy_box(*band.kernels, from, to, box, stream_);
    }
  }

  const Part& part_;
  int slot_;
  bool stream_;
};

}  // namespace

void copy_loops(const Kernels& kernels, const float* from, float* to, Loops loops, bool stream) {
  for_rectangles(kernels, loops, [&](Index source, Index place, Copy job) {
    const bool interleaves = job.columns == 2 && job.from_row == 1 && job.to_row == 2;
    const bool streams = stream && job.from_column == 1 && job.columns >= 8 * kLineFloats;
    job.from = from + source;
    job.to = to + place;
    (job.from_column == 0 && !interleaves ? kernels.bands->fill_rows
     : streams                            ? kernels.bands->stream_rows
                                          : kernels.copy)(job);
  });
}

void copy_box(const Kernels& kernels, const View& from, const View& to, const Box& box, bool stream) {
  Loops loops;
  for (int axis = 0; axis < kAxes; ++axis) loops.add({box[axis].size(), from.strides[axis], to.strides[axis]});
  float* const first = from.at(box);
  float* const destination = to.at(box);
  if (from.type == to.type) return copy_loops(kernels, first, destination, loops, stream);
  for_rectangles(kernels, loops, [&](Index source, Index place, Copy job) {
    if (to.type == Type::kFloat32) {
      job.to = destination + place;
      kernels.read(from.type, advanced(first, source, from.type), job);
    } else {
      job.from = first + source;
      kernels.write(to.type, advanced(destination, place, to.type), job);
    }
  });
}

Extents slice_strides(const graph::Node& node, const Extents& operand) {
  Extents strides;
  for (int axis = 0; axis < kAxes; ++axis) {
    strides[axis] = node.shape[axis] == 1 ? 0 : operand[axis] * node.as<Remap>()->axes[axis].step;
  }
  return strides;
}

float* slice_data(const graph::Node& node, const View& operand, const Box& box) {
  Index offset = 0;
  for (int axis = 0; axis < kAxes; ++axis) {
    const Remap::Axis& rule = node.as<Remap>()->axes[axis];
    offset += operand.offset(axis, rule.first + box[axis].begin * rule.step);
  }
  return operand.data + offset;
}

std::unique_ptr<Task> move_task(const Part& part, int slot, bool stream) {
  return std::make_unique<MoveTask>(part, slot, stream);
}

}  // namespace convfuse::cpu

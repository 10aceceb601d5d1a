#include "cpu/graph/blend.h"

#include "cpu/graph/moves.h"

namespace convfuse::cpu {
namespace {

using graph::Blend;

bool only_copies(const Blend::Table& table) {
  for (Index i = 0; i < std::ssize(table.starts); ++i) {
    if (table.starts[i] != i) return false;
  }
  return std::ranges::all_of(table.terms, [](const Blend::Term& term) { return term.weight == 1; });
}

// Of a table that only copies: into how many equal runs it cuts an axis, to take from each in turn. Otherwise 0.
Index interleaved_runs(const Blend::Table& table) {
  const Index size = std::ssize(table.terms);
  const Index length = size > 1 ? table.terms[1].source : 0;
  if (length == 0 || size % length != 0) return 0;
  const Index runs = size / length;
  for (Index i = 0; i < size; ++i) {
    if (table.terms[i].source != i % runs * length + i / runs) return 0;
  }
  return runs;
}

class BlendTask final : public Task {
 public:
  BlendTask(const Part& part, int slot)
      : blend_(*part.node(slot).as<Blend>()),
        copies_(only_copies(*blend_.table)),
        runs_(copies_ ? interleaved_runs(*blend_.table) : 0),
        slot_(slot),
        operand_(part.slot(slot).operands[0]) {}

  void run(const Band& band) const override {
    const View& from = band.views[operand_];
    const View& to = band.views[slot_];
    const int along = blend_.axis;
    Loops loops;
    Index first = 0;
    for (int axis = 0; axis < kAxes; ++axis) {
      if (axis == along) continue;
      loops.add({to.box[axis].size(), from.strides[axis], to.strides[axis]});
      first += from.offset(axis, to.box[axis].begin);
    }
    if (const auto [begin, end] = to.box[along]; runs_ > 0 && begin % runs_ == 0 && end % runs_ == 0) {
      loops.add({runs_, blend_.table->terms[1].source * from.strides[along], to.strides[along]});
      loops.add({(end - begin) / runs_, from.strides[along], runs_ * to.strides[along]});
      copy_loops(*band.kernels, from.data + first + from.offset(along, begin / runs_), to.data, loops, false);
      return;
    }
    Blending job{.from_step = from.strides[along],
                 .to_step = to.strides[along],
                 .starts = blend_.table->starts.data() + to.box[along].begin,
                 .terms = blend_.table->terms.data(),
                 .first_source = from.box[along].begin,
                 .count = to.box[along].size(),
                 .columns = loops.take([](const Loop& loop) { return loop.from == 1 && loop.to == 1; }).count,
                 .copies = copies_};
    loops.for_each([&](Index source, Index place) {
      job.from = from.empty() ? nullptr : from.data + first + source;  // then there is no term
      job.to = to.data + place;
      band.kernels->bands->blend(job);
    });
  }

 private:
  Blend blend_;
  bool copies_;
  Index runs_;
  int slot_;
  int operand_;
};

}  // namespace

std::unique_ptr<Task> blend_task(const Part& part, int slot) { return std::make_unique<BlendTask>(part, slot); }

}  // namespace convfuse::cpu

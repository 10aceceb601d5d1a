// Clears the box, and then finds the winner of each window that meets it.
#include "cpu/graph/unpool.h"

#include "cpu/graph/moves.h"

namespace convfuse::cpu {
namespace {

class UnpoolTask final : public Task {
 public:
  UnpoolTask(const Part& part, int slot) : part_(part), slot_(slot) {}

  void run(const Band& band) const override {
    const graph::Node& node = part_.node(slot_);
    const View& input = band.views[part_.slot(slot_).operands[0]];
    const View& gradient = band.views[part_.slot(slot_).operands[1]];
    const View& to = band.views[slot_];
    float zero = 0;
    copy_box(*band.kernels, {.box = to.box, .data = &zero}, to, to.box, false);

    Box windows;
    for (int axis = 0; axis < kAxes; ++axis) windows[axis] = reach(part_.nodes(), node, 1, axis, to.box[axis]);
    Unpooling job{.input_channel = input.strides[kChannel],
                  .gradient_channel = gradient.strides[kChannel],
                  .to_channel = to.strides[kChannel],
                  .channels = to.box[kChannel].size()};
    Box window = windows;  // these three begin at the window, its first tap, and its first tap in the box
    Box taps = to.box;
    Box inside = to.box;
    // Returns whether the window has a tap in the box.
    const auto move_to = [&](int axis, Index index) {
      const graph::Window::Axis& rule = node.as<graph::Unpool>()->window.axes[axis - kDepth];
      const Index start = index * rule.stride - rule.padding;
      const auto taps_below = [&](Index limit) {
        return std::clamp<Index>(rule.dilation == 1 ? limit - start : ceil_div(limit - start, rule.dilation), 0,
                                 rule.size);
      };
      const Index skipped = taps_below(0);
      Unpooling::Axis& along = job.axes[axis - kDepth];
      along = {.taps = taps_below(node.shape[axis]) - skipped,
               .begin = taps_below(to.box[axis].begin) - skipped,
               .end = taps_below(to.box[axis].end) - skipped,
               .from = rule.dilation * input.strides[axis],
               .to = rule.dilation * to.strides[axis]};
      window[axis].begin = index;
      taps[axis].begin = start + skipped * rule.dilation;
      inside[axis].begin = taps[axis].begin + along.begin * rule.dilation;
      return along.begin < along.end;
    };
    const auto each = [&](int axis, auto body) {
      for (Index index = windows[axis].begin; index < windows[axis].end; ++index) {
        if (move_to(axis, index)) body();
      }
    };
    const auto spread = [&] {
      job.input = input.at(taps);
      job.gradient = gradient.at(window);
      job.to = to.at(inside);
      band.kernels->bands->unpool(job);
    };
    for (Index sample = to.box[kBatch].begin; sample < to.box[kBatch].end; ++sample) {
      window[kBatch].begin = taps[kBatch].begin = inside[kBatch].begin = sample;
      each(kDepth, [&] { each(kDepth + 1, [&] { each(kWidth, spread); }); });
    }
  }

 private:
  const Part& part_;
  int slot_;
};

}  // namespace

std::unique_ptr<Task> unpool_task(const Part& part, int slot) { return std::make_unique<UnpoolTask>(part, slot); }

}  // namespace convfuse::cpu

#include "cpu/graph/folds.h"

#include <cmath>

#include "cpu/graph/moves.h"
#include "cpu/machine/buffers.h"
#include "cpu/machine/shares.h"

namespace convfuse::cpu {
namespace {

using graph::Window;

class ReduceTask final : public Task {
 public:
  ReduceTask(const Part& part, int slot)
      : reduce_(*part.node(slot).as<graph::Reduce>()), slot_(slot), operand_(part.slot(slot).operands[0]) {}

  void run(const Band& band) const override {
    const View& from = band.views[operand_];
    const View& to = band.views[slot_];
    Loops loops;
    for (int axis = 0; axis < kAxes; ++axis) loops.add({to.box[axis].size(), from.strides[axis], to.strides[axis]});
    fold_loops(fold_kernels(*band.kernels, reduce_.fold), from.at(to.box), to.data,
               {.count = from.box[reduce_.axis].size(), .step = from.strides[reduce_.axis]}, loops);
  }

 private:
  graph::Reduce reduce_;
  int slot_;
  int operand_;
};

// One output's window along one axis.
struct Cover {
  Index first = 0;    // input
  Index taps = 0;     // that lie inside the input
  Index counted = 0;  // by an average
};

// Makes a row of outputs in two folds: of the window's rows into a line with the padding as neutral values, and along
// that line. An element of the line is some adjacent channels, or else one value.
class PoolTask final : public Task {
 public:
  PoolTask(const Part& part, int slot)
      : window_(*part.node(slot).as<Window>()),
        across_(window_.axes[2]),
        span_((across_.size - 1) * across_.dilation + 1),
        slot_(slot),
        operand_(part.slot(slot).operands[0]),
        input_(part.node(operand_).shape),
        line_floats_(std::max(kLineBudget, checked_product({span_, kMaxLanes}, "the size of the workspace"))),
        line_(scratch_.reserve<float>(line_floats_)),
        folded_(scratch_.reserve<float>(line_floats_)) {}

  [[nodiscard]] Index scratch_bytes() const override { return scratch_.bytes(); }

  void run(const Band& band) const override {
    const View& from = band.views[operand_];
    const View& to = band.views[slot_];
    const Index channels = to.box[kChannel].size();
    const bool together = from.strides[kChannel] == 1 && to.strides[kChannel] == 1;
    const Index most_channels = together ? even_part(channels, line_floats_ / span_) : 1;
    const Index most_outputs =
        even_part(to.box[kWidth].size(), (line_floats_ / most_channels - span_) / across_.stride + 1);
    for (Index sample = to.box[kBatch].begin; sample < to.box[kBatch].end; ++sample) {
      for (Index channel = to.box[kChannel].begin; channel < to.box[kChannel].end; channel += most_channels) {
        Box row = {Range{sample, sample + 1}, Range{channel, std::min(channel + most_channels, to.box[kChannel].end)}};
        for (Index z = to.box[kDepth].begin; z < to.box[kDepth].end; ++z) {
          for (Index y = to.box[3].begin; y < to.box[3].end; ++y) {
            for (Index x = to.box[kWidth].begin; x < to.box[kWidth].end; x += most_outputs) {
              row[kDepth] = {z, z + 1};
              row[3] = {y, y + 1};
              row[kWidth] = {x, std::min(x + most_outputs, to.box[kWidth].end)};
              pool_row(band, row);
            }
          }
        }
      }
    }
  }

 private:
  static constexpr Index kLineBudget = 4096;

  [[nodiscard]] Cover cover(int axis, Index output) const {
    const Window::Axis& rule = window_.axes[axis - kDepth];
    const Index start = output * rule.stride - rule.padding;
    if (start >= 0 && start + (rule.size - 1) * rule.dilation < input_[axis]) return {start, rule.size, rule.size};
    const auto taps_below = [&](Index limit) {
      return std::clamp<Index>(ceil_div(limit - start, rule.dilation), 0, rule.size);
    };
    const Index taps = taps_below(input_[axis]) - taps_below(0);
    return {.first = start + taps_below(0) * rule.dilation,
            .taps = taps,
            .counted = window_.count_padding ? taps_below(input_[axis] + rule.padding) : taps};
  }

  void pool_row(const Band& band, const Box& row) const {
    const Cover depth = cover(kDepth, row[kDepth].begin);
    const Cover height = cover(3, row[3].begin);
    fold_rows_into_line(band, row, depth, height);
    // An average's outputs go in runs that have the same divisor.
    const bool varies = !window_.maximum && window_.divisor == 0;
    const Index inside_until = floor_div(input_[kWidth] + across_.padding - span_, across_.stride) + 1;
    for (Index x = row[kWidth].begin; x < row[kWidth].end;) {
      const Cover width = cover(kWidth, x);
      const Index end = !varies                     ? row[kWidth].end
                        : width.taps < across_.size ? x + 1
                                                    : std::min(row[kWidth].end, inside_until);
      const Index divisor = varies ? depth.counted * height.counted * width.counted : window_.divisor;
      fold_along_line(band, row, {x, end}, window_.maximum || divisor == 0 ? 1 : static_cast<float>(1 / real(divisor)));
      x = end;
    }
  }

  [[nodiscard]] const FoldKernels& folding(const Band& band) const {
    return fold_kernels(*band.kernels, window_.maximum ? Fold::kMaximum : Fold::kSum);
  }

  void fold_rows_into_line(const Band& band, const Box& row, const Cover& depth, const Cover& height) const {
    const View& from = band.views[operand_];
    float* const line = line_.in(band.scratch);
    const Index channels = row[kChannel].size();
    const Index start = row[kWidth].begin * across_.stride - across_.padding;
    const Index length = (row[kWidth].size() - 1) * across_.stride + span_;
    const Index begin = std::clamp<Index>(-start, 0, length);
    const Index end = depth.taps * height.taps == 0 ? begin : std::clamp(input_[kWidth] - start, begin, length);
    const float neutral = window_.maximum ? -INFINITY : 0;
    std::fill_n(line, begin * channels, neutral);
    std::fill_n(line + end * channels, (length - end) * channels, neutral);
    if (begin == end) return;
    const bool adjacent = from.strides[kWidth] == channels;
    folding(band).taps(
        {.from = from.at({row[kBatch], row[kChannel], Range{depth.first}, Range{height.first}, Range{start + begin}}),
         .from_row = from.strides[kWidth],
         .to = line + begin * channels,
         .to_row = channels,
         .rows = adjacent ? 1 : end - begin,
         .columns = adjacent ? (end - begin) * channels : channels,
         .outer = {depth.taps, window_.axes[0].dilation * from.strides[kDepth]},
         .inner = {height.taps, window_.axes[1].dilation * from.strides[3]}});
  }

  void fold_along_line(const Band& band, Box row, Range outputs, float scale) const {
    const View& to = band.views[slot_];
    const Index lanes = band.kernels->lanes;
    const Index channels = row[kChannel].size();
    const Index step = across_.stride * channels;
    const float* const line = line_.in(band.scratch) + (outputs.begin - row[kWidth].begin) * step;
    row[kWidth] = outputs;
    TapFold job{.from = line,
                .from_row = step,
                .to = to.at(row),
                .to_row = to.strides[kWidth],
                .rows = outputs.size(),
                .columns = channels,
                .inner = {across_.size, across_.dilation * channels},
                .scale = scale};
    if (channels == 1 && across_.dilation == 1 && std::min(across_.size, across_.stride) >= lanes) {
      folding(band).rows({line, step, job.to, job.to_row, job.rows, across_.size, scale});
    } else if (channels >= lanes || step >= lanes * channels) {
      folding(band).taps(job);
    } else {  // a window at every input fills the lanes, and the outputs are some of those
      const bool all = across_.stride == 1 && to.strides[kWidth] == channels;
      job.columns = (job.rows - 1) * step + channels;
      job.rows = 1;
      if (!all) job.to = folded_.in(band.scratch);
      folding(band).taps(job);
      Loops loops;
      loops.add({outputs.size(), step, to.strides[kWidth]});
      loops.add({channels, 1, 1});
      if (!all) copy_loops(*band.kernels, job.to, to.at(row), loops, false);
    }
  }

  Window window_;
  Window::Axis across_;  // the width's
  Index span_;
  int slot_;
  int operand_;
  Extents input_;
  Index line_floats_;
  BufferMap scratch_;
  Slot<float> line_;
  Slot<float> folded_;
};

}  // namespace

const FoldKernels& fold_kernels(const Kernels& kernels, Fold fold) {
  const BandKernels& all = *kernels.bands;
  return fold == Fold::kMaximum ? all.maximum : fold == Fold::kMinimum ? all.minimum : all.sum;
}

void fold_loops(const FoldKernels& kernels, const float* from, float* to, TapFold::Taps taps, Loops loops) {
  const Loop columns = loops.take([](const Loop& loop) { return loop.from == 1 && loop.to == 1; });
  const Loop rows = loops.take_nearest();
  loops.for_each([&](Index source, Index place) {
    if (columns.count == 1 && taps.step == 1) {
      kernels.rows({from + source, rows.from, to + place, rows.to, rows.count, taps.count});
    } else {
      kernels.taps({from + source, rows.from, to + place, rows.to, rows.count, columns.count, {}, taps});
    }
  });
}

std::unique_ptr<Task> reduce_task(const Part& part, int slot) { return std::make_unique<ReduceTask>(part, slot); }
std::unique_ptr<Task> pool_task(const Part& part, int slot) { return std::make_unique<PoolTask>(part, slot); }

}  // namespace convfuse::cpu

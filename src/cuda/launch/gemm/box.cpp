#include "cuda/launch/gemm/box.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "cuda/launch/passes.h"

namespace convfuse::cuda::gemm {
namespace {

constexpr Index kMaxHaloRows = 2048;
constexpr Index kSmallExtent = 256;  // above it sizes are round, so that a new image size seldom compiles again

double real(Index value) { return static_cast<double>(value); }

// Powers of two, and sizes that cut a small extent evenly.
std::vector<Index> sizes_along(Index extent, Index most) {
  std::vector<Index> sizes;
  const auto add = [&](Index size) {
    if (size <= std::min(extent, most) && std::ranges::find(sizes, size) == sizes.end()) sizes.push_back(size);
  };
  for (Index size = 1; size <= most; size *= 2) add(size);
  if (extent > kSmallExtent) return sizes;
  for (const Index pieces : {Index{1}, Index{2}, Index{3}, Index{4}, ceil_div(extent, most)})
    add(ceil_div(extent, pieces));
  return sizes;
}

bool offsets_fit(const Frame& frame, const Box& box) {
  const Layer& problem = *frame.problem;
  double input = real(box.samples - 1) * real(problem.input.batch);
  double output = real(box.samples - 1) * real(problem.output.batch);
  for (int axis = 0; axis < 3; ++axis) {
    input += real(box.lines[axis] - 1) * real(box.line_steps[axis]) * real(problem.input.spatial[axis]);
    output += real((box.sizes[axis] - 1) * frame.axes[axis].output_step) * real(problem.output.spatial[axis]);
  }
  return std::max(input, output) < 0x1p31 - kVectorBytes;
}

// The outputs of a box that are adjacent if the channels come first, and what divides the offset of each such run.
std::pair<Index, Index> output_run(const Frame& frame, const Box& box) {
  const Layer& problem = *frame.problem;
  const auto& [z, y, x] = frame.axes;
  if (x.output_step > 1) return {1, 1};
  const Index outer = std::gcd(problem.all_out_channels() > 1 ? problem.output.channel : 0,
                               problem.batch > 1 ? problem.output.batch : 0);
  const bool whole_rows = box.sizes[2] == x.output_size && y.output_step == 1 && !frame.reads_pixels;
  const Index run = box.sizes[2] * (whole_rows ? box.sizes[1] : 1);
  return {run, std::gcd(std::gcd(outer, run), x.output_size * (whole_rows ? y.output_size : 1))};
}

}  // namespace

Box::Box(const Frame& frame, const Fold& fold, Index warp_rows, std::array<Index, 3> extents)
    : rows(warp_rows), sizes(extents) {
  pitch = round_up(sizes[0] * sizes[1] * sizes[2], frame.tells_samples_apart ? warp_positions() : 1);
  samples = std::min(positions() / pitch, frame.problem->batch);
  tiles = ceil_div(frame.problem->batch, samples);
  for (int index = 0; index < 3; ++index) {
    const Axis& axis = frame.axes[index];
    const Index span = fold.axes[index] ? 0 : (axis.max_taps() - 1) * axis.tap_step;
    line_steps[index] = span == 0 ? axis.input_step : std::gcd(axis.input_step, axis.tap_step);
    lines[index] = std::min(((sizes[index] - 1) * axis.input_step + span) / line_steps[index], kMaxHaloRows) + 1;
    counts[index] = ceil_div(axis.positions(), sizes[index]);
    tiles *= counts[index];
  }
}

double loaded_bytes(const Frame& frame, const Fold& fold, const Box& box) {
  const Layer& problem = *frame.problem;
  const Index bytes = bytes_of(problem.input_type);
  const Index run = fold.adjacent * bytes;
  if (run >= kSectorBytes) return real(box.halo_rows() * bytes);
  const Index apart = std::clamp(box.line_steps[2] * problem.input.spatial[2] * bytes, bytes, kSectorBytes);
  const Index columns = std::min(box.lines[2], frame.axes[2].input_size);
  return real(box.halo_lines() * (columns * apart + kSectorBytes - apart)) / real(fold.aligned_run);
}

Index row_vector(const Frame& frame, const Box& box) {
  return std::gcd(output_run(frame, box).second, kVectorBytes / bytes_of(stored_type(*frame.problem)));
}

double row_waste(const Frame& frame, const Box& box) {
  const Index bytes = bytes_of(stored_type(*frame.problem));
  if (frame.axes[2].output_step > 1) return real(std::min(frame.axes[2].output_step, kSectorBytes / bytes));
  const auto [run, alignment] = output_run(frame, box);
  return 1 + real(kSectorBytes - std::gcd(alignment * bytes, kSectorBytes)) /
                 real(std::min(run, box.warp_positions()) * bytes);
}

std::vector<Box> good_boxes(const Frame& frame, const Fold& fold, Index rows) {
  struct Best {
    double weight;  // of the bytes
    double cost = 0;
    std::optional<Box> box = {};
  };
  std::array<Best, 2> best = {{{.weight = 0.05}, {.weight = 1}}};
  const Index positions = 16 * rows * kWarps;
  const auto consider = [&](const Box& box) {
    if (box.halo_rows() > kMaxHaloRows || !offsets_fit(frame, box)) return;
    double moved = real(box.halo_rows()) + loaded_bytes(frame, fold, box) / real(bytes_of(frame.problem->input_type));
    if (frame.channels_first) moved += real(positions) * (row_waste(frame, box) + 1 / real(row_vector(frame, box)));
    for (Best& each : best) {
      const double cost = real(box.tiles) * (real(positions) + each.weight * moved);
      if (!each.box || cost < each.cost) each = {each.weight, cost, box};
    }
  };
  for (const Index width : sizes_along(frame.axes[2].positions(), positions)) {
    for (const Index height : sizes_along(frame.axes[1].positions(), positions / width)) {
      for (const Index depth : sizes_along(frame.axes[0].positions(), positions / width / height)) {
        consider(Box(frame, fold, rows, {depth, height, width}));
      }
    }
  }
  std::vector<Box> boxes;
  for (const Best& each : best) {
    if (each.box && (boxes.empty() || boxes.front().sizes != each.box->sizes)) boxes.push_back(*each.box);
  }
  return boxes;
}

}  // namespace convfuse::cuda::gemm

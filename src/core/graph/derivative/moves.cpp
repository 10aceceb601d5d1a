// The derivatives of the nodes that move or pool elements. All but a maximum are linear, and read nothing.
#include <algorithm>
#include <numeric>
#include <utility>

#include "core/graph/derivative/rules.h"
#include "core/graph/derivative/sums.h"

namespace convfuse::graph {
namespace {

// The transpose of a linear map along an axis. `terms_of(i, emit)` calls `emit(source, weight)` for element i.
template <typename Terms>
Id transposed(Builder& builder, Id gradient, int axis, Index sources, Terms terms_of) {
  const Index size = builder.shape(gradient)[axis];
  Blend::Table table;
  table.starts.resize(sources + 1);
  for (Index i = 0; i < size; ++i) terms_of(i, [&](Index source, float) { ++table.starts[source + 1]; });
  std::partial_sum(table.starts.begin(), table.starts.end(), table.starts.begin());
  table.terms.resize(table.starts.back());
  std::vector<Index> next = table.starts;
  for (Index i = 0; i < size; ++i)
    terms_of(i, [&](Index source, float weight) { table.terms[next[source]++] = {i, weight}; });
  return builder.blend(gradient, axis, std::move(table));
}

// Where an element comes from that lies at `place` along an axis of this size, or -1 for a zero.
Index inside(Index place, Index size, Border border) {
  if (place >= 0 && place < size) return place;
  switch (border) {
    case Border::kZeros:
      return -1;
    case Border::kReflect:
      return place < 0 ? -place : 2 * size - 2 - place;
    case Border::kReplicate:
      return place < 0 ? 0 : size - 1;
    default:
      return place < 0 ? place + size : place - size;
  }
}

void pass_through_remap(Tape& tape, const Node& node, Id gradient) {
  Builder& builder = tape.builder();
  const Remap& remap = *node.as<Remap>();
  const Extents& source = tape.forward()[node.operands[0]].shape;
  Window repeats{.maximum = false, .divisor = 1};
  Remap shift;
  Extents pooled = node.shape;
  Extents shifted = source;
  std::vector<int> others;
  for (int axis = 0; axis < kAxes; ++axis) {
    const auto [first, step, count] = remap.axes[axis];
    const bool within = first >= 0 && first + node.shape[axis] <= source[axis];
    if (step == 1 && count == 1 && (within || remap.border == Border::kZeros)) {
      shift.axes[axis].first = axis == kChannel ? 0 : -first;
      if (axis == kChannel) shifted[axis] = node.shape[axis];
    } else if (step == 1 && first == 0 && axis >= kDepth && node.shape[axis] == source[axis] * count) {
      repeats.axes[axis - kDepth] = {.size = count, .stride = count};
      pooled[axis] = source[axis];
    } else {
      others.push_back(axis);
      shifted[axis] = node.shape[axis];
    }
  }
  if (pooled != node.shape) gradient = builder.add({repeats, pooled, {gradient}});
  gradient = builder.remap(shift, gradient, shifted);
  for (const int axis : others) {
    const Remap::Axis& rule = remap.axes[axis];
    gradient = transposed(builder, gradient, axis, source[axis], [&](Index i, auto emit) {
      const Index from = inside(floor_div(rule.first + i * rule.step, rule.repeats), source[axis], remap.border);
      if (from >= 0) emit(from, 1);
    });
  }
  if (builder.shape(gradient) == source) {
    tape.add(node.operands[0], gradient);
  } else {
    tape.add_to_channels(node.operands[0], remap.axes[kChannel].first, gradient);
  }
}

Id gradient_of_average(Builder& builder, const Window& window, const Extents& input, Id gradient) {
  Remap spread;
  bool tiles = true;
  Index divisor = 1;
  for (int axis = kDepth; axis < kAxes; ++axis) {
    const auto [size, stride, padding, dilation] = window.axes[axis - kDepth];
    tiles &= size == stride && padding == 0 && builder.shape(gradient)[axis] * size <= input[axis];
    spread.axes[axis].repeats = size;
    divisor *= size;
  }
  if (window.divisor != 0) divisor = window.divisor;
  if (tiles || window.divisor != 0) gradient = scaled(builder, gradient, 1 / static_cast<double>(divisor));
  if (tiles) return builder.remap(spread, gradient, input);
  for (int axis = kWidth; axis >= kDepth; --axis) {
    const Window::Axis& rule = window.axes[axis - kDepth];
    if (rule.size == 1 && rule.stride == 1 && builder.shape(gradient)[axis] == input[axis]) continue;
    gradient = transposed(builder, gradient, axis, input[axis], [&](Index i, auto emit) {
      const Index start = i * rule.stride - rule.padding;
      const Index begin = std::max<Index>(start, 0);
      const Index end = std::min(start + rule.size, input[axis]);
      const Index count = window.count_padding ? std::min(rule.size, input[axis] + rule.padding - start) : end - begin;
      for (Index from = begin; from < end; ++from) emit(from, window.divisor != 0 ? 1 : 1 / static_cast<float>(count));
    });
  }
  return gradient;
}

// Each phase of the pixels is a slice. Side by side they have the channels in another order.
Id gradient_of_shuffle(Builder& builder, const Shuffle& shuffle, const Extents& input, Id gradient) {
  Extents shape = input;
  shape[kChannel] = builder.shape(gradient)[kChannel];
  const Index count = input[kChannel] / shape[kChannel];
  std::vector<Id> phases;
  for (Index phase = 0; phase < count; ++phase) {
    Remap pick;
    for (Index axis = 2, rest = phase; axis >= 0; rest /= shuffle.factors[axis--])
      pick.axes[kDepth + axis] = {.first = rest % shuffle.factors[axis], .step = shuffle.factors[axis]};
    phases.push_back(builder.remap(pick, gradient, shape));
  }
  return transposed(builder, builder.join(phases), kChannel, input[kChannel],
                    [&](Index i, auto emit) { emit(i % shape[kChannel] * count + i / shape[kChannel], 1); });
}

// In a dense block, each Join's gradient is added to that of the one before. So only one of them is alive at a time.
void pass_through_join(Tape& tape, Id id, Id gradient) {
  const Forward& forward = tape.forward();
  std::vector<Id> parts = forward[id].operands;
  if (const std::optional<Id> front = forward.front_of(id)) parts = {*front, parts.back()};
  const bool constant = tape.builder().shape(gradient)[kChannel] == 1;
  Index first = 0;
  for (const Id part : parts) {
    const Index channels = forward[part].shape[kChannel];
    if (tape.wants(part))
      tape.add(part, constant ? gradient : tape.builder().slice(gradient, kChannel, first, channels));
    first += channels;
  }
}

}  // namespace

void pass_through_move(Tape& tape, Id id, Id lazy) {
  const Node& node = tape.forward()[id];
  if (node.is<Join>()) return pass_through_join(tape, id, lazy);
  Builder& builder = tape.builder();
  const Id gradient = expanded(builder, lazy, node.shape);
  if (node.is<Remap>()) return pass_through_remap(tape, node, gradient);
  const Id input = node.operands[0];
  const Extents& shape = tape.forward()[input].shape;
  if (const auto* shuffle = node.as<Shuffle>()) {
    tape.add(input, gradient_of_shuffle(builder, *shuffle, shape, gradient));
  } else if (const auto* blend = node.as<Blend>()) {
    const Blend::Table& table = *blend->table;
    tape.add(input, transposed(builder, gradient, blend->axis, shape[blend->axis], [&](Index i, auto emit) {
               for (Index k = table.starts[i]; k < table.starts[i + 1]; ++k)
                 emit(table.terms[k].source, table.terms[k].weight);
             }));
  } else if (const Window& window = *node.as<Window>(); window.maximum) {
    tape.add(input, builder.add({Unpool{window}, shape, {tape.read(input, Tape::Reading::kAsItWas), gradient}}));
  } else {
    tape.add(input, gradient_of_average(builder, window, shape, gradient));
  }
}

}  // namespace convfuse::graph

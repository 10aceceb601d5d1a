#include "cpu/graph/geometry.h"

namespace convfuse::cpu {
namespace {

using graph::Convolve;
using graph::Node;
using graph::Nodes;

Range hull(Range a, Range b) {
  if (a.size() == 0) return b;
  return b.size() == 0 ? a : Range{std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

Range clipped(Range range, Index size) {
  range = {std::max<Index>(range.begin, 0), std::min(range.end, size)};
  return range.size() == 0 ? Range{} : range;
}

// A spatial axis of a convolution, or of the one whose weight's gradient a node is.
struct Spatial {
  Convolve::Axis rule;
  bool transposed;
  Index inputs;
  Index outputs;
  Index span;  // of the kernel
};

Spatial spatial(const Nodes& nodes, const Node& node, int axis) {
  const auto* gradient = node.as<graph::WeightGradient>();
  const Convolve& convolve = gradient != nullptr ? gradient->convolution : *node.as<Convolve>();
  Index outputs = node.shape[axis];
  Index kernel = nodes[node.operands[1]].shape[axis];
  if (gradient != nullptr) std::swap(outputs, kernel);
  const Convolve::Axis& rule = convolve.axes[axis - kDepth];
  return {rule, convolve.transposed, nodes[node.operands[0]].shape[axis], outputs, (kernel - 1) * rule.dilation + 1};
}

// A transposed convolution also takes the input at or before its first output, so that it has something to crop.
Range convolution_reach(const Nodes& nodes, const Node& node, int axis, Range outputs) {
  const auto [rule, transposed, size, all_outputs, span] = spatial(nodes, node, axis);
  if (outputs.size() == all_outputs) return {0, size};
  if (!transposed) {
    return clipped({outputs.begin * rule.stride - rule.padding, (outputs.end - 1) * rule.stride - rule.padding + span},
                   size);
  }
  const Index first = outputs.begin + rule.padding;
  const Index low = std::min({ceil_div(first - span + 1, rule.stride), first / rule.stride, size - 1});
  return clipped({low, (outputs.end - 1 + rule.padding) / rule.stride + 1}, size);
}

Range remap_reach(const graph::Remap& remap, int axis, Index size, Range outputs) {
  const graph::Remap::Axis& rule = remap.axes[axis];
  const Index one = floor_div(rule.first + outputs.begin * rule.step, rule.repeats);
  const Index other = floor_div(rule.first + (outputs.end - 1) * rule.step, rule.repeats);
  const auto [low, high] = std::minmax(one, other);
  Range range = clipped({low, high + 1}, size);
  if (low >= 0 && high < size) return range;
  switch (remap.border) {
    case Border::kZeros:
      return range;
    case Border::kReplicate:
      return {std::clamp<Index>(low, 0, size - 1), std::clamp<Index>(high, 0, size - 1) + 1};
    case Border::kReflect:
      if (low < 0) range = hull(range, {std::max<Index>(-high, 1), 1 - low});
      if (high >= size) range = hull(range, {2 * size - 2 - high, 2 * size - 1 - std::max(low, size)});
      return range;
    default:
      return {0, size};
  }
}

Range window_reach(const graph::Window::Axis& rule, Index size, Range windows) {
  const Index last = (windows.end - 1) * rule.stride + (rule.size - 1) * rule.dilation;
  return clipped({windows.begin * rule.stride - rule.padding, last - rule.padding + 1}, size);
}

// Of `count` windows, those whose span has some of these inputs.
Range windows_meeting(const graph::Window::Axis& rule, Index count, Range inputs) {
  return clipped({ceil_div(inputs.begin + rule.padding - (rule.size - 1) * rule.dilation, rule.stride),
                  (inputs.end - 1 + rule.padding) / rule.stride + 1},
                 count);
}

Range blend_reach(const graph::Blend::Table& table, Range outputs) {
  Range sources;
  for (Index k = table.starts[outputs.begin]; k < table.starts[outputs.end]; ++k)
    sources = hull(sources, {table.terms[k].source, table.terms[k].source + 1});
  return sources;
}

// What a convolution computes for these outputs: whole groups, and never outputs that see only padding.
Range widened(const Nodes& nodes, const Node& node, int axis, Range outputs) {
  const Convolve& convolve = *node.as<Convolve>();
  if (axis == kBatch || (axis == kChannel && convolve.groups == 1 && !convolve.transposed)) return outputs;
  if (axis == kChannel && !convolve.transposed) {
    const Range groups = groups_of(node, outputs);
    const Index channels = node.shape[axis] / convolve.groups;
    return {groups.begin * channels, groups.end * channels};
  }
  const bool whole = axis == kChannel || convolution_reach(nodes, node, axis, outputs).size() == 0;
  return whole ? Range{0, node.shape[axis]} : outputs;
}

}  // namespace

Range groups_of(const Node& convolution, Range channels) {
  const Index each = convolution.shape[kChannel] / convolution.as<Convolve>()->groups;
  return {channels.begin / each, ceil_div(channels.end, each)};
}

Range reach(const Nodes& nodes, const Node& node, std::size_t operand, int axis, Range outputs) {
  const Extents& shape = nodes[node.operands[operand]].shape;
  const Range whole{0, shape[axis]};
  if (node.is<Convolve>() && operand < 2) {
    if (operand == 1) return whole;
    if (axis == kChannel) {
      const Range groups = groups_of(node, outputs);
      const Index channels = shape[axis] / node.as<Convolve>()->groups;
      return {groups.begin * channels, groups.end * channels};
    }
    return axis == kBatch ? outputs : convolution_reach(nodes, node, axis, outputs);
  }
  if (node.is<Convolve, graph::Map, graph::Slope>()) return shape[axis] == 1 ? whole : outputs;
  if (const auto* remap = node.as<graph::Remap>()) return remap_reach(*remap, axis, shape[axis], outputs);
  if (const auto* reduce = node.as<graph::Reduce>()) return axis == reduce->axis ? whole : outputs;
  if (const auto* window = node.as<graph::Window>(); window != nullptr && axis >= kDepth)
    return window_reach(window->axes[axis - kDepth], shape[axis], outputs);
  if (const auto* unpool = node.as<graph::Unpool>(); unpool != nullptr && axis >= kDepth) {
    const graph::Window::Axis& rule = unpool->window.axes[axis - kDepth];
    const Range windows = windows_meeting(rule, nodes[node.operands[1]].shape[axis], outputs);
    return operand == 1 || windows.size() == 0 ? windows : window_reach(rule, shape[axis], windows);
  }
  if (const auto* blend = node.as<graph::Blend>(); blend != nullptr && axis == blend->axis)
    return blend_reach(*blend->table, outputs);
  if (node.is<graph::WeightGradient>() && operand == 0 && axis != kBatch)
    return axis == kChannel ? whole : convolution_reach(nodes, node, axis, outputs);
  if (const auto* shuffle = node.as<graph::Shuffle>(); shuffle != nullptr && axis != kBatch) {
    const Index group = shape[kChannel] / node.shape[kChannel];
    if (axis == kChannel) return {outputs.begin * group, outputs.end * group};
    const Index factor = shuffle->factors[axis - kDepth];
    return {outputs.begin / factor, ceil_div(outputs.end, factor)};
  }
  if (node.is<graph::Join>() && axis == kChannel) {
    Index before = 0;
    for (std::size_t i = 0; i < operand; ++i) before += nodes[node.operands[i]].shape[kChannel];
    return clipped({outputs.begin - before, outputs.end - before}, shape[axis]);
  }
  return outputs;
}

Convolve::Axis narrowed(const Nodes& nodes, const Node& node, int axis, Range outputs) {
  auto [rule, transposed, size, all_outputs, span] = spatial(nodes, node, axis);
  if (outputs.size() == all_outputs) return rule;
  const Range inputs = convolution_reach(nodes, node, axis, outputs);
  if (transposed) {
    rule.padding += outputs.begin - inputs.begin * rule.stride;
    const Index spare = (inputs.size() - 1) * rule.stride + span - rule.padding - outputs.size();
    rule.padding_after = std::max<Index>(spare, 0);
    rule.output_padding = std::max<Index>(-spare, 0);
  } else {
    rule.padding += inputs.begin - outputs.begin * rule.stride;
    rule.padding_after = (outputs.size() - 1) * rule.stride + span - rule.padding - inputs.size();
  }
  return rule;
}

Part::Part(const Nodes& nodes, std::span<const Id> members, std::span<const Id> roots) : nodes_(&nodes) {
  std::vector<Id> ids(members.begin(), members.end());
  for (const Id id : members) ids.insert(ids.end(), nodes[id].operands.begin(), nodes[id].operands.end());
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  const auto slot_of = [&](Id id) { return static_cast<int>(std::ranges::lower_bound(ids, id) - ids.begin()); };
  slots_.resize(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) slots_[i].id = ids[i];
  for (const Id id : members) {
    Slot& slot = slots_[slot_of(id)];
    slot.member = true;
    for (const Id operand : nodes[id].operands) slot.operands.push_back(slot_of(operand));
  }
  for (const Id id : roots) slots_[slot_of(id)].root = true;
  for (int axis = 0; axis < kAxes; ++axis) {
    Index least = kMaxSize;
    for (const Id id : roots) {
      if (const Index size = shape(slot_of(id))[axis]; size > 1) least = std::min(least, size);
    }
    extent_[axis] = least < kMaxSize && can_cut(axis) ? least : 1;
  }
}

const Extents& Part::shape(int index) const { return node(tallies(index) ? slot(index).operands.back() : index).shape; }

bool Part::can_cut(int axis) const {
  for (int index = 0; index < count(); ++index) {
    if (!slot(index).member) continue;
    const Node& member = node(index);
    if (const auto* reduce = member.as<graph::Reduce>(); reduce != nullptr && reduce->axis == axis) return false;
    const auto* gradient = member.as<graph::WeightGradient>();
    if (gradient != nullptr && (axis == kChannel || gradient->convolution.transposed)) return false;
    if (member.is<Convolve>() && member.as<Convolve>()->transposed && axis == kChannel) return false;
  }
  return true;
}

Range Part::share(int index, int axis, Range cut) const {
  const Index size = shape(index)[axis];
  const Index ratio = std::max<Index>((2 * size + extent_[axis]) / (2 * extent_[axis]), 1);
  return clipped({cut.begin * ratio, cut.end == extent_[axis] ? size : cut.end * ratio}, size);
}

void Part::spread(int axis, Range cut, std::span<Box> boxes) const {
  for (int index = 0; index < count(); ++index)
    boxes[index][axis] = slot(index).root ? share(index, axis, cut) : Range{};
  for (int index = count() - 1; index >= 0; --index) {
    Range& range = boxes[index][axis];
    if (!slot(index).member || range.size() == 0) continue;
    const Node& member = node(index);
    if (member.is<Convolve>()) range = widened(*nodes_, member, axis, range);
    const std::vector<int>& operands = slot(index).operands;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      Range& needed = boxes[operands[i]][axis];
      needed = hull(needed, reach(*nodes_, member, i, axis, range));
    }
  }
}

}  // namespace convfuse::cpu

// What several rewrites ask about a node.
#pragma once

#include <algorithm>

#include "core/graph/builder.h"

namespace convfuse::graph {

inline constexpr int kDeepestSearch = 8;  // through the operands of operands

// Whether a Remap reads its border.
inline bool passes_edge(const Builder& graph, const Node& node) {
  for (int axis = 0; axis < kAxes; ++axis) {
    const auto [first, step, repeats] = node.as<Remap>()->axes[axis];
    const Index last = first + (node.shape[axis] - 1) * step;
    if (std::min(first, last) < 0 || std::max(first, last) / repeats >= graph.shape(node.operands[0])[axis])
      return true;
  }
  return false;
}

inline bool is_slice(const Builder& graph, const Node& node) { return is_slice(graph.nodes(), node); }

// Whether a Remap leaves an axis as it is.
inline bool keeps(const Builder& graph, const Node& node, int axis) {
  return node.as<Remap>()->axes[axis] == Remap::Axis{} && node.shape[axis] == graph.shape(node.operands[0])[axis];
}

// Whether a node is a Remap of the spatial axes alone, with steps of 1.
inline bool moves_pixels(const Builder& graph, const Node& node) {
  const auto dense = [](const Remap::Axis& axis) { return axis.step == 1; };
  return node.is<Remap>() && keeps(graph, node, kBatch) && keeps(graph, node, kChannel) &&
         std::ranges::all_of(node.as<Remap>()->axes, dense);
}

// What such a Remap adds to the ends of an axis. It is negative where it crops.
struct Margins {
  Index before = 0;
  Index after = 0;
};

inline Margins margins(const Builder& graph, const Node& node, int axis) {
  const Remap::Axis& along = node.as<Remap>()->axes[axis];
  return {-along.first, node.shape[axis] + along.first - graph.shape(node.operands[0])[axis] * along.repeats};
}

inline bool is_pad(const Builder& graph, const Node& node) {
  bool pads = moves_pixels(graph, node);
  for (int axis = kDepth; pads && axis < kAxes; ++axis) {
    pads = node.as<Remap>()->axes[axis].repeats == 1 && margins(graph, node, axis).before >= 0 &&
           margins(graph, node, axis).after >= 0;
  }
  return pads;
}

// Whether each of a pool's windows is a block of inputs that all exist.
inline bool has_full_windows(const Builder& graph, const Node& node) {
  bool full = node.is<Window>();
  for (int axis = kDepth; full && axis < kAxes; ++axis) {
    const auto [size, stride, padding, dilation] = node.as<Window>()->axes[axis - kDepth];
    full =
        padding == 0 && dilation == 1 && (node.shape[axis] - 1) * stride + size <= graph.shape(node.operands[0])[axis];
  }
  return full;
}

inline Index window_volume(const Window& window) {
  return window.axes[0].size * window.axes[1].size * window.axes[2].size;
}

// Of an average with full windows.
inline Index divisor_of(const Window& window) { return window.divisor != 0 ? window.divisor : window_volume(window); }

// Whether a Map keeps the shape of its `y`, and its operand, if any, is the same over each result of a pool or a
// Reduce.
inline bool is_uniform_under(const Builder& graph, const Node& map, const Node& fold) {
  if (graph.shape(map.operands[0]) != map.shape) return false;
  if (map.operands.size() == 1) return true;
  const Extents operand = graph.shape(map.operands[1]);
  return fold.is<Reduce>() ? operand[fold.as<Reduce>()->axis] == 1 : pixels(operand) == 1;
}

// Whether a small value is known only after a whole pass over some image.
inline bool awaits_statistic(const Builder& graph, Id id, int depth = kDeepestSearch) {
  const Node& node = graph[id];
  const auto awaits = [&](Id operand) { return awaits_statistic(graph, operand, depth - 1); };
  return node.is<Statistic>() || (depth > 0 && node.is<Map>() && std::ranges::any_of(node.operands, awaits));
}

}  // namespace convfuse::graph

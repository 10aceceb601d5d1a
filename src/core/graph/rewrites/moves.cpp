#include <algorithm>
#include <utility>

#include "core/graph/rewrites/questions.h"
#include "core/graph/rewrites/rules.h"

namespace convfuse::graph {
namespace {

constexpr std::size_t kMostParts = 64;  // so that a long chain of joins does not grow with the square of its length

// A convolution that makes only the outputs that `crop` keeps.
std::optional<Id> cropped_convolution(Rewriter& graph, Node node, const Node& crop) {
  auto& convolve = std::get<Convolve>(node.what);
  for (int axis = kDepth; axis < kAxes; ++axis) {
    Convolve::Axis& along = convolve.axes[axis - kDepth];
    const auto [before, after] = margins(graph, crop, axis);
    const Index step = convolve.transposed ? -1 : along.stride;
    along.padding += before * step;
    along.padding_after += after * step;
    if (along.padding < 0 || along.padding_after < 0) return std::nullopt;
  }
  node.shape = crop.shape;
  return graph.add(std::move(node));
}

// The same for a convolution and the steps behind it, whose other operands it slices.
std::optional<Id> cropped(Rewriter& graph, Id id, const Node& crop) {
  if (!graph.takes_steps(id)) return std::nullopt;
  Node node = graph[id];
  if (node.is<Convolve>()) return cropped_convolution(graph, node, crop);
  bool found = false;
  for (Id& operand : node.operands) {
    const std::optional<Id> smaller = graph.shape(operand) == node.shape ? cropped(graph, operand, crop) : std::nullopt;
    found |= smaller.has_value();
    Remap part = *crop.as<Remap>();
    Extents shape = crop.shape;
    for (int axis = 0; axis < kAxes; ++axis) {
      if (graph.shape(operand)[axis] > 1) continue;
      part.axes[axis] = {};
      shape[axis] = 1;
    }
    operand = smaller ? *smaller : graph.remap(part, operand, shape);
  }
  node.shape = crop.shape;
  return found ? std::optional(graph.add(std::move(node))) : std::nullopt;
}

// The slice that has the channels of two, if they are neighbours in one tensor.
std::optional<Id> mended(Rewriter& graph, Id first, Id second) {
  if (!is_slice(graph, graph[first]) || !is_slice(graph, graph[second])) return std::nullopt;
  const Remap remap = *graph[first].as<Remap>();
  Extents shape = graph.shape(first);
  Remap next = remap;
  next.axes[kChannel].first += shape[kChannel] * remap.axes[kChannel].step;
  if (graph.operand(first) != graph.operand(second) || graph[second].as<Remap>()->axes != next.axes)
    return std::nullopt;
  shape[kChannel] += graph.shape(second)[kChannel];
  return graph.remap(remap, graph.operand(first), shape);
}

}  // namespace

std::optional<Id> pad_into_convolution(Rewriter& graph, const Node& node) {
  if (!node.is<Convolve>()) return std::nullopt;
  const Node& pad = graph[node.operands[0]];
  if (!is_pad(graph, pad) || pad.as<Remap>()->border != Border::kZeros) return std::nullopt;
  Node wider = node;
  auto& convolve = std::get<Convolve>(wider.what);
  for (int axis = kDepth; axis < kAxes; ++axis) {
    Convolve::Axis& along = convolve.axes[axis - kDepth];
    const auto [before, after] = margins(graph, pad, axis);
    const Index step = convolve.transposed ? -along.stride : 1;
    along.padding += before * step;
    along.padding_after += after * step;
    if (along.padding < 0 || along.padding_after < 0) return std::nullopt;
  }
  return graph.improved(graph.with_input(wider, graph.bypass(node.operands[0])));
}

std::optional<Id> crop_into_convolution(Rewriter& graph, const Node& node) {
  if (!is_slice(graph, node) || !moves_pixels(graph, node)) return std::nullopt;
  return cropped(graph, node.operands[0], node);
}

std::optional<Id> slice_into_remap(Rewriter& graph, const Node& node) {
  if (!is_slice(graph, node)) return std::nullopt;
  const Id inner = node.operands[0];
  std::optional<Remap> both = graph.as<Remap>(inner);
  if (!both || !(graph.is_sole(inner) || is_slice(graph, graph[inner]))) return std::nullopt;
  for (int axis = 0; axis < kAxes; ++axis) {
    const Remap::Axis& outer = node.as<Remap>()->axes[axis];
    Remap::Axis& along = both->axes[axis];
    along.first += outer.first * along.step;
    along.step = node.shape[axis] == 1 ? 1 : along.step * outer.step;
  }
  return graph.remap(*both, graph.bypass(inner), node.shape);
}

std::optional<Id> slice_before_join(Rewriter& graph, const Node& node) {
  if (!is_slice(graph, node) || !graph[node.operands[0]].is<Join>()) return std::nullopt;
  const Id join = node.operands[0];
  Remap remap = *node.as<Remap>();
  const Index step = remap.axes[kChannel].step;
  Index& first = remap.axes[kChannel].first;  // the next channel to take, counted from the start of a part
  std::vector<Id> parts;
  for (Index left = node.shape[kChannel], part = 0; left > 0; ++part) {
    const Index channels = graph.shape(graph.operand(join, part))[kChannel];
    if (first < channels) {
      Extents shape = node.shape;
      shape[kChannel] = std::min(left, ceil_div(channels - first, step));
      parts.push_back(graph.remap(remap, graph.bypass(join, part), shape));
      left -= shape[kChannel];
      first += shape[kChannel] * step;
    }
    first -= channels;
  }
  // Otherwise it is cheaper to read the join that is there anyway.
  if (parts.size() > 1 && !graph.is_sole(join)) return std::nullopt;
  return graph.join(parts);
}

std::optional<Id> flatten_join(Rewriter& graph, const Node& node) {
  if (!node.is<Join>()) return std::nullopt;
  std::vector<Id> parts;
  const auto append = [&](Id part) {
    const std::optional<Id> longer = parts.empty() ? std::nullopt : mended(graph, parts.back(), part);
    if (longer) parts.pop_back();
    parts.push_back(longer.value_or(part));
  };
  for (const Id operand : node.operands) {
    const std::size_t count = graph[operand].operands.size();
    if (!graph[operand].is<Join>() || parts.size() + count > kMostParts) {
      append(operand);
      continue;
    }
    for (std::size_t part = 0; part < count; ++part) append(graph.bypass(operand, part));
  }
  return parts == node.operands ? std::nullopt : std::optional(graph.join(parts));
}

std::optional<Id> statistic_before_join(Rewriter& graph, const Node& node) {
  const auto* statistic = node.as<Statistic>();
  if (statistic == nullptr || statistic->group_channels > 1 || !graph[node.operands[0]].is<Join>()) return std::nullopt;
  std::vector<Id> parts(graph[node.operands[0]].operands.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Id part = graph.bypass(node.operands[0], i);
    parts[i] = graph.improved(graph.statistic(*statistic, part, graph.shape(part)[kChannel]));
  }
  return graph.join(parts);
}

std::optional<Id> step_before_move(Rewriter& graph, const Node& node) {
  if (!node.is<Map>() || !graph[node.operands[0]].is<Remap, Shuffle>()) return std::nullopt;
  const Node& move = graph[node.operands[0]];
  if (!graph.is_sole(node.operands[0]) || move.shape != node.shape) return std::nullopt;
  const auto* remap = move.as<Remap>();
  if (remap != nullptr && remap->border == Border::kZeros && passes_edge(graph, move)) return std::nullopt;
  for (int axis = 0; node.operands.size() == 2 && axis < kAxes; ++axis) {
    const bool kept = remap != nullptr ? keeps(graph, move, axis) : axis == kBatch;
    if (!kept && graph.shape(node.operands[1])[axis] > 1) return std::nullopt;
  }
  const Id source = move.operands[0];
  const Index more = volume(graph.shape(source)) - volume(node.shape);
  if (more >= 0 && !(graph.takes_steps(source) && more <= volume(node.shape) / 8)) return std::nullopt;
  const Id stepped = graph.improved(graph.with_input(node, source));
  return graph.with_input(graph[node.operands[0]], stepped);
}

}  // namespace convfuse::graph

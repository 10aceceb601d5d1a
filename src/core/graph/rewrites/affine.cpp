#include <algorithm>
#include <cmath>

#include "core/graph/rewrites/questions.h"
#include "core/graph/rewrites/rules.h"
#include "core/operations.h"

namespace convfuse::graph {
namespace {

Affinity affinity(const Builder& graph, const Node& node) {
  const auto* map = node.as<Map>();
  return map == nullptr || graph.shape(node.operands[0]) != node.shape ? Affinity::kNone : traits(map->op).affinity;
}

// The same, if the operand is one value for each sample and channel of an image.
Affinity channel_affinity(const Builder& graph, const Node& node) {
  const Affinity found = affinity(graph, node);
  const bool uniform = found != Affinity::kNone && pixels(graph.shape(node.operands[1])) == 1;
  return uniform && pixels(node.shape) > 1 ? found : Affinity::kNone;
}

// A shift may take a large mean off exact values, and what is computed without it would lose their low digits. A
// product has been rounded at its full size already, so its shift can wait.
bool is_rounded(const Builder& graph, Id id, int depth = kDeepestSearch) {
  const Node& node = graph[id];
  const Affinity found = affinity(graph, node);
  if (found == Affinity::kShift) return depth > 0 && is_rounded(graph, node.operands[0], depth - 1);
  return found == Affinity::kScale || node.is<Convolve>();
}

// What a step makes of `y`, which may be smaller than its operand.
Id stepped(Builder& graph, const Node& step, Id y) {
  return graph.map(step.as<Map>()->op, y, step.operands[1], step.as<Map>()->epsilon);
}

// The same for a sum of `count` values.
Id stepped_sum(Builder& graph, const Node& step, Id sum, Index count) {
  if (traits(step.as<Map>()->op).affinity == Affinity::kScale) return stepped(graph, step, sum);
  const Id shifts = graph.map(Op::kMultiply, step.operands[1], graph.constant(static_cast<float>(count)));
  return graph.map(step.as<Map>()->op, sum, shifts);
}

// Whether the weights of each of an average's windows add up to 1.
bool keeps_constants(const Builder& graph, const Node& node) {
  const Window& window = *node.as<Window>();
  if (has_full_windows(graph, node)) return divisor_of(window) == window_volume(window);
  const auto unpadded = [](const Window::Axis& axis) { return axis.padding == 0; };
  return window.divisor == 0 && (!window.count_padding || std::ranges::all_of(window.axes, unpadded));
}

// One for each sample and channel.
Id channel_statistic(Rewriter& graph, Fold fold, Id input) {
  return graph.improved(graph.statistic({fold}, input, graph.shape(input)[kChannel]));
}

// A wider statistic from those of its channels.
Id from_channels(Rewriter& graph, const Node& node) {
  const auto across = [&](Fold fold, Id channels) {
    Statistic statistic = *node.as<Statistic>();
    statistic.fold = fold;
    return graph.statistic(statistic, channels, node.shape[kChannel]);
  };
  const Fold fold = node.as<Statistic>()->fold;
  const Id own = channel_statistic(graph, fold, node.operands[0]);
  if (fold != Fold::kVariance) return across(fold, own);
  const Id between = across(Fold::kVariance, channel_statistic(graph, Fold::kMean, node.operands[0]));
  return graph.map(Op::kAdd, across(Fold::kMean, own), between);
}

}  // namespace

// A run that starts with a product becomes x * scale + shift.
std::optional<Id> merge_scales_and_shifts(Rewriter& graph, const Node& node) {
  const Affinity last = channel_affinity(graph, node);
  if (last == Affinity::kNone) return std::nullopt;
  const auto is_step = [&](Id id, Op op) {
    return channel_affinity(graph, graph[id]) != Affinity::kNone && graph[id].as<Map>()->op == op && graph.is_sole(id);
  };
  const Id before = node.operands[0];
  const bool shifted = is_step(before, Op::kAdd) || is_step(before, Op::kSubtract);
  const Id product = shifted ? graph.operand(before) : before;
  if (!is_step(product, Op::kMultiply) || graph.takes_steps(before)) return std::nullopt;
  // A tensor may well have a zero to divide by, and the two infinities would then make a NaN.
  const bool by_number = std::isnormal(graph.constant_of(node.operands[1]).value_or(0));
  const Op op = node.as<Map>()->op;
  if (last == Affinity::kShift ? !shifted : op != Op::kMultiply && !(op == Op::kDivide && by_number))
    return std::nullopt;

  Id y = product;
  if (last == Affinity::kScale) {
    const Id scale = stepped(graph, node, graph.operand(product, 1));
    y = graph.map(Op::kMultiply, graph.operand(product), scale);
  }
  if (!shifted) return y;
  Id shift = graph.operand(before, 1);
  if (is_step(before, Op::kSubtract)) shift = graph.map(Op::kSubtract, graph.constant(0), shift);
  return graph.map(Op::kAdd, y, stepped(graph, node, shift));
}

std::optional<Id> sum_before_scale_or_shift(Rewriter& graph, const Node& node) {
  const auto* window = node.as<Window>();
  const auto* reduce = node.as<Reduce>();
  if (window != nullptr ? window->maximum : reduce == nullptr || reduce->fold != Fold::kSum) return std::nullopt;
  const Node step = graph[node.operands[0]];
  const Affinity found = affinity(graph, step);
  if (found == Affinity::kNone || !graph.is_sole(node.operands[0]) || !is_uniform_under(graph, step, node) ||
      volume(node.shape) >= volume(step.shape)) {
    return std::nullopt;
  }
  if (found == Affinity::kShift &&
      !(is_rounded(graph, step.operands[0]) && (reduce != nullptr || keeps_constants(graph, node))))
    return std::nullopt;
  const Id sum = graph.improved(graph.with_input(node, step.operands[0]));
  return stepped_sum(graph, step, sum, reduce != nullptr ? step.shape[reduce->axis] : 1);
}

// If others read the step too, this is only worth it to spare a pass that must wait for another statistic.
std::optional<Id> statistic_before_scale_or_shift(Rewriter& graph, const Node& node) {
  const auto* statistic = node.as<Statistic>();
  if (statistic == nullptr || statistic->fold == Fold::kMinimum || statistic->fold == Fold::kMaximum)
    return std::nullopt;
  const Fold fold = statistic->fold;
  const Node step = graph[node.operands[0]];
  const Affinity found = channel_affinity(graph, step);
  if (found == Affinity::kNone || (found == Affinity::kShift && !is_rounded(graph, step.operands[0])))
    return std::nullopt;
  const bool rid_of_step = graph.is_sole(node.operands[0]) && fold != Fold::kVariance;
  if (!rid_of_step && !awaits_statistic(graph, step.operands[1])) return std::nullopt;
  if (statistic->group_channels > 1 || statistic->over_batch) return from_channels(graph, node);

  const Id inner = channel_statistic(graph, fold, graph.bypass(node.operands[0]));
  if (fold != Fold::kVariance) return stepped_sum(graph, step, inner, fold == Fold::kSum ? pixels(step.shape) : 1);
  if (found == Affinity::kScale) return stepped(graph, step, stepped(graph, step, inner));
  // Only a shift that is not finite changes a variance.
  return graph.map(Op::kAdd, inner, graph.map(Op::kMultiply, step.operands[1], graph.constant(0)));
}

}  // namespace convfuse::graph

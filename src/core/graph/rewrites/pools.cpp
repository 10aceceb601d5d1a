#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "core/graph/rewrites/questions.h"
#include "core/graph/rewrites/rules.h"

namespace convfuse::graph {
namespace {

constexpr Index kLeastShrinkageForTwoPools = 16;  // smaller windows spare too little for a second pool

bool tiles_its_input(const Builder& graph, const Node& node) {
  const auto abuts = [](const Window::Axis& axis) { return axis.size == axis.stride; };
  return has_full_windows(graph, node) && std::ranges::all_of(node.as<Window>()->axes, abuts);
}

// A dilated window may be empty, and no step applies to the minus infinity that it gives.
bool takes_extremes(const Node& node) {
  if (const auto* reduce = node.as<Reduce>()) return reduce->fold != Fold::kSum;
  const auto* window = node.as<Window>();
  const auto solid = [](const Window::Axis& axis) { return axis.dilation == 1; };
  return window != nullptr && window->maximum && std::ranges::all_of(window->axes, solid);
}

bool is_costly_and_bounded(Op op) { return op == Op::kTanh || op == Op::kSigmoid; }

// Whether a Map never turns the order of two finite values round.
bool rises(const Builder& graph, const Node& node) {
  const Op op = node.as<Map>()->op;
  if (op == Op::kMultiply || op == Op::kDivide) {
    const float factor = graph.constant_of(node.operands[1]).value_or(0);
    return std::isnormal(factor) && factor > 0;
  }
  return is_costly_and_bounded(op) || op == Op::kAdd || op == Op::kSubtract || op == Op::kMinimum ||
         op == Op::kMaximum || op == Op::kRelu;
}

Index shrinkage(const Builder& graph, const Node& fold) {
  return volume(graph.shape(fold.operands[0])) / volume(fold.shape);
}

bool is_passable(const Rewriter& graph, Id id, const Node& fold) {
  return graph[id].is<Map>() && graph.is_sole(id) && is_uniform_under(graph, graph[id], fold);
}

// Those straight in front of a pool or a Reduce, the last first.
std::vector<Id> rising_steps(const Rewriter& graph, const Node& fold) {
  std::vector<Id> steps;
  for (Id id = fold.operands[0]; steps.size() < kMaxSteps && is_passable(graph, id, fold) && rises(graph, graph[id]);
       id = graph.operand(id))
    steps.push_back(id);
  return steps;
}

Id after(Rewriter& graph, const std::vector<Id>& steps, Id y) {
  for (const Id step : std::views::reverse(steps)) y = graph.with_input(graph[step], y);
  return y;
}

}  // namespace

std::optional<Id> merge_pools(Rewriter& graph, const Node& node) {
  if (!tiles_its_input(graph, node)) return std::nullopt;
  const Node& inner = graph[node.operands[0]];
  if (!tiles_its_input(graph, inner) || !graph.is_sole(node.operands[0])) return std::nullopt;
  const Window& first = *inner.as<Window>();
  const Window& second = *node.as<Window>();
  if (first.maximum != second.maximum || first.divisor != 0 || second.divisor != 0) return std::nullopt;
  Window both = first;
  for (int axis = 0; axis < 3; ++axis) both.axes[axis].stride = both.axes[axis].size *= second.axes[axis].size;
  return graph.improved(graph.add({both, node.shape, inner.operands}));
}

std::optional<Id> whole_pool_as_statistic(Rewriter& graph, const Node& node) {
  if (!has_full_windows(graph, node)) return std::nullopt;
  const Window& window = *node.as<Window>();
  const Index count = pixels(graph.shape(node.operands[0]));
  if (window_volume(window) != count || divisor_of(window) != count) return std::nullopt;
  const Fold fold = window.maximum ? Fold::kMaximum : Fold::kMean;
  return graph.improved(graph.statistic({fold}, node.operands[0], node.shape[kChannel]));
}

std::optional<Id> extreme_before_rising_steps(Rewriter& graph, const Node& node) {
  if (!takes_extremes(node) || shrinkage(graph, node) < 2) return std::nullopt;
  std::vector<Id> steps = rising_steps(graph, node);
  while (!steps.empty() && !is_costly_and_bounded(graph[steps.back()].as<Map>()->op)) steps.pop_back();
  if (steps.empty()) return std::nullopt;
  return after(graph, steps, graph.with_input(node, graph.operand(steps.back())));
}

std::optional<Id> pool_before_normalization(Rewriter& graph, const Node& node) {
  if (!node.is<Window>() || !takes_extremes(node) || shrinkage(graph, node) < kLeastShrinkageForTwoPools)
    return std::nullopt;
  const std::vector<Id> steps = rising_steps(graph, node);
  const Id product = steps.empty() ? node.operands[0] : graph.operand(steps.back());
  if (!is_passable(graph, product, node) || graph[product].as<Map>()->op != Op::kMultiply) return std::nullopt;
  const Id input = graph.operand(product);
  const Id scale = graph.operand(product, 1);
  if (!awaits_statistic(graph, scale)) return std::nullopt;
  const auto negated = [&](Id id) { return graph.map(Op::kMultiply, id, graph.constant(-1)); };
  const Id highest = graph.map(Op::kMultiply, graph.with_input(node, input), scale);
  const Id deepest = graph.with_input(node, negated(input));
  return after(graph, steps, graph.map(Op::kMaximum, highest, graph.map(Op::kMultiply, deepest, negated(scale))));
}

}  // namespace convfuse::graph

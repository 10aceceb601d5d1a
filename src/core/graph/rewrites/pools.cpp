#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "core/graph/rewrites/rules.h"
#include "core/graph/rewrites/shapes.h"

namespace convfuse::graph {
namespace {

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
  if (!takes_extremes(node) || 2 * volume(node.shape) > volume(graph.shape(node.operands[0]))) return std::nullopt;
  std::vector<Id> steps;  // the last first
  for (Id id = node.operands[0]; steps.size() < kMaxSteps; id = graph.operand(id)) {
    const Node& step = graph[id];
    if (!step.is<Map>() || !graph.is_sole(id) || !rises(graph, step) || !is_uniform_under(graph, step, node)) break;
    steps.push_back(id);
  }
  while (!steps.empty() && !is_costly_and_bounded(graph[steps.back()].as<Map>()->op)) steps.pop_back();
  if (steps.empty()) return std::nullopt;
  Id y = graph.with_input(node, graph.operand(steps.back()));
  for (const Id step : std::views::reverse(steps)) y = graph.with_input(graph[step], y);
  return y;
}

}  // namespace convfuse::graph

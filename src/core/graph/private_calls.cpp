#include "core/graph/private_calls.h"

#include <algorithm>
#include <utility>

#include "core/checks.h"
#include "core/graph/state.h"

namespace convfuse::graph {
namespace {

Id node_of(const Graph& graph, Value value) {
  static_cast<void>(graph.shape(value));  // which checks it
  return graph.state().values[value.index].node;
}

Value record(Graph& graph, Id node, Value like) {
  std::vector<Graph::State::Entry>& values = graph.state().values;
  values.push_back({node, values[like.index].rank});
  return {static_cast<int>(values.size()) - 1};
}

}  // namespace

Value detach(Graph& graph, Value value) {
  Builder& builder = graph.state().builder;
  const Id id = node_of(graph, value);
  if (builder[id].is<Number, Detached>()) return value;
  return record(graph, builder.add({Detached{}, builder.shape(id), {id}}), value);
}

Value copy(Graph& graph, Value value) { return record(graph, node_of(graph, value), value); }

Value apply_at_corner(Graph& graph, Corner corner, Op op, Value y, Value operand) {
  const Value usual = operand == Value{} ? graph.apply(op, y) : graph.apply(op, y, operand);
  if (op != Op::kMinimum && op != Op::kMaximum && op != Op::kSqrt) return usual;
  Builder& builder = graph.state().builder;
  Node node = builder[node_of(graph, usual)];
  const bool swapped = node.operands[0] != node_of(graph, y);
  const Corner other = corner == Corner::kPasses ? Corner::kStops : Corner::kPasses;
  std::get<Map>(node.what).corner = swapped && corner != Corner::kUsual ? other : corner;
  return record(graph, builder.add(std::move(node)), usual);
}

Value blend(Graph& graph, Value value, int axis, Blend::Table table) {
  const Dims shape = graph.shape(value);
  if (std::ssize(shape) != kAxes || axis < 0 || axis >= kAxes) refuse("a blend needs five axes, and one of them");
  const auto exists = [&](const Blend::Term& term) { return term.source >= 0 && term.source < shape[axis]; };
  if (table.starts.size() < 2 || table.starts.front() != 0 || table.starts.back() != std::ssize(table.terms) ||
      !std::ranges::is_sorted(table.starts) || !std::ranges::all_of(table.terms, exists)) {
    refuse("a blend's starts must ascend from 0 to the number of its terms, and its sources must exist");
  }
  return record(graph, graph.state().builder.blend(node_of(graph, value), axis, std::move(table)), value);
}

}  // namespace convfuse::graph

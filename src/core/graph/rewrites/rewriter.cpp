#include "core/graph/rewrites/rewriter.h"

#include <utility>

namespace convfuse::graph {

bool Rewriter::rewrite(Nodes& nodes, std::span<const Rule> rules) {
  Rewriter graph(rules);
  const std::vector<int> counts = uses(nodes);
  std::vector<Id> copies(counts.size());
  for (Id id = 0; id < nodes.count(); ++id) {
    if (counts[id] == 0) continue;
    Node& node = nodes.all[id];
    for (Id& operand : node.operands) operand = copies[operand];
    copies[id] = graph.improved(graph.add(std::move(node)));
    graph.add_uses(copies[id], counts[id]);
  }
  for (Output& output : nodes.outputs) output.node = copies[output.node];
  const bool changed = graph.changed_;
  nodes.all = std::move(graph).finish().all;
  return changed;
}

Id Rewriter::improved(Id id) {
  if ((*this)[id].operands.empty()) return id;
  const Node node = (*this)[id];
  for (const Rule rule : rules_) {
    if (const std::optional<Id> better = rule(*this, node)) {
      changed_ = true;
      return *better;
    }
  }
  return id;
}

void Rewriter::add_uses(Id id, int count) {
  uses_.resize(nodes().all.size());
  uses_[id] += count;
}

bool Rewriter::is_sole(Id id) const { return id >= std::ssize(uses_) || uses_[id] <= 1; }

Id Rewriter::bypass(Id id, std::size_t operand) {
  const Id behind = (*this)[id].operands[operand];
  if (!is_sole(id)) add_uses(behind, 2);
  return behind;
}

bool Rewriter::takes_steps(Id id, int room) const {
  const Node& node = (*this)[id];
  if (room == 0 || !is_sole(id)) return false;
  const auto* map = node.as<Map>();
  if (map == nullptr) return node.is<Convolve>();
  const auto leads = [&](Id y) { return shape(y) == node.shape && takes_steps(y, room - 1); };
  return leads(node.operands[0]) || (is_commutative(map->op) && leads(node.operands[1]));
}

Id Rewriter::with_input(Node node, Id input) {
  node.operands[0] = input;
  if (node.is<Map>()) node.shape = shape(input);
  return add(std::move(node));
}

}  // namespace convfuse::graph

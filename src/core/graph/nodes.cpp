#include "core/graph/nodes.h"

#include <utility>

namespace convfuse::graph {

bool is_slice(const Nodes& nodes, const Node& node) {
  const auto* remap = node.as<Remap>();
  if (remap == nullptr) return false;
  const Extents& operand = nodes[node.operands[0]].shape;
  for (int axis = 0; axis < kAxes; ++axis) {
    const Remap::Axis& rule = remap->axes[axis];
    const Index last = rule.first + (node.shape[axis] - 1) * rule.step;
    if (rule.repeats != 1 || rule.step < 1 || rule.first < 0 || last >= operand[axis]) return false;
  }
  return true;
}

std::vector<std::vector<Id>> readers(const Nodes& nodes) {
  std::vector<std::vector<Id>> all(nodes.all.size());
  for (Id id = 0; id < nodes.count(); ++id) {
    for (const Id operand : nodes[id].operands) {
      if (all[operand].empty() || all[operand].back() != id) all[operand].push_back(id);
    }
  }
  return all;
}

std::vector<int> uses(const Nodes& nodes) {
  std::vector<int> counts(nodes.all.size());
  for (const Output& output : nodes.outputs) ++counts[output.node];
  for (Id id = nodes.count() - 1; id >= 0; --id) {
    if (counts[id] == 0) continue;
    for (const Id operand : nodes[id].operands) ++counts[operand];
  }
  return counts;
}

Nodes pruned(Nodes nodes) {
  const std::vector<int> counts = uses(nodes);
  std::vector<Id> moved(counts.size());
  Nodes kept{.all = {}, .outputs = nodes.outputs, .arguments = nodes.arguments};
  kept.all.reserve(counts.size());
  for (Id id = 0; id < nodes.count(); ++id) {
    if (counts[id] == 0) continue;
    moved[id] = kept.count();
    for (Id& operand : kept.all.emplace_back(std::move(nodes.all[id])).operands) operand = moved[operand];
  }
  for (Output& output : kept.outputs) output.node = moved[output.node];
  return kept;
}

}  // namespace convfuse::graph

#include "core/graph/derivative/forward.h"

#include <algorithm>
#include <string>

#include "core/checks.h"

namespace convfuse::graph {

Forward::Forward(const Graph::State& state) {
  Builder builder = state.builder;
  for (Id id = 0; id < state.builder.nodes().count(); ++id) {
    const Node& node = state.builder[id];
    const auto* statistic = node.as<Statistic>();
    if (statistic == nullptr || statistic->fold != Fold::kVariance) continue;
    means_[id] = builder.statistic({Fold::kMean, statistic->group_channels, statistic->over_batch}, node.operands[0],
                                   node.shape[kChannel]);
  }
  nodes_ = std::move(builder).finish();
  first_readers_.assign(nodes_.all.size(), nodes_.count());
  outputs_.assign(nodes_.all.size(), -1);
  values_.resize(nodes_.all.size());
  const std::vector<int> counts = uses(nodes_);
  for (Id id = nodes_.count() - 1; id >= 0; --id) {
    Node& node = nodes_.all[id];
    if (auto* given = std::get_if<Given>(&node.what)) given->frozen = false;
    if (counts[id] == 0) continue;
    if (node.is<Join>()) joins_[node.operands] = id;
    for (const Id operand : node.operands) first_readers_[operand] = id;
  }
  for (auto i = static_cast<int>(nodes_.outputs.size()); i-- > 0;) outputs_[nodes_.outputs[i].node] = i;
  for (const Graph::State::Entry& value : state.values) ++values_[value.node];
  for (const Graph::State::Normalization& each : state.normalizations) normalizations_.try_emplace(each.result, each);
}

const Graph::State::Normalization* Forward::normalization_ending_in(Id id) const {
  const auto found = normalizations_.find(id);
  return found == normalizations_.end() ? nullptr : &found->second;
}

std::optional<Id> Forward::front_of(Id join) const {
  const std::vector<Id>& parts = nodes_[join].operands;
  const auto found = joins_.find({parts.begin(), parts.end() - 1});
  return found != joins_.end() && found->second < join ? std::optional(found->second) : std::nullopt;
}

bool Forward::is_callers(Id id) const { return values_[id] == 1 && (nodes_[id].is<Given>() || outputs_[id] >= 0); }

std::vector<bool> Forward::flows_to(std::span<const int> arguments) const {
  std::vector<bool> wanted(nodes_.arguments);
  for (const int argument : arguments) {
    if (argument < 0 || argument >= nodes_.arguments) refuse("there is no input " + std::to_string(argument));
    wanted[argument] = true;
  }
  std::vector<bool> flows(nodes_.all.size());
  for (Id id = 0; id < nodes_.count(); ++id) {
    const Node& node = nodes_[id];
    const auto* given = node.as<Given>();
    flows[id] = given != nullptr
                    ? wanted[given->argument]
                    : !node.is<Detached>() &&
                          std::ranges::any_of(node.operands, [&](Id operand) -> bool { return flows[operand]; });
  }
  return flows;
}

}  // namespace convfuse::graph

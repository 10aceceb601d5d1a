// A graph that is to be differentiated, and what the rules ask about it.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/graph/state.h"

namespace convfuse::graph {

class Forward {
 public:
  explicit Forward(const Graph::State& state);

  // The graph's, and then the mean that goes with each variance. No weight is frozen.
  [[nodiscard]] const Nodes& nodes() const { return nodes_; }
  [[nodiscard]] const Node& operator[](Id id) const { return nodes_[id]; }
  [[nodiscard]] Id mean_for(Id variance) const { return means_.at(variance); }
  [[nodiscard]] const Graph::State::Normalization* normalization_ending_in(Id id) const;
  // A Join of all but the last of a Join's operands, as in a dense block.
  [[nodiscard]] std::optional<Id> front_of(Id join) const;
  // The first node that reads it, or else the number of nodes.
  [[nodiscard]] Id first_reader(Id id) const { return first_readers_[id]; }
  // The first place among the outputs, or -1.
  [[nodiscard]] int output_of(Id id) const { return outputs_[id]; }
  // Whether a node is an input or an output, and the caller has no other tensor with its value.
  [[nodiscard]] bool is_callers(Id id) const;

  // For each node, whether a gradient flows from it to one of these inputs.
  [[nodiscard]] std::vector<bool> flows_to(std::span<const int> arguments) const;

 private:
  Nodes nodes_;
  std::map<Id, Id> means_;
  std::map<Id, Graph::State::Normalization> normalizations_;
  std::map<std::vector<Id>, Id> joins_;  // by their operands
  std::vector<Id> first_readers_;
  std::vector<int> outputs_;
  std::vector<int> values_;  // how many stand for each node
};

}  // namespace convfuse::graph

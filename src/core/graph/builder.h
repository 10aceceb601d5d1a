// Makes a list of nodes in which no two are equal. It trusts its caller: Graph does the checking.
#pragma once

#include <cstddef>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/graph/nodes.h"

namespace convfuse::graph {

constexpr bool is_commutative(Op op) {
  return op == Op::kAdd || op == Op::kMultiply || op == Op::kMinimum || op == Op::kMaximum;
}

// Each call returns a node with the value that it describes: a new one, an equal one, or an operand that it leaves as
// it is. A call may move the nodes, so no reference to one outlives it.
class Builder {
 public:
  [[nodiscard]] const Nodes& nodes() const { return nodes_; }
  [[nodiscard]] const Node& operator[](Id id) const { return nodes_[id]; }
  [[nodiscard]] Extents shape(Id id) const { return nodes_[id].shape; }
  [[nodiscard]] std::optional<float> constant_of(Id id) const;

  Id add(Node node);
  int next_argument() { return nodes_.arguments++; }
  void output(const Output& output) { nodes_.outputs.push_back(output); }
  Nodes finish() && { return std::move(nodes_); }

  Id constant(float value);
  Id map(Op op, Id y);
  // Of two operands that commute, the larger goes first.
  Id map(Op op, Id y, Id operand, double epsilon = 0);
  Id reduce(Fold fold, Id input, int axis);
  // `channels` is 1, or those of the input.
  Id statistic(const Statistic& statistic, Id input, Index channels);
  Id join(const std::vector<Id>& parts);
  Id remap(const Remap& remap, Id input, const Extents& shape);
  Id blend(Id input, int axis, Blend::Table table);
  Id slope(Slope::Kind kind, std::vector<Id> operands);
  Id slice(Id input, int axis, Index first, Index count, Index step = 1);

 private:
  [[nodiscard]] Extents broadcast(const std::vector<Id>& operands) const;
  std::optional<Id> plain_power(Id y, float exponent);

  Nodes nodes_;
  std::unordered_multimap<std::size_t, Id> by_hash_;
};

}  // namespace convfuse::graph

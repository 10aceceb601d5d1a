// Copies a graph node by node, and lets rules replace each node once its operands have been copied.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/graph/builder.h"

namespace convfuse::graph {

class Rewriter;

// Returns another node with the value of `node`, or nothing. Nodes that it makes and does not use do no harm.
using Rule = std::optional<Id> (*)(Rewriter& graph, const Node& node);

class Rewriter : public Builder {
 public:
  // Returns whether a rule applied. The result may then have nodes that no output depends on.
  static bool rewrite(Nodes& nodes, std::span<const Rule> rules);

  // What the first rule that applies makes of a node, or else the node.
  Id improved(Id id);

  // Whether a node has only one reader, so that to replace that reader is to be rid of it.
  [[nodiscard]] bool is_sole(Id id) const;
  // An operand of a node that the caller is about to bypass. If others still read that node, the operand gains a
  // reader.
  Id bypass(Id id, std::size_t operand = 0);
  // Whether a node is a convolution, or a step of its epilogue, that could take its one reader as a further step.
  [[nodiscard]] bool takes_steps(Id id, int room = kMaxSteps) const;

  // A copy of a node's description, which outlives the making of other nodes.
  template <typename Kind>
  [[nodiscard]] std::optional<Kind> as(Id id) const {
    const Kind* kind = (*this)[id].template as<Kind>();
    return kind == nullptr ? std::nullopt : std::optional(*kind);
  }
  [[nodiscard]] Id operand(Id id, std::size_t which = 0) const { return (*this)[id].operands[which]; }

  // A node like `node` with another first operand. A Map takes that operand's shape.
  Id with_input(Node node, Id input);

 private:
  explicit Rewriter(std::span<const Rule> rules) : rules_(rules) {}
  void add_uses(Id id, int count);

  std::span<const Rule> rules_;
  std::vector<int> uses_;  // a node that a rule has just made has none yet
  bool changed_ = false;
};

}  // namespace convfuse::graph

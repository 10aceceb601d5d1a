// Decides which of a graph's values are stored. Any other is computed wherever it is read.
#pragma once

#include <cstdint>
#include <vector>

#include "cuda/graph/drains.h"

namespace convfuse::cuda {

enum class Role : std::uint8_t {
  kArgument,  // a Given or a Number
  kComputed,
  kStored,   // by a job
  kView,     // a slice of something in memory
  kDrained,  // part of a convolution's kernel, which stores at most its result
};

// What one job evaluates. Its reductions all have the same axis, and only Maps stand between them and its root.
struct Expression {
  Id root = 0;
  std::vector<Id> computed;  // ascending
  std::vector<Id> loaded;
  double instructions = 0;  // for one value of the root, or of a row
};

// Whether any of a Remap's elements along the axis lies in the border.
bool reaches_border(const Nodes& nodes, Id id, int axis);

class Cuts {
 public:
  Cuts(const Uses& uses, const std::vector<Drain>& drains);

  [[nodiscard]] Role role(Id id) const { return roles_[id]; }

  // The work of the job that stores a node, and that of a job that reads one.
  [[nodiscard]] Expression making(Id id) const;
  [[nodiscard]] Expression reading(Id id) const;

 private:
  [[nodiscard]] bool is_computed(Id id) const { return roles_[id] == Role::kComputed; }
  [[nodiscard]] double instructions(Id root) const;
  [[nodiscard]] Expression survey(Id id, bool again = false) const;
  void store(Id id);
  void cut_operands(Id id);
  void cut_shared();

  const Uses& uses_;
  const Nodes& nodes_;
  std::vector<Role> roles_;
  std::vector<int> row_axes_;  // of the reductions in each node's expression; negative without any
};

}  // namespace convfuse::cuda

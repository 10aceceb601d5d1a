// Finds memory for the nodes that pass from one stage to another.
#pragma once

#include <vector>

#include "core/graph/backend.h"
#include "cpu/graph/cutting.h"

namespace convfuse::cpu {

class Storage {
 public:
  Storage(const Arranged& graph, std::span<const StagePlan> stages);

  [[nodiscard]] Index bytes() const { return bytes_; }
  [[nodiscard]] const Extents& strides(Id id) const { return strides_[id]; }
  // Whether a Join that no stage writes has an address all the same, as its operands lie side by side.
  [[nodiscard]] bool is_assembled(Id id) const { return assembled_[id]; }

  // Fills in a table by node, at the start of `memory`, and copies the numbers there.
  float* const* addresses(const graph::Call& call, std::byte* memory) const;

 private:
  // The place of a node that lies in another's memory.
  struct Lodging {
    Id host = -1;
    Index offset = 0;  // in floats
  };
  struct Life {
    int first = -1;  // the stage that writes it
    int last = -1;
  };

  void lodge(Id id, Id host, Index offset);
  void assemble_joins(std::span<const StagePlan> stages);
  void assemble(Id join);
  void lodge_in_join(const StagePlan& stage, int index);
  void lodge_in_output(const StagePlan& stage, int index);
  [[nodiscard]] bool is_free_to_move(Id id) const;

  const Arranged& graph_;
  std::vector<Extents> strides_;
  std::vector<Life> lives_;
  std::vector<Lodging> lodgings_;
  std::vector<Id> lodgers_;
  std::vector<bool> hosts_;
  std::vector<bool> assembled_;
  std::vector<std::pair<Id, Index>> offsets_;  // of those in the workspace, in bytes
  std::vector<Id> leaves_;
  Index bytes_ = 0;
};

}  // namespace convfuse::cpu

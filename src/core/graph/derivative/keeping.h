// Decides what a forward pass saves for its backward pass, and cuts that into parts so that it can be freed early.
#pragma once

#include <vector>

#include "core/graph/derivative/routine.h"
#include "core/graph/derivative/rules.h"

namespace convfuse::graph {

// Of a value that passes from one routine to another.
Extents stored_strides(const Extents& shape);

class Keeping {
 public:
  // `flows` has the nodes that any backward pass may go through.
  Keeping(const Forward& forward, const std::vector<bool>& flows);

  // Each part of a backward pass takes the nodes down to its entry here. The last entry is 0.
  [[nodiscard]] const std::vector<Id>& part_ends() const { return part_ends_; }
  [[nodiscard]] bool is_held(Id id) const { return held_[id]; }
  [[nodiscard]] bool is_recomputed(Id id) const { return ways_[id] == Way::kRecomputed; }
  [[nodiscard]] bool is_saved(Id id) const { return ways_[id] == Way::kSaved; }
  // Its place counts among the buffers.
  [[nodiscard]] Location location(Id id) const { return locations_[id]; }
  // Each has the values that one part is the last to read.
  [[nodiscard]] const std::vector<Index>& buffer_floats() const { return buffer_floats_; }

 private:
  enum class Way : std::uint8_t { kUnread, kUndecided, kRecomputed, kSaved };
  class Survey;

  void read(Id id, Id reader, Way way);
  void pass_reads_through_moves();
  bool try_to_recompute(Id id);
  void cut_into_parts(const std::vector<bool>& flows);
  void place();

  const Forward& forward_;
  std::vector<bool> held_;
  std::vector<Way> ways_;
  std::vector<Id> last_readers_;  // the lowest node whose rule needs it
  std::vector<Id> part_ends_;
  std::vector<Location> locations_;
  std::vector<Index> buffer_floats_;
};

}  // namespace convfuse::graph

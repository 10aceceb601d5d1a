// A graph's schedule whose inputs and outputs lie in a few buffers, several to each.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/graph/backend.h"

namespace convfuse::graph {

// Where a tensor is among all those of a forward and a backward pass.
struct Location {
  int place = 0;
  Index offset = 0;  // in floats; only buffers have any
};

class Routine {
 public:
  // There is a location for each of the nodes' arguments and outputs.
  Routine(const Nodes& nodes, const Options& options, std::vector<Location> inputs, std::vector<Location> outputs);
  Routine(const Routine&) = delete;
  Routine& operator=(const Routine&) = delete;

  // The places that it reads and writes, ascending.
  [[nodiscard]] const std::vector<int>& inputs() const { return input_places_; }
  [[nodiscard]] const std::vector<int>& outputs() const { return output_places_; }
  [[nodiscard]] std::size_t workspace_bytes() const;
  [[nodiscard]] std::vector<Choice> choices(bool with_candidates) const { return schedule_->choices(with_candidates); }

  void run(std::span<const Operand> inputs, std::span<float* const> outputs, void* workspace) const;

 private:
  Nodes nodes_;  // the schedule may refer to them, and to the options
  Options options_;
  std::unique_ptr<Schedule> schedule_;
  std::vector<Location> inputs_;  // their places count among those below
  std::vector<Location> outputs_;
  std::vector<int> input_places_;
  std::vector<int> output_places_;
};

}  // namespace convfuse::graph

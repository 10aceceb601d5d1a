#include "core/graph/derivative/routine.h"

#include <algorithm>
#include <utility>

#include "core/checks.h"
#include "core/graph/simplify.h"
#include "core/offers.h"

namespace convfuse::graph {
namespace {

// Returns the places, and numbers the locations by that list.
std::vector<int> renumber(std::vector<Location>& locations) {
  std::vector<int> places(locations.size());
  std::ranges::transform(locations, places.begin(), &Location::place);
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  for (Location& each : locations)
    each.place = static_cast<int>(std::ranges::find(places, each.place) - places.begin());
  return places;
}

}  // namespace

Routine::Routine(const Nodes& nodes, const Options& options, std::vector<Location> inputs,
                 std::vector<Location> outputs)
    : nodes_(simplified(nodes, options.device)),
      options_(options),
      schedule_(scheduler_for(options.device)(nodes_, options_)),
      inputs_(std::move(inputs)),
      outputs_(std::move(outputs)),
      input_places_(renumber(inputs_)),
      output_places_(renumber(outputs_)) {}

std::size_t Routine::workspace_bytes() const { return with_room_to_align(schedule_->workspace_bytes()); }

void Routine::run(std::span<const Operand> inputs, std::span<float* const> outputs, void* workspace) const {
  if (inputs.size() != input_places_.size() || outputs.size() != output_places_.size())
    refuse("inputs and outputs must have an entry for each place that is read and written");
  std::vector<Operand> operands;
  operands.reserve(inputs_.size());
  for (const auto& [place, offset] : inputs_) {
    Operand& operand = operands.emplace_back(inputs[place]);
    if (operand.data != nullptr) operand.data += offset;
  }
  for (const Node& node : nodes_.all) {
    if (const auto* given = node.as<Given>()) require(operands[given->argument].data, "an input's data");
  }
  std::vector<float*> results;
  results.reserve(outputs_.size());
  for (const auto& [place, offset] : outputs_) {
    require(outputs[place], "an output");
    results.push_back(outputs[place] + offset);
  }
  require(workspace, "workspace");
  schedule_->run({operands, results, {}, aligned_workspace(workspace)}, {});
}

}  // namespace convfuse::graph

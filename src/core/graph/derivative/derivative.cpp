#include "core/graph/derivative/derivative.h"

#include <algorithm>
#include <utility>

#include "core/checks.h"
#include "core/graph/derivative/reversal.h"

namespace convfuse::graph {

Derivative::Derivative(const Graph& graph, const std::vector<int>& wanted, Options options)
    : options_(std::move(options)),
      forward_(graph.state()),
      flows_(forward_.flows_to(wanted)),
      keeping_(forward_, flows_) {
  check_threads(options_.threads);
  if (options_.device != Device::kCpu) refuse("device must be the CPU for a graph's gradients");
  Nodes nodes = forward_.nodes();
  if (nodes.outputs.empty()) refuse("graph has no output, but must have at least one");
  std::vector<Location> inputs(nodes.arguments);
  std::vector<Location> outputs(nodes.outputs.size());
  int place = 0;
  for (Location& each : inputs) each.place = place++;
  for (Location& each : outputs) each.place = place++;
  for (Id id = 0; id < nodes.count(); ++id) {
    if (!keeping_.is_saved(id)) continue;
    nodes.outputs.push_back({id, stored_strides(nodes[id].shape)});
    outputs.push_back({place + keeping_.location(id).place, keeping_.location(id).offset});
  }
  routine_ = std::make_shared<const Routine>(nodes, options_, std::move(inputs), std::move(outputs));
}

std::vector<bool> Derivative::differentiable() const {
  std::vector<bool> all;
  for (const Output& output : forward_.nodes().outputs) all.push_back(flows_[output.node]);
  return all;
}

std::vector<int> Derivative::held_inputs() const {
  std::vector<int> held;
  for (Id id = 0; id < forward_.nodes().count(); ++id) {
    if (keeping_.is_held(id) && forward_[id].is<Given>()) held.push_back(forward_[id].as<Given>()->argument);
  }
  return held;
}

std::vector<int> Derivative::held_outputs() const {
  std::vector<int> held;
  for (Id id = 0; id < forward_.nodes().count(); ++id) {
    if (keeping_.is_held(id) && !forward_[id].is<Given>()) held.push_back(forward_.output_of(id));
  }
  return held;
}

Backward Derivative::backward(const std::vector<std::optional<Extents>>& arriving,
                              const std::vector<Asked>& asked) const {
  if (arriving.size() != forward_.nodes().outputs.size()) refuse("there must be an entry for each output's gradient");
  std::vector<int> arguments(asked.size());
  std::ranges::transform(asked, arguments.begin(), &Asked::argument);
  const std::vector<bool> flows = forward_.flows_to(arguments);
  for (Id id = 0; id < forward_.nodes().count(); ++id) {
    if (flows[id] && !flows_[id]) refuse("a gradient is asked for that was not wanted in the forward pass");
  }
  return reverse(forward_, keeping_, {flows, arriving, asked}, options_);
}

}  // namespace convfuse::graph

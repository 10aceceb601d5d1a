// Has a back end schedule the simplified graph, and checks the arguments of each run.
#include <algorithm>
#include <string>
#include <utility>

#include "convfuse/graph_plan.h"
#include "core/checks.h"
#include "core/graph/backend.h"
#include "core/graph/simplify.h"
#include "core/graph/state.h"
#include "core/offers.h"

namespace convfuse {
namespace {

void check_count(std::size_t given, const char* name, std::size_t needed, const char* of_what) {
  if (given == needed) return;
  refuse(std::string(name) + " has " + std::to_string(given) + " entries, but must have one for each of the " +
         std::to_string(needed) + " " + of_what);
}

void require_entry(const void* pointer, const char* name, std::size_t index, const char* member = "") {
  if (pointer == nullptr) require(pointer, (entry(name, index) + member).c_str());
}

}  // namespace

struct GraphPlan::State {
  graph::Nodes nodes;  // the schedule may refer to them, and to the options
  Options options;
  std::unique_ptr<graph::Schedule> schedule;
  std::size_t workspace_bytes = 0;
  std::vector<PackedWeight> packed_weights;
  std::vector<std::size_t> tensors;  // the inputs whose data a run reads
};

GraphPlan::GraphPlan(const Graph& graph, const Options& options) {
  check_threads(options.threads);
  const graph::Nodes& nodes = graph.state().builder.nodes();
  if (nodes.outputs.empty()) refuse("graph has no output, but must have at least one");
  auto state = std::make_shared<State>();
  state->nodes = graph::simplified(nodes, options.device);
  state->options = options;
  state->schedule = graph::scheduler_for(options.device)(state->nodes, state->options);
  state->workspace_bytes = with_room_to_align(state->schedule->workspace_bytes());
  state->packed_weights = state->schedule->packed_weights();
  for (const graph::Node& node : state->nodes.all) {
    if (const auto* given = node.as<graph::Given>()) state->tensors.push_back(given->argument);
  }
  state_ = std::move(state);
}

std::size_t GraphPlan::workspace_bytes() const { return state_->workspace_bytes; }
const std::vector<PackedWeight>& GraphPlan::packed_weights() const { return state_->packed_weights; }

std::vector<Choice> GraphPlan::choices(bool with_candidates) const {
  // A rewrite may have cut a convolution in two.
  std::vector<Choice> all = state_->schedule->choices(with_candidates);
  std::ranges::stable_sort(all, {}, [](const Choice& choice) { return choice.convolution.index; });
  all.erase(std::ranges::unique(all, {}, &Choice::convolution).begin(), all.end());
  return all;
}

void GraphPlan::pack(std::size_t which, const float* weight, void* packed, const Context& context) const {
  if (which >= state_->packed_weights.size()) {
    refuse("which is " + std::to_string(which) + ", but must be less than the number of packed weights (" +
           std::to_string(state_->packed_weights.size()) + ")");
  }
  if (state_->packed_weights[which].bytes == 0) return;
  require(weight, "weight");
  require_packed(packed);
  state_->schedule->pack(which, weight, static_cast<std::byte*>(packed), context);
}

void GraphPlan::run(const GraphArguments& arguments, const Context& context) const {
  const State& state = *state_;
  check_count(arguments.inputs.size(), "inputs", state.nodes.arguments, "inputs and numbers");
  check_count(arguments.outputs.size(), "outputs", state.nodes.outputs.size(), "outputs");
  check_count(arguments.packed.size(), "packed", state.packed_weights.size(), "packed weights");
  for (const std::size_t i : state.tensors) require_entry(arguments.inputs[i].data, "inputs", i, ".data");
  for (std::size_t i = 0; i < arguments.outputs.size(); ++i) require_entry(arguments.outputs[i], "outputs", i);
  for (std::size_t i = 0; i < arguments.packed.size(); ++i) {
    if (state.packed_weights[i].bytes == 0) continue;
    require_entry(arguments.packed[i], "packed", i);
    require_packed(arguments.packed[i]);
  }
  if (state.workspace_bytes != 0) require(arguments.workspace, "workspace");
  state.schedule->run({arguments.inputs, arguments.outputs, arguments.packed, aligned_workspace(arguments.workspace)},
                      context);
}

}  // namespace convfuse

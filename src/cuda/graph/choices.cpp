#include "cuda/graph/choices.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "core/offers.h"
#include "cuda/backend.h"
#include "cuda/graph/layers.h"
#include "cuda/launch/costs.h"

namespace convfuse::cuda {
namespace {

constexpr double kUnwishedSeconds = 1e6;

// The nodes of a drain once more, straight after its result, for all readers of that but those of its sums.
Nodes with_copy(const Nodes& nodes, const Drain& drain) {
  const std::vector<Id> copied = drain.nodes();
  const auto added = static_cast<Id>(copied.size());
  Nodes result{{nodes.all.begin(), nodes.all.begin() + drain.result + 1}, nodes.outputs, nodes.arguments};
  std::vector<Id> renamed(nodes.all.size());
  std::iota(renamed.begin(), renamed.end(), 0);
  const auto append = [&](Id id) {
    graph::Node& node = result.all.emplace_back(nodes[id]);
    const bool keeps_operand = is_summed(nodes, drain, id) && node.operands[0] == drain.result;
    for (Id& operand : node.operands) operand = keeps_operand ? operand : renamed[operand];
    renamed[id] = result.count() - 1;
  };
  std::ranges::for_each(copied, append);
  for (Id id = drain.result + 1; id < nodes.count(); ++id) append(id);
  for (graph::Output& output : result.outputs) output.node += output.node > drain.result ? added : 0;
  return result;
}

bool could_be_repeated(const Uses& uses, const Drain& drain) {
  const Nodes& nodes = uses.nodes;
  const Pass sinks = sinks_of(uses, drain);
  const auto varies = [&](Id id) { return graph::pixels(nodes[id].shape) > 1; };
  const auto reads_tensor = [&](const Run& run) { return std::ranges::any_of(run.operands(nodes), varies); };
  return sinks.stores && sinks.sums() && !uses.is_output[drain.result] &&
         std::ranges::none_of(drain.steps, reads_tensor);
}

}  // namespace

Ranking::Ranking(const Layer& layer, const Gpu& gpu, const Options& options)
    : proposals(admitted_proposals(layer, gpu, options)) {
  std::ranges::stable_sort(proposals, {}, [](const Proposal& proposal) {
    return std::pair(!proposal.candidate.refusal.empty(), proposal.candidate.seconds);
  });
  for (const Proposal& proposal : proposals) {
    const Candidate& candidate = proposal.candidate;
    const bool wished = is_wanted(candidate, options.algorithm);
    if (candidate.refusal.empty() && (best == nullptr || (!as_wished && wished))) {
      best = &proposal;
      as_wished = wished;
    }
    awaits_selftest |=
        candidate.refusal == kAwaitsSelftest && wished && (!as_wished || candidate.seconds < best->candidate.seconds);
  }
}

double Chooser::seconds(const Uses& uses, const Drain& drain, const Pass& sinks) {
  const Forms forms(uses, options_);
  const auto likely_home = [&](Id id) {
    const auto* given = uses.nodes[id].as<graph::Given>();
    if (given != nullptr) return Home{.strides = given->strides, .type = given->type};
    return Home{.strides = forms.strides(id, id == drain.result ? &drain : nullptr), .type = forms.type(id)};
  };
  const Layer layer = make_layer(uses.nodes, drain, likely_home, sinks).layer;
  const Ranking ranking(layer, gpu_, options_);
  awaits_selftest |= ranking.awaits_selftest;
  if (ranking.best == nullptr) return std::numeric_limits<double>::infinity();
  return ranking.best->candidate.seconds + (ranking.as_wished ? 0 : kUnwishedSeconds);
}

double Chooser::moving_seconds(Index bytes) const {
  return launch_seconds(dram_cycles(static_cast<double>(bytes) / kFloatBytes, gpu_));
}

Drain Chooser::best_drain(const Uses& uses, Id convolution, const std::vector<bool>& taken) {
  Drain longest = longest_drain(uses, convolution, taken, true);
  if (!longest.combines_values()) return longest;
  Drain simple = longest_drain(uses, convolution, taken, false);
  const Forms forms(uses, options_);
  const Index moved = forms.bytes(simple.result) + forms.bytes(longest.result);
  const double apart = seconds(uses, simple, {.stores = true}) + moving_seconds(moved);
  return seconds(uses, longest, sinks_of(uses, longest)) < apart ? longest : simple;
}

// `twice` has a copy of `first`.
bool Chooser::pays_twice(const Uses& once, const Drain& first, const Uses& twice) {
  const Nodes& nodes = twice.nodes;
  const Drain second = best_drain(twice, first.result + 1, std::vector<bool>(nodes.all.size()));
  if (second.nodes().size() == first.nodes().size()) return false;
  const Pass sinks = sinks_of(twice, second);
  const Index values = Forms(once, options_).bytes(first.result);
  const Index results = sinks.stores ? Forms(twice, options_).bytes(second.result) : 0;
  // A job that comes after the second drain could as well have done that one's work.
  const bool job_follows = std::ranges::any_of(twice.readers[second.result], [&](Id reader) {
    return !nodes[reader].is<graph::Convolve>() && !is_summed(nodes, second, reader);
  });
  const double storing =
      seconds(once, first, sinks_of(once, first)) + moving_seconds(values + (job_follows ? 0 : results));
  if (storing >= kUnwishedSeconds) return false;
  const double packing = launch_seconds(0);
  return seconds(twice, first, sinks_of(twice, first)) + packing + seconds(twice, second, sinks) +
             (job_follows ? moving_seconds(results) : 0) <
         storing;
}

Nodes Chooser::with_second_convolutions(Nodes nodes) {
  for (Id id = 0; id < nodes.count(); ++id) {
    if (!nodes[id].is<graph::Convolve>()) continue;
    const Uses once(nodes);
    const Drain first = longest_drain(once, id, std::vector<bool>(nodes.all.size()), false);
    if (!could_be_repeated(once, first)) continue;
    Nodes longer = with_copy(nodes, first);
    if (pays_twice(once, first, Uses(longer))) nodes = std::move(longer);
  }
  return nodes;
}

std::vector<Drain> Chooser::drains(const Uses& uses) {
  std::vector<Drain> all;
  std::vector<bool> taken(uses.nodes.all.size());
  for (Id id = 0; id < uses.nodes.count(); ++id) {
    if (!uses.nodes[id].is<graph::Convolve>()) continue;
    all.push_back(best_drain(uses, id, taken));
    for (const Id node : all.back().nodes()) taken[node] = true;
  }
  return all;
}

}  // namespace convfuse::cuda

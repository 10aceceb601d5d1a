#include "cuda/graph/itinerary.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "cuda/graph/choices.h"
#include "cuda/graph/jobs.h"
#include "cuda/graph/layers.h"
#include "cuda/launch/costs.h"
#include "cuda/launch/kernel.h"

namespace convfuse::cuda {
namespace {

using graph::Node;
using graph::Statistic;

// Which values the weights of convolutions are made from.
std::vector<bool> weight_sources(const Nodes& nodes) {
  std::vector<bool> found(nodes.all.size());
  for (Id id = nodes.count() - 1; id >= 0; --id) {
    const Node& node = nodes[id];
    if (node.is<graph::Convolve>()) {
      found[node.operands[1]] = true;
    } else if (found[id]) {
      for (const Id operand : node.operands) found[operand] = true;
    }
  }
  return found;
}

// Puts the legs in the order of the nodes, except that a small job joins the first launch of such that it can.
class Builder {
 public:
  Builder(const Uses& uses, const std::vector<Drain>& drains, const Gpu& gpu, const Options& options)
      : uses_(uses),
        nodes_(uses.nodes),
        gpu_(gpu),
        options_(options),
        cuts_(uses, drains),
        homes_(uses, cuts_, drains, options),
        maker_(nodes_, homes_, gpu),
        makes_weights_(weight_sources(nodes_)),
        concluded_(nodes_.all.size()) {
    for (Id id = 0; id < nodes_.count(); ++id) {
      const auto drain = std::ranges::find(drains, id, &Drain::result);
      if (drain != drains.end()) add_layer(*drain);
      if (cuts_.role(id) == Role::kStored) add_stored(id);
      for (std::size_t index = 0; index < nodes_.outputs.size(); ++index) {
        if (nodes_.outputs[index].node == id) deliver(id, homes_.of_output(index));
      }
    }
    itinerary.arena = graph::place(leases());
  }

  Itinerary itinerary;

 private:
  using Memory = std::pair<Home::Space, int>;

  void add_stored(Id id) {
    const Node& node = nodes_[id];
    if (node.is<Statistic>()) {
      if (!concluded_[id]) add_statistics(id);
    } else if (node.is<graph::Join>()) {
      Index first = 0;
      for (const Id part : node.operands) {
        deliver(part, homes_[id].from(graph::kChannel, first));
        first += nodes_[part].shape[graph::kChannel];
      }
    } else {
      add_job(maker_.store(cuts_.making(id), homes_[id]), is_small(id));
    }
  }

  // Brings a node's values to a place, unless that is where they were made.
  void deliver(Id id, const Home& target) {
    if (!homes_.has(id) || homes_[id] != target) add_job(maker_.store(cuts_.reading(id), target), is_small(id));
  }

  [[nodiscard]] bool is_small(Id id) const { return graph::pixels(nodes_[id].shape) == 1 || makes_weights_[id]; }

  // All those of its operand that the same Partials serve.
  void add_statistics(Id first) {
    const auto kind = [this](Id id) {
      const Fold fold = nodes_[id].as<Statistic>()->fold;
      return fold == Fold::kMinimum || fold == Fold::kMaximum ? fold : Fold::kSum;
    };
    const Id operand = nodes_[first].operands[0];
    std::vector<Id> statistics = uses_.readers[operand];
    std::erase_if(statistics, [&](Id id) { return !nodes_[id].is<Statistic>() || kind(id) != kind(first); });
    Partials partials;
    const auto is_variance = [this](Id id) { return nodes_[id].as<Statistic>()->fold == Fold::kVariance; };
    const Fold fold = std::ranges::any_of(statistics, is_variance) ? Fold::kVariance : kind(first);
    add_job(maker_.measure(cuts_.reading(operand), fold, partials), is_small(operand));
    conclude(partials, statistics);
  }

  void conclude(const Partials& partials, const std::vector<Id>& statistics) {
    std::map<std::tuple<Index, bool, Index>, std::vector<Id>> alike;
    for (const Id id : statistics) {
      const Statistic& statistic = *nodes_[id].as<Statistic>();
      alike[{statistic.group_channels, statistic.over_batch, nodes_[id].shape[graph::kChannel]}].push_back(id);
      concluded_[id] = true;
    }
    for (const auto& entry : alike) add_job(maker_.conclude(partials, entry.second), true);
  }

  void add_layer(const Drain& drain) {
    const Node& node = nodes_[drain.convolution];
    std::vector<Id> summed = uses_.readers[drain.result];
    std::erase_if(summed, [&](Id reader) { return !is_summed(nodes_, drain, reader); });
    const Pass sinks = sinks_of(uses_, drain);
    auto [layer, operands] = make_layer(nodes_, drain, [this](Id id) { return homes_[id]; }, sinks);
    const Ranking ranking(layer, gpu_, options_);
    itinerary.awaits_selftest |= ranking.awaits_selftest;

    LayerLeg leg;
    leg.choice = {node.as<graph::Convolve>()->origin, ranking.best->candidate.name};
    for (const Proposal& proposal : ranking.proposals) leg.choice.candidates.push_back(proposal.candidate);
    leg.seconds = ranking.best->candidate.seconds;
    leg.design = ranking.best->design();
    leg.layer = layer;
    const auto* weight = nodes_[node.operands[1]].as<graph::Given>();
    leg.prepacked = weight != nullptr && weight->frozen && leg.design.packed_bytes > 0;
    leg.input = homes_[node.operands[0]];
    leg.weight = homes_[node.operands[1]];
    if (sinks.stores) leg.output = homes_[drain.result];
    const Scratch scratch(layer, leg.design, leg.prepacked);
    if (scratch.bytes > 0) leg.scratch = homes_.add_buffer(scratch.bytes);
    for (const Id operand : operands) leg.operands.push_back(operand < 0 ? Home{} : homes_[operand]);

    Partials partials{leg.scratch, leg.design.parts};
    partials.home.offset = scratch.partials / bytes_of(partials.home.type);
    for (const Home& home : {leg.output, leg.scratch}) note_written(home, itinerary.legs.size());
    itinerary.legs.emplace_back(std::move(leg));
    conclude(partials, summed);
  }

  void add_job(Job job, bool small) {
    std::vector<Leg>& legs = itinerary.legs;
    std::size_t place = small ? 0 : legs.size();
    for (const Binding& binding : job.bindings) {
      if (binding.use == Binding::Use::kRead) place = std::max(place, ready_[{binding.home.space, binding.home.index}]);
    }
    while (place < legs.size() && !has_room(legs[place], job)) ++place;
    if (place == legs.size()) legs.emplace_back(JobLeg{{}, small});
    for (const Binding& binding : job.bindings) {
      if (binding.use == Binding::Use::kWritten) note_written(binding.home, place);
    }
    std::get<JobLeg>(legs[place]).jobs.push_back(std::move(job));
  }

  static bool has_room(const Leg& leg, const Job& job) {
    const auto* launch = std::get_if<JobLeg>(&leg);
    if (launch == nullptr || !launch->open || launch->jobs.size() == kMaxJobs) return false;
    std::size_t bytes = job.arguments.size();
    for (const Job& other : launch->jobs) bytes += other.arguments.size();
    return bytes <= kMaxArgumentBytes;
  }

  void note_written(const Home& home, std::size_t leg) {
    std::size_t& ready = ready_[{home.space, home.index}];
    ready = std::max(ready, leg + 1);
  }

  [[nodiscard]] std::vector<graph::Lease> leases() const {
    const auto count = static_cast<int>(itinerary.legs.size());
    std::vector<graph::Lease> all;
    for (const Index bytes : homes_.buffer_bytes()) all.push_back({.bytes = bytes, .first = count, .last = 0});
    for (int index = 0; index < count; ++index) {
      for (const Home& home : homes_of(itinerary.legs[index])) {
        if (home.space != Home::Space::kBuffer) continue;
        all[home.index].first = std::min(all[home.index].first, index);
        all[home.index].last = index;
      }
    }
    return all;
  }

  const Uses& uses_;
  const Nodes& nodes_;
  const Gpu& gpu_;
  const Options& options_;
  Cuts cuts_;
  Homes homes_;
  JobMaker maker_;
  std::vector<bool> makes_weights_;
  std::vector<bool> concluded_;
  std::map<Memory, std::size_t> ready_;  // the first leg that may read what has been written there so far
};

}  // namespace

Itinerary make_itinerary(const Nodes& nodes, const Gpu& gpu, const Options& options) {
  Chooser chooser(gpu, options);
  const Nodes prepared = chooser.with_second_convolutions(with_pools_split(nodes));
  const Uses uses(prepared);
  Itinerary itinerary = Builder(uses, chooser.drains(uses), gpu, options).itinerary;
  itinerary.awaits_selftest |= chooser.awaits_selftest;
  itinerary.modules = write_modules(itinerary.legs);
  return itinerary;
}

std::vector<Code> Itinerary::codes(bool aligned) const {
  std::vector<Code> all;
  const auto add = [&all](const std::vector<Module>& list, bool only_aligned) {
    for (const Module& module : list) {
      for (const Code* code : {&module.aligned, only_aligned ? &module.aligned : &module.unaligned}) {
        if (std::ranges::find(all, code->source, &Code::source) == all.end()) all.push_back(*code);
      }
    }
  };
  for (const Leg& leg : legs) {
    if (const auto* layer = std::get_if<LayerLeg>(&leg)) {
      add(layer->design.modules, aligned && layer->input.is_aligned() && layer->output.is_aligned());
    }
  }
  add(modules, aligned);
  return all;
}

}  // namespace convfuse::cuda

// Only anchors are placed: nodes that are costly, that shrink their operand, or that must be stored. The nodes between
// them are computed wherever they are read. Each anchor in turn joins the last stage that it depends on, or opens one.
#include "cpu/graph/cutting.h"

#include <limits>
#include <optional>

#include "cpu/graph/moves.h"
#include "cpu/machine/shares.h"

namespace convfuse::cpu {
namespace {

using graph::Convolve;
using graph::Node;
using graph::Statistic;
using Ids = std::vector<Id>;  // ascending

constexpr int kNowhere = -1;
constexpr std::size_t kMostMembers = 96;  // these two bound the time of planning
constexpr Index kMostConvolutions = 4;
constexpr Index kEarlyFloats = 8192;
constexpr int kMostRepeatedNodes = 4;

bool has(const Ids& ids, Id id) { return std::ranges::binary_search(ids, id); }

bool is_fold(const Node& node) { return node.is<graph::Window, graph::Reduce, graph::Unpool>(); }

Ids united(const Ids& a, const Ids& b) {
  Ids both;
  std::ranges::set_union(a, b, std::back_inserter(both));
  return both;
}

class Cutter {
 public:
  Cutter(const Arranged& graph, const Options& options, const Target& target)
      : graph_(graph),
        nodes_(graph.nodes),
        target_(target),
        model_(graph, options, target),
        readers_(graph::readers(nodes_)),
        home_(nodes_.all.size(), kNowhere),
        tallied_in_(nodes_.all.size(), kNowhere),
        stored_(nodes_.all.size()) {
    for (Id id = 0; id < nodes_.count(); ++id) {
      const Node& node = nodes_[id];
      stored_[id] = node.is<graph::Given, graph::Number, Statistic, graph::WeightGradient>() || graph.outputs[id] >= 0;
      for (std::size_t i = 0; i < node.operands.size(); ++i) {
        if (must_wait(node, i)) stored_[node.operands[i]] = true;
      }
    }
    for (Id id = 0; id < nodes_.count(); ++id) {
      const Node& node = nodes_[id];
      if (!node.operands.empty() && (stored_[id] || node.is<Convolve>() || is_fold(node))) place(id);
    }
  }

  // From the last stage back, so that each stores only what a later one reads, and computes only what that needs.
  std::vector<StagePlan> finish() {
    std::vector<StagePlan> plans;
    std::vector<bool> read(nodes_.all.size());
    for (const bool early : {false, true}) {
      for (int index = static_cast<int>(drafts_.size()) - 1; index >= 0; --index) {
        const Draft& draft = drafts_[index];
        if (draft.early != early) continue;
        Ids roots;
        std::ranges::copy_if(draft.members, std::back_inserter(roots),
                             [&](Id id) { return home_[id] == index && (read[id] || graph_.outputs[id] >= 0); });
        if (roots.empty()) continue;
        const Ids members = needed_by(roots, draft.members);
        Part part(nodes_, members, roots);
        for (int slot = 0; slot < part.count(); ++slot) {
          if (!part.slot(slot).member) read[part.slot(slot).id] = true;
        }
        const bool same = members == draft.members && roots == draft.roots && draft.banding;
        const Banding banding = same ? *draft.banding : model_.cheapest(part);
        plans.push_back({.part = std::move(part), .banding = banding, .early = early});
      }
    }
    std::ranges::reverse(plans);
    return plans;
  }

 private:
  struct Draft {
    Ids members;
    Ids roots;  // as far as is known
    bool early = false;
    std::optional<Banding> banding = {};  // worked out when a choice depends on it
  };

  struct Option {
    int stage = kNowhere;  // that it replaces
    Draft draft;
    double cycles = 0;  // that it adds
  };

  // Whether a node needs all of an operand at once, or would have it computed again in each band.
  [[nodiscard]] bool must_wait(const Node& node, std::size_t index) const {
    const Node& operand = nodes_[node.operands[index]];
    if (const auto* each = node.as<graph::WeightGradient>(); each != nullptr && each->convolution.transposed)
      return true;
    if (operand.is<Statistic, graph::WeightGradient>() || (node.is<Convolve>() && index == 1)) return true;
    if (const auto* remap = node.as<graph::Remap>()) return remap->border == Border::kCircular;
    const bool spreads = (graph::pixels(operand.shape) == 1 && graph::pixels(node.shape) > 1) ||
                         operand.shape[kBatch] < node.shape[kBatch];
    return spreads && (node.is<graph::Map, graph::Slope>() || (node.is<Convolve>() && index > 1));
  }

  // Whether a node of an earlier stage is cheaper to compute again than to store.
  bool is_repeatable(Id id) {
    if (is_slice(nodes_, nodes_[id])) return true;
    const double floats = real(graph::volume(nodes_[id].shape));
    double read = 0;
    int count = 0;
    for (Ids pending = {id}; !pending.empty();) {
      const Id next = pending.back();
      const Node& node = nodes_[next];
      pending.pop_back();
      if (stored_[next]) {
        read += real(graph::volume(node.shape));
        continue;
      }
      if (++count > kMostRepeatedNodes || is_fold(node)) return false;
      if (node.is<Convolve>()) {
        const auto tallies = [&](Id member) { return nodes_[member].is<Statistic>(); };
        const double cycles = model_.whole_convolution_cycles(next) * real(target_.threads);
        if (std::ranges::none_of(drafts_[home_[next]].members, tallies)) return false;
        if (cycles > 2 * floats * model_.move_cycles(id)) return false;
      }
      pending.insert(pending.end(), node.operands.begin(), node.operands.end());
    }
    return read < 1.5 * floats;
  }

  // A node, and those before it that its stage would have to compute.
  Ids cone(Id anchor) {
    Ids members = {anchor};
    for (std::size_t next = 0; next < members.size(); ++next) {
      for (const Id operand : nodes_[members[next]].operands) {
        if (stored_[operand] || std::ranges::find(members, operand) != members.end()) continue;
        if (home_[operand] == kNowhere || is_repeatable(operand)) members.push_back(operand);
      }
    }
    std::ranges::sort(members);
    return members;
  }

  [[nodiscard]] Ids needed_by(const Ids& roots, const Ids& members) const {
    std::vector<bool> needed(members.size());
    Ids kept;
    for (std::size_t i = members.size(); i-- > 0;) {
      if (!needed[i] && !has(roots, members[i])) continue;
      kept.push_back(members[i]);
      for (const Id operand : nodes_[members[i]].operands) {
        if (has(members, operand)) needed[std::ranges::lower_bound(members, operand) - members.begin()] = true;
      }
    }
    std::ranges::reverse(kept);
    return kept;
  }

  [[nodiscard]] Draft drafted(Ids members, int stage) const {
    Draft draft{.members = std::move(members), .roots = {}, .early = true};
    const auto outside = [&](Id id) { return !has(draft.members, id); };
    for (const Id id : draft.members) {
      const Node& node = nodes_[id];
      const bool is_read = std::ranges::any_of(readers_[id], outside) && !is_slice(nodes_, node);
      if ((home_[id] == kNowhere || home_[id] == stage) && (stored_[id] || is_read)) draft.roots.push_back(id);
      draft.early &=
          !node.is<Convolve, Statistic, graph::WeightGradient>() && graph::volume(node.shape) <= kEarlyFloats;
      for (const Id operand : node.operands) {
        const Node& source = nodes_[operand];
        draft.early &= !outside(operand) || (source.operands.empty() && graph::volume(source.shape) <= kEarlyFloats);
      }
    }
    if (draft.roots.empty()) draft.roots = {draft.members.back()};
    return draft;
  }

  double cycles(Draft& draft) {
    if (!draft.banding) draft.banding = model_.cheapest(Part(nodes_, draft.members, draft.roots));
    return draft.banding->cycles;
  }

  // The last stage that has some of these nodes or of their operands. The early ones come before all others.
  [[nodiscard]] int last_stage(const Ids& members) const {
    int last = kNowhere;
    const auto consider = [&](int stage) {
      const auto rank = [&](int index) { return std::pair(!drafts_[index].early, index); };
      if (stage != kNowhere && (last == kNowhere || rank(stage) > rank(last))) last = stage;
    };
    for (const Id id : members) {
      for (const Id operand : nodes_[id].operands) consider(home_[operand]);
      if (nodes_[id].is<Statistic>()) consider(tallied_in_[nodes_[id].operands[0]]);
    }
    return last;
  }

  [[nodiscard]] bool may_share(const Ids& members) const {
    Index convolutions = 0;
    for (const Id id : members) {
      const Node& node = nodes_[id];
      convolutions += node.is<Convolve>() ? 1 : 0;
      for (std::size_t i = 0; i < node.operands.size(); ++i) {
        if (must_wait(node, i) && has(members, node.operands[i])) return false;
      }
    }
    return members.size() <= kMostMembers && convolutions <= kMostConvolutions;
  }

  // A convolution that widens a stage's result had better begin the next one, which then need not store the wide value.
  [[nodiscard]] bool widens(Id anchor, const Ids& members, int stage) const {
    if (!nodes_[anchor].is<Convolve>() || stored_[anchor] || readers_[anchor].size() > 1) return false;
    const auto convolves = [&](Id id) { return nodes_[id].is<Convolve>(); };
    if (std::ranges::none_of(drafts_[stage].members, convolves)) return false;
    Index taken = 0;
    for (const Id id : members) {
      for (const Id operand : nodes_[id].operands) {
        if (home_[operand] == stage) taken = std::max(taken, graph::volume(nodes_[operand].shape));
      }
    }
    return graph::volume(nodes_[anchor].shape) > taken && !nodes_[readers_[anchor][0]].is<graph::Join>();
  }

  // Joins the last stage that the nodes depend on, if that is possible and cheaper than opening one.
  Option cheaper_place(const Ids& members, bool priced) {
    Option alone{.draft = drafted(members, kNowhere)};
    const int stage = last_stage(members);
    std::optional<Option> joined;
    if (stage != kNowhere && !widens(members.back(), members, stage)) {
      joined = {.stage = stage, .draft = drafted(united(drafts_[stage].members, members), stage)};
      if (joined->draft.early) return *joined;
      if (drafts_[stage].early || !may_share(joined->draft.members)) joined.reset();
    }
    if (joined || priced) alone.cycles = cycles(alone.draft);
    if (!joined) return alone;
    joined->cycles = cycles(joined->draft) - cycles(drafts_[stage]);
    return joined->cycles <= alone.cycles ? *joined : alone;
  }

  void place(Id anchor) {
    const Ids members = cone(anchor);
    const Node& node = nodes_[anchor];
    // A convolution may do better by itself, on all threads, once its operands have been stored.
    const Ids prepared = node.is<Convolve, graph::WeightGradient>() ? computed_operands(anchor, members) : Ids{};
    Option option = cheaper_place(members, !prepared.empty());
    if (!prepared.empty()) {
      Draft lone = drafted({anchor}, kNowhere);
      double apart = cycles(lone);
      for (const Id operand : prepared) apart += cheaper_place(cone(operand), true).cycles;
      if (apart < option.cycles) {
        for (const Id operand : prepared) {
          stored_[operand] = true;
          if (home_[operand] == kNowhere) place(operand);
        }
        option = {.draft = drafted(cone(anchor), kNowhere)};
      }
    }
    adopt(std::move(option));
  }

  // Those among the members that a convolution reads, itself or through slices.
  [[nodiscard]] Ids computed_operands(Id convolution, const Ids& members) const {
    Ids found;
    for (Id operand : nodes_[convolution].operands) {
      while (has(members, operand) && is_slice(nodes_, nodes_[operand])) operand = nodes_[operand].operands[0];
      if (has(members, operand)) found = united(found, {operand});
    }
    return found;
  }

  void adopt(Option option) {
    const int stage = option.stage == kNowhere ? static_cast<int>(drafts_.size()) : option.stage;
    if (option.stage == kNowhere) drafts_.emplace_back();
    const Draft& draft = drafts_[stage] = std::move(option.draft);
    for (const Id id : draft.members) {
      if (home_[id] == kNowhere) home_[id] = stage;
      if (nodes_[id].is<Statistic>()) tallied_in_[nodes_[id].operands[0]] = stage;
      for (const Id operand : nodes_[id].operands) {
        if (!has(draft.members, operand)) stored_[operand] = true;
      }
    }
  }

  const Arranged& graph_;
  const graph::Nodes& nodes_;
  const Target& target_;
  CostModel model_;
  std::vector<Ids> readers_;
  std::vector<int> home_;        // the stage that was first given each node, which stores it if any does
  std::vector<int> tallied_in_;  // a stage with a Statistic of it
  std::vector<bool> stored_;     // known to be
  std::vector<Draft> drafts_;
};

}  // namespace

std::vector<StagePlan> cut_into_stages(const Arranged& graph, const Options& options, const Target& target) {
  return Cutter(graph, options, target).finish();
}

}  // namespace convfuse::cpu

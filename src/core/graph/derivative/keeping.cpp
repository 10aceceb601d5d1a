// A value that the rules read is computed again if it follows, element by element, from about one saved tensor of its
// size. So of a convolution, a normalisation and an activation only the first is saved.
#include "core/graph/derivative/keeping.h"

#include <algorithm>
#include <map>

namespace convfuse::graph {
namespace {

constexpr Index kLeastChannelsLast = 8;
constexpr int kMostRecomputedMaps = 8;
constexpr Index kParts = 12;                 // about, at most
constexpr Index kLeastPartFloats = 1 << 16;  // so that the calls of a small graph stay few
constexpr Index kAlignmentFloats = 16;

bool is_move(const Node& node) { return node.is<Join, Remap, Shuffle, Blend, Detached>(); }

}  // namespace

Extents stored_strides(const Extents& shape) {
  return dense(shape, shape[kChannel] >= kLeastChannelsLast ? Layout::kChannelsLast : Layout::kChannelsFirst);
}

// Runs the rules only to see what they read.
class Keeping::Survey final : public Tape {
 public:
  Survey(Keeping& keeping, const std::vector<bool>& flows) : keeping_(keeping), flows_(flows), reached_(flows.size()) {
    for (const Output& output : forward().nodes().outputs) reached_[output.node] = true;
    for (Id id = forward().nodes().count() - 1; id >= 0; --id) {
      if (!reached_[id] || !flows[id] || forward()[id].is<Given>()) continue;
      reader_ = id;
      pass_back(*this, id, stand_in(id));
    }
  }

  [[nodiscard]] const Forward& forward() const override { return keeping_.forward_; }
  Builder& builder() override { return builder_; }
  [[nodiscard]] bool wants(Id node) const override { return flows_[node]; }
  [[nodiscard]] bool recomputes(Id /*node*/) const override { return false; }
  void add(Id node, Id /*term*/) override { reached_[node] = true; }
  void add_to_channels(Id node, Index /*first*/, Id /*term*/) override { reached_[node] = true; }
  void defer(std::function<void()> work) override { work(); }

  Id read(Id node, Reading reading) override {
    if (reading != Reading::kAsItWas && forward().is_callers(node)) {
      keeping_.held_[node] = true;
    } else {
      keeping_.read(node, reader_, reading == Reading::kExactly ? Way::kSaved : Way::kUndecided);
    }
    return stand_in(node);
  }

 private:
  Id stand_in(Id node) { return builder_.add({Given{.argument = node}, forward()[node].shape}); }

  Keeping& keeping_;
  const std::vector<bool>& flows_;
  std::vector<bool> reached_;
  Builder builder_;
  Id reader_ = 0;
};

Keeping::Keeping(const Forward& forward, const std::vector<bool>& flows)
    : forward_(forward),
      held_(flows.size()),
      ways_(flows.size()),
      last_readers_(flows.size(), forward.nodes().count()),
      locations_(flows.size()) {
  const Survey survey(*this, flows);
  pass_reads_through_moves();
  for (Id id = 0; id < forward.nodes().count(); ++id) {
    if (ways_[id] == Way::kUndecided && !try_to_recompute(id)) ways_[id] = Way::kSaved;
  }
  for (Id id = forward.nodes().count() - 1; id >= 0; --id) {
    if (!is_recomputed(id)) continue;
    for (const Id operand : forward[id].operands) read(operand, last_readers_[id], Way::kUnread);
  }
  cut_into_parts(flows);
  place();
}

void Keeping::read(Id id, Id reader, Way way) {
  ways_[id] = forward_[id].is<Number>() ? Way::kRecomputed : std::max(ways_[id], way);
  last_readers_[id] = std::min(last_readers_[id], reader);
}

// The parts of a join, or an image before it is enlarged, take no more room, and others may need them too.
void Keeping::pass_reads_through_moves() {
  for (Id id = forward_.nodes().count() - 1; id >= 0; --id) {
    const Node& node = forward_[id];
    if (ways_[id] != Way::kUndecided || !is_move(node)) continue;
    if (!node.is<Join>() && volume(forward_[node.operands[0]].shape) > volume(node.shape)) continue;
    ways_[id] = Way::kRecomputed;
    for (const Id operand : node.operands) read(operand, last_readers_[id], Way::kUndecided);
  }
}

bool Keeping::try_to_recompute(Id id) {
  const Index floats = volume(forward_[id].shape);
  if (pixels(forward_[id].shape) == 1) return false;
  std::map<Id, Way> cone;
  Index read_floats = 0;
  int maps = 0;
  for (std::vector<Id> pending = {id}; !pending.empty();) {
    const Id next = pending.back();
    const Node& node = forward_[next];
    pending.pop_back();
    if (cone.contains(next)) continue;
    const bool stops =
        is_saved(next) || (!is_recomputed(next) && !node.is<Number>() && 8 * volume(node.shape) <= floats);
    cone[next] = stops ? Way::kSaved : Way::kRecomputed;
    if (stops) {
      read_floats += volume(node.shape);
    } else if (is_move(node) || node.is<Number>() || (node.is<Map>() && ++maps <= kMostRecomputedMaps)) {
      pending.insert(pending.end(), node.operands.begin(), node.operands.end());
    } else {
      return false;
    }
  }
  // Of a slice, only as much is read.
  if (2 * read_floats > 3 * floats && std::ranges::none_of(cone, [&](const auto& entry) {
        return is_slice(forward_.nodes(), forward_[entry.first]);
      })) {
    return false;
  }
  for (const auto& [member, way] : cone) ways_[member] = way;
  return true;
}

// Each part frees and allocates about as much, and ends behind a convolution.
void Keeping::cut_into_parts(const std::vector<bool>& flows) {
  const Id count = forward_.nodes().count();
  std::vector<Index> floats(count);
  Index total = 0;
  for (Id id = 0; id < count; ++id) {
    const Index size = volume(forward_[id].shape);
    const bool gets_gradient = flows[id] && forward_[id].is<Given>() && forward_.first_reader(id) < count;
    if (is_saved(id)) floats[last_readers_[id]] += size;
    if (gets_gradient) floats[forward_.first_reader(id)] += size;
    total += (is_saved(id) ? size : 0) + (gets_gradient ? size : 0);
  }
  const Index share = std::max(total / kParts, kLeastPartFloats);
  Index taken = 0;
  for (Id id = count - 1; id > 0; --id) {
    taken += floats[id];
    total -= floats[id];
    if (!forward_[id].is<Convolve>() || !flows[id] || taken < share || 2 * total < share) continue;
    part_ends_.push_back(id);
    taken = 0;
  }
  part_ends_.push_back(0);
}

void Keeping::place() {
  std::map<std::ptrdiff_t, int> buffers;  // by part
  for (Id id = 0; id < forward_.nodes().count(); ++id) {
    if (!is_saved(id)) continue;
    const auto part = std::ranges::lower_bound(part_ends_, last_readers_[id], std::greater()) - part_ends_.begin();
    const auto [entry, fresh] = buffers.try_emplace(part, static_cast<int>(buffer_floats_.size()));
    Index& floats = fresh ? buffer_floats_.emplace_back() : buffer_floats_[entry->second];
    locations_[id] = {entry->second, floats};
    floats += round_up(volume(forward_[id].shape), kAlignmentFloats);
  }
}

}  // namespace convfuse::graph

#include "cpu/graph/storage.h"

#include "core/graph/arena.h"
#include "cpu/machine/buffers.h"

namespace convfuse::cpu {
namespace {

// The slot of a stage's only root, or -1.
int only_root(const Part& part) {
  int found = -1;
  for (int slot = 0; slot < part.count(); ++slot) {
    if (!part.slot(slot).root) continue;
    if (found >= 0) return -1;
    found = slot;
  }
  return found;
}

}  // namespace

Storage::Storage(const Arranged& graph, std::span<const StagePlan> stages)
    : graph_(graph), lives_(graph.nodes.all.size()), lodges_(lives_.size()), hosts_(lives_.size()) {
  const graph::Nodes& nodes = graph.nodes;
  for (Id id = 0; id < nodes.count(); ++id) strides_.push_back(graph.strides(id));
  for (int index = 0; index < std::ssize(stages); ++index) {
    const Part& part = stages[index].part;
    for (int slot = 0; slot < part.count(); ++slot) {
      Life& life = lives_[part.slot(slot).id];
      if (part.slot(slot).root) life.first = stages[index].early ? 0 : index;
      if (part.slot(slot).root || !part.slot(slot).member) life.last = index;
    }
  }
  for (int index = 0; index < std::ssize(stages); ++index) {
    lodge_in_join(stages[index], index);
    lodge_in_output(stages[index], index);
  }
  for (const Lodger& lodger : lodgers_) {
    Life& life = lives_[lodger.host];
    life = {std::min(life.first, lives_[lodger.id].first), std::max(life.last, lives_[lodger.id].last)};
  }

  // The table of addresses comes first, and then the numbers.
  bytes_ = nodes.count() * Index{sizeof(float*)};
  std::vector<Id> owners;
  std::vector<graph::Lease> leases;
  for (Id id = 0; id < nodes.count(); ++id) {
    if (nodes[id].operands.empty()) leaves_.push_back(id);
    if (nodes[id].is<graph::Number>()) offsets_.emplace_back(id, std::exchange(bytes_, bytes_ + kFloat));
    if (lives_[id].first < 0 || graph.outputs[id] >= 0 || lodges_[id]) continue;
    owners.push_back(id);
    leases.push_back({checked_product({graph::volume(nodes[id].shape), kFloat}, "the size of the workspace"),
                      lives_[id].first, lives_[id].last});
  }
  bytes_ = round_up(bytes_, kWorkspaceAlignment);
  const graph::Arena arena = graph::place(leases);
  for (std::size_t i = 0; i < owners.size(); ++i) offsets_.emplace_back(owners[i], bytes_ + arena.offsets[i]);
  bytes_ += round_up(arena.bytes, kWorkspaceAlignment);
}

bool Storage::is_free_to_move(Id id) const {
  return lives_[id].first >= 0 && graph_.outputs[id] < 0 && !lodges_[id] && !hosts_[id];
}

// Earlier stages write the parts of a stored Join straight into it.
void Storage::lodge_in_join(const StagePlan& stage, int index) {
  const Part& part = stage.part;
  const int root = only_root(part);
  if (root < 0 || !part.node(root).is<graph::Join>() || stage.early) return;
  const Id join = part.slot(root).id;
  const Extents dense = graph::dense(part.node(root).shape, graph_.layouts[join]);
  for (int axis = 0; axis < kAxes; ++axis) {
    if (strides_[join][axis] != 0 && strides_[join][axis] != dense[axis]) return;
  }
  Index channel = 0;
  for (const int slot : part.slot(root).operands) {
    const Id id = part.slot(slot).id;
    const Extents& shape = part.node(slot).shape;
    if (!part.slot(slot).member && is_free_to_move(id) && lives_[id].first < index &&
        graph_.layouts[id] == graph_.layouts[join]) {
      for (int axis = 0; axis < kAxes; ++axis) strides_[id][axis] = shape[axis] > 1 ? dense[axis] : 0;
      lodgers_.push_back({.id = id, .host = join, .offset = channel * dense[kChannel]});
      lodges_[id] = hosts_[join] = true;
    }
    channel += shape[kChannel];
  }
}

// A value that a last stage only finishes, element by element, waits in the output.
void Storage::lodge_in_output(const StagePlan& stage, int index) {
  const Part& part = stage.part;
  const int root = only_root(part);
  if (root < 0 || !part.node(root).is<graph::Map>() || graph_.outputs[part.slot(root).id] < 0 || stage.early) return;
  for (int slot = 0; slot < part.count(); ++slot) {
    if (part.slot(slot).member && !part.node(slot).is<graph::Map, graph::Reduce>()) return;
  }
  const Id output = part.slot(root).id;
  for (int slot = 0; slot < part.count(); ++slot) {
    const Id id = part.slot(slot).id;
    if (part.slot(slot).member || !is_free_to_move(id) || lives_[id].last != index) continue;
    if (part.node(slot).shape != part.node(root).shape || strides_[id] != strides_[output]) continue;
    lodgers_.push_back({.id = id, .host = output});
    lodges_[id] = hosts_[output] = true;
    return;
  }
}

float* const* Storage::addresses(const graph::Call& call, std::byte* memory) const {
  auto** table = reinterpret_cast<float**>(memory);
  for (const auto& [id, offset] : offsets_) table[id] = reinterpret_cast<float*>(memory + offset);
  for (const Id id : leaves_) {
    if (const auto* given = graph_.nodes[id].as<graph::Given>()) {
      table[id] = const_cast<float*>(call.inputs[given->argument].data);
    } else {
      const graph::Number& number = *graph_.nodes[id].as<graph::Number>();
      *table[id] = number.argument < 0 ? number.constant : call.inputs[number.argument].scalar;
    }
  }
  for (std::size_t i = 0; i < call.outputs.size(); ++i) table[graph_.nodes.outputs[i].node] = call.outputs[i];
  for (const Lodger& lodger : lodgers_) table[lodger.id] = table[lodger.host] + lodger.offset;
  return table;
}

}  // namespace convfuse::cpu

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
    : graph_(graph),
      lives_(graph.nodes.all.size()),
      lodgings_(lives_.size()),
      hosts_(lives_.size()),
      assembled_(lives_.size()) {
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
  assemble_joins(stages);

  // The table of addresses comes first, and then the numbers.
  bytes_ = nodes.count() * Index{sizeof(float*)};
  std::vector<Id> owners;
  std::vector<graph::Lease> leases;
  for (Id id = 0; id < nodes.count(); ++id) {
    if (nodes[id].operands.empty()) leaves_.push_back(id);
    if (nodes[id].is<graph::Number>()) offsets_.emplace_back(id, std::exchange(bytes_, bytes_ + kFloat));
    if (lives_[id].first < 0 || graph.outputs[id] >= 0 || lodgings_[id].host >= 0) continue;
    owners.push_back(id);
    Index floats = 1;
    for (int axis = 0; axis < kAxes; ++axis) floats += (nodes[id].shape[axis] - 1) * strides_[id][axis];
    leases.push_back(
        {checked_product({floats, kFloat}, "the size of the workspace"), lives_[id].first, lives_[id].last});
  }
  bytes_ = round_up(bytes_, kWorkspaceAlignment);
  const graph::Arena arena = graph::place(leases);
  for (std::size_t i = 0; i < owners.size(); ++i) offsets_.emplace_back(owners[i], bytes_ + arena.offsets[i]);
  bytes_ += round_up(arena.bytes, kWorkspaceAlignment);
}

bool Storage::is_free_to_move(Id id) const {
  return lives_[id].first >= 0 && graph_.outputs[id] < 0 && lodgings_[id].host < 0 && !hosts_[id];
}

void Storage::lodge(Id id, Id host, Index offset) {
  strides_[id] = without_idle_strides(graph_.nodes[id].shape, strides_[host]);
  lodgings_[id] = {.host = host, .offset = offset};
  lodgers_.push_back(id);
  hosts_[host] = true;
  if (lives_[id].first < 0) return;
  Life& life = lives_[host];
  life = {life.first < 0 ? lives_[id].first : std::min(life.first, lives_[id].first),
          std::max(life.last, lives_[id].last)};
}

// The longest first: the others are often parts of it, as in a dense block.
void Storage::assemble_joins(std::span<const StagePlan> stages) {
  std::vector<Id> joins;
  for (const StagePlan& stage : stages) {
    for (int slot = 0; slot < stage.part.count(); ++slot) {
      const Id id = stage.part.slot(slot).id;
      if (stage.part.node(slot).is<graph::Join>() && lives_[id].first < 0) joins.push_back(id);
    }
  }
  std::ranges::stable_sort(joins, std::greater(), [&](Id id) { return graph_.nodes[id].operands.size(); });
  for (const Id join : joins) {
    if (!assembled_[join]) assemble(join);
  }
}

void Storage::assemble(Id join) {
  const graph::Node& node = graph_.nodes[join];
  const auto can_move_in = [&](Id id) {
    return is_free_to_move(id) && graph_.layouts[id] == graph_.layouts[join] &&
           std::ranges::count(node.operands, id) == 1;
  };
  if (std::ranges::all_of(node.operands, can_move_in)) {
    // Reading a few channels of each pixel would otherwise use only a few of the cache's sets.
    Extents room = node.shape;
    if (graph_.layouts[join] == Layout::kChannelsLast && room[kChannel] % (8 * kLineFloats) == 0)
      room[kChannel] += kLineFloats;
    const Extents dense = graph::dense(room, graph_.layouts[join]);
    strides_[join] = without_idle_strides(node.shape, dense);
    Index channel = 0;
    for (const Id id : node.operands) {
      lodge(id, join, channel * dense[kChannel]);
      channel += graph_.nodes[id].shape[kChannel];
    }
    assembled_[join] = true;
    return;
  }
  const Lodging first = lodgings_[node.operands[0]];
  if (first.host < 0 || !graph_.nodes[first.host].is<graph::Join>()) return;
  Index offset = first.offset;
  for (const Id id : node.operands) {
    if (lodgings_[id].host != first.host || lodgings_[id].offset != offset) return;
    offset += graph_.nodes[id].shape[kChannel] * strides_[first.host][kChannel];
  }
  lodge(join, first.host, first.offset);
  assembled_[join] = true;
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
      lodge(id, join, channel * dense[kChannel]);
    }
    channel += shape[kChannel];
  }
}

// A value that a last stage only finishes, element by element, waits in the output.
void Storage::lodge_in_output(const StagePlan& stage, int index) {
  const Part& part = stage.part;
  const int root = only_root(part);
  if (root < 0 || !part.node(root).is<graph::Map, graph::Slope>() || graph_.outputs[part.slot(root).id] < 0 ||
      stage.early)
    return;
  for (int slot = 0; slot < part.count(); ++slot) {
    if (part.slot(slot).member && !part.node(slot).is<graph::Map, graph::Slope, graph::Reduce>()) return;
  }
  const Id output = part.slot(root).id;
  for (int slot = 0; slot < part.count(); ++slot) {
    const Id id = part.slot(slot).id;
    if (part.slot(slot).member || !is_free_to_move(id) || lives_[id].last != index) continue;
    if (part.node(slot).shape != part.node(root).shape || strides_[id] != strides_[output]) continue;
    lodge(id, output, 0);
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
  for (const Id id : lodgers_) table[id] = table[lodgings_[id].host] + lodgings_[id].offset;
  return table;
}

}  // namespace convfuse::cpu

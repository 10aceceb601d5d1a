#include "cpu/graph/frame.h"

#include <map>

#include "core/graph/arena.h"
#include "cpu/graph/layers.h"
#include "cpu/graph/moves.h"
#include "cpu/machine/buffers.h"

namespace convfuse::cpu {
namespace {

// Long channels begin in different cache sets.
Extents buffer_strides(const Extents& box, Layout layout) {
  Extents strides = graph::dense(box, layout);
  if (layout == Layout::kChannelsFirst && graph::pixels(box) >= 8 * kLineFloats) {
    strides[kChannel] = odd_lines(strides[kChannel]);
    strides[kBatch] = strides[kChannel] * box[kChannel];
  }
  return strides;
}

}  // namespace

Frame::Frame(const Arranged& graph, const StagePlan& plan, const Storage& storage)
    : part_(plan.part), bands_(plan.banding.bands), slots_(static_cast<std::size_t>(part_.count())) {
  for (int slot = 0; slot < part_.count(); ++slot) {
    slots_[slot].layout = graph.layouts[part_.slot(slot).id];
    slots_[slot].strides = storage.strides(part_.slot(slot).id);
    slots_[slot].type = graph.type(part_.slot(slot).id);
    for (const int operand : part_.slot(slot).operands) slots_[operand].readers.push_back(slot);
  }
  for (int axis = 0; axis < kAxes; ++axis) list_cuts(axis);
  choose_places(graph);
  for (int slot = 0; slot < part_.count(); ++slot) {
    const Part::Slot& join = part_.slot(slot);
    const auto is_stored = [&](int operand) { return place(operand) == Place::kStored; };
    if (!join.member || join.root || !storage.is_assembled(join.id)) continue;
    if (std::ranges::all_of(join.operands, is_stored)) slots_[slot].place = Place::kAssembled;
  }
  place_buffers();
}

void Frame::list_cuts(int axis) {
  Cuts& cuts = cuts_[axis];
  std::vector<Box> boxes(slots_.size());
  std::map<std::vector<Index>, Index> known;
  std::vector<Index> key;
  for (Index index = 0; index < bands_.cuts(axis); ++index) {
    const Range cut = bands_.cut(axis, index);
    part_.spread(axis, cut, boxes);
    key.clear();
    for (int slot = 0; slot < part_.count(); ++slot) {
      const Range range = boxes[slot][axis];
      Info& info = slots_[slot];
      cuts.ranges.push_back(range);
      info.largest[axis] = std::max(info.largest[axis], range.size());
      info.overlaps |= part_.slot(slot).root && range != part_.share(slot, axis, cut);
      if (bands_.cuts(axis) == 1) continue;
      key.push_back(range.size());
      const bool convolves = part_.slot(slot).member && part_.node(slot).is<graph::Convolve, graph::WeightGradient>();
      if (!convolves || range.size() == 0) continue;
      if (axis == kChannel) key.push_back(range.begin);  // other channels have other weights
      if (axis < kDepth) continue;
      const graph::Convolve::Axis rule = narrowed(part_.nodes(), part_.node(slot), axis, range);
      key.insert(key.end(), {rule.padding, rule.padding_after, rule.output_padding});
    }
    const auto [entry, fresh] = known.try_emplace(key, std::ssize(cuts.examples));
    if (fresh) cuts.examples.push_back(index);
    cuts.kinds.push_back(entry->second);
  }
}

void Frame::choose_places(const Arranged& graph) {
  for (int slot = part_.count() - 1; slot >= 0; --slot) {
    Info& info = slots_[slot];
    const graph::Node& node = part_.node(slot);
    if (!part_.slot(slot).member) continue;
    info.place = is_view(graph, part_, slot) ? Place::kSlice : Place::kBuffer;
    if (node.is<graph::Map, graph::Slope>()) info.group = slot;
    if (node.is<graph::Statistic>() || (part_.tallies(slot) && bands_.count() > 1)) {
      info.place = Place::kTally;
    } else if (part_.slot(slot).root) {
      const bool writable = !node.is<graph::Convolve>() || is_writable(info.largest, info.strides);
      if (writable && !info.overlaps) info.place = Place::kStored;
    } else if (node.is<graph::Map, graph::Slope>()) {
      const int group = slots_[info.readers[0]].group;
      const auto in_group = [&](int reader) { return slots_[reader].group == group; };
      if (group < 0 || part_.node(group).shape != node.shape || !std::ranges::all_of(info.readers, in_group)) continue;
      info.place = Place::kRegister;
      info.group = group;
    }
  }
}

// The slot whose task reads this one's memory last.
int Frame::last_use(int slot) const {
  int last = slot;
  for (const int reader : slots_[slot].readers) {
    last = std::max(last, slots_[reader].place == Place::kSlice ? last_use(reader) : std::max(reader, group(reader)));
  }
  return last;
}

bool Frame::have_same_boxes(int slot, int other) const {
  return std::ranges::all_of(cuts_, [&](const Cuts& cuts) {
    for (std::size_t first = 0; first < cuts.ranges.size(); first += slots_.size()) {
      if (cuts.ranges[first + slot] != cuts.ranges[first + other]) return false;
    }
    return true;
  });
}

// A group of Maps may write over a buffer that nothing else reads.
int Frame::overwritten_by(int slot) const {
  const Info& info = slots_[slot];
  const int last = info.readers.empty() ? -1 : group(info.readers[0]);
  if (last < 0 || part_.slot(slot).root) return -1;
  const bool alike = place(last) == Place::kBuffer && slots_[last].layout == info.layout &&
                     part_.node(last).shape == part_.node(slot).shape && have_same_boxes(slot, last);
  return alike && std::ranges::all_of(info.readers, [&](int reader) { return group(reader) == last; }) ? last : -1;
}

void Frame::place_buffers() {
  std::vector<graph::Lease> leases;
  std::vector<int> lease_of(slots_.size(), -1);
  for (int slot = 0; slot < part_.count(); ++slot) {
    const Info& info = slots_[slot];
    if (info.place != Place::kBuffer) continue;
    if (lease_of[slot] < 0) {
      lease_of[slot] = static_cast<int>(leases.size());
      const Index floats = buffer_strides(info.largest, info.layout)[kBatch] * info.largest[kBatch];
      leases.push_back({.bytes = floats * kFloat, .first = slot});
    }
    leases[lease_of[slot]].last = last_use(slot);
    if (const int next = overwritten_by(slot); next >= 0 && lease_of[next] < 0) lease_of[next] = lease_of[slot];
  }
  const graph::Arena arena = graph::place(leases);
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    if (lease_of[slot] >= 0) slots_[slot].offset = arena.offsets[lease_of[slot]];
  }
  buffer_bytes_ = arena.bytes;
}

Index Frame::kind(const Extents& cuts) const {
  Index number = 0;
  for (int axis = 0; axis < kAxes; ++axis)
    number = number * std::ssize(cuts_[axis].examples) + cuts_[axis].kinds[cuts[axis]];
  return number;
}

std::vector<Extents> Frame::kinds() const {
  std::vector<Extents> all(1);
  for (int axis = 0; axis < kAxes; ++axis) {
    const Cuts& cuts = cuts_[axis];
    const Index middle = cuts.examples[cuts.kinds[(bands_.cuts(axis) - 1) / 2]];
    const std::size_t count = all.size();
    for (Extents& each : all) each[axis] = middle;
    for (const Index example : cuts.examples) {
      for (std::size_t i = 0; i < count && example != middle; ++i) all.emplace_back(Extents(all[i]))[axis] = example;
    }
  }
  return all;
}

void Frame::shape_views(const Extents& cuts, std::span<View> views) const {
  for (int slot = 0; slot < part_.count(); ++slot) {
    View& view = views[slot];
    const Info& info = slots_[slot];
    for (int axis = 0; axis < kAxes; ++axis) view.box[axis] = cuts_[axis].ranges[cuts[axis] * part_.count() + slot];
    view.strides = info.strides;
    view.type = info.place == Place::kStored ? info.type : Type::kFloat32;
    if (info.place == Place::kSlice) {
      view.strides = slice_strides(part_.node(slot), views[part_.slot(slot).operands[0]].strides);
    } else if (info.place == Place::kBuffer) {
      view.strides = without_idle_strides(part_.node(slot).shape, buffer_strides(sizes(view.box), info.layout));
    }
  }
}

void Frame::point_views(float* const* addresses, std::byte* buffers, std::span<View> views) const {
  for (int slot = 0; slot < part_.count(); ++slot) {
    View& view = views[slot];
    const Info& info = slots_[slot];
    view.data = reinterpret_cast<float*>(buffers + info.offset);
    if (info.place == Place::kStored || info.place == Place::kAssembled) {
      view.data = stored_view(slot, addresses).at(view.box);
    } else if (info.place == Place::kSlice && !view.empty()) {
      view.data = slice_data(part_.node(slot), views[part_.slot(slot).operands[0]], view.box);
    }
  }
}

View Frame::stored_view(int slot, float* const* addresses) const {
  return {.box = whole_box(part_.node(slot).shape),
          .data = addresses[part_.slot(slot).id],
          .strides = slots_[slot].strides,
          .type = slots_[slot].type};
}

}  // namespace convfuse::cpu

#include "cuda/graph/homes.h"

#include <algorithm>

namespace convfuse::cuda {
namespace {

using graph::kAxes;
using graph::kBatch;
using graph::kChannel;
using graph::kDepth;
using graph::kWidth;

bool can_write(const Drain& drain, const Extents& shape, const Extents& strides) {
  constexpr Index kSafePlane = Index{1} << 26;  // no tiled family refuses it, and only they can combine values
  const std::optional<Extents> found = layer_strides(shape, strides);
  if (!found) return false;
  return (*found)[kWidth] == 1 || (!drain.pool && (!drain.across || (*found)[kDepth] < kSafePlane));
}

}  // namespace

std::optional<Extents> layer_strides(const Extents& shape, const Extents& strides) {
  Index pixel = 1;
  for (int axis = kDepth; axis < kAxes; ++axis) pixel = shape[axis] > 1 ? strides[axis] : pixel;
  Extents whole = shape;  // of a dense tensor that has these as some of its channels
  if (pixel > 1) whole[kChannel] = pixel;
  Extents found = graph::dense(whole, pixel > 1 ? Layout::kChannelsLast : Layout::kChannelsFirst);
  if (shape[kBatch] > 1 && strides[kBatch] % (pixel * graph::pixels(shape)) == 0) found[kBatch] = strides[kBatch];
  if (graph::without_idle_strides(shape, found) != graph::without_idle_strides(shape, strides)) return {};
  return found;
}

Homes::Homes(const Uses& uses, const Cuts& cuts, const std::vector<Drain>& drains, const Options& options)
    : uses_(uses),
      nodes_(uses.nodes),
      cuts_(cuts),
      forms_(uses, options),
      drains_(nodes_.all.size()),
      homes_(nodes_.all.size()) {
  for (const Drain& drain : drains) drains_[drain.result] = &drain;
  for (std::size_t index = 0; index < nodes_.outputs.size(); ++index)
    offer(nodes_.outputs[index].node, of_output(index));
  for (Id id = nodes_.count() - 1; id >= 0; --id) settle(id);
  for (Id id = 0; id < nodes_.count(); ++id) {
    if (cuts.role(id) != Role::kView) continue;
    Home view = (*this)[nodes_[id].operands[0]];
    for (int axis = 0; axis < kAxes; ++axis) {
      const graph::Remap::Axis& along = nodes_[id].as<graph::Remap>()->axes[axis];
      view = view.from(axis, along.first);
      if (nodes_[id].shape[axis] > 1) view.strides[axis] *= along.step;
    }
    homes_[id] = view;
  }
}

Home Homes::of_output(std::size_t index) const {
  const graph::Output& output = nodes_.outputs[index];
  return {
      .space = Home::Space::kOutput, .index = static_cast<int>(index), .strides = output.strides, .type = output.type};
}

Home Homes::add_buffer(Index bytes) {
  buffer_bytes_.push_back(bytes);
  return {.space = Home::Space::kBuffer, .index = static_cast<int>(buffer_bytes_.size()) - 1};
}

void Homes::offer(Id id, const Home& home) {
  const Drain* drain = drains_[id];
  if (!has(id) && forms_.may_round(id, home.type) &&
      (drain != nullptr ? can_write(*drain, nodes_[id].shape, home.strides) : cuts_.role(id) == Role::kStored)) {
    homes_[id] = home;
  }
}

// All its readers are settled.
void Homes::settle(Id id) {
  const graph::Node& node = nodes_[id];
  const Drain* drain = drains_[id];
  if (const graph::Given* given = node.as<graph::Given>()) {
    homes_[id] = {
        .space = Home::Space::kInput, .index = given->argument, .strides = given->strides, .type = given->type};
  } else if (const graph::Number* number = node.as<graph::Number>()) {
    homes_[id] = number->argument < 0 ? Home{.constant = number->constant}
                                      : Home{.space = Home::Space::kInput, .index = number->argument};
  }
  if (drain != nullptr ? !sinks_of(uses_, *drain).stores : cuts_.role(id) != Role::kStored) return;
  if (!has(id)) {
    homes_[id] = add_buffer(forms_.bytes(id));
    homes_[id]->type = forms_.type(id);
    homes_[id]->strides = forms_.strides(id, drain);
  }
  if (!node.is<graph::Join>()) return;
  Index first = 0;
  for (const Id part : node.operands) {
    offer(part, homes_[id]->from(kChannel, first));
    first += nodes_[part].shape[kChannel];
  }
}

}  // namespace convfuse::cuda

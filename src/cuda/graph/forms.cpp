#include "cuda/graph/forms.h"

#include <algorithm>

namespace convfuse::cuda {
namespace {

using graph::Convolve;
using graph::kChannel;
using graph::Node;

constexpr Index kCopiedChannels = 8;  // in the 16 bytes that the tensor cores' loaders move at once

// Whether each of its values is one of its operands', so that it does not matter which side is rounded.
bool only_selects(const Node& node) {
  const auto* window = node.as<graph::Window>();
  return node.is<graph::Remap, graph::Shuffle, graph::Join>() || (window != nullptr && window->maximum);
}

// The values that a model would hold as activations. Moments, and the squares, exponentials and sums on the way to
// them, are not among those: they need the range and the precision of fp32.
std::vector<bool> images(const Nodes& nodes) {
  std::vector<bool> found;
  for (const Node& node : nodes.all) {
    const auto* map = node.as<graph::Map>();
    const auto* window = node.as<graph::Window>();
    const bool grows = map != nullptr && (map->op == Op::kSquare || map->op == Op::kExp || map->op == Op::kPower);
    const bool keeps_range =
        map != nullptr ? !grows : only_selects(node) || (window != nullptr && window->divisor != 1);
    const auto is_source = [&](Id operand) {
      return found[operand] && (map == nullptr || nodes[operand].shape == node.shape);
    };
    found.push_back(graph::pixels(node.shape) > 1 && (node.is<Convolve, graph::Given>() ||
                                                      (keeps_range && std::ranges::any_of(node.operands, is_source))));
  }
  return found;
}

}  // namespace

bool has_channels_last(const Extents& shape, const Extents& strides) {
  const Extents used = graph::without_idle_strides(shape, strides);
  const auto outside = [&](Index stride) { return stride == 0 || stride > used[kChannel]; };
  return used[kChannel] > 0 && std::all_of(used.begin() + graph::kDepth, used.end(), outside);
}

Forms::Forms(const Uses& uses, const Options& options)
    : uses_(uses), nodes_(uses.nodes), roundings_(nodes_.all.size()), channels_last_(nodes_.all.size()) {
  const std::vector<bool> is_image = images(nodes_);
  for (Id id = nodes_.count() - 1; id >= 0; --id) {
    for (const Type type : kTypes) {
      const auto differs = [&](const graph::Output& output) { return output.node == id && output.type != type; };
      const bool allowed = type == options.intermediate_type && (is_image[id] || uses.is_output[id]);
      roundings_[id][static_cast<std::size_t>(type)] =
          type == Type::kFloat32 ||
          (std::ranges::none_of(nodes_.outputs, differs) && (allowed || readers_round(id, type)));
    }
    channels_last_[id] = graph::pixels(nodes_[id].shape) > 1 && readers_want_channels_last(id);
  }
}

bool Forms::readers_round(Id id, Type type) const {
  return std::ranges::all_of(uses_.readers[id], [&](Id reader) {
    const Convolve* convolve = nodes_[reader].as<Convolve>();
    return convolve != nullptr ? convolve->factor_type == type
                               : only_selects(nodes_[reader]) && may_round(reader, type);
  });
}

// The tensor cores take 16-bit channels as they lie if those are adjacent. Other kernels keep their input's layout.
bool Forms::readers_want_channels_last(Id id) const {
  const Extents& shape = nodes_[id].shape;
  const auto is_such_output = [&](const graph::Output& output) {
    return output.node == id && has_channels_last(shape, output.strides);
  };
  const auto wants = [&](Id reader) -> bool {
    const Convolve* convolve = nodes_[reader].as<Convolve>();
    if (convolve == nullptr) return channels_last_[reader];
    if (nodes_[reader].operands[0] != id) return false;
    const Index channels = shape[kChannel] / convolve->groups;
    if (channels < kCopiedChannels) return convolve->groups > 1 && channels_last_[reader];
    return convolve->factor_type != Type::kFloat32 && channels % kCopiedChannels == 0;
  };
  return std::ranges::any_of(nodes_.outputs, is_such_output) || std::ranges::any_of(uses_.readers[id], wants);
}

Type Forms::type(Id id) const {
  return *std::find_if(kTypes.rbegin(), kTypes.rend(), [&](Type type) { return may_round(id, type); });
}

Index Forms::bytes(Id id) const {
  return checked_product({graph::volume(nodes_[id].shape), bytes_of(type(id))}, "the workspace");
}

// A drain that reads a whole tensor follows that one's layout.
Extents Forms::strides(Id id, const Drain* drain) const {
  const Extents& shape = nodes_[id].shape;
  const auto has_them_last = [&](Id operand) {
    const graph::Given* given = nodes_[operand].as<graph::Given>();
    return given != nullptr && nodes_[operand].shape == shape && has_channels_last(shape, given->strides);
  };
  const auto reads_one = [&](const Run& run) { return std::ranges::any_of(run.operands(nodes_), has_them_last); };
  bool last = channels_last_[id];
  if (drain != nullptr) last = !drain->combines_values() && (last || std::ranges::any_of(drain->steps, reads_one));
  return graph::dense(shape, last ? Layout::kChannelsLast : Layout::kChannelsFirst);
}

}  // namespace convfuse::cuda

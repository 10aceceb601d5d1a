// Most algorithms have channels in their lanes, so values between convolutions are channels-last unless the cost models
// say otherwise. A value that only goes to an output takes that output's layout, and any other its operand's.
#include "cpu/graph/layouts.h"

#include <map>
#include <optional>

#include "cpu/graph/layers.h"
#include "cpu/machine/rates.h"
#include "cpu/machine/shares.h"

namespace convfuse::cpu {
namespace {

using graph::Node;
using graph::Nodes;
using Wish = std::optional<Layout>;

constexpr Layout kFirst = Layout::kChannelsFirst;
constexpr Layout kLast = Layout::kChannelsLast;

bool has_two_layouts(const Extents& shape) { return shape[kChannel] > 1 && graph::pixels(shape) > 1; }

Layout nearest_layout(const Extents& shape, const Extents& strides) {
  if (shape[kChannel] == 1) return kFirst;
  for (int axis = kDepth; axis < kAxes; ++axis) {
    if (shape[axis] > 1 && strides[axis] < strides[kChannel]) return kFirst;
  }
  return kLast;
}

class Arranger {
 public:
  Arranger(const Nodes& nodes, const Options& options, const Target& target)
      : nodes_(nodes), options_(options), target_(target), wishes_(nodes.all.size()), ids_(nodes.all.size()) {
    collect_wishes();
    result_.nodes.arguments = nodes.arguments;
    std::vector<std::vector<int>> outputs(nodes.all.size());
    for (int i = 0; i < std::ssize(nodes.outputs); ++i) outputs[nodes.outputs[i].node].push_back(i);
    result_.nodes.outputs = nodes.outputs;
    const std::vector<int> uses = graph::uses(nodes);
    for (Id id = 0; id < nodes.count(); ++id) {
      add(id, !outputs[id].empty());
      for (const int output : outputs[id]) publish(ids_[id], output, uses[id] == 1);
    }
  }

  Arranged take() { return std::move(result_); }

 private:
  // An output's wish comes first, and then that of the last reader that has one.
  void collect_wishes() {
    const auto wish = [&](Id id, Wish layout) {
      if (!wishes_[id] && has_two_layouts(nodes_[id].shape)) wishes_[id] = layout;
    };
    for (const graph::Output& output : nodes_.outputs)
      wish(output.node, nearest_layout(nodes_[output.node].shape, output.strides));
    for (Id id = nodes_.count() - 1; id >= 0; --id) {
      const Node& node = nodes_[id];
      for (std::size_t i = 0; i < node.operands.size(); ++i) {
        const Id operand = node.operands[i];
        const bool fills_lanes = nodes_[operand].shape[kChannel] >= target_.lanes();
        if ((i == 0 && node.is<graph::Convolve>()) || node.is<graph::Window, graph::Unpool, graph::WeightGradient>()) {
          wish(operand, fills_lanes ? kLast : kFirst);
        } else if (node.is<graph::Shuffle>() || (node.is<graph::Reduce>() && !fills_lanes)) {
          wish(operand, kFirst);
        } else if (node.is<graph::Map, graph::Slope, graph::Remap, graph::Join, graph::Blend>() ||
                   (node.is<graph::Convolve>() && i > 1)) {
          wish(operand, wishes_[id]);
        }
      }
    }
  }

  void add(Id id, bool is_output) {
    Node node = nodes_[id];
    for (Id& operand : node.operands) operand = node.is<graph::Convolve>() ? ids_[operand] : as_float(ids_[operand]);
    for (Id& operand : node.operands) {
      if (node.is<graph::Unpool>() && node.shape[kChannel] >= target_.lanes() && result_.layouts[operand] == kFirst)
        operand = copy(operand, kLast);
    }
    // Short or strided rows fill a pool's lanes badly.
    if (const auto* window = node.as<graph::Window>(); window != nullptr && node.shape[kChannel] >= target_.lanes()) {
      const bool long_rows = node.shape[kWidth] >= 8 * target_.lanes() && window->axes[2].stride <= 2;
      if (result_.layouts[node.operands[0]] == kFirst && !long_rows) node.operands[0] = copy(node.operands[0], kLast);
    }
    const Layout layout = choose(node, wishes_[id], is_output);
    ids_[id] = append(std::move(node), layout);
  }

  [[nodiscard]] Layout choose(const Node& node, Wish wish, bool is_output) const {
    if (!has_two_layouts(node.shape)) return node.shape[kChannel] == 1 ? kFirst : kLast;
    if (const auto* given = node.as<graph::Given>()) return nearest_layout(node.shape, given->strides);
    if (node.is<graph::Convolve>()) return is_output ? *wish : cheaper_layout(node, wish);
    if (node.is<graph::WeightGradient>()) return is_output ? *wish : kFirst;
    if (node.is<graph::Window, graph::Reduce, graph::Unpool, graph::Blend>()) return result_.layouts[node.operands[0]];
    Wish inherited;
    bool mixed = false;
    for (const Id operand : node.operands) {
      if (!has_two_layouts(result_.nodes[operand].shape)) continue;
      mixed |= inherited && inherited != result_.layouts[operand];
      inherited = inherited.value_or(result_.layouts[operand]);
    }
    const bool free = is_output || mixed || !inherited || node.is<graph::Shuffle>();
    return free ? wish.value_or(inherited.value_or(kLast)) : *inherited;
  }

  [[nodiscard]] Layout cheaper_layout(const Node& node, Wish wish) const {
    const bool stays_last = result_.layouts[node.operands[0]] == kLast && wish != kFirst;
    if (stays_last && node.shape[kChannel] >= target_.lanes()) return kLast;
    const double turning =
        real(graph::volume(node.shape)) / real(target_.lanes()) * rates().transposing_cycles / real(target_.threads);
    const auto cycles = [&](Layout layout) {
      return convolution_cycles(result_, node, whole_box(node.shape), layout, options_, true) +
             (wish && wish != layout ? 1.5 * turning : 0);
    };
    return cycles(kLast) <= cycles(kFirst) ? kLast : kFirst;
  }

  // `sole` says that nothing else uses the node.
  void publish(Id id, int output, bool sole) {
    const Node node = result_.nodes[id];
    const Extents strides = without_idle_strides(node.shape, nodes_.outputs[output].strides);
    const bool takes_any_strides = node.is<graph::Map, graph::Slope, graph::Remap, graph::Join, graph::Shuffle,
                                           graph::Statistic, graph::WeightGradient>();
    const bool fits = !node.is<graph::Given, graph::Number>() && (takes_any_strides || strides == result_.strides(id));
    const bool converts = nodes_.outputs[output].type != Type::kFloat32 && !(sole && node.is<graph::Convolve>());
    if (!fits || converts || result_.outputs[id] >= 0) id = copy(as_float(id), nearest_layout(node.shape, strides));
    result_.outputs[id] = output;
    result_.nodes.outputs[output].node = id;
  }

  Id as_float(Id id) {
    if (result_.type(id) == Type::kFloat32) return id;
    const auto [entry, fresh] = converted_.try_emplace(id);
    if (fresh) entry->second = copy(id, result_.layouts[id]);
    return entry->second;
  }

  Id copy(Id id, Layout layout) {
    return append({.what = graph::Remap{}, .shape = result_.nodes[id].shape, .operands = {id}}, layout);
  }

  Id append(Node node, Layout layout) {
    result_.nodes.all.push_back(std::move(node));
    result_.layouts.push_back(layout);
    result_.outputs.push_back(-1);
    return result_.nodes.count() - 1;
  }

  const Nodes& nodes_;
  const Options& options_;
  const Target& target_;
  std::vector<Wish> wishes_;
  std::vector<Id> ids_;  // in the result
  std::map<Id, Id> converted_;
  Arranged result_;
};

}  // namespace

Extents Arranged::strides(Id id) const {
  const Node& node = nodes[id];
  if (const auto* given = node.as<graph::Given>()) return without_idle_strides(node.shape, given->strides);
  return without_idle_strides(
      node.shape, outputs[id] >= 0 ? nodes.outputs[outputs[id]].strides : graph::dense(node.shape, layouts[id]));
}

Type Arranged::type(Id id) const {
  if (const auto* given = nodes[id].as<graph::Given>()) return given->type;
  return outputs[id] >= 0 ? nodes.outputs[outputs[id]].type : Type::kFloat32;
}

Arranged arrange(const Nodes& nodes, const Options& options, const Target& target) {
  return Arranger(nodes, options, target).take();
}

}  // namespace convfuse::cpu

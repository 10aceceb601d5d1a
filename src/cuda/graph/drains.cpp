#include "cuda/graph/drains.h"

#include <algorithm>
#include <numeric>

#include "core/graph/builder.h"

namespace convfuse::cuda {
namespace {

using graph::Convolve;
using graph::kChannel;
using graph::kDepth;
using graph::Map;
using graph::Node;
using graph::Reduce;
using graph::Window;

constexpr Index kMaxWindow = 32;           // values; the drain is unrolled over them
constexpr Index kTileSide = 4;             // positions that a tile can have in both height and width at little cost
constexpr Index kMaxAcrossChannels = 128;  // a lane holds a quarter of them

bool contains(const std::vector<Id>& list, Id id) { return std::ranges::find(list, id) != list.end(); }

// Whether the windows lie side by side, and each is whole.
bool tiles(const Nodes& nodes, const Node& node) {
  for (int axis = 0; axis < 3; ++axis) {
    const Window::Axis& along = node.as<Window>()->axes[axis];
    const Index count = node.shape[kDepth + axis];
    if (along.padding != 0 || (along.size > 1 && along.dilation != 1) || (count > 1 && along.stride != along.size) ||
        count != nodes[node.operands[0]].shape[kDepth + axis] / along.size) {
      return false;
    }
  }
  return true;
}

// The largest part of a window that divides some tile. That has one position in depth.
std::array<Index, 3> part_in_tile(const Convolve& convolve, const Window& window) {
  std::array<Index, 3> part = {};
  Index room = kMaxWindow;
  for (int axis = 2; axis >= 0; --axis) {
    const Index step = convolve.transposed ? convolve.axes[axis].stride : 1;
    part[axis] = std::gcd(window.axes[axis].size, axis == 0 ? step : std::lcm(step, kTileSide));
    if (part[axis] > room) part[axis] = 1;
    room /= part[axis];
  }
  return part;
}

std::array<Index, 3> sizes(const Window& window) {
  return {window.axes[0].size, window.axes[1].size, window.axes[2].size};
}

class Grower {
 public:
  Grower(const Uses& uses, Id convolution, bool combining)
      : uses_(uses),
        nodes_(uses.nodes),
        combining_(combining),
        shape_(nodes_[convolution].shape),
        drain_{.convolution = convolution, .result = convolution},
        run_{convolution, {}} {}

  // Whether later nodes are still of interest.
  bool offer(Id id) {
    const auto is_ours = [this](Id operand) { return operand == run_.input || contains(run_.nodes, operand); };
    if (std::ranges::none_of(nodes_[id].operands, is_ours) || !suits(nodes_[id])) return true;
    if (++count_ > kMaxSteps) return false;  // each has at most one operand from outside
    run_.nodes.push_back(id);
    return !is_closed() || close();
  }

  [[nodiscard]] const Drain& drain() const { return drain_; }

 private:
  [[nodiscard]] bool suits(const Node& node) const {
    if (node.is<Map>()) {
      Extents reduced = shape_;
      reduced[kChannel] = 1;
      return node.shape == shape_ || node.shape == reduced;
    }
    if (!combining_ || drain_.pool || !node.is<Reduce, Window>() || nodes_[node.operands[0]].shape != shape_)
      return false;
    const Convolve& convolve = *nodes_[drain_.convolution].as<Convolve>();
    if (const Reduce* reduce = node.as<Reduce>()) {
      const Index channels = shape_[kChannel];
      return reduce->axis == kChannel && convolve.groups == 1 && channels > 1 && channels <= kMaxAcrossChannels;
    }
    const Window& window = *node.as<Window>();
    return !drain_.across && run_.nodes.empty() && uses_.readers[run_.input].size() == 1 && tiles(nodes_, node) &&
           part_in_tile(convolve, window) == sizes(window);
  }

  [[nodiscard]] bool is_closed() const {
    const auto stays_inside = [this](Id id) {
      return !uses_.is_output[id] &&
             std::ranges::all_of(uses_.readers[id], [this](Id reader) { return contains(run_.nodes, reader); });
    };
    return stays_inside(run_.input) && std::all_of(run_.nodes.begin(), run_.nodes.end() - 1, stays_inside);
  }

  // Adds the run to the drain, if that can compute it. A formula's operands are held, and so must not vary over space.
  bool close() {
    const Id last = run_.nodes.back();
    const bool across =
        drain_.across || std::ranges::any_of(run_.nodes, [this](Id id) { return nodes_[id].is<Reduce>(); });
    const auto varies = [this](Id id) { return graph::pixels(nodes_[id].shape) > 1; };
    if ((across || !run_.is_step(nodes_)) && std::ranges::any_of(run_.operands(nodes_), varies)) return false;
    if (nodes_[last].is<Window>()) {
      drain_.pool = last;
      shape_ = nodes_[last].shape;
    } else if (drain_.across) {
      drain_.across->nodes.insert(drain_.across->nodes.end(), run_.nodes.begin(), run_.nodes.end());
    } else if (across) {
      drain_.across = run_;
    } else {
      (drain_.pool ? drain_.pooled_steps : drain_.steps).push_back(run_);
    }
    drain_.result = last;
    run_ = {last, {}};
    return true;
  }

  const Uses& uses_;
  const Nodes& nodes_;
  bool combining_;
  Extents shape_;  // of the values, unless their channels are reduced
  Drain drain_;
  Run run_;  // which is not part of it yet
  int count_ = 0;
};

// The convolution from which Maps alone lead to each node, if there is one of the same shape.
std::vector<const Convolve*> sources(const Nodes& nodes) {
  std::vector<const Convolve*> found;
  for (const Node& node : nodes.all) {
    const Convolve* source = node.as<Convolve>();
    for (const Id operand : node.operands) {
      if (source == nullptr && node.is<Map>() && nodes[operand].shape == node.shape) source = found[operand];
    }
    found.push_back(source);
  }
  return found;
}

// Makes `node` read a new pool over `part` of its window, which it returns. An average divides only once.
Node split_off(Node& node, const Extents& input, const std::array<Index, 3>& part) {
  auto& outer = std::get<Window>(node.what);
  Window inner{.maximum = outer.maximum, .divisor = 1};
  Extents shape = input;
  if (outer.divisor == 0) outer.divisor = outer.axes[0].size * outer.axes[1].size * outer.axes[2].size;
  for (int axis = 0; axis < 3; ++axis) {
    const Index rest = outer.axes[axis].size / part[axis];
    inner.axes[axis] = {.size = part[axis], .stride = part[axis]};
    outer.axes[axis] = {.size = rest, .stride = rest};
    shape[kDepth + axis] /= part[axis];
  }
  return {inner, shape, node.operands};
}

}  // namespace

bool Run::is_step(const Nodes& all) const {
  const Node& node = all[nodes.front()];
  if (nodes.size() > 1 || !node.is<Map>() || std::ranges::count(node.operands, input) > 1) return false;
  return node.operands[0] == input || graph::is_commutative(node.as<Map>()->op);
}

std::vector<Id> Run::operands(const Nodes& all) const {
  std::vector<Id> found;
  for (const Id id : nodes) {
    for (const Id operand : all[id].operands) {
      if (operand != input && !contains(nodes, operand) && !contains(found, operand)) found.push_back(operand);
    }
  }
  return found;
}

std::vector<Id> Drain::nodes() const {
  std::vector<Id> found = {convolution};
  const auto add = [&found](const Run& run) { found.insert(found.end(), run.nodes.begin(), run.nodes.end()); };
  std::ranges::for_each(steps, add);
  if (pool) found.push_back(*pool);
  std::ranges::for_each(pooled_steps, add);
  if (across) add(*across);
  return found;
}

std::vector<Id> Drain::operands(const Nodes& all) const { return Run{convolution, nodes()}.operands(all); }

Uses::Uses(const Nodes& graph) : nodes(graph), readers(graph::readers(graph)), is_output(graph.all.size()) {
  for (const graph::Output& output : graph.outputs) is_output[output.node] = true;
}

bool is_summed(const Nodes& nodes, const Drain& drain, Id reader) {
  const graph::Statistic* statistic = nodes[reader].as<graph::Statistic>();
  return statistic != nullptr && statistic->fold != Fold::kMinimum && statistic->fold != Fold::kMaximum &&
         !drain.across;
}

Pass sinks_of(const Uses& uses, const Drain& drain) {
  Pass sinks{.stores = uses.is_output[drain.result]};
  for (const Id reader : uses.readers[drain.result]) {
    const bool summed = is_summed(uses.nodes, drain, reader);
    (summed ? sinks.feeds_sums : sinks.stores) = true;
    if (summed && uses.nodes[reader].as<graph::Statistic>()->fold == Fold::kVariance) sinks.statistics.emplace();
  }
  return sinks;
}

Drain longest_drain(const Uses& uses, Id convolution, const std::vector<bool>& taken, bool combining) {
  Grower grower(uses, convolution, combining);
  for (Id id = convolution + 1; id < uses.nodes.count(); ++id) {
    if (!taken[id] && !grower.offer(id)) break;
  }
  return grower.drain();
}

Nodes with_pools_split(const Nodes& nodes) {
  const std::vector<const Convolve*> source = sources(nodes);
  Nodes result{.all = {}, .outputs = nodes.outputs, .arguments = nodes.arguments};
  std::vector<Id> renamed;
  for (const Node& original : nodes.all) {
    Node node = original;
    for (Id& operand : node.operands) operand = renamed[operand];
    if (const Window* window = original.as<Window>(); window != nullptr && tiles(nodes, original)) {
      const Id input = original.operands[0];
      const auto part = source[input] != nullptr ? part_in_tile(*source[input], *window) : sizes(*window);
      if (part != sizes(*window) && part != std::array<Index, 3>{1, 1, 1}) {
        result.all.push_back(split_off(node, nodes[input].shape, part));
        node.operands = {result.count() - 1};
      }
    }
    renamed.push_back(result.count());
    result.all.push_back(std::move(node));
  }
  for (graph::Output& output : result.outputs) output.node = renamed[output.node];
  return result;
}

}  // namespace convfuse::cuda

#include "cuda/graph/cuts.h"

#include <algorithm>
#include <set>

#include "cuda/launch/costs.h"

namespace convfuse::cuda {
namespace {

using graph::Map;
using graph::Node;
using graph::Reduce;
using graph::Remap;
using graph::Window;

// A kernel at the speed of an H100's DRAM has about 80 instructions to spare for a value that it reads and writes.
constexpr double kCheapToRepeat = 24;      // instructions, many times over
constexpr double kCheapToShare = 60;       // the same, once in each of a few kernels
constexpr double kMaxInstructions = 1000;  // which bounds a kernel's code
constexpr std::size_t kMaxNodes = 44;      // which keeps a kernel's arguments within 4 KiB

std::size_t size_of(const Expression& expression) { return expression.computed.size() + expression.loaded.size(); }

// Whether a node evaluates some of its operand's values more than once.
bool repeats(const Node& node, const Node& operand) {
  if (const Window* window = node.as<Window>()) {
    return std::ranges::any_of(window->axes, [](const Window::Axis& axis) { return axis.size > axis.stride; });
  }
  if (const Remap* remap = node.as<Remap>()) {
    return std::ranges::any_of(remap->axes, [](const Remap::Axis& axis) { return axis.repeats > 1; });
  }
  return node.is<Map>() && node.shape != operand.shape;
}

bool same_rows(Extents a, const Extents& b, int axis) {
  a[axis] = b[axis];
  return a == b;
}

}  // namespace

bool reaches_border(const Nodes& nodes, Id id, int axis) {
  const Remap::Axis& along = nodes[id].as<Remap>()->axes[axis];
  const Index last = along.first + (nodes[id].shape[axis] - 1) * along.step;
  return std::min(along.first, last) < 0 ||
         std::max(along.first, last) / along.repeats >= nodes[nodes[id].operands[0]].shape[axis];
}

Cuts::Cuts(const Uses& uses, const std::vector<Drain>& drains)
    : uses_(uses), nodes_(uses.nodes), roles_(nodes_.all.size(), Role::kComputed), row_axes_(nodes_.all.size(), -1) {
  std::vector<bool> needed = uses.is_output;
  for (const Drain& drain : drains) {
    for (const Id id : drain.nodes()) roles_[id] = Role::kDrained;
    for (const Id id : drain.operands(nodes_)) needed[id] = true;
  }
  for (Id id = 0; id < nodes_.count(); ++id) {
    if (nodes_[id].is<graph::Given, graph::Number>()) roles_[id] = Role::kArgument;
    if (!is_computed(id)) continue;
    cut_operands(id);
    const Expression expression = survey(id);
    if (needed[id] || nodes_[id].is<graph::Statistic>() || expression.instructions > kMaxInstructions ||
        size_of(expression) > kMaxNodes) {
      store(id);
    }
  }
  cut_shared();
}

void Cuts::store(Id id) {
  if (!is_computed(id)) return;
  const bool view = graph::is_slice(nodes_, nodes_[id]) && !is_computed(nodes_[id].operands[0]) && !uses_.is_output[id];
  roles_[id] = view ? Role::kView : Role::kStored;
}

// Stores those operands that the node cannot compute, or only at a loss.
void Cuts::cut_operands(Id id) {
  const Node& node = nodes_[id];
  int& row_axis = row_axes_[id];
  if (const Reduce* reduce = node.as<Reduce>()) row_axis = reduce->axis;
  for (const Id operand : node.operands) {
    if (!is_computed(operand)) continue;
    const int axis = row_axes_[operand];
    if (axis < 0) {
      if (repeats(node, nodes_[operand]) && instructions(operand) > kCheapToRepeat) store(operand);
    } else if (node.is<Map, Reduce>() && (row_axis < 0 || row_axis == axis) &&
               same_rows(node.shape, nodes_[operand].shape, axis)) {
      row_axis = axis;
    } else {
      store(operand);
    }
  }
  if (size_of(survey(id)) <= kMaxNodes) return;
  for (const Id operand : node.operands) store(operand);
}

// Stores what several kernels would each compute, unless that is cheaper for them than a load.
void Cuts::cut_shared() {
  std::vector<std::set<Id>> kernels(nodes_.all.size());  // those that read each node, by what they store
  for (Id id = nodes_.count() - 1; id >= 0; --id) {
    const Node& node = nodes_[id];
    if (is_computed(id) && kernels[id].size() > 1) {
      const Expression expression = survey(id);
      Index values = 0;
      for (const Id loaded : expression.loaded) values += graph::volume(nodes_[loaded].shape);
      if (row_axes_[id] >= 0 || expression.instructions > kCheapToShare || values / 2 >= graph::volume(node.shape)) {
        store(id);
      }
    }
    if (!is_computed(id)) kernels[id] = {id};
    if (node.is<graph::Statistic>()) kernels[id] = {-1 - node.operands[0]};  // they share a kernel
    for (const Id operand : node.operands) kernels[operand].insert(kernels[id].begin(), kernels[id].end());
  }
}

// A node that is read at the same point several times counts once.
double Cuts::instructions(Id root) const {
  const double load = rates().job_load_instructions;
  double count = 0;
  for (std::set<Id> waiting = {root}; !waiting.empty();) {
    const Id id = waiting.extract(std::prev(waiting.end())).value();
    const Node& node = nodes_[id];
    if (id != root && !is_computed(id)) {
      count += node.is<graph::Number>() ? 0 : load;
    } else if (node.is<Map, Reduce>()) {
      count += node.is<Map>() ? instructions_of(node.as<Map>()->op) : 1;
      waiting.insert(node.operands.begin(), node.operands.end());
    } else {
      double each = 1;
      for (const Id operand : node.operands) each += is_computed(operand) ? instructions(operand) : load;
      if (const Window* window = node.as<Window>()) {
        for (const Window::Axis& axis : window->axes) each *= static_cast<double>(axis.size);
      }
      count += each;
    }
  }
  return count;
}

// With `again`, Maps of one pixel are computed even if they are stored.
Expression Cuts::survey(Id id, bool again) const {
  const auto is_repeated = [&](Id other) {
    return again && roles_[other] == Role::kStored && nodes_[other].is<Map>() && row_axes_[other] < 0 &&
           graph::pixels(nodes_[other].shape) == 1 && instructions(other) <= kCheapToShare;
  };
  Expression expression{.root = id, .computed = {}, .loaded = {}, .instructions = instructions(id)};
  for (std::set<Id> waiting = {id}; !waiting.empty();) {
    const Id next = waiting.extract(std::prev(waiting.end())).value();
    if (next == id || is_computed(next) || is_repeated(next)) {
      expression.computed.push_back(next);
      waiting.insert(nodes_[next].operands.begin(), nodes_[next].operands.end());
    } else {
      expression.loaded.push_back(next);
    }
  }
  std::ranges::reverse(expression.computed);
  return expression;
}

// A small job that does not wait for another can share a launch with it.
Expression Cuts::making(Id id) const {
  Expression whole = survey(id, graph::pixels(nodes_[id].shape) == 1 && row_axes_[id] < 0);
  return size_of(whole) <= kMaxNodes ? whole : survey(id);
}

Expression Cuts::reading(Id id) const {
  if (is_computed(id)) return survey(id);
  return {.root = id, .computed = {}, .loaded = {id}, .instructions = rates().job_load_instructions};
}

}  // namespace convfuse::cuda

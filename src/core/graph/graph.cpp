// Checks each call on a Graph, and turns its axes into the five that a node has.
#include "convfuse/graph.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/checks.h"
#include "core/graph/composites.h"
#include "core/graph/state.h"
#include "core/operations.h"
#include "core/validation.h"

namespace convfuse {
namespace {

using graph::Extents;
using graph::Id;
using graph::kAxes;
using graph::kChannel;
using graph::kDepth;
using std::to_string;

// A checked Value.
struct Held {
  Id node = 0;
  Dims shape;

  [[nodiscard]] std::size_t spatial_axes() const { return shape.size() - 2; }
};

int node_axis(std::size_t axis, std::size_t rank) { return static_cast<int>(axis < 2 ? axis : axis + kAxes - rank); }

Extents extents_of(const Dims& dims, Index missing = 1) {
  Extents extents = {missing, missing, missing, missing, missing};
  for (std::size_t axis = 0; axis < dims.size(); ++axis) extents[node_axis(axis, dims.size())] = dims[axis];
  return extents;
}

// The missing axes get the strides that they would have in a dense tensor.
Extents strides_of(const Dims& strides, const Dims& shape) { return extents_of(strides, strides[2] * shape[2]); }

Held held(const Graph::State& state, Value value, const std::string& name) {
  if (value.index < 0 || value.index >= std::ssize(state.values)) {
    refuse(name + " has the index " + to_string(value.index) + ", but must be a value of this graph");
  }
  const auto [node, rank] = state.values[value.index];
  Dims shape(rank);
  for (int axis = 0; axis < rank; ++axis) shape[axis] = state.builder[node].shape[node_axis(axis, rank)];
  return {node, shape};
}

Held tensor(const Graph::State& state, Value value, const std::string& name = "input") {
  Held found = held(state, value, name);
  if (found.shape.empty()) refuse(name + " is a number, but must be a tensor");
  return found;
}

Value record(Graph::State& state, Id node, std::size_t rank) {
  state.values.push_back({node, static_cast<int>(rank)});
  return {static_cast<int>(state.values.size()) - 1};
}

// `shape` has sizes of at least 1, whose product may be too large.
Value record(Graph::State& state, graph::Node node, const Dims& shape) {
  check_volume(shape, "the result");
  node.shape = extents_of(shape);
  const auto* remap = node.as<graph::Remap>();
  const Id id = remap != nullptr ? state.builder.remap(*remap, node.operands[0], node.shape) : state.builder.add(node);
  return record(state, id, shape.size());
}

// One entry for each spatial axis, with no default.
void check_spatial(const Dims& dims, const std::string& name, const Held& input, Index least) {
  check_length(dims, name, input.spatial_axes());
  check_range(dims, name, least);
}

void check_pointwise(Op op, bool has_operand) {
  check_op(op, "op");
  if (op == Op::kNormalize) refuse("op is kNormalize, but a graph must normalise with Graph::normalize");
  if (traits(op).takes_operand == has_operand) return;
  refuse("op is k" + std::string(name_of(op)) +
         (has_operand ? ", which takes no operand" : ", which needs an operand"));
}

graph::Scope scope_of(const Held& input, const Dims& axes, Index groups = 1) {
  const auto refuse_axes = [&](const std::string& rule) { refuse("axes is " + listed(axes) + ", but must " + rule); };
  const Index rank = std::ssize(input.shape);
  if (axes.empty()) refuse_axes("name at least one axis");
  graph::Scope scope{.groups = groups};
  for (const Index axis : axes) {
    if (axis < 0 || axis >= rank) refuse_axes("have entries from 0 to " + to_string(rank - 1));
    if (std::exchange(scope.axes[node_axis(axis, rank)], true)) refuse_axes("name each axis once");
  }
  const bool space = scope.covers_space(extents_of(input.shape));
  if (scope.axes[graph::kBatch] && !space) refuse_axes("have every spatial axis if it has the batch");
  check_range(groups, "groups", 1);
  if (input.shape[1] % groups != 0) {
    refuse("groups is " + to_string(groups) + ", but must divide the channels (" + to_string(input.shape[1]) + ")");
  }
  if (groups > 1 && !(space && scope.axes[kChannel])) {
    refuse_axes("have the channels and every spatial axis for " + to_string(groups) + " groups");
  }
  return scope;
}

// `pool` has every list filled in.
Index pooled_size(const Pool& pool, std::size_t axis, Index size) {
  const Index padding = pool.padding[axis];
  const Index stride = pool.stride[axis];
  if (padding > pool.window[axis] / 2) {
    refuse(entry("padding", axis) + " is " + to_string(padding) + ", but must be at most half of " +
           entry("window", axis) + " (" + to_string(pool.window[axis]) + ")");
  }
  if (!pool.maximum && pool.dilation[axis] != 1) {
    refuse(entry("dilation", axis) + " is " + to_string(pool.dilation[axis]) + ", but must be 1 for an average");
  }
  const Index span = checked_product({pool.window[axis] - 1, pool.dilation[axis]}, "window times dilation") + 1;
  const Index room = size + 2 * padding - span;
  const Index last = pool.ceil_mode ? ceil_div(room, stride) : floor_div(room, stride);
  if (last < 0) {
    refuse("the window spans " + to_string(span) + " on spatial axis " + to_string(axis) +
           ", but must fit in the padded input (" + to_string(size + 2 * padding) + ")");
  }
  return pool.ceil_mode && last * stride >= size + padding ? last : last + 1;
}

void check_margins(const Dims& margins, const std::string& name, const Held& input, Border border) {
  check_spatial(margins, name, input, 0);
  if (border != Border::kReflect && border != Border::kCircular) return;
  for (std::size_t axis = 0; axis < margins.size(); ++axis) {
    const Index size = input.shape[axis + 2];
    const Index most = border == Border::kReflect ? size - 1 : size;
    if (margins[axis] <= most) continue;
    refuse(entry(name, axis) + " is " + to_string(margins[axis]) + ", but must be at most " + to_string(most) + " to " +
           (border == Border::kReflect ? "reflect" : "wrap") + " an axis of " + to_string(size));
  }
}

void check_no_overlap(const Dims& strides, const Dims& shape) {
  std::vector<std::pair<Index, Index>> axes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) axes.emplace_back(strides[axis], shape[axis]);
  }
  std::ranges::sort(axes);
  Index reach = 0;
  for (const auto& [stride, size] : axes) {
    if (stride <= reach) {
      refuse("strides is " + listed(strides) + ", but each must step over the axes inside it in shape " +
             listed(shape));
    }
    reach += stride * (size - 1);
  }
}

Dims enlarged(const Held& input, const Dims& factors) {
  check_spatial(factors, "factors", input, 1);
  Dims shape = input.shape;
  for (std::size_t axis = 0; axis < factors.size(); ++axis)
    shape[axis + 2] = checked_product({shape[axis + 2], factors[axis]}, "size times factor");
  check_volume(Dims(shape.begin() + 2, shape.end()), "the result's space");
  return shape;
}

}  // namespace

Graph::Graph() : state_(std::make_unique<State>()) {}
Graph::Graph(Graph&& other) noexcept = default;
Graph& Graph::operator=(Graph&& other) noexcept = default;
Graph::~Graph() = default;

Value Graph::input(const Dims& shape, const Dims& strides, bool frozen, Type type) {
  check_type(type, "type");
  check_rank(shape, "shape");
  check_range(shape, "shape", 1);
  check_volume(shape, "shape");
  Dims filled = strides;
  fill_strides(filled, "strides", shape);
  return record(*state_, {graph::Given{state_->builder.next_argument(), strides_of(filled, shape), frozen, type}},
                shape);
}

Value Graph::number() {
  return record(*state_, state_->builder.add({graph::Number{.argument = state_->builder.next_argument()}}), 0);
}

Value Graph::constant(float value) { return record(*state_, state_->builder.constant(value), 0); }

Value Graph::convolve(Value input, Value weight, const Convolution& convolution, Type factor_type) {
  const Held x = tensor(*state_, input);
  const Held w = tensor(*state_, weight, "weight");
  const auto [problem, shape] = validated({.input_shape = x.shape,
                                           .weight_shape = w.shape,
                                           .transposed = convolution.transposed,
                                           .stride = convolution.stride,
                                           .padding = convolution.padding,
                                           .padding_after = convolution.padding_after,
                                           .dilation = convolution.dilation,
                                           .output_padding = convolution.output_padding,
                                           .groups = convolution.groups,
                                           .factor_type = factor_type});
  graph::Convolve convolve{{static_cast<int>(state_->values.size())}, problem.transposed, problem.groups};
  convolve.factor_type = problem.factor_type;
  for (std::size_t axis = 0; axis < x.spatial_axes(); ++axis) {
    convolve.axes[node_axis(axis + 2, shape.size()) - kDepth] = {problem.stride[axis], problem.padding[axis],
                                                                 problem.padding_after[axis], problem.dilation[axis],
                                                                 problem.output_padding[axis]};
  }
  return record(*state_, {.what = convolve, .operands = {x.node, w.node}}, shape);
}

Value Graph::apply(Op op, Value y) {
  check_pointwise(op, false);
  const Held first = held(*state_, y, "y");
  return record(*state_, state_->builder.map(op, first.node), first.shape.size());
}

Value Graph::apply(Op op, Value y, Value operand, double epsilon) {
  check_pointwise(op, true);
  check_epsilon(epsilon, "epsilon");
  const Held first = held(*state_, y, "y");
  const Held second = held(*state_, operand, "operand");
  Dims shape = first.shape.empty() ? second.shape : first.shape;
  for (std::size_t axis = 0; axis < second.shape.size(); ++axis) {
    const Index size = second.shape[axis];
    if (second.shape.size() != shape.size() || (size != shape[axis] && size != 1 && shape[axis] != 1)) {
      refuse("operand has shape " + listed(second.shape) + ", but must have as many axes as y, " + listed(first.shape) +
             ", and the same size on each where neither is 1");
    }
    shape[axis] = std::max(shape[axis], size);
  }
  check_volume(shape, "the result");
  return record(*state_, state_->builder.map(op, first.node, second.node, epsilon), shape.size());
}

Value Graph::pool(Value input, const Pool& pool) {
  const Held x = tensor(*state_, input);
  Pool full = pool;
  check_spatial(full.window, "window", x, 1);
  check_volume(full.window, "window");
  fill_list(full.stride, "stride", full.window, 1);
  fill_list(full.padding, "padding", Dims(x.spatial_axes(), 0), 0);
  fill_list(full.dilation, "dilation", Dims(x.spatial_axes(), 1), 1);
  check_range(pool.divisor, "divisor", 0);
  if (pool.maximum && pool.divisor != 0)
    refuse("divisor is " + to_string(pool.divisor) + ", but must be 0 for a maximum");
  graph::Window window{.maximum = pool.maximum, .divisor = pool.divisor, .count_padding = pool.count_padding};
  Dims shape = x.shape;
  for (std::size_t axis = 0; axis < x.spatial_axes(); ++axis) {
    shape[axis + 2] = pooled_size(full, axis, shape[axis + 2]);
    // A stride or a dilation that is never stepped may be of any size, and is made harmless.
    const Index size = full.window[axis];
    window.axes[node_axis(axis + 2, shape.size()) - kDepth] = {size, shape[axis + 2] > 1 ? full.stride[axis] : size,
                                                               full.padding[axis], size > 1 ? full.dilation[axis] : 1};
  }
  return record(*state_, {.what = window, .operands = {x.node}}, shape);
}

Value Graph::reduce(Fold fold, Value input, const Dims& axes, std::int64_t groups) {
  if (fold > Fold::kLogSumExp) refuse("fold must be one of the values of Fold");
  const Held x = tensor(*state_, input);
  return record(*state_, graph::reduce(state_->builder, fold, x.node, scope_of(x, axes, groups)), x.shape.size());
}

Value Graph::softmax(Value input, const Dims& axes) {
  const Held x = tensor(*state_, input);
  return record(*state_, graph::softmax(state_->builder, x.node, scope_of(x, axes)), x.shape.size());
}

Value Graph::log_softmax(Value input, const Dims& axes) {
  const Held x = tensor(*state_, input);
  return record(*state_, graph::log_softmax(state_->builder, x.node, scope_of(x, axes)), x.shape.size());
}

Value Graph::normalize(Value input, Value mean, Value variance, double epsilon, Value weight, Value bias) {
  const Held x = tensor(*state_, input);
  check_epsilon(epsilon, "epsilon");
  const auto fitting = [&](Value value, const std::string& name) {
    const Held found = held(*state_, value, name);
    const auto fits = [](Index size, Index whole) { return size == whole || size == 1; };
    if (!found.shape.empty() && !std::ranges::equal(found.shape, x.shape, fits)) {
      refuse(name + " has shape " + listed(found.shape) + ", but must have the size of input, " + listed(x.shape) +
             ", or 1 on each of its axes");
    }
    return found.node;
  };
  const auto if_given = [&](Value value, const std::string& name) {
    return value == Value{} ? std::nullopt : std::optional(fitting(value, name));
  };
  const graph::Norm norm = {if_given(mean, "mean"), fitting(variance, "variance"), epsilon, if_given(weight, "weight"),
                            if_given(bias, "bias")};
  const Id result = graph::normalize(state_->builder, x.node, norm);
  state_->normalizations.push_back({x.node, norm, result});
  return record(*state_, result, x.shape.size());
}

Value Graph::join(const std::vector<Value>& parts) {
  if (parts.empty()) refuse("parts is empty, but must have at least one tensor");
  const Dims first = tensor(*state_, parts.front(), "parts[0]").shape;
  Dims shape = first;
  shape[1] = 0;
  std::vector<Id> nodes;
  for (const Value value : parts) {
    const std::string name = entry("parts", nodes.size());
    const Held part = tensor(*state_, value, name);
    if (part.shape[0] != first[0] ||
        !std::equal(first.begin() + 2, first.end(), part.shape.begin() + 2, part.shape.end())) {
      refuse(name + " has shape " + listed(part.shape) + ", but must differ from parts[0], " + listed(first) +
             ", only in its channels");
    }
    shape[1] += part.shape[1];
    check_volume(shape, "the result");
    nodes.push_back(part.node);
  }
  return record(*state_, state_->builder.join(nodes), shape.size());
}

Value Graph::slice(Value input, int axis, std::int64_t first, std::int64_t count, std::int64_t step) {
  const Held x = tensor(*state_, input);
  if (axis < 0 || axis >= std::ssize(x.shape)) {
    refuse("axis is " + to_string(axis) + ", but must be from 0 to " + to_string(x.shape.size() - 1));
  }
  check_range(first, "first", 0);
  check_range(count, "count", 1);
  check_range(step, "step", 1);
  const Index last = first + checked_product({count - 1, step}, "count times step");
  if (last >= x.shape[axis]) {
    refuse("the slice ends at element " + to_string(last) + " of axis " + to_string(axis) +
           ", but must end within its " + to_string(x.shape[axis]) + " elements");
  }
  const std::size_t rank = x.shape.size();
  return record(*state_, state_->builder.slice(x.node, node_axis(axis, rank), first, count, step), rank);
}

Value Graph::pad(Value input, const Dims& before, const Dims& after, Border border) {
  if (border > Border::kCircular) refuse("border must be one of the values of Border");
  const Held x = tensor(*state_, input);
  check_margins(before, "before", x, border);
  check_margins(after, "after", x, border);
  graph::Remap remap{.border = border};
  Dims shape = x.shape;
  for (std::size_t axis = 0; axis < x.spatial_axes(); ++axis) {
    shape[axis + 2] += before[axis] + after[axis];
    remap.axes[node_axis(axis + 2, shape.size())].first = -before[axis];
  }
  return record(*state_, {.what = remap, .operands = {x.node}}, shape);
}

Value Graph::upsample(Value input, const Dims& factors) {
  const Held x = tensor(*state_, input);
  const Dims shape = enlarged(x, factors);
  graph::Remap remap;
  for (std::size_t axis = 0; axis < factors.size(); ++axis)
    remap.axes[node_axis(axis + 2, shape.size())].repeats = factors[axis];
  return record(*state_, {.what = remap, .operands = {x.node}}, shape);
}

Value Graph::shuffle(Value input, const Dims& factors) {
  const Held x = tensor(*state_, input);
  Dims shape = enlarged(x, factors);
  graph::Shuffle shuffle;
  std::ranges::copy_backward(factors, shuffle.factors.end());
  const Index block = shuffle.factors[0] * shuffle.factors[1] * shuffle.factors[2];
  if (shape[1] % block != 0) {
    refuse("factors is " + listed(factors) + ", but its product must divide the channels (" + to_string(shape[1]) +
           ")");
  }
  if (block == 1) return input;
  shape[1] /= block;
  return record(*state_, {.what = shuffle, .operands = {x.node}}, shape);
}

void Graph::output(Value value, const Dims& strides, Type type) {
  check_type(type, "type");
  const Held y = tensor(*state_, value, "value");
  Dims filled = strides;
  fill_strides(filled, "strides", y.shape);
  check_no_overlap(filled, y.shape);
  state_->builder.output({y.node, strides_of(filled, y.shape), type});
}

Dims Graph::shape(Value value) const { return held(*state_, value, "value").shape; }

}  // namespace convfuse

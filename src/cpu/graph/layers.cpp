#include "cpu/graph/layers.h"

#include "core/graph/layers.h"
#include "cpu/machine/rates.h"
#include "cpu/machine/shares.h"

namespace convfuse::cpu {

using graph::Node;
using graph::Nodes;

Extents natural_strides(const Extents& shape, Extents strides) {
  const bool last = shape[kChannel] > 1 && strides[kChannel] == 1;
  Index extent = last ? shape[kChannel] : 1;
  for (int axis = kDepth; axis < kAxes; ++axis) {
    if (shape[axis] > 1) extent = strides[axis];  // the innermost one's
  }
  for (int axis = kWidth; axis >= kDepth; --axis) {
    if (shape[axis] == 1) strides[axis] = extent;
    extent = strides[axis] * shape[axis];
  }
  if (shape[kChannel] == 1) strides[kChannel] = strides[kWidth] > 1 ? 1 : extent;
  if (shape[kBatch] == 1) strides[kBatch] = std::max(extent, strides[kChannel] * shape[kChannel]);
  return strides;
}

Box operand_box(const Nodes& nodes, const Node& node, std::size_t operand, const Box& box) {
  Box read;
  for (int axis = 0; axis < kAxes; ++axis) read[axis] = reach(nodes, node, operand, axis, box[axis]);
  if (const auto* convolve = node.as<graph::Convolve>(); convolve != nullptr && operand == 1 && !convolve->transposed)
    read[0] = box[kChannel];
  return read;
}

bool is_writable(const Extents& box, const Extents& strides) {
  const Extents natural = natural_strides(box, strides);
  const bool even = natural[3] == natural[kWidth] * box[kWidth] && natural[kDepth] == natural[3] * box[3];
  return even && (natural[kChannel] == 1 || natural[kWidth] == 1);
}

Lowered lower_box(const Nodes& nodes, const Node& node, const Box& box, std::span<const Extents> strides, Type result) {
  graph::Convolve convolve = *node.as<graph::Convolve>();
  for (int axis = kDepth; axis < kAxes; ++axis) convolve.axes[axis - kDepth] = narrowed(nodes, node, axis, box[axis]);
  convolve.groups = groups_of(node, box[kChannel]).size();
  std::vector<graph::Placed> operands(node.operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (i >= 2 && nodes[node.operands[i]].is<graph::Number>()) continue;
    const Extents shape = sizes(operand_box(nodes, node, i, box));
    operands[i] = {.shape = shape, .strides = natural_strides(shape, strides[i])};
    if (const auto* given = nodes[node.operands[i]].as<graph::Given>()) operands[i].type = given->type;
  }
  const Extents output = natural_strides(sizes(box), strides.back());
  const Layout layout = output[kWidth] == 1 ? Layout::kChannelsFirst : Layout::kChannelsLast;
  Lowered lowered = lower(graph::problem_of(convolve, operands, layout, result));
  lowered.output = {.batch = output[kBatch], .channel = output[kChannel], .spatial = {output[2], output[3], output[4]}};
  // Of so many bands that share weights, few find them in memory.
  constexpr Index kManyBands = 4;
  if (kManyBands * lowered.batch * lowered.output_pixels() <= node.shape[kBatch] * graph::pixels(node.shape))
    lowered.weight_residence = Residence::kFar;
  return lowered;
}

double convolution_cycles(const Arranged& graph, const Node& node, const Box& box, Layout layout, Options options,
                          bool prepacked) {
  std::vector<Extents> strides;
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    const Id id = node.operands[i];
    const Extents read = sizes(operand_box(graph.nodes, node, i, box));
    const bool as_stored = i == 1 || graph.nodes[id].is<graph::Given>();
    strides.push_back(as_stored ? graph.strides(id) : graph::dense(read, graph.layouts[id]));
  }
  strides.push_back(graph::dense(sizes(box), layout));
  options.prepacked = prepacked;
  const Lowered problem = lower_box(graph.nodes, node, box, strides, Type::kFloat32);
  double steps = 0;  // which the algorithms' own models leave out
  for (const graph::Convolve::Step& step : node.as<graph::Convolve>()->epilogue) steps += formula_cycles(step.op);
  const Target target = describe(options);
  const Index vectors = ceil_div(graph::volume(sizes(box)), target.lanes() * target.threads);
  return graph::best_offer(problem, options).candidate.seconds * rates().cycles_per_second + steps * real(vectors);
}

weight_gradient::Offer correlation_offer(const Nodes& nodes, const Node& node, const Box& box,
                                         const std::array<Extents, 3>& strides, Options options) {
  graph::Convolve convolve = node.as<graph::WeightGradient>()->convolution;
  for (int axis = kDepth; axis < kAxes; ++axis) convolve.axes[axis - kDepth] = narrowed(nodes, node, axis, box[axis]);
  const Extents input = sizes(operand_box(nodes, node, 0, box));
  const std::array operands = {graph::Placed{input, natural_strides(input, strides[0])},
                               graph::Placed{node.shape, natural_strides(node.shape, strides[2])}};
  WeightGradient problem{graph::problem_of(convolve, operands, {})};
  problem.convolution.factor_type = Type::kFloat32;
  const Extents gradient = natural_strides(sizes(box), strides[1]);
  problem.gradient_strides = {gradient[kBatch], gradient[kChannel]};
  problem.gradient_strides.insert(problem.gradient_strides.end(),
                                  gradient.end() - std::ssize(problem.convolution.stride), gradient.end());
  options.algorithm.clear();  // it names a convolution's
  // A transform vouches for its result beside that result's own size, and the bands' results may cancel.
  options.direct_only |= sizes(box) != nodes[node.operands[1]].shape;
  return weight_gradient::choose(problem, options);
}

Extents partial_strides(const Extents& weight) {
  if (weight[1] > 1) return graph::dense(weight, Layout::kChannelsFirst);
  return {1, weight[0], weight[3] * weight[4] * weight[0], weight[4] * weight[0], weight[0]};
}

double correlation_cycles(const Arranged& graph, Id id, const Box& box, const Options& options) {
  const Node& node = graph.nodes[id];
  const Box input = operand_box(graph.nodes, node, 0, box);
  if (graph::volume(sizes(input)) == 0) return 0;
  const bool whole = sizes(box) == graph.nodes[node.operands[1]].shape;
  const std::array strides = {graph::dense(sizes(input), graph.layouts[node.operands[0]]),
                              graph::dense(sizes(box), graph.layouts[node.operands[1]]),
                              whole ? graph.strides(id) : partial_strides(node.shape)};
  return correlation_offer(graph.nodes, node, box, strides, options).candidate.seconds * rates().cycles_per_second;
}

double formula_cycles(Op op) {
  constexpr std::array kCheap = {Op::kAdd,       Op::kSubtract, Op::kMultiply, Op::kMinimum, Op::kMaximum,
                                 Op::kLeakyRelu, Op::kRelu,     Op::kAbs,      Op::kSquare};
  return std::ranges::find(kCheap, op) != kCheap.end() ? 0 : 5 * rates().band_step_cycles;
}

bool has_frozen_weight(const Nodes& nodes, const Node& convolution) {
  const auto* weight = nodes[convolution.operands[1]].as<graph::Given>();
  return weight != nullptr && weight->frozen;
}

}  // namespace convfuse::cpu

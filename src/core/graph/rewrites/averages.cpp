#include <algorithm>
#include <numeric>
#include <utility>

#include "core/graph/composites.h"
#include "core/graph/rewrites/questions.h"
#include "core/graph/rewrites/rules.h"

namespace convfuse::graph {
namespace {

// Work is counted in a convolution's products. The margins are wide, so that these need only be rough on any device.
constexpr double kProductsPerAddition = 4;  // of a pool or a sum, which loads each of its terms
constexpr double kProductsPerWeight = 200;  // that is made or packed in each run
constexpr double kLeastGain = 1.5;
constexpr double kLeastGainOverTransform = 3;

double size_of(const Builder& graph, Id id) { return static_cast<double>(volume(graph.shape(id))); }

// With one addition for each result.
double work_of(const Builder& graph, const Node& node) {
  const Convolve& convolve = *node.as<Convolve>();
  const Extents input = graph.shape(node.operands[0]);
  double products = size_of(graph, node.operands[1]) * static_cast<double>(node.shape[kBatch]);
  for (int axis = kDepth; axis < kAxes; ++axis) {
    const Index outputs = node.shape[axis];
    const Index stride = convolve.axes[axis - kDepth].stride;
    products *= static_cast<double>(convolve.transposed ? std::min(input[axis], ceil_div(outputs, stride)) : outputs);
  }
  return products + kProductsPerAddition * static_cast<double>(volume(node.shape));
}

bool clearly_saves(const Builder& graph, const Node& before, const Node& after, double additions) {
  const double weights = before.operands[1] == after.operands[1] ? 0 : size_of(graph, after.operands[1]);
  const double work = work_of(graph, after) + kProductsPerAddition * additions + kProductsPerWeight * weights;
  // A larger kernel may have a transform algorithm, which a stride would cost it.
  const auto strides = [](const Node& node) {
    const auto& [depth, height, width] = node.as<Convolve>()->axes;
    return std::array{depth.stride, height.stride, width.stride};
  };
  const bool alike = pixels(graph.shape(before.operands[1])) == 1 || strides(after) <= strides(before);
  return work * (alike ? kLeastGain : kLeastGainOverTransform) < work_of(graph, before);
}

bool reads_sole_convolution(const Rewriter& graph, const Node& node) {
  return graph[node.operands[0]].is<Convolve>() && graph.is_sole(node.operands[0]);
}

// Even windows of one element may leave the end of an axis out.
bool pools_along(int axis, const Window& pool, const Extents& input, const Extents& output) {
  return pool.axes[axis - kDepth].size > 1 || pool.axes[axis - kDepth].stride > 1 || output[axis] != input[axis];
}

// The caller shares packed weights among plans by their format, which does not tell one stride or dilation from
// another.
Id thawed(Rewriter& graph, Id weight) {
  std::optional<Given> given = graph.as<Given>(weight);
  if (!given) return weight;
  given->frozen = false;
  return graph.add({*given, graph.shape(weight)});
}

// With a stride of 1: slides the window over the input, and convolves that at the pool's stride.
std::optional<Id> with_pooled_input(Rewriter& graph, const Node& before, const Window& pool, const Extents& shape) {
  Node after = before;
  after.shape = shape;
  auto& convolve = std::get<Convolve>(after.what);
  Window box{.maximum = false, .divisor = divisor_of(pool)};
  Extents boxes = graph.shape(before.operands[0]);
  for (int axis = kDepth; axis < kAxes; ++axis) {
    const Window::Axis& window = pool.axes[axis - kDepth];
    if (!pools_along(axis, pool, before.shape, shape)) continue;
    const Convolve::Axis old = convolve.axes[axis - kDepth];
    const Index gaps = graph.shape(before.operands[1])[axis] - 1;
    const Index padding = convolve.transposed ? gaps * old.dilation - old.padding : old.padding;
    // Only every `step`-th window is read.
    const Index stride = shape[axis] > 1 ? window.stride : 0;
    const Index dilation = gaps > 0 ? old.dilation : 0;
    const Index step = std::max<Index>(std::gcd(stride, dilation), 1);
    if (old.stride > 1 || padding < 0 || (convolve.transposed && stride > step)) return std::nullopt;
    const Index reach = gaps * dilation / step;
    box.axes[axis - kDepth] = {.size = window.size, .stride = step, .padding = padding};
    boxes[axis] = (shape[axis] - 1) * stride / step + reach + 1;
    Convolve::Axis& along = convolve.axes[axis - kDepth];
    along = {.stride = std::max<Index>(stride / step, 1), .dilation = std::max<Index>(dilation / step, 1)};
    if (convolve.transposed) along.padding = along.padding_after = reach;
    if (along.stride != old.stride || along.dilation != old.dilation)
      after.operands[1] = thawed(graph, after.operands[1]);
  }
  after.operands[0] = graph.add({box, boxes, {before.operands[0]}});
  const double additions = size_of(graph, after.operands[0]) * static_cast<double>(window_volume(box));
  return clearly_saves(graph, before, after, additions) ? std::optional(graph.add(after)) : std::nullopt;
}

// Transposed, with a stride that is a multiple of the pool's: every input's patch of outputs meets the windows in the
// same way, so the kernel is pooled instead.
std::optional<Id> with_pooled_weight(Rewriter& graph, const Node& before, const Window& pool, const Extents& shape) {
  Node after = before;
  after.shape = shape;
  auto& convolve = std::get<Convolve>(after.what);
  if (!convolve.transposed) return std::nullopt;
  Window sums{.maximum = false, .divisor = divisor_of(pool)};
  Extents kernel = graph.shape(before.operands[1]);
  for (int axis = kDepth; axis < kAxes; ++axis) {
    if (!pools_along(axis, pool, before.shape, shape)) continue;
    const Index size = pool.axes[axis - kDepth].size;
    const Index stride = pool.axes[axis - kDepth].stride;
    const Convolve::Axis old = convolve.axes[axis - kDepth];
    if (old.stride % stride != 0 || old.dilation > 1 || size < stride) return std::nullopt;
    Convolve::Axis& along = convolve.axes[axis - kDepth];
    along = {.stride = old.stride / stride, .padding = (size - 1 + old.padding) / stride};
    const Index lead = along.padding * stride - old.padding;  // of the first window that reaches the kernel
    sums.axes[axis - kDepth] = {.size = size, .stride = stride, .padding = lead};
    kernel[axis] = (kernel[axis] - 1 + lead) / stride + 1;
    along.padding_after =
        (graph.shape(before.operands[0])[axis] - 1) * along.stride + kernel[axis] - along.padding - shape[axis];
    if (along.padding_after < 0) return std::nullopt;
  }
  after.operands[1] = graph.add({sums, kernel, {before.operands[1]}});
  return clearly_saves(graph, before, after, 0) ? std::optional(graph.add(after)) : std::nullopt;
}

// The inputs along an axis whose every tap has an output. Each adds the same multiple of itself to the outputs' sum.
struct Interior {
  Index first = 0;
  Index count = 0;
};

Interior interior_of(const Builder& graph, const Node& node, int axis) {
  const bool transposed = node.as<Convolve>()->transposed;
  const Convolve::Axis& along = node.as<Convolve>()->axes[axis - kDepth];
  if (!transposed && along.stride > 1) return {};
  const Index reach = (graph.shape(node.operands[1])[axis] - 1) * along.dilation;
  const Index crop = transposed ? along.padding : reach - along.padding;
  const Index first = std::max<Index>(ceil_div(crop, along.stride), 0);
  const Index end = floor_div(node.shape[axis] - 1 + crop - reach, along.stride) + 1;
  return {first, std::min(end, graph.shape(node.operands[0])[axis]) - first};
}

// The input with its interior summed into one element.
Id collapsed(Rewriter& graph, Id input, int axis, Interior interior) {
  const Index end = interior.first + interior.count;
  const Index rest = graph.shape(input)[axis] - end;
  Extents shape = graph.shape(input);
  shape[axis] = interior.first + 1 + rest;
  const auto placed = [&](Id part, Index at) {
    Remap pad;
    pad.axes[axis].first = -at;
    return graph.remap(pad, part, shape);
  };
  Scope scope;
  scope.axes[axis] = true;
  Id all = placed(reduce(graph, Fold::kSum, graph.slice(input, axis, interior.first, interior.count), scope),
                  interior.first);
  if (interior.first > 0) all = graph.map(Op::kAdd, all, placed(graph.slice(input, axis, 0, interior.first), 0));
  if (rest > 0) all = graph.map(Op::kAdd, all, placed(graph.slice(input, axis, end, rest), interior.first + 1));
  return all;
}

// A smaller convolution whose outputs have the same sum over these axes.
std::optional<Id> with_collapsed_input(Rewriter& graph, const Node& before, const Scope& scope) {
  Node after = before;
  Id& input = after.operands[0];
  Scope edgeless;  // one Statistic may serve for all of these
  for (int axis = kDepth; axis < kAxes; ++axis)
    edgeless.axes[axis] = scope.axes[axis] && interior_of(graph, before, axis).count == graph.shape(input)[axis];
  input = reduce(graph, Fold::kSum, input, edgeless);
  for (int axis = kDepth; axis < kAxes; ++axis) {
    const Interior interior = interior_of(graph, before, axis);
    if (!scope.axes[axis] || interior.count < 2) continue;
    if (!edgeless.axes[axis]) input = collapsed(graph, input, axis, interior);
    after.shape[axis] -= (interior.count - 1) * before.as<Convolve>()->axes[axis - kDepth].stride;
  }
  return clearly_saves(graph, before, after, size_of(graph, before.operands[0])) ? std::optional(graph.add(after))
                                                                                 : std::nullopt;
}

}  // namespace

std::optional<Id> pool_before_convolution(Rewriter& graph, const Node& node) {
  if (!has_full_windows(graph, node) || node.as<Window>()->maximum || !reads_sole_convolution(graph, node))
    return std::nullopt;
  const Node before = graph[node.operands[0]];
  const std::optional<Id> pooled = with_pooled_input(graph, before, *node.as<Window>(), node.shape);
  return pooled ? pooled : with_pooled_weight(graph, before, *node.as<Window>(), node.shape);
}

std::optional<Id> sum_before_convolution(Rewriter& graph, const Node& node) {
  if (!node.is<Reduce, Statistic>() || !reads_sole_convolution(graph, node)) return std::nullopt;
  Node before = graph[node.operands[0]];
  if (const auto* statistic = node.as<Statistic>()) {
    if (statistic->fold != Fold::kSum && statistic->fold != Fold::kMean) return std::nullopt;
    const std::optional<Id> small = with_collapsed_input(graph, before, {.axes = {false, false, true, true, true}});
    if (!small) return std::nullopt;
    Statistic sum = *statistic;
    sum.fold = Fold::kSum;
    const double count =
        static_cast<double>(pixels(before.shape) * sum.group_channels * (sum.over_batch ? before.shape[kBatch] : 1));
    return graph.map(Op::kDivide, graph.statistic(sum, *small, node.shape[kChannel]),
                     graph.constant(statistic->fold == Fold::kMean ? static_cast<float>(count) : 1));
  }
  const auto [fold, axis] = *node.as<Reduce>();
  if (fold != Fold::kSum || axis == kChannel) return std::nullopt;
  Scope scope;
  scope.axes[axis] = true;
  const std::optional<Id> small = with_collapsed_input(graph, before, scope);
  if (!small) return std::nullopt;
  // The edges still make several outputs, of which a window over the input makes one.
  before = graph[*small];
  Window whole{.maximum = false, .divisor = 1};
  whole.axes[axis - kDepth].size = before.shape[axis];
  if (before.shape[axis] == 1) return small;
  const std::optional<Id> single = with_pooled_input(graph, before, whole, node.shape);
  return single ? single : graph.reduce(Fold::kSum, *small, axis);
}

}  // namespace convfuse::graph

#include <algorithm>
#include <utility>
#include <vector>

#include "core/graph/rewrites/questions.h"
#include "core/graph/rewrites/rules.h"

namespace convfuse::graph {
namespace {

// Weights that a rule changes are made and packed in each run, which the products that it saves must pay for. These
// are pixels before the upsampling, over the whole batch.
constexpr Index kLeastPixels = 1024;
constexpr Index kLeastPixelsInAJoin = 4096;  // which also has two results to add
constexpr Index kLeastPixelsInAJoinForOneTap = 256;

Index source_pixels(const Builder& graph, const Node& upsampling) {
  return upsampling.shape[kBatch] * pixels(graph.shape(upsampling.operands[0]));
}

bool repeats_pixels(const Builder& graph, const Node& node) {
  const auto repeats = [](const Remap::Axis& axis) { return axis.repeats > 1; };
  return moves_pixels(graph, node) && std::ranges::any_of(node.as<Remap>()->axes, repeats);
}

// Without a border or a crop.
bool is_upsampling(const Builder& graph, const Node& node) {
  bool whole = repeats_pixels(graph, node);
  for (int axis = kDepth; whole && axis < kAxes; ++axis)
    whole = margins(graph, node, axis).before == 0 && margins(graph, node, axis).after == 0;
  return whole;
}

Id pointwise_first(Rewriter& graph, const Node& node, const Node& upsampling) {
  const Id source = graph.bypass(node.operands[0]);
  Node small = node;
  small.shape = graph.shape(source);
  small.shape[kChannel] = node.shape[kChannel];
  return graph.remap(*upsampling.as<Remap>(), graph.improved(graph.with_input(small, source)), node.shape);
}

// A caller's tensor, or a slice of one, with its first two axes swapped.
std::optional<Id> swapped(Rewriter& graph, Id id) {
  Extents shape = graph.shape(id);
  std::swap(shape[kBatch], shape[kChannel]);
  if (std::optional<Given> given = graph.as<Given>(id)) {
    std::swap(given->strides[kBatch], given->strides[kChannel]);
    given->frozen = false;
    return graph.add({*given, shape});
  }
  std::optional<Remap> remap = graph.as<Remap>(id);
  const std::optional<Id> whole = remap ? swapped(graph, graph.operand(id)) : std::nullopt;
  if (!remap || !whole) return std::nullopt;
  std::swap(remap->axes[kBatch], remap->axes[kChannel]);
  return graph.remap(*remap, *whole, shape);
}

// A convolution's weight with its channels in the order of a transposed one's.
std::optional<Id> swapped_weight(Rewriter& graph, const Node& node) {
  const Id weight = node.operands[1];
  const Index groups = node.as<Convolve>()->groups;
  if (graph.shape(weight)[kBatch] == groups && graph.shape(weight)[kChannel] == 1) return weight;
  return groups == 1 ? swapped(graph, weight) : std::nullopt;
}

// A pixel that is repeated r times meets r neighbouring taps at once. So the transposed convolution of stride r has the
// flipped kernel, summed over a sliding window of r.
std::optional<Id> by_phases(Rewriter& graph, const Node& node, const Node& upsampling) {
  const std::optional<Id> weight = swapped_weight(graph, node);
  if (!weight) return std::nullopt;
  Convolve convolve = *node.as<Convolve>();
  convolve.transposed = true;
  Remap flip;
  Window sums{.maximum = false, .divisor = 1};
  Extents summed = graph.shape(*weight);
  Remap pixels_read{.border = upsampling.as<Remap>()->border};
  Extents read = upsampling.shape;
  for (int axis = kDepth; axis < kAxes; ++axis) {
    const auto [first, step, repeats] = upsampling.as<Remap>()->axes[axis];
    const Index end = first + upsampling.shape[axis];
    const Index kernel = summed[axis];
    pixels_read.axes[axis].first = floor_div(first, repeats);
    read[axis] = ceil_div(end, repeats) - floor_div(first, repeats);
    // Where the first or the last pixel has fewer repeats, the others must not stand in for zeros.
    const Margins unused = {first - floor_div(first, repeats) * repeats, round_up(end, repeats) - end};
    Convolve::Axis& along = convolve.axes[axis - kDepth];
    if ((unused.before > 0 && along.padding > 0) || (unused.after > 0 && along.padding_after > 0)) return std::nullopt;
    const Index reach = (kernel - 1) * along.dilation;
    if (along.stride > 1 || (repeats > 1 && along.dilation > 1) || std::max(along.padding, along.padding_after) > reach)
      return std::nullopt;
    along.stride = repeats;
    along.padding = reach - along.padding + unused.before;
    along.padding_after = reach - along.padding_after + unused.after;
    if (kernel > 1) flip.axes[axis] = {.first = kernel - 1, .step = -1};
    sums.axes[axis - kDepth] = {.size = repeats, .padding = repeats - 1};
    summed[axis] += repeats - 1;
  }
  const Id kernel = graph.add({sums, summed, {graph.remap(flip, *weight, graph.shape(*weight))}});
  return graph.add({convolve, node.shape, {graph.remap(pixels_read, graph.bypass(node.operands[0]), read), kernel}});
}

}  // namespace

std::optional<Id> pad_into_upsampling(Rewriter& graph, const Node& node) {
  if (!is_pad(graph, node) || !is_upsampling(graph, graph[node.operands[0]])) return std::nullopt;
  Remap both = *node.as<Remap>();
  if (both.border == Border::kZeros) return std::nullopt;  // a convolution takes those
  for (int axis = kDepth; axis < kAxes; ++axis) {
    both.axes[axis].repeats = graph[node.operands[0]].as<Remap>()->axes[axis].repeats;
    const auto [before, after] = margins(graph, node, axis);
    if (both.border == Border::kReflect && std::max(before, after) >= both.axes[axis].repeats) return std::nullopt;
  }
  // It reflects only repeats of the edge.
  if (both.border == Border::kReflect) both.border = Border::kReplicate;
  return graph.remap(both, graph.bypass(node.operands[0]), node.shape);
}

std::optional<Id> statistic_before_upsampling(Rewriter& graph, const Node& node) {
  const auto* statistic = node.as<Statistic>();
  if (statistic == nullptr || statistic->fold == Fold::kSum || !is_upsampling(graph, graph[node.operands[0]]))
    return std::nullopt;
  return graph.statistic(*statistic, graph.bypass(node.operands[0]), node.shape[kChannel]);
}

std::optional<Id> upsampling_into_convolution(Rewriter& graph, const Node& node) {
  const auto* convolve = node.as<Convolve>();
  if (convolve == nullptr || convolve->transposed || !repeats_pixels(graph, graph[node.operands[0]]))
    return std::nullopt;
  const Node upsampling = graph[node.operands[0]];
  const Extents source = graph.shape(upsampling.operands[0]);
  const Extents kernel = graph.shape(node.operands[1]);
  if (pixels(source) >= pixels(upsampling.shape)) return std::nullopt;
  if (pixels(kernel) == 1 && convolve->axes == Convolve{}.axes) return pointwise_first(graph, node, upsampling);

  double share = 1;  // of the products that remain
  for (int axis = kDepth; axis < kAxes; ++axis) {
    const Index repeats = upsampling.as<Remap>()->axes[axis].repeats;
    share *= static_cast<double>(kernel[axis] + repeats - 1) / static_cast<double>(repeats) /
             static_cast<double>(kernel[axis]);
  }
  if (share > 0.75 || source_pixels(graph, upsampling) < kLeastPixels) return std::nullopt;
  return by_phases(graph, node, upsampling);
}

std::optional<Id> convolve_upsampled_part(Rewriter& graph, const Node& node) {
  const auto* convolve = node.as<Convolve>();
  const Id join = node.operands[0];
  if (convolve == nullptr || convolve->transposed || convolve->groups > 1 || !graph[join].is<Join>())
    return std::nullopt;
  const Id weight = node.operands[1];
  const Index all = graph.shape(join)[kChannel];
  const auto pays = [&](Id part) {
    const Index least = pixels(graph.shape(weight)) == 1 ? kLeastPixelsInAJoinForOneTap : kLeastPixelsInAJoin;
    return repeats_pixels(graph, graph[part]) && 3 * graph.shape(part)[kChannel] >= all &&
           source_pixels(graph, graph[part]) >= least;
  };
  const bool in_front = pays(graph.operand(join));
  if (!in_front && !pays(graph[join].operands.back())) return std::nullopt;

  std::vector<Id> rest(graph[join].operands.size());
  for (std::size_t i = 0; i < rest.size(); ++i) rest[i] = graph.bypass(join, i);
  const Id part = in_front ? rest.front() : rest.back();
  rest.erase(in_front ? rest.begin() : rest.end() - 1);
  const Index channels = graph.shape(part)[kChannel];
  Node half = node;
  half.operands = {part, graph.slice(weight, kChannel, in_front ? 0 : all - channels, channels)};
  const std::optional<Id> upsampled = upsampling_into_convolution(graph, half);
  if (!upsampled) return std::nullopt;
  half.operands = {graph.join(rest), graph.slice(weight, kChannel, in_front ? channels : 0, all - channels)};
  return graph.map(Op::kAdd, graph.improved(graph.add(half)), *upsampled);
}

}  // namespace convfuse::graph

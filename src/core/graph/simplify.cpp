#include "core/graph/simplify.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/graph/rewrites/rules.h"

namespace convfuse::graph {
namespace {

// Of those for one kind of node, the first that applies is taken.
constexpr std::array kRules = {
    // Convolve
    pad_into_convolution, upsampling_into_convolution, convolve_upsampled_part,
    // Map
    step_before_move, merge_scales_and_shifts,
    // Remap and Join
    crop_into_convolution, slice_into_remap, slice_before_join, pad_into_upsampling, flatten_join,
    // Window, Reduce and Statistic
    whole_pool_as_statistic, merge_pools, extreme_before_rising_steps, statistic_before_upsampling,
    sum_before_scale_or_shift, statistic_before_scale_or_shift, pool_before_convolution, sum_before_convolution};

// A round learns that a node has lost a reader only when it ends.
constexpr int kMostRounds = 4;

// The rules multiply parameters by sizes without checking. No graph that fits in a machine comes near these bounds.
bool is_vast(const Node& node) {
  constexpr Index kMostElements = Index{1} << 40;
  constexpr Index kLongestStep = Index{1} << 20;
  Index step = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (const auto* convolve = node.as<Convolve>())
      step = std::max({step, convolve->axes[axis].stride, convolve->axes[axis].dilation});
    if (const auto* window = node.as<Window>()) step = std::max(step, window->axes[axis].stride);
  }
  return step > kLongestStep || volume(node.shape) > kMostElements;
}

Nodes without_detachments(Nodes nodes) {
  const auto bypass = [&](Id& id) { id = nodes[id].is<Detached>() ? nodes[id].operands[0] : id; };
  for (Node& node : nodes.all) std::ranges::for_each(node.operands, bypass);
  for (Output& output : nodes.outputs) bypass(output.node);
  return nodes;
}

}  // namespace

Nodes simplified(const Nodes& nodes, Device device) {
  std::vector<Rule> rules(kRules.begin(), kRules.end());
  // A GPU would store the image all the same and read it twice, or need a launch for each part.
  if (device == Device::kCpu) rules.insert(rules.end(), {pool_before_normalization, statistic_before_join});
  Nodes result = without_detachments(nodes);
  if (std::ranges::none_of(nodes.all, is_vast)) {
    for (int round = 0; round < kMostRounds && Rewriter::rewrite(result, rules);) ++round;
  }
  return pruned(std::move(result));
}

}  // namespace convfuse::graph

#include "core/graph/layers.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/graph/builder.h"
#include "core/offers.h"

namespace convfuse::graph {
namespace {

// The operand of a Map whose convolution can take it as one more step. Of two, it is the one that is computed later.
std::optional<std::size_t> taker(const Nodes& nodes, const std::vector<int>& counts, const Node& map) {
  const std::size_t choices = is_commutative(map.as<Map>()->op) ? map.operands.size() : 1;
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < choices; ++i) {
    const Id id = map.operands[i];
    const auto* convolve = nodes[id].as<Convolve>();
    if (convolve == nullptr || counts[id] != 1 || nodes[id].shape != map.shape) continue;
    if (convolve->epilogue.size() < kMaxSteps && (!best || id > map.operands[*best])) best = i;
  }
  return best;
}

bool does_nothing(const Convolve::Axis& axis, Index size, Index kernel) {
  return size == 1 && kernel == 1 && axis.padding == 0 && axis.padding_after == 0 && axis.output_padding == 0;
}

}  // namespace

Nodes with_epilogues(const Nodes& nodes) {
  const std::vector<int> counts = uses(nodes);
  Nodes result = nodes;
  for (Node& node : result.all) {
    if (!node.is<Map>()) continue;
    const std::optional<std::size_t> which = taker(result, counts, node);
    if (!which) continue;
    Node longer = std::exchange(result.all[node.operands[*which]], {});
    Convolve::Step step{.op = node.as<Map>()->op, .epsilon = node.as<Map>()->epsilon};
    if (node.operands.size() == 2) {
      step.operand = static_cast<int>(longer.operands.size());
      longer.operands.push_back(node.operands[1 - *which]);
    }
    std::get<Convolve>(longer.what).epilogue.push_back(step);
    node = std::move(longer);
  }
  return pruned(std::move(result));
}

Problem problem_of(const Convolve& convolve, std::span<const Placed> operands, Layout output, Type output_type) {
  const Placed& input = operands[0];
  const Placed& weight = operands[1];
  int first = kDepth;
  while (first < kWidth && does_nothing(convolve.axes[first - kDepth], input.shape[first], weight.shape[first]))
    ++first;
  const auto kept = [&](const Extents& extents) {
    Dims dims(extents.begin(), extents.end());
    dims.erase(dims.begin() + kDepth, dims.begin() + first);
    return dims;
  };
  Problem problem{.input_shape = kept(input.shape),
                  .weight_shape = kept(weight.shape),
                  .transposed = convolve.transposed,
                  .groups = convolve.groups,
                  .input_strides = kept(input.strides),
                  .weight_strides = kept(weight.strides),
                  .output_layout = output,
                  .input_type = input.type,
                  .weight_type = weight.type,
                  .output_type = output_type,
                  .factor_type = convolve.factor_type};
  for (const Convolve::Axis& axis : std::span(convolve.axes).subspan(first - kDepth)) {
    problem.stride.push_back(axis.stride);
    problem.padding.push_back(axis.padding);
    problem.padding_after.push_back(axis.padding_after);
    problem.dilation.push_back(axis.dilation);
    problem.output_padding.push_back(axis.output_padding);
  }
  for (const Convolve::Step& step : convolve.epilogue) {
    problem.epilogue.push_back({.op = step.op, .epsilon = step.epsilon});
    if (step.operand < 0 || operands[step.operand].shape == Extents{}) continue;
    auto [shape, strides, type] = operands[step.operand];
    for (int axis = 0; axis < kAxes; ++axis) strides[axis] *= shape[axis] > 1 ? 1 : 0;
    problem.epilogue.back().strides = kept(strides);
    problem.epilogue.back().type = type;
  }
  return problem;
}

Offer best_offer(const Lowered& problem, const Options& options) {
  std::vector<Offer> offers = offers_to_choose_from(problem, options);
  const auto wanted = std::ranges::find_if(offers, [&](const Offer& offer) {
    return offer.candidate.refusal.empty() && is_wanted(offer.candidate, options.algorithm);
  });
  return std::move(wanted == offers.end() ? offers.front() : *wanted);
}

std::vector<Candidate> ranked_candidates(const Lowered& problem, const Options& options) {
  return candidates_of(ranked_offers(problem, options, Listing::kAll));
}

}  // namespace convfuse::graph

#include "core/graph/derivative/rules.h"

#include <algorithm>

#include "core/graph/derivative/sums.h"

namespace convfuse::graph {
namespace {

using Reading = Tape::Reading;

// The convolution in the other direction, with the same weight.
Id input_gradient(Builder& builder, Convolve convolve, const Extents& input, Id weight, Id gradient) {
  Extents shape = input;
  for (int axis = kDepth; axis < kAxes; ++axis) {
    Convolve::Axis& along = convolve.axes[axis - kDepth];
    if (convolve.transposed) {
      const Index spare = std::max<Index>(along.output_padding - along.padding_after, 0);
      along.padding_after = std::max<Index>(along.padding_after - along.output_padding, 0);
      along.output_padding = 0;
      shape[axis] += spare / along.stride;
    } else {
      const Index span = (builder.shape(weight)[axis] - 1) * along.dilation + 1;
      along.output_padding = (input[axis] + along.padding + along.padding_after - span) % along.stride;
    }
  }
  convolve.transposed = !convolve.transposed;
  convolve.factor_type = Type::kFloat32;
  return builder.remap({}, builder.add({convolve, shape, {gradient, weight}}), input);
}

void pass_through_convolution(Tape& tape, Id node, Id lazy) {
  const Forward& forward = tape.forward();
  Builder& builder = tape.builder();
  const Convolve& convolve = *forward[node].as<Convolve>();
  const Id input = forward[node].operands[0];
  const Id weight = forward[node].operands[1];
  const Id gradient = expanded(builder, lazy, forward[node].shape);
  // PyTorch holds both, whichever it needs.
  for (const Id operand : {input, weight}) {
    if (forward.is_callers(operand)) tape.read(operand, Reading::kHeld);
  }
  if (tape.wants(input))
    tape.add(input,
             input_gradient(builder, convolve, forward[input].shape, tape.read(weight, Reading::kHeld), gradient));
  if (!tape.wants(weight)) return;
  const auto correlate = [&tape, &convolve, input, weight, gradient] {
    const Id read = tape.read(input, Reading::kHeld);
    tape.add(weight, tape.builder().add({WeightGradient{convolve}, tape.forward()[weight].shape, {read, gradient}}));
  };
  // An input that is computed again can then share the pass that takes the gradient through its own steps.
  if (forward[weight].is<Given>()) {
    tape.defer(correlate);
  } else {
    correlate();
  }
}

// Ties share the gradient evenly. `fold(how, value)` reduces a value as the node does.
template <typename Folding>
Id gradient_of_extreme(Tape& tape, Id input, Fold how, Id gradient, Folding fold) {
  Builder& builder = tape.builder();
  const Id values = tape.read(input, Reading::kExactly);
  const Id extreme = fold(how, values);
  const bool highest = how == Fold::kMaximum;
  const Id ties = builder.slope(Slope::Kind::kAtLeast,
                                {builder.constant(1), highest ? values : extreme, highest ? extreme : values});
  return builder.map(Op::kMultiply, ties, builder.map(Op::kDivide, gradient, fold(Fold::kSum, ties)));
}

Id gradient_of_reduction(Tape& tape, const Node& node, Id gradient) {
  const auto [how, axis] = *node.as<Reduce>();
  if (how == Fold::kSum) return gradient;
  return gradient_of_extreme(tape, node.operands[0], how, gradient, [&, axis = axis](Fold fold, Id value) {
    return tape.builder().reduce(fold, value, axis);
  });
}

Id gradient_of_statistic(Tape& tape, Id id, Id gradient) {
  Builder& builder = tape.builder();
  const Node& node = tape.forward()[id];
  const Statistic& statistic = *node.as<Statistic>();
  const Id input = node.operands[0];
  const Extents& shape = tape.forward()[input].shape;
  const Index channels = node.shape[kChannel];
  // Each channel of a group has a copy of its result.
  if (channels > 1 && statistic.group_channels > 1)
    gradient =
        builder.statistic({Fold::kSum, statistic.group_channels}, expanded(builder, gradient, node.shape), channels);
  const auto count =
      static_cast<double>((statistic.over_batch ? shape[kBatch] : 1) * statistic.group_channels * pixels(shape));
  switch (statistic.fold) {
    case Fold::kSum:
      return gradient;
    case Fold::kMean:
      return scaled(builder, gradient, 1 / count);
    case Fold::kVariance: {
      const Id values = tape.read(input, Reading::kHeld);
      const Id mean = tape.read(tape.forward().mean_for(id), Reading::kAsItWas);
      return builder.map(Op::kMultiply, builder.map(Op::kSubtract, values, mean), scaled(builder, gradient, 2 / count));
    }
    default:
      return gradient_of_extreme(tape, input, statistic.fold, gradient, [&](Fold fold, Id value) {
        return builder.statistic({fold, statistic.group_channels, statistic.over_batch}, value, channels);
      });
  }
}

}  // namespace

// Two sums over the image give all but the input's own term. They are taken about the mean, so that nothing cancels.
void pass_through_normalization(Tape& tape, const Graph::State::Normalization& normalization, Id gradient) {
  const Forward& forward = tape.forward();
  Builder& builder = tape.builder();
  const Id input = normalization.input;
  const Norm& norm = normalization.norm;
  const Extents& whole = forward[input].shape;
  Extents common = forward[norm.variance].shape;  // over whose elements the factors are constant
  for (const std::optional<Id> each : {norm.mean, norm.weight}) {
    for (int axis = 0; each && axis < kAxes; ++axis) common[axis] = std::max(common[axis], forward[*each].shape[axis]);
  }
  const auto small = [&](Id node) {
    return tape.read(node, forward[node].is<Given>() ? Reading::kHeld : Reading::kAsItWas);
  };
  const auto times = [&](Id a, Id b) { return builder.map(Op::kMultiply, a, b); };
  const auto over_deviation = [&](Id value) {
    return builder.map(Op::kDivideByDeviation, value, small(norm.variance), norm.epsilon);
  };
  const auto scale = [&] { return over_deviation(norm.weight ? small(*norm.weight) : builder.constant(1)); };
  const auto sum = [&] { return summed(builder, gradient, whole, common); };
  const auto moment = [&] {
    const Id values = tape.read(input, Reading::kHeld);
    const Id centred = norm.mean ? builder.map(Op::kSubtract, values, small(*norm.mean)) : values;
    return summed(builder, times(gradient, centred), whole, common);
  };
  const auto pass = [&](std::optional<Id> node, auto term) {
    if (node && tape.wants(*node)) tape.add(*node, summed(builder, term(), common, forward[*node].shape));
  };

  pass(norm.mean, [&] { return scaled(builder, times(sum(), scale()), -1); });
  pass(norm.variance, [&] { return scaled(builder, over_deviation(over_deviation(times(moment(), scale()))), -0.5); });
  pass(norm.weight, [&] { return over_deviation(moment()); });
  if (norm.bias && tape.wants(*norm.bias)) {
    const Extents& shape = forward[*norm.bias].shape;
    const bool fits = std::ranges::equal(shape, common, std::less_equal());
    tape.add(*norm.bias, fits ? summed(builder, sum(), common, shape) : summed(builder, gradient, whole, shape));
  }
  if (tape.wants(input)) tape.add(input, times(gradient, scale()));
}

void pass_back(Tape& tape, Id id, Id gradient) {
  const Node& node = tape.forward()[id];
  if (const auto* normalization = tape.forward().normalization_ending_in(id)) {
    pass_through_normalization(tape, *normalization, gradient);
  } else if (node.is<Map>()) {
    pass_through_map(tape, id, gradient);
  } else if (node.is<Convolve>()) {
    pass_through_convolution(tape, id, gradient);
  } else if (node.is<Reduce>()) {
    tape.add(node.operands[0], gradient_of_reduction(tape, node, gradient));
  } else if (node.is<Statistic>()) {
    tape.add(node.operands[0], gradient_of_statistic(tape, id, gradient));
  } else {
    pass_through_move(tape, id, gradient);
  }
}

}  // namespace convfuse::graph

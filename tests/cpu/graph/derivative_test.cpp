// The gradients of seeded random graphs against differences of the float64 reference, with every tensor under guard.
#include "core/graph/derivative/derivative.h"

#include <gtest/gtest.h>

#include <memory>
#include <numeric>

#include "graph/drawn_rates.h"
#include "graph/grower.h"

namespace convfuse::testing {
namespace {

using graph::Extents;

constexpr double kStep = 1e-7;
constexpr std::size_t kFirstCotangent = 1000;  // as a tensor's number in Nudge::direction

Dims dims_of(const Extents& extents) { return {extents.begin(), extents.end()}; }

// Calls `visit(number in row-major order, offset)` for each element.
template <typename Visit>
void for_each_element(const Extents& shape, const Extents& strides, Visit visit) {
  std::size_t number = 0;
  for_each_index(dims_of(shape), [&](const Dims& index) { visit(number++, offset_of(index, dims_of(strides))); });
}

// The tensors of one forward and one backward pass, by their places. A spent one is unmapped.
class Tensors {
 public:
  explicit Tensors(const std::vector<Operand>& inputs) : operands_(inputs), memory_(inputs.size()) {}

  float* add(Index floats) {
    memory_.push_back(std::make_unique<Guarded<float>>(floats, memory_.size() % 3 == 0));
    operands_.push_back({.data = memory_.back()->data()});
    return memory_.back()->data();
  }
  void spend(int place) { memory_[place].reset(); }

  void run(const graph::Routine& routine) const {
    std::vector<Operand> inputs;
    std::vector<float*> outputs;
    for (const int place : routine.inputs()) inputs.push_back(operands_[place]);
    for (const int place : routine.outputs()) outputs.push_back(memory_[place]->data());
    routine.run(inputs, outputs, Guarded<std::byte>(routine.workspace_bytes(), false).data());
  }

 private:
  std::vector<Operand> operands_;
  std::vector<std::unique_ptr<Guarded<float>>> memory_;
};

// Of the loss, along the nudge.
struct Slope {
  double sum = 0;
  double squares = 0;  // of its terms
};

// All gradients are wanted in the forward pass, and then only those of the inputs that move are asked for.
Slope computed_slope(const Twin& twin, const Nudge& nudge, const Options& options, Draw& draw) {
  const graph::Nodes& nodes = twin.graph().state().builder.nodes();
  const auto some_strides = [&](const Extents& shape) {
    return graph::dense(shape, draw.one_in(2) ? Layout::kChannelsFirst : Layout::kChannelsLast);
  };
  std::vector<int> wanted;
  std::vector<graph::Asked> asked;
  std::vector<Extents> shapes;
  for (const graph::Node& node : nodes.all) {
    if (!node.is<graph::Given>()) continue;
    wanted.push_back(node.as<graph::Given>()->argument);
    if (!nudge.moves(wanted.back())) continue;
    asked.push_back({wanted.back(), some_strides(node.shape)});
    shapes.push_back(node.shape);
  }
  const graph::Derivative derivative(twin.graph(), wanted, options);
  Tensors pool(twin.inputs());
  for (const graph::Output& output : nodes.outputs) {
    Index last = 0;
    for (int axis = 0; axis < graph::kAxes; ++axis) last += (nodes[output.node].shape[axis] - 1) * output.strides[axis];
    pool.add(last + 1);
  }
  for (const Index floats : derivative.saved_floats()) pool.add(floats);
  pool.run(*derivative.forward());

  std::vector<std::optional<Extents>> arriving;
  for (const graph::Output& output : nodes.outputs) {
    const Extents& shape = nodes[output.node].shape;
    const Extents strides = some_strides(shape);
    float* const data = pool.add(graph::volume(shape));
    for_each_element(shape, strides, [&](std::size_t number, Index offset) {
      data[offset] = Nudge::direction(kFirstCotangent + arriving.size(), number);
    });
    arriving.emplace_back(strides);
  }
  std::vector<const float*> gradients(shapes.size());
  std::ranges::transform(shapes, gradients.begin(),
                         [&](const Extents& shape) { return pool.add(graph::volume(shape)); });
  const graph::Backward backward = derivative.backward(arriving, asked);
  for (const Index floats : backward.carried_floats) pool.add(floats);
  for (const graph::Backward::Part& part : backward.parts) {
    pool.run(*part.routine);
    for (const int place : part.spent) pool.spend(place);
  }

  Slope slope;
  for (std::size_t i = 0; i < asked.size(); ++i) {
    if (!backward.found[i]) continue;
    for_each_element(shapes[i], asked[i].strides, [&](std::size_t number, Index offset) {
      const double term = double{gradients[i][offset]} * Nudge::direction(asked[i].argument, number);
      slope = {slope.sum + term, slope.squares + term * term};
    });
  }
  return slope;
}

// Of the reference's loss.
double difference(const Twin& from, const Twin& to, double step) {
  double sum = 0;
  for (std::size_t output = 0; output < from.graph().state().builder.nodes().outputs.size(); ++output) {
    const std::vector<Bounded>& before = from.exact_output(output).values;
    const std::vector<Bounded>& after = to.exact_output(output).values;
    for (std::size_t i = 0; i < before.size(); ++i)
      sum += (after[i].value - before[i].value) * Nudge::direction(kFirstCotangent + output, i);
  }
  return sum / step;
}

// `build(twin)` makes the same graph each time. Returns false if the reference is too blunt, or at a corner.
template <typename Build>
bool check_gradients(unsigned seed, Build build, double least_sharpness = 0.999) {
  Draw draw(seed);
  Nudge nudge{kStep, draw.one_in(2) ? ~0U : static_cast<std::uint32_t>(draw.between(0, ~0U))};
  Twin twin(seed);
  Twin above(seed, nudge);
  Twin below(seed, {-kStep, nudge.inputs});
  for (Twin* each : {&twin, &above, &below}) build(*each);
  const double ahead = difference(twin, above, kStep);
  const double behind = difference(below, twin, kStep);
  const bool smooth = twin.sharpness() >= least_sharpness && std::abs(ahead - behind) < 1e-4 * (std::abs(ahead) + 1);
  const DrawnRates rates(draw);
  for (const std::string& instruction_set : instruction_sets()) {
    const Options options{.threads = static_cast<int>(draw.between(1, 3)), .instruction_set = instruction_set};
    const Slope slope = computed_slope(twin, nudge, options, draw);
    // As in PyTorch, a NaN that reaches no output still makes the gradient NaN.
    if (!smooth || (std::isnan(slope.sum) && twin.has_unusual_values())) continue;
    EXPECT_NEAR(slope.sum, (ahead + behind) / 2, 1e-3 * (std::sqrt(slope.squares) + 1))
        << "seed " << seed << " on " << instruction_set << twin.calls();
  }
  return smooth;
}

TEST(RandomGraphs, HaveTheGradientsOfTheirReference) {
  unsigned compared = 0;
  const auto count = static_cast<unsigned>(problem_count());
  for (unsigned seed = 2'000'000; seed < 2'000'000 + count; ++seed) {
    compared += check_gradients(seed, [&](Twin& twin) {
      Draw draw(seed);
      Grower(twin, draw, false).grow();
    });
  }
  EXPECT_GT(compared, count / 2);
}

// Its saved tensors are large enough to be cut into parts, and a skip connection passes over several of those.
// It is too deep for the reference's bounds on rounding, and with norms those even hide the values.
Value deep_network(Twin& twin, bool with_norms) {
  const auto layer = [&](Value x) {
    const Value y = twin.convolve(x, twin.weight({8, twin.shape(x)[1], 1}));
    if (!with_norms) return twin.apply(Op::kSilu, twin.apply(Op::kAdd, y, twin.by_channel(y)));
    const Value mean = twin.reduce(Fold::kMean, y, {0, 2});
    const Value variance = twin.reduce(Fold::kVariance, y, {0, 2});
    return twin.apply(Op::kSilu, twin.normalize(y, mean, variance, 1e-5, twin.by_channel(y), twin.by_channel(y)));
  };
  const Value first = layer(twin.input({2, 3, 2100}));
  const Value second = layer(first);
  const Value third = layer(twin.join({first, second}));
  return twin.apply(Op::kAdd, layer(layer(twin.join({first, second, third}))), first);
}

TEST(Derivative, SavesOnlyTheConvolutionsAndFreesThemPartByPart) {
  Twin twin;
  twin.output(deep_network(twin, true));
  const graph::Derivative derivative(twin.graph(), {1}, {});
  const std::vector<Index>& saved = derivative.saved_floats();
  EXPECT_GT(saved.size(), 1);
  EXPECT_EQ(std::accumulate(saved.begin(), saved.end(), Index{0}) / (2 * 8 * 2100), 5);
}

TEST(Derivative, CarriesGradientsFromPartToPart) {
  const auto build = [](Twin& twin) { twin.output(deep_network(twin, false)); };
  for (unsigned seed = 1; seed <= 3; ++seed) EXPECT_TRUE(check_gradients(seed, build, 0));
}

TEST(Derivative, WhatTheOnlyWindowOfAnAxisLeavesOutGetsNoGradient) {
  for (const bool maximum : {false, true}) {
    EXPECT_TRUE(check_gradients(0, [&](Twin& twin) {
      const Pool pool{.maximum = maximum, .window = {3, 1}, .stride = {2, 4}, .padding = {1, 0}};
      twin.output(twin.pool(twin.input({2, 3, 5, 3}), pool));
    }));
  }
}

}  // namespace
}  // namespace convfuse::testing

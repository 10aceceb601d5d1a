// What each rewrite makes of a graph, where it holds back, and that the results stay right.
#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "graph/grower.h"

namespace convfuse::testing {
namespace {

using graph::Node;

std::string kind_of(const Node& node) {
  constexpr std::array kKinds = {"Given",  "Number",    "Convolve", "Map",   "Window",
                                 "Reduce", "Statistic", "Join",     "Remap", "Shuffle"};
  if (const auto* map = node.as<graph::Map>()) return std::string(name_of(map->op));
  return node.is<graph::Convolve>() && node.as<graph::Convolve>()->transposed ? "Transposed"
                                                                              : kKinds.at(node.what.index());
}

// Makes `y` an output, and checks the graph. Returns the nodes that lead to it by their first operands.
std::string path(Twin& twin, Value y) {
  twin.output(y);
  EXPECT_EQ(twin.check(), "");
  const graph::Nodes nodes = twin.simplified();
  std::string kinds;
  for (graph::Id id = nodes.outputs.back().node; !nodes[id].operands.empty(); id = nodes[id].operands[0])
    kinds.insert(0, kind_of(nodes[id]) + (kinds.empty() ? "" : " "));
  return kinds;
}

// A convolution with a kernel of `size` on each axis, and its bias.
Value layer(Twin& twin, Value x, int64_t channels, int64_t size, const Convolution& convolution = {}) {
  Dims shape(twin.shape(x).size(), size);
  shape[convolution.transposed ? 0 : 1] = twin.shape(x)[1];
  shape[convolution.transposed ? 1 : 0] = channels;
  const Value y = twin.convolve(x, twin.weight(shape, {.frozen = true}), convolution);
  return twin.apply(Op::kAdd, y, twin.by_channel(y));
}

Value norm(Twin& twin, Value x, const Dims& axes, int64_t groups = 1) {
  const Value mean = twin.reduce(Fold::kMean, x, axes, groups);
  const Value variance = twin.reduce(Fold::kVariance, x, axes, groups);
  const Value weight = twin.by_channel(x);
  return twin.normalize(x, mean, variance, 1e-5, weight, twin.by_channel(x));
}

// How many different images the graph takes statistics of.
std::size_t measured_images(const Twin& twin) {
  const graph::Nodes nodes = twin.simplified();
  std::set<graph::Id> images;
  for (const Node& node : nodes.all) {
    if (node.is<graph::Statistic>() && graph::pixels(nodes[node.operands[0]].shape) > 1)
      images.insert(node.operands[0]);
  }
  return images.size();
}

class Rewrites : public ::testing::Test {
 protected:
  Twin twin;
  Value x = twin.input({2, 8, 12, 16}, {.strays = {NAN}});
};

TEST_F(Rewrites, DropWhatNoOutputNeedsAndShareWhatIsEqual) {
  layer(twin, x, 4, 3);
  twin.output(twin.apply(Op::kTanh, x));
  twin.output(twin.apply(Op::kTanh, twin.apply(Op::kDivide, x, twin.constant(1))));
  EXPECT_EQ(twin.simplified().count(), 2);
}

TEST_F(Rewrites, KeepTheTwoZerosApart) {
  for (const float zero : {0.0F, -0.0F})
    twin.output(twin.apply(Op::kDivide, twin.input({1, 1, 1}, {.values = {1}}), twin.constant(zero)));
  EXPECT_EQ(twin.run(), (std::vector<std::vector<float>>{{INFINITY}, {-INFINITY}}));
}

TEST_F(Rewrites, MakeCommonPowersCheap) {
  const auto power = [&](float exponent) { return path(twin, twin.apply(Op::kPower, x, twin.constant(exponent))); };
  EXPECT_EQ(power(1), "");
  EXPECT_EQ(power(2), "Square");
  EXPECT_EQ(power(3), "Square Multiply");
  EXPECT_EQ(power(0.5F), "Sqrt");
  EXPECT_EQ(power(-0.5F), "Rsqrt");
  EXPECT_EQ(power(-1), "Reciprocal");
  EXPECT_EQ(power(-2), "Square Reciprocal");
  EXPECT_EQ(power(2.5F), "Power");
}

TEST_F(Rewrites, NormalizeInTwoSteps) {
  EXPECT_EQ(path(twin, norm(twin, x, {1, 2, 3}, 4)), "Multiply Add");
  EXPECT_EQ(path(twin, norm(twin, x, {1})), "Subtract Multiply Multiply Add");
}

TEST_F(Rewrites, PadInTheConvolution) {
  const Value padded = twin.pad(twin.pad(x, {1, 0}, {0, 2}), {0, 1}, {1, 0});
  EXPECT_EQ(path(twin, layer(twin, padded, 4, 3, {.stride = {2, 1}, .padding = {1, 0}})), "Convolve Add");
  EXPECT_EQ(path(twin, layer(twin, padded, 4, 3, {.transposed = true, .padding = {1, 2}})), "Transposed Add");
  EXPECT_EQ(path(twin, layer(twin, padded, 4, 3, {.transposed = true})), "Remap Remap Transposed Add");
  EXPECT_EQ(path(twin, layer(twin, twin.pad(x, {1, 1}, {1, 1}, Border::kReflect), 4, 3)), "Remap Convolve Add");
}

TEST_F(Rewrites, CropInTheConvolution) {
  const Value residual = twin.input({2, 4, 14, 18});
  const Value sum = twin.apply(Op::kAdd, layer(twin, x, 4, 3, {.padding = {2, 2}}), residual);
  EXPECT_EQ(path(twin, twin.slice(twin.slice(sum, 3, 0, 16), 2, 1, 12)), "Convolve Add Add");
  EXPECT_EQ(path(twin, twin.slice(layer(twin, x, 4, 4, {.transposed = true, .stride = {2, 2}}), 3, 5, 20)),
            "Transposed Add");
  // With no padding to take it from, the steps behind the crop go first.
  EXPECT_EQ(path(twin, twin.apply(Op::kRelu, twin.slice(layer(twin, x, 4, 3), 3, 1, 13))), "Convolve Add Relu Remap");
  const Value shared = layer(twin, x, 4, 3, {.padding = {2, 2}});
  twin.output(shared);
  EXPECT_EQ(path(twin, twin.slice(shared, 3, 0, 16)), "Convolve Add Remap");
}

TEST_F(Rewrites, UndoJoinsAndSlices) {
  const Value other = twin.apply(Op::kAbs, x);
  const Value nested = twin.join({twin.join({other, x}), other});
  EXPECT_EQ(path(twin, nested), "Abs Join");
  EXPECT_EQ(path(twin, twin.slice(nested, 1, 16, 8)), "Abs");
  EXPECT_EQ(path(twin, twin.slice(twin.join({other, x}), 1, 1, 5, 3)), "Abs Remap Join");
  EXPECT_EQ(path(twin, twin.join({twin.slice(x, 1, 0, 3), twin.slice(x, 1, 3, 5)})), "");
  EXPECT_EQ(path(twin, twin.join({twin.slice(x, 1, 3, 5), twin.slice(x, 1, 0, 3)})), "Remap Join");
}

TEST_F(Rewrites, StepBeforeAMoveButNotIntoABorder) {
  EXPECT_EQ(path(twin, twin.apply(Op::kSilu, twin.shuffle(layer(twin, x, 8, 1), {2, 2}))), "Convolve Add Silu Shuffle");
  const Value shuffled = twin.shuffle(layer(twin, x, 8, 1), {2, 2});
  EXPECT_EQ(path(twin, twin.apply(Op::kAdd, shuffled, twin.by_channel(shuffled))), "Convolve Add Shuffle Add");
  EXPECT_EQ(path(twin, twin.apply(Op::kAdd, twin.upsample(x, {2, 3}), twin.by_channel(x))), "Add Remap");
  EXPECT_EQ(path(twin, twin.apply(Op::kSigmoid, twin.pad(x, {1, 1}, {1, 1}))), "Remap Sigmoid");
}

TEST_F(Rewrites, UpsampleLast) {
  EXPECT_EQ(path(twin, twin.apply(Op::kRelu, layer(twin, twin.upsample(x, {2, 2}), 4, 1))), "Convolve Add Relu Remap");
  EXPECT_EQ(path(twin, norm(twin, twin.upsample(x, {3, 1}), {1, 2, 3}, 2)), "Multiply Add Remap");
}

TEST_F(Rewrites, UpsampleByPhasesIfTheImageIsLarge) {
  const Value large = twin.input({1, 2, 48, 48});
  EXPECT_EQ(path(twin, layer(twin, twin.upsample(large, {2, 2}), 2, 3, {.padding = {1, 1}})), "Transposed Add");
  const Value reflected = twin.pad(twin.upsample(large, {2, 2}), {1, 1}, {1, 1}, Border::kReflect);
  EXPECT_EQ(path(twin, layer(twin, reflected, 1, 3)), "Remap Transposed Add");
  EXPECT_EQ(path(twin, layer(twin, twin.upsample(x, {2, 2}), 2, 3)), "Remap Convolve Add");
}

TEST_F(Rewrites, ConvolveTheUpsampledPartOfAJoinByItself) {
  const auto joins = [&](const Dims& shape, int64_t size, bool in_front) {
    const Value upsampled = twin.upsample(twin.input(shape), {2});
    const Value skip = twin.input({1, 3, 2 * shape[2]});
    twin.output(layer(twin, in_front ? twin.join({upsampled, skip}) : twin.join({skip, upsampled}), 3, size,
                      {.padding = {size / 2}}));
    return std::ranges::count_if(twin.simplified().all, &Node::is<graph::Join>);
  };
  for (const bool in_front : {false, true}) {
    EXPECT_EQ(joins({1, 2, 256}, 1, in_front), 0);
    EXPECT_EQ(joins({1, 2, 4096}, 3, in_front), 0);
  }
  EXPECT_EQ(joins({1, 2, 256}, 3, true), 1);
  EXPECT_EQ(GraphPlan(twin.graph()).choices().size(), 5);
  EXPECT_EQ(twin.check(), "");
}

TEST_F(Rewrites, MergeScalesAndShiftsThatNoConvolutionTakes) {
  const auto run = [&](Value y) {
    for (const Op op : {Op::kMultiply, Op::kSubtract, Op::kMultiply, Op::kAdd})
      y = twin.apply(op, y, twin.by_channel(y));
    return twin.apply(Op::kDivide, y, twin.constant(3));
  };
  EXPECT_EQ(path(twin, run(x)), "Multiply Add");
  EXPECT_EQ(path(twin, run(layer(twin, x, 4, 1))), "Convolve Add Multiply Subtract Multiply Add Divide");
}

TEST_F(Rewrites, TakeALargeMeanOffFirst) {
  const Value near_a_million = twin.input({1, 2, 8, 8}, {.mean = 1e6F});
  const auto centred = [&] { return twin.apply(Op::kSubtract, near_a_million, twin.number(1e6F)); };
  EXPECT_EQ(path(twin, twin.apply(Op::kMultiply, centred(), twin.number(0.3F))), "Subtract Multiply");
  EXPECT_EQ(path(twin, twin.pool(centred(), {.maximum = false, .window = {3, 3}})), "Subtract Window");
  EXPECT_EQ(path(twin, twin.reduce(Fold::kMean, centred(), {2, 3})), "Subtract Statistic");
}

TEST_F(Rewrites, AverageBeforeScalesAndShifts) {
  const Pool halves{.maximum = false, .window = {2, 2}};
  const Value y = layer(twin, twin.input({2, 3, 14, 14}), 8, 3);
  EXPECT_EQ(path(twin, twin.pool(twin.pool(norm(twin, y, {0, 2, 3}), halves), halves)),
            "Convolve Add Window Multiply Add");
  EXPECT_EQ(path(twin, twin.reduce(Fold::kMean, norm(twin, y, {1, 2, 3}, 4), {1, 2, 3})),
            "Convolve Add Statistic Multiply Add Statistic");
  // The zeros that a window counts get no shift.
  const Pool padded{.maximum = false, .window = {3, 3}, .padding = {1, 1}};
  EXPECT_EQ(path(twin, twin.pool(norm(twin, y, {2, 3}), padded)), "Convolve Add Multiply Add Window");
}

TEST_F(Rewrites, MeasureAnImageOnce) {
  const Value y = norm(twin, twin.input({2, 8, 6, 6}, {.mean = 20}), {0, 2, 3});
  EXPECT_EQ(path(twin, twin.apply(Op::kSubtract, y, twin.reduce(Fold::kMean, y, {2, 3}))), "Multiply Add");
  EXPECT_EQ(measured_images(twin), 1);
  EXPECT_EQ(path(twin, norm(twin, norm(twin, x, {2, 3}), {1, 2, 3}, 2)), "Multiply Add");
  EXPECT_EQ(measured_images(twin), 2);
}

TEST_F(Rewrites, MergePools) {
  EXPECT_EQ(path(twin, twin.pool(twin.pool(x, {.window = {2, 3}}), {.window = {2, 2}})), "Window");
  EXPECT_EQ(path(twin, twin.pool(twin.pool(x, {.window = {5, 5}, .ceil_mode = true}), {.window = {1, 2}})),
            "Window Window");
  EXPECT_EQ(path(twin, twin.pool(twin.pool(x, {.window = {2, 2}}), {.maximum = false, .window = {2, 2}})),
            "Window Window");
  EXPECT_EQ(path(twin, twin.pool(x, {.maximum = false, .window = {12, 16}})), "Statistic");
}

TEST_F(Rewrites, PoolBeforeATanh) {
  const auto pooled = [&](Op op, float factor) {
    const Value scaled = twin.apply(Op::kMultiply, twin.apply(op, x), twin.constant(factor));
    return twin.pool(twin.apply(Op::kAdd, scaled, twin.by_channel(x)), {.window = {2, 2}});
  };
  EXPECT_EQ(path(twin, pooled(Op::kTanh, 2)), "Window Tanh Multiply Add");
  EXPECT_EQ(path(twin, pooled(Op::kSigmoid, -2)), "Sigmoid Multiply Add Window");
  EXPECT_EQ(path(twin, pooled(Op::kSilu, 2)), "Silu Multiply Add Window");
}

TEST_F(Rewrites, PoolBeforeTheStatisticsAreKnown) {
  const Value y = twin.apply(Op::kRelu, norm(twin, x, {1, 2, 3}, 4));
  const Value either_sign = twin.by_channel(y, {.mean = 0});
  EXPECT_EQ(path(twin, twin.pool(twin.apply(Op::kMultiply, norm(twin, x, {2, 3}), either_sign), {.window = {4, 4}})),
            "Window Multiply Maximum Add");
  EXPECT_EQ(path(twin, twin.pool(y, {.window = {3, 5}, .padding = {1, 1}})), "Window Multiply Maximum Add Relu");
}

TEST_F(Rewrites, AverageBeforeAConvolution) {
  const Pool halves{.maximum = false, .window = {2, 2}};
  const Pool quarters{.maximum = false, .window = {4, 4}};
  const Convolution doubling{.transposed = true, .stride = {2, 2}, .padding = {1, 1}};
  const Value image = twin.input({2, 4, 40, 40}, {.strays = {NAN}});
  EXPECT_EQ(path(twin, twin.pool(layer(twin, x, 16, 1), halves)), "Window Convolve Add");
  EXPECT_EQ(path(twin, twin.pool(layer(twin, image, 32, 3), quarters)), "Window Convolve Add");
  EXPECT_EQ(path(twin, twin.pool(layer(twin, twin.input({4, 1, 40, 40}), 2, 3, doubling), halves)), "Transposed Add");
  EXPECT_EQ(path(twin, twin.reduce(Fold::kMean, layer(twin, x, 8, 3, {.transposed = true}), {2, 3})),
            "Statistic Transposed Statistic Divide Add");
  EXPECT_EQ(path(twin, twin.pool(layer(twin, x, 1, 3), halves)), "Convolve Window Add");
}

TEST_F(Rewrites, LeaveNoPackedWeightWhoseConvolutionHasChanged) {
  twin.output(twin.pool(layer(twin, twin.input({2, 4, 40, 40}), 32, 3), {.maximum = false, .window = {4, 4}}));
  EXPECT_TRUE(GraphPlan(twin.graph()).packed_weights().empty());
}

// Draws a convolution of any kind between `before` and `after`, on an image that is large enough for them to trade
// places. Returns how often that left fewer products.
template <typename Before, typename After>
int sweep(unsigned first_seed, int64_t channels, Before before, After after) {
  int rewritten = 0;
  for (unsigned seed = first_seed; seed < first_seed + std::max(problem_count() / 4, 25U); ++seed) {
    Draw draw(seed);
    Twin twin(seed);
    Grower grower(twin, draw, seed % 3 == 0);
    const std::array shapes = {Dims{1, 2, 1030}, Dims{2, 1, 22, 24}, Dims{1, 1, 10, 10, 11}};
    const Value x = before(twin, draw, grower, grower.image(shapes[draw.between(0, 2)]));
    Convolution convolution{.transposed = channels > 1 && draw.one_in(2), .padding = grower.spatial(x, {0, 1, 1, 2})};
    if (convolution.transposed || draw.one_in(8)) convolution.stride = grower.spatial(x, {1, 2, 2});
    if (draw.one_in(4)) convolution.dilation = grower.spatial(x, {1, 2});
    if (draw.one_in(4)) convolution.padding_after = grower.spatial(x, {0, 1, 2});
    if (convolution.transposed && draw.one_in(2)) {
      for (const int64_t stride : convolution.stride) convolution.output_padding.push_back(stride - 1);
    }
    Dims shape = convolution.transposed ? Dims{twin.shape(x)[1], channels} : Dims{channels, twin.shape(x)[1]};
    for (const int64_t size : grower.spatial(x, {1, 2, 3, 3, 3, 4})) shape.push_back(size);
    const Value y = twin.convolve(x, twin.weight(shape, {.strides = draw.strides(shape)}), convolution);
    grower.output(after(twin, draw, grower, y));
    EXPECT_EQ(twin.check(draw.options()), "") << "seed " << seed;
    for (const Node& node : twin.simplified().all) {
      const auto* found = node.as<graph::Convolve>();
      rewritten += found != nullptr &&
                   (found->transposed != convolution.transposed || graph::volume(node.shape) < count_of(twin.shape(y)));
    }
  }
  return rewritten;
}

Value as_it_is(Twin& /*twin*/, Draw& /*draw*/, Grower& /*grower*/, Value x) { return x; }

TEST(RandomRewrites, UpsamplingByPhases) {
  const auto upsampled = [](Twin& twin, Draw& draw, Grower& grower, Value x) {
    x = twin.upsample(x, grower.spatial(x, {1, 2, 2, 3}));
    if (draw.one_in(4)) x = twin.slice(x, 2, 1, twin.shape(x)[2] - 2);
    const auto border = static_cast<Border>(draw.between(0, 3));
    return draw.one_in(2) ? x : twin.pad(x, grower.spatial(x, {0, 1, 1, 3}), grower.spatial(x, {0, 1}), border);
  };
  EXPECT_GT(sweep(2'000'000, 1, upsampled, as_it_is), 0);
}

TEST(RandomRewrites, PoolsOfAConvolution) {
  const auto pooled = [](Twin& twin, Draw& draw, Grower& grower, Value y) {
    Pool pool{.maximum = false, .window = grower.spatial(y, {1, 2, 2, 3, 4}), .divisor = draw.among({0, 0, 5})};
    if (draw.one_in(3)) pool.stride = grower.spatial(y, {1, 2, 2, 4});
    return twin.pool(y, pool);
  };
  EXPECT_GT(sweep(3'000'000, 6, as_it_is, pooled), 0);
}

TEST(RandomRewrites, SumsOfAConvolution) {
  const auto summed = [](Twin& twin, Draw& draw, Grower& /*grower*/, Value y) {
    Dims axes = {std::ssize(twin.shape(y)) - 1};
    for (int64_t axis = 1; axis < axes[0]; ++axis) {
      if (draw.one_in(2)) axes.push_back(axis);
    }
    return twin.reduce(draw.one_in(2) ? Fold::kSum : Fold::kMean, y, axes);
  };
  EXPECT_GT(sweep(4'000'000, 6, as_it_is, summed), 0);
}

}  // namespace
}  // namespace convfuse::testing

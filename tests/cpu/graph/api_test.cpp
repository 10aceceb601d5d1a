// Graph and GraphPlan: what they refuse, their edge cases, and the parts that the back ends share.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "core/graph/arena.h"
#include "core/graph/layers.h"
#include "draw.h"
#include "graph/twin.h"

namespace convfuse::testing {
namespace {

constexpr int64_t kHuge = int64_t{1} << 40;

using Results = std::vector<std::vector<float>>;

class GraphRefusals : public ::testing::Test {
 protected:
  Graph graph;
  Value x = graph.input({2, 6, 8, 9});
  Value number = graph.number();
};

// The message must begin with the words.
#define EXPECT_REFUSAL(call, words) EXPECT_EQ(refusal([&] { call; }).substr(0, sizeof(words) - 1), words)

TEST_F(GraphRefusals, NameABadTensor) {
  EXPECT_REFUSAL(graph.input({2, 6}), "shape is [2, 6]");
  EXPECT_REFUSAL(graph.input({0, 6, 4}), "shape[0] is 0, but must be at least 1");
  EXPECT_REFUSAL(graph.input({kHuge, kHuge, 1}), "the size of shape");
  EXPECT_REFUSAL(graph.input({2, 6, 4}, {1, 1}), "strides is [1, 1], but must have 3");
  EXPECT_REFUSAL(graph.input({2, 6, 4}, {1, -1, 1}), "strides[1] is -1");
  EXPECT_REFUSAL(graph.input({kHuge, 1, 1}, {kHuge, 1, 1}), "the extent of strides");
  EXPECT_REFUSAL(graph.apply(Op::kRelu, {}), "y has the index -1");
  EXPECT_REFUSAL((void)graph.shape({2}), "value has the index 2");
  EXPECT_REFUSAL(graph.output(number), "value is a number");
  EXPECT_REFUSAL(graph.output(x, {432, 72, 8, 1}), "strides is [432, 72, 8, 1], but each must step over");
  EXPECT_REFUSAL(graph.output(x, {0, 72, 9, 1}), "strides is [0, 72, 9, 1]");
  // None of these has taken an argument's place.
  graph.output(x);
  EXPECT_REFUSAL(GraphPlan(graph).run({}), "inputs has 0 entries, but must have one for each of the 2 ");
}

TEST_F(GraphRefusals, NameABadStep) {
  EXPECT_REFUSAL(graph.apply(static_cast<Op>(200), x), "op must be one of");  // NOLINT(clang-analyzer-optin.*)
  EXPECT_REFUSAL(graph.apply(Op::kNormalize, x), "op is kNormalize");
  EXPECT_REFUSAL(graph.apply(Op::kAdd, x), "op is kAdd, which needs an operand");
  EXPECT_REFUSAL(graph.apply(Op::kSin, x, x), "op is kSin, which takes no operand");
  EXPECT_REFUSAL(graph.apply(Op::kDivideByDeviation, x, x, -1), "epsilon is -1");
  EXPECT_REFUSAL(graph.apply(Op::kAdd, x, graph.input({1, 6, 1})), "operand has shape [1, 6, 1]");
  EXPECT_REFUSAL(graph.apply(Op::kAdd, x, graph.input({1, 3, 1, 1})), "operand has shape [1, 3, 1, 1]");
  EXPECT_REFUSAL(graph.apply(Op::kAdd, graph.input({kHuge, 1, 1}), graph.input({1, kHuge, 1})),
                 "the size of the result");
  EXPECT_REFUSAL(graph.convolve(x, number), "weight is a number");
  EXPECT_REFUSAL(graph.convolve(x, graph.input({4, 5, 3, 3})), "input has 6 channels");
  EXPECT_REFUSAL(graph.normalize(x, {}, {}, 0), "variance has the index -1");
  EXPECT_REFUSAL(graph.normalize(x, {}, number, NAN), "epsilon is nan");
  EXPECT_REFUSAL(graph.normalize(x, {}, number, 0, graph.input({4, 6, 1, 1})), "weight has shape [4, 6, 1, 1]");
}

TEST_F(GraphRefusals, NameABadPoolOrReduction) {
  EXPECT_REFUSAL(graph.pool(x, {}), "window is [], but must have 2");
  EXPECT_REFUSAL(graph.pool(x, {.window = {2, 2}, .stride = {0, 1}}), "stride[0] is 0");
  EXPECT_REFUSAL(graph.pool(x, {.window = {3, 3}, .padding = {1, 2}}), "padding[1] is 2, but must be at most half");
  EXPECT_REFUSAL(graph.pool(x, {.window = {9, 9}}), "the window spans 9 on spatial axis 0");
  EXPECT_REFUSAL(graph.pool(x, {.window = {kHuge, 1}, .dilation = {kHuge, 1}}), "window times dilation overflows");
  EXPECT_REFUSAL(graph.pool(x, {.maximum = false, .window = {2, 2}, .dilation = {2, 1}}), "dilation[0] is 2");
  EXPECT_REFUSAL(graph.pool(x, {.window = {2, 2}, .divisor = 3}), "divisor is 3");
  EXPECT_REFUSAL(graph.pool(x, {.maximum = false, .window = {2, 2}, .divisor = -3}), "divisor is -3");
  EXPECT_REFUSAL(graph.reduce(static_cast<Fold>(9), x, {1}), "fold must be");  // NOLINT(clang-analyzer-optin.*)
  EXPECT_REFUSAL(graph.reduce(Fold::kSum, x, {}), "axes is [], but must name at least one");
  EXPECT_REFUSAL(graph.softmax(x, {-1}), "axes is [-1], but must have entries from 0 to 3");
  EXPECT_REFUSAL(graph.log_softmax(x, {1, 1}), "axes is [1, 1], but must name each axis once");
  EXPECT_REFUSAL(graph.reduce(Fold::kSum, x, {0, 2}), "axes is [0, 2], but must have every spatial axis");
  EXPECT_REFUSAL(graph.reduce(Fold::kSum, x, {1, 2, 3}, 0), "groups is 0");
  EXPECT_REFUSAL(graph.reduce(Fold::kSum, x, {1, 2, 3}, 4), "groups is 4, but must divide");
  EXPECT_REFUSAL(graph.reduce(Fold::kSum, x, {1}, 2), "axes is [1], but must have the channels and every");
}

TEST_F(GraphRefusals, NameABadMove) {
  EXPECT_REFUSAL(graph.join({}), "parts is empty");
  EXPECT_REFUSAL(graph.join({x, graph.input({2, 6, 8})}), "parts[1] has shape [2, 6, 8]");
  EXPECT_REFUSAL(graph.join({x, graph.input({1, 6, 8, 9})}), "parts[1] has shape [1, 6, 8, 9]");
  EXPECT_REFUSAL(graph.slice(x, 4, 0, 1), "axis is 4");
  EXPECT_REFUSAL(graph.slice(x, 1, -1, 1), "first is -1");
  EXPECT_REFUSAL(graph.slice(x, 1, 0, 0), "count is 0");
  EXPECT_REFUSAL(graph.slice(x, 1, 0, 2, 0), "step is 0");
  EXPECT_REFUSAL(graph.slice(x, 1, 2, 3, 2), "the slice ends at element 6 of axis 1");
  EXPECT_REFUSAL(graph.slice(x, 1, 0, kHuge, kHuge), "count times step overflows");
  EXPECT_REFUSAL(graph.pad(x, {1}, {1, 1}), "before is [1]");
  EXPECT_REFUSAL(graph.pad(x, {1, 1}, {1, -1}), "after[1] is -1");
  EXPECT_REFUSAL(graph.pad(x, {8, 0}, {0, 0}, Border::kReflect), "before[0] is 8, but must be at most 7");
  EXPECT_REFUSAL(graph.pad(x, {0, 0}, {0, 10}, Border::kCircular), "after[1] is 10, but must be at most 9");
  EXPECT_REFUSAL(graph.pad(x, {kHuge, kHuge}, {0, 0}), "the size of the result");
  EXPECT_REFUSAL(graph.upsample(x, {2, 0}), "factors[1] is 0");
  EXPECT_REFUSAL(graph.shuffle(x, {kHuge, kHuge}), "the size of the result");
  EXPECT_REFUSAL(graph.shuffle(x, {2, 2}), "factors is [2, 2], but its product must divide");
}

TEST_F(GraphRefusals, NameABadOptionOrArgument) {
  EXPECT_REFUSAL(GraphPlan{graph}, "graph has no output");
  graph.output(graph.softmax(graph.convolve(x, graph.input({16, 6, 3, 3}, {}, true)), {1}));
  EXPECT_REFUSAL(GraphPlan(graph, {.threads = -1}), "threads is -1");
  EXPECT_REFUSAL(GraphPlan(graph, {.instruction_set = "mmx"}), "instruction_set is 'mmx'");

  const GraphPlan plan(graph);
  ASSERT_EQ(plan.packed_weights().size(), 1);
  const Guarded<float> memory(16, true);  // nothing gets as far as to use it
  float* data = memory.data();
  const auto run = [&](const std::vector<Operand>& inputs, const std::vector<float*>& outputs,
                       const std::vector<const void*>& packed) { plan.run({inputs, outputs, nullptr, packed}); };
  const std::vector<Operand> inputs = {{data}, {}, {data}};
  EXPECT_REFUSAL(run(inputs, {}, {data}), "outputs has 0 entries");
  EXPECT_REFUSAL(run(inputs, {data}, {}), "packed has 0 entries");
  EXPECT_REFUSAL(run({{data}, {}, {}}, {data}, {data}), "inputs[2].data is null");
  EXPECT_REFUSAL(run(inputs, {nullptr}, {data}), "outputs[0] is null");
  EXPECT_REFUSAL(run(inputs, {data}, {nullptr}), "packed[0] is null");
  EXPECT_REFUSAL(run(inputs, {data}, {data + 1}), "packed must be aligned");
  EXPECT_REFUSAL(run(inputs, {data}, {data}), "workspace is null");
  EXPECT_REFUSAL(plan.pack(1, data, data), "which is 1");
  EXPECT_REFUSAL(plan.pack(0, nullptr, data), "weight is null");
  EXPECT_REFUSAL(plan.pack(0, data, data + 1), "packed must be aligned");
}

// These are PyTorch's results.
TEST(Graphs, TreatInfinitiesInASoftmaxAsPyTorchDoes) {
  Twin twin;
  const Value x = twin.input({4, 2, 1}, {.values = {0, -INFINITY, -INFINITY, -INFINITY, 1, INFINITY, 3e38F, -3e38F}});
  twin.output(twin.softmax(x, {1}));
  twin.output(twin.log_softmax(x, {1}));
  twin.output(twin.reduce(Fold::kLogSumExp, x, {1}));
  Results results = twin.run();
  for (std::vector<float>& values : results) std::ranges::replace_if(values, [](float y) { return std::isnan(y); }, 7);
  EXPECT_EQ(results[0], (std::vector<float>{1, 0, 7, 7, 7, 7, 1, 0}));
  EXPECT_EQ(results[1], (std::vector<float>{0, -INFINITY, 7, 7, 7, 7, 0, -INFINITY}));
  EXPECT_EQ(results[2], (std::vector<float>{0, -INFINITY, INFINITY, 3e38F}));
}

TEST(Graphs, GiveAnEmptyWindowMinusInfinity) {
  Twin twin;
  const Value x = twin.apply(Op::kTanh, twin.input({1, 2, 2}));
  twin.output(twin.pool(x, {.window = {2}, .padding = {1}, .dilation = {3}}));
  EXPECT_EQ(twin.run(), (Results{{-INFINITY, -INFINITY}}));
}

TEST(Graphs, TakeVastStepsThatAreNeverMade) {
  constexpr int64_t kVast = int64_t{1} << 56;
  Twin twin;
  const Value x = twin.input({2, 3, 20, 300});
  twin.output(twin.pool(x, {.window = {2, 1}, .stride = {kVast, 1}, .dilation = {1, kVast}}));
  twin.output(twin.slice(x, 2, 1, 1, kVast));
  const Value y = twin.convolve(x, twin.weight({2, 3, 1, 3}), {.stride = {kHuge, 1}, .dilation = {kHuge, 1}});
  twin.output(twin.reduce(Fold::kMean, y, {2, 3}));
  EXPECT_EQ(twin.check(), "");
}

TEST(Graphs, MeasureASpreadOfOneAroundAThousand) {
  for (const Dims& axes : {Dims{1}, Dims{3}, Dims{2, 3}, Dims{0, 2, 3}}) {
    Twin twin;
    twin.output(twin.reduce(Fold::kVariance, twin.input({2, 24, 20, 30}, {.mean = 1000}), axes));
    EXPECT_EQ(twin.check_all(), "");
  }
}

TEST(Graphs, NameTheAlgorithmOfEachLiveConvolution) {
  Graph graph;
  const Value weight = graph.input({16, 16, 3, 3});
  const Value first = graph.convolve(graph.input({1, 16, 20, 20}), weight);
  graph.convolve(first, weight);
  const Value last = graph.convolve(first, weight, {.stride = {2, 2}});
  graph.output(last);
  const std::vector<Choice> choices = GraphPlan(graph, {.algorithm = "winograd"}).choices(true);
  ASSERT_EQ(choices.size(), 2);
  EXPECT_EQ(choices[0].convolution, first);
  EXPECT_EQ(choices[1].convolution, last);
  EXPECT_TRUE(choices[0].algorithm.starts_with("winograd"));
  EXPECT_GT(choices[0].candidates.size(), 1);
}

TEST(Epilogues, TakeStepsAsFarAsEachIsTheOnlyReader) {
  const auto steps = [](const std::function<Value(Twin&, Value)>& tail) {
    Twin twin;
    const Value x = twin.input({1, 2, 5});
    twin.output(tail(twin, twin.convolve(x, twin.weight({2, 2, 1}))));
    const graph::Nodes nodes = graph::with_epilogues(twin.simplified());
    return std::ranges::find_if(nodes.all, &graph::Node::is<graph::Convolve>)->as<graph::Convolve>()->epilogue.size();
  };
  EXPECT_EQ(steps([](Twin& t, Value y) { return t.apply(Op::kRelu, t.apply(Op::kAdd, t.input({1, 2, 5}), y)); }), 2);
  EXPECT_EQ(steps([](Twin& t, Value y) { return t.apply(Op::kSubtract, t.input({1, 2, 5}), y); }), 0);
  EXPECT_EQ(steps([](Twin& t, Value y) { return t.apply(Op::kAdd, y, t.input({3, 2, 5})); }), 0);
  EXPECT_EQ(steps([](Twin& t, Value y) { return t.apply(Op::kAdd, y, y); }), 0);
  EXPECT_EQ(steps([](Twin& t, Value y) { return t.output(y), t.apply(Op::kRelu, y); }), 0);
  const auto many = [](Twin& twin, Value y) {
    for (int i = 0; i < kMaxSteps + 3; ++i) y = twin.apply(Op::kSin, y);
    return y;
  };
  EXPECT_EQ(steps(many), kMaxSteps);
}

TEST(Arenas, KeepLeasesApartAndReuseTheirRoom) {
  Draw draw(0);
  std::vector<graph::Lease> leases;
  leases.reserve(200);
  for (int step = 0; step < 200; ++step)
    leases.push_back({draw.among({0, 1, 300, 4096, 100'000}), step, step + static_cast<int>(draw.among({0, 1, 1, 9}))});
  const graph::Arena arena = graph::place(leases);
  for (std::size_t a = 0; a < leases.size(); ++a) {
    ASSERT_EQ(arena.offsets[a] % kWorkspaceAlignment, 0);
    ASSERT_LE(arena.offsets[a] + leases[a].bytes, arena.bytes);
    for (std::size_t b = a + 1; b < leases.size() && leases[b].first <= leases[a].last; ++b)
      ASSERT_LE(std::min(arena.offsets[a] + leases[a].bytes, arena.offsets[b] + leases[b].bytes),
                std::max(arena.offsets[a], arena.offsets[b]));
  }
  EXPECT_EQ(graph::place({{1024, 0, 1}, {256, 1, 2}, {1024, 2, 3}, {256, 3, 4}}).bytes, 1280);
}

}  // namespace
}  // namespace convfuse::testing

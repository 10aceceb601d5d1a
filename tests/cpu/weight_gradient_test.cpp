// The gradients of weights and biases: random problems, the numerical contract, and the API.
#include <gtest/gtest.h>

#include <cmath>

#include "draw.h"
#include "weight_gradient_trial.h"

namespace convfuse::testing {
namespace {

// Runs the workers one after another, last to first, so that the last takes all the work.
class Backwards final : public Executor {
 public:
  void run(int workers, void (*task)(void*, int), void* state) override {
    for (int worker = workers - 1; worker >= 0; --worker) task(state, worker);
  }
};

WeightGradient channels_last(Problem problem) {
  problem.input_strides = strides_for(problem.input_shape, Layout::kChannelsLast);
  problem.output_layout = Layout::kChannelsLast;
  return {problem};
}

WeightGradient layer3x3(int64_t inputs, int64_t outputs, int64_t size) {
  return channels_last(
      {.input_shape = {2, inputs, size, size}, .weight_shape = {outputs, inputs, 3, 3}, .padding = {1, 1}});
}

TEST(WeightGradient, RandomProblemsOnEveryAlgorithm) {
  for (unsigned seed = 0; seed < problem_count(); ++seed) {
    Draw draw(seed);
    WeightGradient problem{draw.convolution(1'000'000)};
    const Dims shape = convolution_shape(problem.convolution);
    if (draw.one_in(3)) {
      problem = channels_last(problem.convolution);
    } else {
      problem.gradient_strides = draw.strides(shape);
      if (draw.one_in(8)) problem.gradient_strides[draw.between(0, std::ssize(shape) - 1)] = 0;
      if (draw.one_in(20)) problem.gradient_strides.assign(shape.size(), 0);
    }
    GradientTrial trial(problem, seed);
    // With so few weights, all may cancel by chance.
    if (count_of(problem.convolution.weight_shape) < 4 || shape[1] < 4) trial.tolerance = 1e-3;
    ASSERT_EQ(trial.check_all({.threads = static_cast<int>(draw.among({1, 2, 3, 5}))}, 5), "") << "seed " << seed;
  }
}

std::vector<WeightGradient> usual_layers() {
  return {
      layer3x3(24, 40, 22),
      layer3x3(136, 72, 5),
      layer3x3(32, 3, 20),
      channels_last({.input_shape = {3, 200, 9, 9}, .weight_shape = {128, 200, 1, 1}}),
      channels_last({.input_shape = {2, 72, 21, 21}, .weight_shape = {72, 1, 5, 5}, .padding = {2, 2}, .groups = 72}),
      channels_last({.input_shape = {2, 64, 9, 9}, .weight_shape = {64, 8, 3, 3}, .padding = {1, 1}, .groups = 8}),
      channels_last({.input_shape = {1, 8, 10, 9, 14}, .weight_shape = {16, 8, 3, 3, 3}, .padding = {1, 1, 1}}),
      channels_last({.input_shape = {2, 16, 400}, .weight_shape = {16, 16, 11}, .padding = {15}, .dilation = {3}}),
      channels_last({.input_shape = {3, 32, 8, 8},
                     .weight_shape = {32, 16, 4, 4},
                     .transposed = true,
                     .stride = {2, 2},
                     .padding = {1, 1}}),
      {{.input_shape = {2, 3, 40, 40},
        .weight_shape = {32, 3, 7, 7},
        .stride = {2, 2},
        .padding = {3, 3},
        .output_layout = Layout::kChannelsLast}},
  };
}

TEST(WeightGradient, UsualLayersHaveTheSameBitsWhoeverTakesTheWork) {
  Backwards backwards;
  unsigned seed = 0;
  for (const WeightGradient& problem : usual_layers()) {
    GradientTrial trial(problem, ++seed);
    EXPECT_EQ(trial.check_all({.threads = 2}, 4), "");
    for (const Options& options : {Options{.threads = 16}, Options{.threads = 7, .direct_only = true}}) {
      EXPECT_EQ(trial.check(options, {.executor = &backwards}), "");
      EXPECT_EQ(trial.run(options), trial.run(options, {.executor = &backwards}));
    }
  }
}

// A repair would hide a transform that is wrong, so this makes sure that ordinary data needs none.
TEST(WeightGradient, OrdinaryDataIsNotSummedAgain) {
  for (const WeightGradient& problem : usual_layers()) {
    const GradientTrial trial(problem, 1);
    const std::vector<float> direct = trial.run({.threads = 1, .algorithm = "direct"});
    for (const Candidate& candidate : weight_gradient_candidates(problem, {.threads = 1})) {
      if (candidate.name.find('/') == std::string::npos) continue;
      EXPECT_NE(trial.run({.threads = 1, .algorithm = candidate.name}), direct) << candidate.name;
      break;
    }
  }
}

TEST(WeightGradient, LongSumsKeepTheirAccuracy) {
  GradientTrial trial(
      {{.input_shape = {1, 1, 1 << 21}, .weight_shape = {1, 1, 3}, .input_strides = {0, 0, 0}}, {0, 0, 0}}, 1);
  trial.input[0] = 0.7F;
  trial.gradient[0] = 1.1F;
  trial.tolerance = 5e-6;
  EXPECT_EQ(trial.check({.threads = 1, .direct_only = true}), "");
  EXPECT_EQ(trial.check({.threads = 2, .algorithm = "winograd"}), "");
}

TEST(WeightGradient, AMeanThatCancelsDoesNotShow) {
  GradientTrial trial(channels_last({.input_shape = {2, 16, 26, 26}, .weight_shape = {16, 16, 3, 3}}), 1);
  for (float& value : trial.input) value += 20;
  const std::size_t half = trial.gradient.size() / 2;
  for (std::size_t i = 0; i < half; ++i) trial.gradient[half + i] = 0.001F - trial.gradient[i];
  EXPECT_EQ(trial.check_all({.threads = 2}), "");
}

TEST(WeightGradient, AHugeInputThatMeetsNoGradientDoesNotShow) {
  constexpr int64_t kSize = 12;
  constexpr int64_t kChannels = 48;
  GradientTrial trial(layer3x3(kChannels, kChannels, kSize), 1);
  trial.input[(5 * kSize + 5) * kChannels + 41] = 1e9F;
  for (int64_t y = 4; y <= 6; ++y) std::fill_n(&trial.gradient[(y * kSize + 4) * kChannels], 3 * kChannels, 0.0F);
  EXPECT_EQ(trial.check_all({.threads = 2}, 8), "");
}

TEST(WeightGradient, AnyLossScaleWillDo) {
  for (const float scale : {1e-25F, 65536.0F, 1e35F}) {
    GradientTrial trial(layer3x3(8, 8, 12), 1);
    for (float& value : trial.gradient) value *= scale;
    EXPECT_EQ(trial.check_all({.threads = 1}, 6), "") << scale;
  }
}

TEST(WeightGradient, WhatIsNotFiniteReachesItsOwnWeightsOnly) {
  for (const float value : {NAN, INFINITY}) {
    for (const WeightGradient& problem : {layer3x3(40, 20, 9), layer3x3(20, 2, 9)}) {
      GradientTrial trial(problem, 1);
      trial.input[17] = value;  // in a corner, which four taps reach
      trial.gradient[(4 * 9 + 4) * problem.convolution.weight_shape[0] + 1] = value;
      EXPECT_EQ(trial.check_all({.threads = 2}, 6), "") << value;
    }
  }
}

TEST(WeightGradient, AWeightWhoseProductsAreAllZeroGetsZero) {
  GradientTrial trial(layer3x3(16, 16, 12), 1);
  std::ranges::fill(trial.gradient.subspan(16), 0.0F);  // five taps meet the padding at the first pixel
  for (std::size_t i = 3; i < trial.input.size(); i += 16) trial.input[i] = 0;
  trial.exact_zeros = true;
  EXPECT_EQ(trial.check_all({.threads = 1}), "");
}

TEST(WeightGradient, AnEmptyBatchGivesZeros) {
  const WeightGradientPlan plan({{.input_shape = {0, 2, 5}, .weight_shape = {3, 2, 2}}});
  std::vector<float> weight(12, 1);
  std::vector<float> bias(3, 1);
  plan.run({.weight = weight.data(), .bias = bias.data()});
  EXPECT_EQ(weight, std::vector<float>(12, 0));
  EXPECT_EQ(bias, std::vector<float>(3, 0));
}

TEST(WeightGradient, EitherResultMayBeLeftOut) {
  const WeightGradientPlan plan({{.input_shape = {1, 1, 4}, .weight_shape = {1, 1, 2}}});
  const std::vector<float> input = {1, 2, 3, 4};
  const std::vector<float> gradient = {1, 10, 100};
  std::vector<float> results(3);
  std::vector<std::byte> workspace(plan.workspace_bytes());
  plan.run({.gradient = gradient.data(), .bias = &results[2], .workspace = workspace.data()});
  plan.run(
      {.input = input.data(), .gradient = gradient.data(), .weight = results.data(), .workspace = workspace.data()});
  EXPECT_EQ(results, (std::vector<float>{321, 432, 111}));
  EXPECT_EQ(refusal([&] { plan.run({.gradient = gradient.data(), .weight = results.data()}); }),
            "input is null, but the plan needs it");
}

TEST(WeightGradient, WorkingMemoryDoesNotGrowWithTheBatch) {
  for (const int64_t channels : {16, 64, 512}) {
    WeightGradient problem = layer3x3(channels, channels, 28);
    for (const int64_t batch : {1, 16, 4096, 1 << 20}) {
      problem.convolution.input_shape[0] = batch;
      EXPECT_LE(WeightGradientPlan(problem, {.threads = 2}).workspace_bytes(), 16U << 20) << channels << " " << batch;
    }
  }
}

TEST(WeightGradient, TheListHasEveryAlgorithmOrItsReason) {
  const WeightGradient problem = layer3x3(64, 64, 56);
  const std::vector<Candidate> all = weight_gradient_candidates(problem);
  EXPECT_EQ(all.front().name, WeightGradientPlan(problem).algorithm());
  EXPECT_TRUE(all.front().name.starts_with("winograd/"));
  EXPECT_EQ(all.back().name + ": " + all.back().refusal, "depthwise: there is only one group");
  EXPECT_EQ(WeightGradientPlan(problem, {.direct_only = true}).algorithm().find('/'), std::string::npos);
}

TEST(WeightGradient, RefusalsNameTheRule) {
  const auto message = [](const WeightGradient& problem, const Options& options = {}) {
    return refusal([&] { WeightGradientPlan(problem, options); });
  };
  const Problem layer{.input_shape = {1, 2, 5}, .weight_shape = {3, 2, 2}};
  EXPECT_EQ(message({layer}, {.device = Device::kCuda}),
            "algorithm direct does not apply: weight gradients run only on the CPU");
  EXPECT_EQ(message({layer}, {.direct_only = true, .algorithm = "winograd"}),
            "algorithm winograd does not apply: direct_only is set");
  EXPECT_EQ(message({layer, {1, 1}}), "gradient_strides is [1, 1], but must have 3 entries");
  Problem other = layer;
  other.weight_strides = {4, 1, 1};
  EXPECT_EQ(message({other}),
            "weight_strides is [4, 1, 1], but must keep the elements of weight shape [3, 2, 2] apart");
  other = layer;
  other.epilogue = {{.op = Op::kRelu}};
  EXPECT_EQ(message({other}),
            "the convolution has an epilogue or a reduction, but must have neither for a weight gradient");
  other = layer;
  other.input_type = Type::kBfloat16;
  EXPECT_EQ(message({other}), "a tensor has 16 bits, but every one must be fp32 for a weight gradient");
}

}  // namespace
}  // namespace convfuse::testing

// The numerical contract at its edges.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "trial.h"

namespace convfuse::testing {
namespace {

// Passes `values` to the epilogue unchanged.
Trial identity(const std::vector<float>& values, const std::vector<Step>& epilogue) {
  Trial trial({.input_shape = {1, 1, std::ssize(values)}, .weight_shape = {1, 1, 1}, .epilogue = epilogue}, 0);
  std::ranges::copy(values, trial.input.begin());
  trial.weight[0] = 1;
  return trial;
}

TEST(Operations, AreRightToAFewRoundings) {
  std::vector<float> values;
  for (int i = -3000; i <= 3000; ++i) values.push_back(static_cast<float>(i) / 997);
  for (const Op op : pointwise_ops()) {
    Trial trial = identity(values, {{.op = op}});
    trial.tolerance = 4e-7;
    EXPECT_EQ(trial.check_all(), "");
  }
}

TEST(Operations, HoldAtEveryMagnitude) {
  for (const Op op : pointwise_ops()) {
    for (const float size : {1e-30F, 1e-4F, 5.9F, 6.1F, 15.0F, 87.0F, 88.5F, 90.0F, 1e4F, 1e30F, INFINITY, NAN}) {
      for (const float value : {size, -size}) {
        Trial trial = identity({value}, {{.op = op}});
        trial.tolerance = 1e-6;
        trial.floor = size < 1 ? 0 : 0.1;
        EXPECT_EQ(trial.check_all(), "") << value;
      }
    }
  }
}

TEST(Operations, TakeOperandsThatAreNotFinite) {
  for (const Op op : {Op::kAdd, Op::kMultiply, Op::kDivide, Op::kMinimum, Op::kMaximum}) {
    for (const float operand : {0.0F, INFINITY, -INFINITY, NAN}) {
      Trial trial =
          identity({-3, -1, -0.5F, 0, 2, INFINITY, NAN}, {{.op = Op::kAdd}, {.op = op}, {.op = Op::kSubtract}});
      trial.operands[0].scalar = 1;
      trial.operands[1].scalar = operand;
      EXPECT_EQ(trial.check_all(), "") << operand;
    }
  }
}

TEST(Statistics, SurviveAMeanFarFromZero) {
  for (const bool in_bias : {false, true}) {
    for (const Layout layout : {Layout::kChannelsFirst, Layout::kChannelsLast}) {
      Trial trial({.input_shape = {2, 1, 90, 90},
                   .weight_shape = {6, 1, 1, 1},
                   .bias = true,
                   .epilogue = {{.op = Op::kNormalize, .groups = 3, .epsilon = 1e-5}},
                   .output_layout = layout},
                  0);
      std::ranges::fill(trial.weight, 1.0F);
      for (float& value : in_bias ? trial.bias : trial.input) value += 100;
      EXPECT_EQ(trial.check_all(), "");
    }
  }
}

TEST(Statistics, KeepANanWithinItsSample) {
  Trial trial({.input_shape = {3, 4, 12, 12},
               .weight_shape = {8, 4, 3, 3},
               .bias = true,
               .epilogue = {{.op = Op::kNormalize, .groups = 2}, {.op = Op::kRelu}}},
              0);
  trial.input[700] = NAN;
  EXPECT_EQ(trial.check_all(), "");
}

TEST(Transforms, KeepToAThirdOfTheBoundInDeepSums) {
  Trial trial({.input_shape = {1, 512, 32, 32}, .weight_shape = {8, 512, 3, 3}}, 0);
  for (float& value : trial.input) value = std::max(value, 0.0F);
  trial.tolerance = 3.3e-5;
  trial.floor = 0;
  EXPECT_EQ(trial.check_all(), "");
}

TEST(Transforms, RecomputeTilesThatOverflow) {
  Trial trial({.input_shape = {1, 2, 20, 20}, .weight_shape = {8, 2, 3, 3}}, 0);
  for (float& value : trial.input) value *= 5e37F;
  for (float& value : trial.weight) value /= 4;
  EXPECT_EQ(trial.check_all(), "");
}

}  // namespace
}  // namespace convfuse::testing

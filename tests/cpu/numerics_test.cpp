// The numerical contract at its edges.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/operations.h"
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

// Floats of every exponent and both signs, denormal ones too.
std::vector<float> all_sorts(int count) {
  std::vector<float> values = {0, 1, -1, INFINITY, -INFINITY, NAN, 88.7F, 88.73F, -103.9F, -104, 32768, 32769};
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::uniform_real_distribution<float> uniform(-110, 110);
  for (int i = 0; i < count; ++i) {
    values.insert(values.end(), {std::bit_cast<float>(static_cast<std::uint32_t>(random())), uniform(random),
                                 1 + uniform(random) / 300, uniform(random) * 300});
  }
  return values;
}

void expect_like_cmath(Op op, const std::vector<float>& values, float operand = 0) {
  Trial trial = identity(values, {{.op = op}});
  trial.operands[0].scalar = operand;
  for (const std::string& instruction_set : instruction_sets()) {
    const std::vector<float> results = trial.run({.direct_only = true, .instruction_set = instruction_set});
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double exact = pointwise({.op = op}, values[i], operand);
      const bool wave = op == Op::kSin || op == Op::kCos;
      const double allowed = 2.5e-7 * std::abs(exact) + (wave && std::abs(values[i]) > 4 ? 1e-12 : 0x1p-149);
      const bool close = std::isfinite(exact) && std::abs(results[i] - exact) <= allowed;
      ASSERT_TRUE(close || results[i] == static_cast<float>(exact) || (std::isnan(exact) && std::isnan(results[i])))
          << name_of(op) << " of " << values[i] << ", " << operand << " is " << results[i] << ", not " << exact;
      ASSERT_FALSE(wave && std::abs(results[i]) > 1);
    }
  }
}

TEST(Operations, AreRightToTheEndsOfTheRange) {
  for (const Op op : {Op::kSin, Op::kCos, Op::kExp, Op::kLog, Op::kSqrt, Op::kRsqrt, Op::kAbs, Op::kReciprocal})
    expect_like_cmath(op, all_sorts(5000));
  EXPECT_EQ(identity({0}, {{.op = Op::kCos}}).run({}), std::vector<float>{1});
}

TEST(Operations, RaiseToEveryPower) {
  for (const float size : {0.0F, 1e-9F, 0.3F, 1.0F, 2.0F, 2.5F, 7.0F, 251.0F, 8388609.0F, 1e30F, INFINITY, NAN}) {
    for (const float exponent : {size, -size}) expect_like_cmath(Op::kPower, all_sorts(300), exponent);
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

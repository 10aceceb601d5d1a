// Sizes that random problems do not reach.
#include <gtest/gtest.h>

#include <algorithm>

#include "trial.h"

namespace convfuse::testing {
namespace {

constexpr std::int64_t kLarge = (std::int64_t{1} << 31) - 1;

TEST(Sizes, ParametersMayBeFarLargerThanTheTensors) {
  const std::vector<Problem> problems = {
      {.input_shape = {2, 9, 5, 40}, .weight_shape = {4, 9, 2, 3}, .stride = {kLarge, kLarge}},
      {.input_shape = {2, 9, 5, 40}, .weight_shape = {4, 9, 1, 1}, .dilation = {kLarge, kLarge}},
      {.input_shape = {2, 9, 5, 40},
       .weight_shape = {4, 9, 3, 3},
       .padding = {kLarge, kLarge},
       .dilation = {kLarge, kLarge}},
      {.input_shape = {2, 9, 5, 40},
       .weight_shape = {4, 9, 3, 3},
       .stride = {kLarge, kLarge},
       .padding = {kLarge, kLarge},
       .bias = true},
      {.input_shape = {2, 9, 1, 1}, .weight_shape = {9, 4, 3, 3}, .transposed = true, .stride = {kLarge, kLarge}},
      {.input_shape = {2, 9, 3, 3},
       .weight_shape = {9, 4, 3, 3},
       .transposed = true,
       .stride = {kLarge, kLarge},
       .padding = {kLarge, kLarge}},
      {.input_shape = {1, 2, 3}, .weight_shape = {2, 3, 5}, .transposed = true, .stride = {20'000}, .bias = true},
  };
  for (Problem problem : problems) {
    for (const Layout layout : {Layout::kChannelsFirst, Layout::kChannelsLast}) {
      problem.input_strides = strides_for(problem.input_shape, layout);
      problem.output_layout = layout;
      EXPECT_EQ(Trial(problem, 0).check_all(), "");
    }
  }
}

// Work that grew with the square of the phases would take many minutes here.
TEST(Sizes, AStrideMayMakeHalfAMillionPhases) {
  constexpr std::int64_t kStride = 1 << 19;
  const Plan plan({.input_shape = {1, 1, 2}, .weight_shape = {1, 2, kStride}, .transposed = true, .stride = {kStride}});
  EXPECT_EQ(plan.output_shape(), (Dims{1, 2, 2 * kStride}));
}

TEST(Sizes, SumsMayBeVeryLong) {
  EXPECT_EQ(Trial({.input_shape = {1, 5000, 33}, .weight_shape = {5, 5000, 1}}, 0).check_all(), "");
  EXPECT_EQ(Trial({.input_shape = {1, 2, 3010}, .weight_shape = {3, 2, 3000}}, 0).check_all(), "");
  EXPECT_EQ(Trial({.input_shape = {1, 16, 33, 33}, .weight_shape = {16, 1, 31, 31}, .groups = 16}, 0).check_all(), "");
}

TEST(Sizes, AnInverseStftRunsWithItsPhasesAsChannels) {
  for (const std::int64_t height : {1, 3}) {
    const Problem problem{.input_shape = {2, 10, height, 9},
                          .weight_shape = {10, 1, height, 120},
                          .transposed = true,
                          .stride = {1, 40},
                          .bias = true,
                          .epilogue = {{.op = Op::kLeakyRelu, .strides = {1, 1, 0, 0}}}};
    Trial trial(problem, 0);
    EXPECT_EQ(trial.check({.algorithm = "phases"}), "");
    EXPECT_EQ(trial.check_all({.prepacked = true}), "");
  }
}

// Such outputs are written past the cache, and their statistics may be gathered in a pass of their own.
TEST(Sizes, OutputsLargerThanTheCacheMatchTheirSamplesAlone) {
  const std::vector<Step> normalized = {{.op = Op::kNormalize, .groups = 2}, {.op = Op::kRelu}};
  const std::vector<Step> residual = {{.op = Op::kAdd, .strides = {0, 253 * 253, 253, 1}}, {.op = Op::kRelu}};
  for (const std::vector<Step>& epilogue : {{}, normalized, residual}) {
    Problem problem{.input_shape = {1, 1, 51, 51},
                    .weight_shape = {1, 18, 3, 3},
                    .transposed = true,
                    .stride = {5, 5},
                    .bias = true,
                    .epilogue = epilogue,
                    .input_strides = {0, 0, 51, 1}};
    Trial one(problem, 0);
    ASSERT_EQ(one.check({.algorithm = "direct"}), "");
    const std::vector<float> sample = one.run({.algorithm = "direct"});
    problem.input_shape[0] = 8;
    const Plan plan(problem, {.algorithm = "direct"});
    const Guarded<float> output(8 * sample.size(), false);
    const Guarded<std::byte> workspace(plan.workspace_bytes(), false);
    plan.run({one.input.data(), one.weight.data(), one.bias.data(), one.operands, output.data(), workspace.data()});
    const auto close = [](float a, float b) { return std::abs(a - b) < 1e-5F; };
    for (std::size_t i = 0; i < 8; ++i) {
      EXPECT_TRUE(std::ranges::equal(output.span().subspan(i * sample.size(), sample.size()), sample, close));
    }
  }
}

// Two samples that are 2^32 elements apart, in address space that is mostly never touched.
TEST(Sizes, OffsetsPassThirtyTwoBits) {
  constexpr std::int64_t kApart = std::int64_t{1} << 32;
  constexpr std::size_t kBytes = (kApart + (1 << 16)) * sizeof(float);
  void* memory = mmap(nullptr, kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) GTEST_SKIP() << "no address space";
  auto* input = static_cast<float*>(memory);
  for (const std::int64_t kernel : {1, 5}) {
    Problem problem{.input_shape = {2, 8, 12, 12}, .weight_shape = {8, 8, kernel, kernel}};
    const Trial near(problem, 0);
    for (const std::int64_t sample : {0, 1}) {
      mprotect(input + sample * kApart, 1 << 16, PROT_READ | PROT_WRITE);
      std::ranges::copy(near.input.subspan(sample * 1152, 1152), input + sample * kApart);
    }
    problem.input_strides = {kApart, 144, 12, 1};
    for (const Candidate& candidate : candidates(problem)) {
      if (!candidate.refusal.empty()) continue;
      const Plan plan(problem, {.algorithm = candidate.name});
      std::vector<float> output(count_of(plan.output_shape()));
      std::vector<std::byte> workspace(plan.workspace_bytes());
      plan.run({.input = input, .weight = near.weight.data(), .output = output.data(), .workspace = workspace.data()});
      EXPECT_EQ(output, near.run({.algorithm = candidate.name})) << candidate.name;
    }
  }
  munmap(memory, kBytes);
}

}  // namespace
}  // namespace convfuse::testing

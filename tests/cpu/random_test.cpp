// Seeded random problems over the whole parameter space, through every algorithm and instruction set.
#include <gtest/gtest.h>

#include <cmath>

#include "draw.h"

namespace convfuse::testing {
namespace {

TEST(RandomProblems, Convolutions) {
  for (unsigned seed = 0; seed < problem_count(); ++seed) {
    Draw draw(seed);
    Trial trial(draw.convolution(2'000'000), seed);
    trial.floor = 0;
    EXPECT_EQ(trial.check_all(draw.options()), "") << "seed " << seed;
  }
}

TEST(RandomProblems, ManyBlocks) {
  for (unsigned seed = 0; seed < problem_count() / 10; ++seed) {
    Draw draw(seed + 1'000'000);
    Problem problem;
    do {
      problem = draw.convolution(40'000'000);
    } while (count_of(problem.input_shape) < 30'000);
    if (draw.one_in(2)) draw.add_epilogue(problem);
    EXPECT_EQ(Trial(problem, seed).check_all(draw.options()), "") << "seed " << seed;
  }
}

TEST(RandomProblems, Epilogues) {
  for (unsigned seed = 0; seed < problem_count(); ++seed) {
    Draw draw(seed + 2'000'000);
    Problem problem = draw.convolution(500'000);
    draw.add_epilogue(problem);
    EXPECT_EQ(Trial(problem, seed).check_all(draw.options()), "") << "seed " << seed;
  }
}

// A plan skips the costing of what cannot win.
TEST(RandomProblems, APlanTakesTheCheapestCandidate) {
  for (unsigned seed = 0; seed < 3 * problem_count(); ++seed) {
    Draw draw(seed + 7'000'000);
    const Problem problem = draw.convolution(seed % 2 == 0 ? 10'000'000 : 10'000'000'000);
    const Options options = draw.options();
    EXPECT_EQ(Plan(problem, options).algorithm(), candidates(problem, options).front().name) << "seed " << seed;
  }
}

TEST(RandomProblems, NonFiniteInputsReachOnlyTheirOwnOutputs) {
  for (unsigned seed = 0; seed < problem_count() / 2; ++seed) {
    Draw draw(seed + 3'000'000);
    Trial trial(draw.convolution(500'000), seed);
    for (const float value : {NAN, INFINITY, -INFINITY}) {
      if (!draw.one_in(3)) trial.input[draw.between(0, std::ssize(trial.input) - 1)] = value;
    }
    EXPECT_EQ(trial.check_all(draw.options()), "") << "seed " << seed;
  }
}

}  // namespace
}  // namespace convfuse::testing

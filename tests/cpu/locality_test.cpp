// Rounding stays local and hand-made filters are summed directly, whatever the algorithm.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "draw.h"

namespace convfuse::testing {
namespace {

// A bare convolution that a transform applies to.
Problem draw_transformable(Draw& draw, int64_t most_products) {
  for (;;) {
    Problem problem = draw.convolution(most_products);
    problem.bias = false;
    const auto transforms = [](const Candidate& one) { return one.name.starts_with("winograd/"); };
    if (count_of(problem.input_shape) >= most_products / 2000 && std::ranges::any_of(candidates(problem), transforms)) {
      return problem;
    }
  }
}

// Changes a random box of pixels, in all channels or in one.
void change_box(Trial& trial, Draw& draw, bool one_channel, const std::function<float(float)>& change) {
  const Problem& problem = trial.problem();
  Dims first(problem.input_shape.size());
  Dims size = problem.input_shape;
  const bool one_pixel = draw.one_in(4);
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    if (axis == 1 ? !one_channel : !one_pixel && draw.one_in(3)) continue;
    first[axis] = draw.between(0, size[axis] - 1);
    size[axis] = axis == 1 || one_pixel ? 1 : draw.between(1, size[axis] - first[axis]);
  }
  float* box = trial.input.data() + offset_of(first, problem.input_strides);
  for_each_index(size, [&](const Dims& index) {
    float& value = box[offset_of(index, problem.input_strides)];
    value = change(value);
  });
}

void disturb(Trial& trial, Draw& draw) {
  for (int64_t left = draw.between(1, 3); left > 0; --left) {
    const auto gain = static_cast<float>(std::pow(10.0, static_cast<double>(draw.between(-12, 12)) / 2));
    const std::function<float(float)> changes[] = {[](float) { return 0.0F; },        [](float) { return -9999.0F; },
                                                   [&](float x) { return x * gain; }, [&](float x) { return x * gain; },
                                                   [](float) { return NAN; },         [](float) { return -INFINITY; },
                                                   [](float x) { return x + 1e30F; }};
    change_box(trial, draw, draw.one_in(4), changes[draw.between(0, std::ssize(changes) - 1)]);
  }
}

// Calls `body(weight, output channel, index)` for each weight.
void for_each_weight(Trial& trial, const std::function<void(float&, int64_t, const Dims&)>& body) {
  const Problem& problem = trial.problem();
  const Dims& shape = problem.weight_shape;
  for_each_index(shape, [&](const Dims& index) {
    const int64_t channel =
        problem.transposed ? index[0] / (shape[0] / problem.groups) * shape[1] + index[1] : index[0];
    body(trial.weight[offset_of(index, problem.weight_strides)], channel, index);
  });
}

// Calls `body(options)` for each transform on each instruction set.
void for_each_transform(const Problem& problem, Options options, const std::function<void(const Options&)>& body) {
  for (const std::string& instruction_set : instruction_sets()) {
    options.instruction_set = instruction_set;
    for (const Candidate& candidate : candidates(problem, options)) {
      options.algorithm = candidate.name;
      if (candidate.name.find('/') != std::string::npos) body(options);
    }
  }
}

// Where all of an output's inputs are zero, this leaves no room for any error.
TEST(Locality, ErrorsFollowAnOutputsOwnInputs) {
  for (unsigned seed = 0; seed < problem_count() / 2; ++seed) {
    Draw draw(seed + 4'000'000);
    Trial trial(draw_transformable(draw, seed % 20 == 0 ? 20'000'000 : 1'000'000), seed);
    trial.local = true;
    disturb(trial, draw);
    EXPECT_EQ(trial.check_all(draw.options()), "") << "seed " << seed;
  }
}

TEST(Locality, HoldsWhereSquaresWouldUnderflowOrOverflow) {
  for (const float scale : {1e-33F, 1e-22F, 1e-17F, 1e17F, 1e20F}) {
    Trial trial({.input_shape = {1, 5, 300}, .weight_shape = {8, 5, 7}, .padding = {9}}, 0);
    trial.local = true;
    for (std::size_t i = 0; i < trial.input.size(); ++i) {
      const std::size_t time = i % 300;
      trial.input[i] *= time < 100 ? scale : time < 150 ? 0 : time < 200 ? scale : scale / 1000;
    }
    EXPECT_EQ(trial.check_all(), "") << scale;
  }
}

TEST(Locality, EpiloguesTakeTheResultsThatWereSummedDirectly) {
  for (unsigned seed = 0; seed < problem_count() / 5; ++seed) {
    Draw draw(seed + 5'000'000);
    Problem problem = draw_transformable(draw, 500'000);
    draw.add_epilogue(problem);
    Trial trial(problem, seed);
    // Inputs that square to nothing are summed directly, and are too small to change the epilogue's conditioning.
    change_box(trial, draw, false, [](float x) { return x * 1e-25F; });
    if (draw.one_in(3)) change_box(trial, draw, true, [](float) { return NAN; });
    for (float& value : trial.weight) value = seed % 3 == 0 ? std::abs(value) / 4 : value;
    EXPECT_EQ(trial.check_all(draw.options()), "") << "seed " << seed;
  }
}

TEST(Locality, WeightsThatAreNotFiniteOrHugeStayInTheirFilter) {
  for (const float value : {NAN, INFINITY, 2e38F}) {
    for (const std::size_t place : {200, 204, 205}) {
      Trial trial({.input_shape = {2, 4, 19, 21}, .weight_shape = {40, 4, 3, 3}}, 0);
      for (std::size_t i = 0; i < trial.input.size(); ++i) trial.input[i] *= i % 21 < 9 ? 0 : 0.8F;
      trial.input[60] = NAN;
      trial.weight[place] = value;
      EXPECT_EQ(trial.check_all(), "") << value;
    }
  }
}

// Small whole inputs make every direct sum exact, if the weights are whole numbers or eighths.
TEST(HandMadeFilters, AreExactEvenAloneAmongOrdinaryOnes) {
  for (unsigned seed = 0; seed < problem_count() / 4; ++seed) {
    Draw draw(seed + 6'000'000);
    Trial trial(draw_transformable(draw, 500'000), seed);
    const Dims shape = convolution_shape(trial.problem());
    const int64_t chosen = draw.between(0, shape[1] - 1);
    const bool all = draw.one_in(3);
    for (float& value : trial.input) value = std::round(4 * value);
    for_each_weight(trial, [&](float& weight, int64_t channel, const Dims&) {
      if (!all && channel != chosen) return;
      const auto size = static_cast<float>(draw.between(0, 9));
      weight = seed % 3 == 0 ? size - 4 : seed % 3 == 1 ? size / 8 : -size / 8;
    });
    const std::vector<float> exact = trial.run({.algorithm = "direct"});
    const int64_t pixels = count_of({shape.begin() + 2, shape.end()});
    for_each_transform(trial.problem(), draw.options(), [&](const Options& options) {
      EXPECT_EQ(trial.check(options), "") << "seed " << seed;
      const std::vector<float> result = trial.run(options);
      int64_t inexact = 0;
      for (int64_t i = 0; i < std::ssize(result); ++i) {
        inexact += (all || i / pixels % shape[1] == chosen) && result[i] != exact[i] ? 1 : 0;
      }
      EXPECT_EQ(inexact, 0) << options.algorithm << ", seed " << seed;
    });
  }
}

TEST(HandMadeFilters, AMaskedTapLetsNothingThrough) {
  Trial trial({.input_shape = {1, 8, 12, 12}, .weight_shape = {20, 8, 3, 3}}, 0);
  for_each_weight(trial, [](float& weight, int64_t, const Dims& index) { weight *= index[2] == 2 ? 0 : 1; });
  for (std::size_t i = 0; i < trial.input.size(); ++i) trial.input[i] *= i / 12 % 12 < 6 ? 0 : 1;
  for_each_transform(trial.problem(), {}, [&](const Options& options) {
    const std::vector<float> result = trial.run(options);
    for (std::size_t i = 0; i < result.size(); ++i) ASSERT_EQ(result[i] == 0, i / 10 % 10 < 5) << options.algorithm;
  });
}

// Filters of one sign are always summed directly, so an ordinary one gives the same bits beside them only if it was
// too.
TEST(Locality, OrdinaryDataKeepsTheTransformsResults) {
  const std::vector<Problem> problems = {
      {.input_shape = {2, 16, 15, 17}, .weight_shape = {8, 16, 3, 3}, .padding = {1, 1}},
      {.input_shape = {1, 16, 200}, .weight_shape = {8, 16, 11}, .padding = {10}, .dilation = {2}},
      {.input_shape = {1, 16, 9, 9},
       .weight_shape = {16, 8, 5, 5},
       .transposed = true,
       .stride = {2, 2},
       .padding = {2, 2},
       .output_padding = {1, 1}}};
  for (const Problem& problem : problems) {
    Trial ordinary(problem, 0);
    Trial summed(problem, 0);
    for (Trial* trial : {&ordinary, &summed}) {
      for (float& value : trial->input) value = std::max(value - 0.3F, 0.0F);
      for_each_weight(*trial, [](float& weight, int64_t channel, const Dims&) { weight *= channel == 2 ? 0 : 1; });
    }
    for_each_weight(summed, [](float& weight, int64_t channel, const Dims&) { weight = channel == 3 ? 1 : weight; });
    const Dims shape = convolution_shape(ordinary.problem());
    const int64_t pixels = count_of({shape.begin() + 2, shape.end()});
    for_each_transform(problem, {}, [&](const Options& options) {
      const std::vector<float> a = ordinary.run(options);
      const std::vector<float> b = summed.run(options);
      int64_t alike = 0;
      for (int64_t i = 0; i < pixels; ++i) alike += a[i] == b[i] && a[pixels + i] == b[pixels + i] ? 1 : 0;
      EXPECT_LT(alike, pixels / 16) << options.algorithm << ": " << describe(problem);
    });
  }
}

TEST(Locality, TheWorkspaceDoesNotGrowWithTheImage) {
  const auto workspace = [](int64_t size) {
    return Plan({.input_shape = {1, 32, size, size}, .weight_shape = {32, 32, 3, 3}},
                {.threads = 2, .algorithm = "winograd"})
        .workspace_bytes();
  };
  EXPECT_LE(workspace(1 << 16), 2 * workspace(1 << 10));
}

}  // namespace
}  // namespace convfuse::testing

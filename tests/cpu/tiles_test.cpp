// The light layers of mobile networks, which the general draws seldom make: channels-last 1x1, depthwise and grouped
// ones, with the epilogues that their register tiles finish by themselves.
#include <gtest/gtest.h>

#include <cmath>

#include "draw.h"

namespace convfuse::testing {
namespace {

// Some channels of a channels-last tensor.
Dims slice_strides(Dims shape, Draw& draw) {
  shape[1] += draw.among({0, 0, 3, 16});
  return strides_for(shape, draw.one_in(6) ? Layout::kChannelsFirst : Layout::kChannelsLast);
}

void add_usual_epilogue(Problem& problem, Draw& draw) {
  const Dims shape = convolution_shape(problem);
  Dims by_channel(shape.size(), 0);
  by_channel[1] = 1;
  if (draw.one_in(5)) by_channel[0] = shape[1];
  for (const Op op : {Op::kMultiply, Op::kAdd}) {
    if (!draw.one_in(3)) problem.epilogue.push_back({.op = op, .strides = by_channel});
  }
  if (draw.one_in(3)) problem.epilogue.push_back({.op = Op::kSilu});
  if (draw.one_in(3))
    problem.epilogue.push_back({.op = Op::kAdd, .strides = strides_for(shape, problem.output_layout)});
  for (const Op op : {Op::kMaximum, Op::kMinimum}) {
    if (draw.one_in(3)) problem.epilogue.push_back({.op = op});
  }
}

Problem pointwise(Draw& draw) {
  const int64_t groups = draw.among({1, 1, 1, 3});
  const bool deep = draw.one_in(6);
  const int64_t inputs = deep ? draw.between(700, 1700) : draw.between(1, 70);
  const int64_t outputs = draw.one_in(2) ? 8 * draw.between(1, deep ? 4 : 12) : draw.between(1, deep ? 30 : 90);
  const int64_t side = deep ? 5 : draw.among({1, 4, 24});
  const int64_t stride = draw.among({1, 1, 2});
  return {.input_shape = {draw.among({1, 1, 3}), groups * inputs, draw.between(1, side), draw.between(1, side)},
          .weight_shape = {groups * outputs, inputs, 1, 1},
          .stride = {stride, stride},
          .groups = groups};
}

Problem short_sums(Draw& draw) {
  const bool depthwise = !draw.one_in(3);
  const int64_t rank = draw.among({1, 2, 2, 2, 3});
  const int64_t whole_vectors = 16 * draw.between(1, rank == 1 ? 20 : 3);
  const int64_t groups = depthwise ? whole_vectors + draw.among({0, 0, 3, 9}) : draw.between(1, 3);
  const int64_t inputs = depthwise ? 1 : draw.between(1, 5);
  const int64_t outputs = depthwise ? 1 : groups == 1 ? draw.between(17, 40) : 16;
  Problem problem{.input_shape = {draw.between(1, 2), groups * inputs},
                  .weight_shape = {groups * outputs, inputs},
                  .transposed = depthwise && draw.one_in(6),
                  .groups = groups};
  for (int64_t axis = 0; axis < rank; ++axis) {
    const bool is_width = axis + 1 == rank;
    const int64_t kernel = is_width ? draw.among({3, 3, 5, 7}) : draw.between(1, rank == 3 ? 3 : 5);
    const int64_t dilation = draw.among({1, 1, 1, 2, 3});
    const int64_t extent = (kernel - 1) * dilation;
    const int64_t before = draw.one_in(2) ? extent / 2 : draw.between(0, extent + (is_width ? 0 : 2));
    const int64_t after = draw.one_in(2) ? extent / 2 : draw.between(0, extent);
    const int64_t least = std::max<int64_t>(1, 1 + (problem.transposed ? -1 : 1) * (extent - before - after));
    const int64_t most = rank == 1 ? (groups > 100 ? 20 : 600) : is_width ? 20 : 18 / rank / (rank - 1);
    problem.input_shape.push_back(least + draw.between(0, most));
    problem.weight_shape.push_back(kernel);
    problem.stride.push_back(problem.transposed ? 1 : draw.among({1, 1, 2}));
    problem.dilation.push_back(dilation);
    problem.padding.push_back(before);
    problem.padding_after.push_back(after);
  }
  return problem;
}

// Returns how many of the draws the algorithm applied to.
unsigned check_draws(const std::string& algorithm, Problem (*draw_layer)(Draw&)) {
  unsigned applied = 0;
  for (unsigned seed = 0; seed < problem_count(); ++seed) {
    Draw draw(seed + 12'000'000);
    Problem problem = completed(draw_layer(draw));
    problem.input_strides = slice_strides(problem.input_shape, draw);
    problem.output_layout = draw.one_in(6) ? Layout::kChannelsFirst : Layout::kChannelsLast;
    problem.bias = draw.one_in(3);
    const bool any_epilogue = draw.one_in(5);
    any_epilogue ? draw.add_epilogue(problem) : add_usual_epilogue(problem, draw);
    Trial trial(problem, seed);
    if (!any_epilogue && draw.one_in(3)) trial.input[draw.between(0, std::ssize(trial.input) - 1)] = NAN;

    Options options{
        .threads = static_cast<int>(draw.among({1, 2, 5})), .prepacked = draw.one_in(2), .algorithm = algorithm};
    bool applies = false;
    for (const std::string& instruction_set : instruction_sets()) {
      options.instruction_set = instruction_set;
      const auto usable = [&](const Candidate& its) { return its.name == algorithm && its.refusal.empty(); };
      if (std::ranges::none_of(candidates(problem, options), usable)) continue;
      applies = true;
      EXPECT_EQ(trial.check(options), "") << "seed " << seed;
    }
    applied += applies ? 1 : 0;
  }
  return applied;
}

TEST(LightLayers, Pointwise) { EXPECT_EQ(check_draws("matrix", pointwise), problem_count()); }

TEST(LightLayers, ShortSums) { EXPECT_GE(check_draws("sliding", short_sums), problem_count() / 2); }

}  // namespace
}  // namespace convfuse::testing

// Draws seeded random problems from the whole parameter space.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/operations.h"
#include "core/types.h"
#include "trial.h"

namespace convfuse::testing {

using std::int64_t;

class Draw {
 public:
  explicit Draw(unsigned seed) : random_(seed) {}

  int64_t between(int64_t low, int64_t high) { return low + static_cast<int64_t>(random_() % (high - low + 1)); }
  bool one_in(int64_t count) { return between(1, count) == 1; }
  int64_t among(std::initializer_list<int64_t> values) { return values.begin()[between(0, std::ssize(values) - 1)]; }

  // Dense in some order of the axes, perhaps with gaps.
  Dims strides(const Dims& shape) {
    if (!one_in(4)) return strides_for(shape, one_in(3) ? Layout::kChannelsLast : Layout::kChannelsFirst);
    std::vector<std::size_t> order;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      order.insert(order.begin() + (one_in(3) ? between(0, static_cast<int64_t>(axis)) : 0), axis);
    Dims result(shape.size());
    int64_t step = among({1, 1, 2, 3});
    for (const std::size_t axis : order) {
      result[axis] = step;
      step = step * shape[axis] + among({0, 0, 1, 5});
    }
    return result;
  }

  Problem convolution(int64_t most_products) {
    for (;;) {
      Problem problem = attempt();
      const Dims shape = convolution_shape(problem);
      if (std::ranges::min(shape) < 1) continue;
      const Dims& image = problem.transposed ? problem.input_shape : shape;
      const int64_t products = count_of(problem.weight_shape) * count_of(image) / image[1];
      if (products <= most_products && count_of(shape) + count_of(problem.input_shape) <= most_products / 20)
        return problem;
    }
  }

  void add_epilogue(Problem& problem) {
    const Dims shape = convolution_shape(problem);
    const int64_t normalization = one_in(3) && count_of(shape) / shape[0] / shape[1] >= 24 ? between(0, 1) : -1;
    const std::vector<Op> ops = pointwise_ops();
    const std::array before_normalization = {Op::kAdd, Op::kSubtract, Op::kDivide, Op::kLeakyRelu, Op::kGelu};
    for (int64_t i = 0, count = between(1, 4); i < count; ++i) {
      Step step{.op = ops[between(0, std::ssize(ops) - 1)]};
      if (i <= normalization)
        step.op = i == normalization ? Op::kNormalize : before_normalization[among({0, 1, 2, 3, 4})];
      if (step.op == Op::kNormalize) {
        step.groups = between(1, shape[1]);
        while (shape[1] % step.groups != 0) --step.groups;
      }
      if (step.op == Op::kNormalize || step.op == Op::kDivideByDeviation) step.epsilon = 0.01;
      if (traits(step.op).takes_operand && !one_in(3)) {
        Dims operand = shape;
        const bool by_channel = one_in(2);
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
          if ((by_channel && axis >= 2) || one_in(axis == 0 ? 2 : 6)) operand[axis] = 1;
        }
        step.strides = strides(operand);
        for (std::size_t axis = 0; axis < shape.size(); ++axis) step.strides[axis] *= operand[axis] > 1 ? 1 : 0;
      }
      if (is_steep(step.op)) problem.epilogue.insert(problem.epilogue.end(), {{.op = Op::kTanh}, {.op = Op::kExp}});
      problem.epilogue.push_back(step);
    }
    if (one_in(4)) problem.reduction = {.mean = !one_in(3), .over_channels = one_in(2)};
  }

  // One 16-bit type for all tensors, or any type for each.
  void add_types(Problem& problem) {
    const Type common = kTypes[between(1, 2)];
    const bool mixed = one_in(2);
    const auto type = [&] { return mixed ? kTypes[between(0, 2)] : common; };
    for (Type* each : {&problem.input_type, &problem.weight_type, &problem.bias_type, &problem.output_type})
      *each = type();
    for (Step& step : problem.epilogue) step.type = type();
  }

  Options options() { return {.threads = static_cast<int>(among({1, 2, 2, 3})), .prepacked = one_in(4)}; }

 private:
  // As 1x1 and upsampling layers have.
  void give_one_tap(Problem& problem) {
    for (std::size_t axis = 0; axis < problem.stride.size(); ++axis) {
      problem.stride[axis] = among({1, 1, 2, 2, 3});
      problem.weight_shape[axis + 2] = problem.transposed ? problem.stride[axis] : 1;
      problem.padding[axis] = problem.padding_after[axis] = problem.output_padding[axis] = 0;
      problem.dilation[axis] = 1;
    }
    problem.input_shape.back() += between(0, 100);
  }

  Problem attempt() {
    Problem problem{.transposed = one_in(3), .groups = one_in(3) ? among({2, 3, 8, 16, 21, 48}) : 1, .bias = one_in(2)};
    const bool depthwise = problem.groups > 1 && one_in(2);
    const auto channels = [&] {
      return depthwise ? 1 : one_in(8) ? between(60, 200) : one_in(2) ? between(1, 9) : between(8, 50);
    };
    const int64_t inputs = channels();
    const int64_t outputs = channels();
    problem.input_shape = {among({1, 1, 2, 3, 7}), inputs * problem.groups};
    problem.weight_shape =
        problem.transposed ? Dims{inputs * problem.groups, outputs} : Dims{outputs * problem.groups, inputs};
    const int64_t rank = between(1, 3);
    const bool plain = one_in(2);
    for (int64_t axis = 0; axis < rank; ++axis) {
      const int64_t kernel = one_in(6) ? between(5, rank == 1 ? 45 : 11) : among({1, 2, 3, 3, 3, 4});
      const int64_t stride = one_in(2) ? 1 : plain ? among({1, 2}) : among({2, 3, 4, 5, 17});
      const int64_t dilation = plain ? (stride == 1 && one_in(4) ? among({2, 3, 14}) : 1) : among({1, 1, 2, 3, 4, 30});
      problem.input_shape.push_back(one_in(8) ? 1 : between(1, one_in(3) ? 900 / (rank * rank * rank) : 14));
      problem.weight_shape.push_back(kernel);
      problem.stride.push_back(stride);
      problem.dilation.push_back(dilation);
      problem.padding.push_back(among({0, 0, (kernel - 1) * dilation / 2, between(0, kernel * dilation + 2)}));
      problem.padding_after.push_back(one_in(5) ? between(0, 4) : problem.padding.back());
      problem.output_padding.push_back(problem.transposed ? between(0, std::max(stride, dilation) - 1) : 0);
    }
    if (one_in(6)) give_one_tap(problem);
    problem.input_strides = strides(problem.input_shape);
    if (one_in(20)) problem.input_strides[between(0, 1)] = 0;
    problem.weight_strides = strides(problem.weight_shape);
    problem.output_layout = one_in(3) ? Layout::kChannelsLast : Layout::kChannelsFirst;
    return problem;
  }

  std::mt19937 random_;
};

// $CONVFUSE_TEST_PROBLEMS sets how many problems each test draws.
inline unsigned problem_count() {
  const char* text = std::getenv("CONVFUSE_TEST_PROBLEMS");
  return text == nullptr ? 200 : std::stoul(text);
}

}  // namespace convfuse::testing

// Tensors of 16 bits: the conversions, and every algorithm with them.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "cpu/kernels/kernels.h"
#include "draw.h"

namespace convfuse::testing {
namespace {

constexpr std::array kHalves = {Type::kBfloat16, Type::kFloat16};
constexpr int kPatterns = 1 << 16;

std::vector<float> every_value(Type type) {
  std::vector<float> values(kPatterns);
  for (int bits = 0; bits < kPatterns; ++bits) values[bits] = value_of(static_cast<std::uint16_t>(bits), type);
  return values;
}

// Every value, the middle between it and the next, and the floats on both sides of that.
std::vector<float> hard_to_round(Type type) {
  std::vector<float> values = {std::bit_cast<float>(0x7F800001U), std::bit_cast<float>(0xFFFFFFFFU), 3.4e38F, 1e-45F,
                               1e5F};
  for (const float value : every_value(type)) {
    const auto middle = static_cast<float>(value + std::copysign(rounding_error(value, type), value));
    values.insert(values.end(), {value, middle, std::nextafter(middle, 0.0F), std::nextafter(middle, 2 * middle)});
  }
  return values;
}

void expect_same(std::span<const float> found, std::span<const float> wanted, const std::string& where) {
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (std::isnan(found[i]) && std::isnan(wanted[i])) continue;
    ASSERT_EQ(std::bit_cast<std::uint32_t>(found[i]), std::bit_cast<std::uint32_t>(wanted[i]))
        << where << ", element " << i;
  }
}

TEST(Types, TheReferenceKnowsSomeValues) {
  EXPECT_EQ(value_of(0x3F80, Type::kBfloat16), 1);
  EXPECT_EQ(value_of(0xC000, Type::kFloat16), -2);
  EXPECT_EQ(value_of(0x0001, Type::kFloat16), 0x1p-24F);
  EXPECT_EQ(rounded(257, Type::kBfloat16), 256);
  EXPECT_EQ(rounded(259, Type::kBfloat16), 260);
  EXPECT_EQ(rounded(65519, Type::kFloat16), 65504);
  EXPECT_EQ(rounded(-65520, Type::kFloat16), -INFINITY);
}

TEST(Types, EveryValueIsReadExactly) {
  for (const Type type : kHalves) {
    const std::vector<float> values = every_value(type);
    const GuardedTensor tensor(values, type, false);
    for (const std::string& name : instruction_sets()) {
      std::vector<float> found(values.size());
      cpu::kernels_for(name).read(type, tensor.data(), {.to = found.data(), .columns = kPatterns});
      expect_same(found, values, name);
    }
  }
}

TEST(Types, ResultsRoundToTheNearestEvenValue) {
  for (const Type type : kHalves) {
    const std::vector<float> values = hard_to_round(type);
    const std::vector<float> wanted = GuardedTensor(values, type, false).values();
    for (const std::string& name : instruction_sets()) {
      const GuardedTensor tensor(values.size(), type, false);
      cpu::kernels_for(name).write(type, tensor.data(), {.from = values.data(), .columns = std::ssize(values)});
      expect_same(tensor.values(), wanted, name);
    }
  }
}

// The bound has room for one rounding, so this also holds a normalisation to that.
TEST(Types, RandomProblems) {
  for (unsigned seed = 0; seed < problem_count() / 2; ++seed) {
    Draw draw(seed + 8'000'000);
    Problem problem = draw.convolution(seed % 16 == 0 ? 10'000'000 : 500'000);
    if (!draw.one_in(3)) draw.add_epilogue(problem);
    draw.add_types(problem);
    Trial trial(problem, seed);
    if (problem.epilogue.empty() && !problem.reduction && draw.one_in(2)) {
      trial.input[draw.between(0, std::ssize(trial.input) - 1)] = draw.one_in(2) ? NAN : INFINITY;
    }
    EXPECT_EQ(trial.check_all(draw.options()), "") << "seed " << seed;
  }
}

TEST(Types, AResidualMayHaveAnyType) {
  for (const Layout layout : {Layout::kChannelsFirst, Layout::kChannelsLast}) {
    for (const Type residual : kTypes) {
      const Dims shape = {2, 19, 3, 41};
      const Problem problem{
          .input_shape = shape,
          .weight_shape = {19, 19, 1, 1},
          .epilogue = {{.op = Op::kAdd, .strides = strides_for(shape, layout), .type = residual}, {.op = Op::kRelu}},
          .output_layout = layout,
          .output_type = Type::kFloat16};
      EXPECT_EQ(Trial(problem, 1).check_all(), "");
    }
  }
}

TEST(Types, OnlyTheResultCanOverflow) {
  Trial trial({.input_shape = {1, 1, 3},
               .weight_shape = {1, 1, 1},
               .epilogue = {{.op = Op::kMultiply}},
               .input_type = Type::kFloat16,
               .weight_type = Type::kFloat16,
               .output_type = Type::kFloat16},
              0);
  std::ranges::copy(std::array{128.0F, 1024.0F, -1024.0F}, trial.input.begin());
  trial.weight[0] = 1024;
  trial.operands[0].scalar = 0.25F;
  EXPECT_EQ(trial.run({}), (std::vector<float>{32768, INFINITY, -INFINITY}));
}

TEST(Types, WholeNumbersAreSummedExactly) {
  for (const Type type : kHalves) {
    Trial trial(
        {.input_shape = {1, 16, 12, 12}, .weight_shape = {16, 16, 3, 3}, .input_type = type, .weight_type = type}, 2);
    for (float& value : trial.input) value = std::round(8 * value);
    for (float& value : trial.weight) value = std::round(40 * value);
    trial.tolerance = 0;
    EXPECT_EQ(trial.check_all(), "");
  }
}

TEST(Types, AnUnknownTypeIsRefused) {
  const Problem problem{
      .input_shape = {1, 1, 3}, .weight_shape = {1, 1, 1}, .output_type = std::bit_cast<Type>(std::uint8_t{3})};
  EXPECT_EQ(refusal([&] { output_shape(problem); }), "output_type must be one of the values of Type");
}

}  // namespace
}  // namespace convfuse::testing

// Loops over a block of results that is still in the cache: a step of the epilogue, and statistics.
#pragma once

#include "cpu/kernels/operations.h"

namespace convfuse::cpu::CONVFUSE_ISA {

// The formula of a step that only scales and shifts.
struct Unchanged {
  static constexpr bool kHasOperand = false;
  template <typename B>
  static CONVFUSE_INLINE B of(const B& y, const B& /*a*/, float /*epsilon*/) {
    return y;
  }
};

template <typename Function>
void apply_formula(const Values& values, const StepArguments& arguments) {
  constexpr bool kHasOperand = Function::kHasOperand;
  constexpr int kAtOnce = 4;
  // Either way, the vectors of one line all have the same channels.
  const bool by_rows = values.channel_rows;
  const Index row_vectors = (values.columns + kLanes - 1) / kLanes;
  const Index lines = by_rows ? values.rows : row_vectors;
  const Index count = by_rows ? row_vectors : values.rows;
  const Index step = by_rows ? kLanes : values.pitch;
  const float epsilon = arguments.epsilon;
  for (Index line = 0; line < lines; ++line) {
    const auto of_channels = [&](const float* array)
                                 CONVFUSE_LAMBDA { return by_rows ? splat(array[line]) : load(array + line * kLanes); };
    const Index first = line * (by_rows ? values.pitch : kLanes);
    const Vec scale = of_channels(arguments.scale);
    const Vec shift = of_channels(arguments.shift);
    float* data = values.data + first;
    float constant[kLanes];
    if (kHasOperand && !arguments.operand_varies) store(constant, of_channels(arguments.operand));
    const float* operand = arguments.operand_varies ? arguments.operand + first : constant;
    const Index operand_step = arguments.operand_varies ? step : 0;
    const auto some = [&](auto vectors) CONVFUSE_LAMBDA {
      Batch<vectors.value> y;
      Batch<vectors.value> a = {};
      unroll<vectors.value>([&](auto i) CONVFUSE_LAMBDA {
        y.vectors[i.value] = load(data + i.value * step) * scale + shift;
        if constexpr (kHasOperand) a.vectors[i.value] = load(operand + i.value * operand_step);
      });
      y = Function::of(y, a, epsilon);
      unroll<vectors.value>([&](auto i) CONVFUSE_LAMBDA { store(data + i.value * step, y.vectors[i.value]); });
      data += vectors.value * step;
      operand += vectors.value * operand_step;
    };
    for (Index i = count / kAtOnce; i > 0; --i) some(Constant<kAtOnce>{});
    for (Index i = count % kAtOnce; i > 0; --i) some(Constant<1>{});
  }
}

template <Op kOp>
consteval Operation operation() {
  if constexpr (kOp == Op::kNormalize) {
    return {};
  } else {
    return {.apply = apply_formula<Formula<kOp>>, .can_shrink = Formula<kOp>::kShrinks};
  }
}

template <std::size_t... kOps>
consteval std::array<Operation, kOpCount> list_operations(std::index_sequence<kOps...> /*ops*/) {
  return {operation<static_cast<Op>(kOps)>()...};
}

// Sums of a short run of vectors, taken around one of its values so that a large mean costs no digits.
struct ShiftedSums {
  static constexpr Index kLongestRun = 256;
  Vec shift;
  Vec sum = {};
  Vec squares = {};

  CONVFUSE_INLINE explicit ShiftedSums(Vec typical) : shift(typical * 0.0F == 0.0F ? typical : Vec{}) {}

  CONVFUSE_INLINE void add(const float* data, Index count, Index step) {
    constexpr int kChains = 4;
    Vec sums[kChains] = {};
    Vec all_squares[kChains] = {};
    const auto one = [&](int chain, Index i) CONVFUSE_LAMBDA {
      const Vec value = load(data + i * step) - shift;
      sums[chain] += value;
      all_squares[chain] += value * value;
    };
    Index i = 0;
    for (; i + kChains <= count; i += kChains)
      unroll<kChains>([&](auto c) CONVFUSE_LAMBDA { one(c.value, i + c.value); });
    for (; i < count; ++i) one(0, i);
    sum += (sums[0] + sums[1]) + (sums[2] + sums[3]);
    squares += (all_squares[0] + all_squares[1]) + (all_squares[2] + all_squares[3]);
  }
};

CONVFUSE_INLINE void add_unshifted(Moments& moments, double count, double shift, double sum, double squares) {
  moments.sum += sum + count * shift;
  moments.squares += squares + shift * (2 * sum + count * shift);
}

inline void add_row_moments(const float* data, Index count, Moments& moments) {
  ShiftedSums sums(splat(data[count / 2]));
  sums.add(data, count / kLanes, kLanes);
  if (count % kLanes != 0) {
    Ints lane;
    for (int i = 0; i < kLanes; ++i) lane[i] = i;
    const Vec last =
        lane < static_cast<int>(count % kLanes) ? load(data + count / kLanes * kLanes) - sums.shift : Vec{};
    sums.sum += last;
    sums.squares += last * last;
  }
  float sum = 0;
  float squares = 0;
  for (int i = 0; i < kLanes; ++i) {
    sum += sums.sum[i];
    squares += sums.squares[i];
  }
  add_unshifted(moments, static_cast<double>(count), sums.shift[0], sum, squares);
}

inline void add_moments(const Values& values, Moments* by_channel) {
  constexpr Index kRun = ShiftedSums::kLongestRun;
  if (values.channel_rows) {
    for (Index row = 0; row < values.rows; ++row) {
      for (Index i = 0; i < values.columns; i += kRun * kLanes) {
        add_row_moments(values.data + row * values.pitch + i, smaller(kRun * kLanes, values.columns - i),
                        by_channel[row]);
      }
    }
    return;
  }
  for (Index row = 0; row < values.rows; row += kRun) {
    const Index count = smaller(kRun, values.rows - row);
    for (Index column = 0; column < values.columns; column += kLanes) {
      const float* data = values.data + row * values.pitch + column;
      ShiftedSums sums(load(data + count / 2 * values.pitch));
      sums.add(data, count, values.pitch);
      for (Index i = 0; i < smaller(kLanes, values.columns - column); ++i) {
        add_unshifted(by_channel[column + i], static_cast<double>(count), sums.shift[i], sums.sum[i], sums.squares[i]);
      }
    }
  }
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

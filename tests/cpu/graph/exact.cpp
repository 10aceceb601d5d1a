#include "graph/exact.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "halves.h"
#include "trial.h"

namespace convfuse::testing {

bool Bounded::admits(float twin, Type type) const {
  if (std::isinf(error)) return true;
  if (std::isnan(error)) return !std::isfinite(twin);
  if (std::isnan(value)) return std::isnan(twin);
  if (type != Type::kFloat32) return rounded(value - error, type) <= twin && twin <= rounded(value + error, type);
  return twin == value || std::abs(twin - value) <= error;
}

Problem problem_of(const Dims& input, const Dims& weight, const Convolution& convolution) {
  const auto& [transposed, stride, padding, after, dilation, extra, groups] = convolution;
  return completed({input, weight, transposed, stride, padding, after, dilation, extra, groups});
}

namespace exact {
namespace {

using std::int64_t;

constexpr double kRounding = 1e-6;  // of one operation, with room to spare
constexpr double kContract = 1e-4;  // of a convolution
constexpr Bounded kUnknown = {0, INFINITY};

bool is_known(const Bounded& x) { return std::isfinite(x.error); }

// fp32 overflows and underflows sooner.
Bounded rounded(double value, double error) {
  if (!std::isfinite(value)) return {value, 0};
  return std::abs(value) + error > 1e30 ? kUnknown : Bounded{value, error + kRounding * std::abs(value) + 1e-37};
}

class Sum {
 public:
  void add(const Bounded& x, const Bounded& weight = {1, 0}) {
    const double term = x.value * weight.value;
    known_ &= is_known(x) && is_known(weight) && !(std::isinf(x.value) && std::abs(weight.value) <= weight.error);
    has_nan_ |= std::isnan(x.value);
    value_ += term;
    error_ +=
        std::abs(weight.value) * x.error + (std::abs(x.value) + x.error) * weight.error + kRounding * std::abs(term);
  }

  // Infinities of both signs give NaN, or an infinity if their terms are grouped in another way.
  [[nodiscard]] Bounded total(double more_error = 0) const {
    if (!known_) return kUnknown;
    return std::isnan(value_) && !has_nan_ ? Bounded{NAN, NAN} : rounded(value_, error_ + more_error);
  }

 private:
  double value_ = 0;
  double error_ = 0;
  bool known_ = true;
  bool has_nan_ = false;
};

bool is_near_a_pole(const Step& step, const Bounded& y, const Bounded& a) {
  const auto may_be_zero = [](const Bounded& x) { return std::abs(x.value) <= 2 * x.error; };
  if (step.op == Op::kDivide) return may_be_zero(a);
  if (step.op == Op::kDivideByDeviation) return may_be_zero({a.value + step.epsilon, a.error});
  // An infinite scale may have been merged with its neighbours.
  if (step.op == Op::kMultiply) return std::isinf(a.value) || (std::isinf(y.value) && may_be_zero(a));
  // PyTorch takes a root of minus infinity for NaN if the exponent is a constant.
  if (step.op == Op::kPower && y.value < 0 && (a.error > 0 || (std::isinf(y.value) && std::abs(a.value) == 0.5)))
    return true;
  return (step.op == Op::kReciprocal || step.op == Op::kRsqrt || step.op == Op::kPower) && may_be_zero(y);
}

Bounded apply_one(const Step& step, const Bounded& y, const Bounded& a) {
  if (!is_known(y) || !is_known(a) || is_near_a_pole(step, y, a)) return kUnknown;
  const double value = pointwise(step, y.value, a.value);
  double error = 0;
  for (const double dy : {-y.error, y.error}) {
    for (const double da : {-a.error, a.error}) {
      const double corner = pointwise(step, y.value + dy, a.value + da);
      if (corner == value || (std::isnan(corner) && std::isnan(value))) continue;
      if (!std::isfinite(corner - value)) return kUnknown;
      error = std::max(error, std::abs(corner - value));
    }
  }
  if (step.op == Op::kSin || step.op == Op::kCos) error = y.error + 1e-12;
  // Formulas that bend may have their extreme between the corners, and their tails are good only beside 1.
  const bool bends = step.op >= Op::kGelu && step.op <= Op::kSoftplus;
  return rounded(value, bends ? 1.2 * y.error + 3e-7 : error);
}

Bounded fold_all(Fold fold, std::span<const Bounded> terms, double divisor) {
  if (fold == Fold::kSum || fold == Fold::kMean) {
    Sum sum;
    for (const Bounded& term : terms) sum.add(term, {1 / divisor, 0});
    return sum.total();
  }
  Bounded best = {fold == Fold::kMaximum ? -INFINITY : INFINITY, 0};
  for (const Bounded& term : terms) {
    if (!is_known(term)) return kUnknown;
    best = {pointwise({.op = fold == Fold::kMaximum ? Op::kMaximum : Op::kMinimum}, best.value, term.value),
            std::max(best.error, term.error)};
  }
  return std::isfinite(best.value) ? best : Bounded{best.value, 0};
}

// Along one axis, what an output takes of the input, and what it contributes to an average's divisor.
struct Reach {
  std::vector<int64_t> inputs;
  int64_t divisor = 1;
};
using Reaches = std::vector<std::vector<Reach>>;  // [axis][output]

Reaches each_its_own(const Dims& shape) {
  Reaches all;
  for (const int64_t size : shape) {
    all.emplace_back();
    for (int64_t i = 0; i < size; ++i) all.back().push_back({{i}});
  }
  return all;
}

// Calls `finish(terms, divisor)` for each output.
template <typename Finish>
Exact gathered(const Exact& input, const Reaches& reaches, Finish finish) {
  Exact result;
  for (const auto& axis : reaches) result.shape.push_back(std::ssize(axis));
  std::vector<Bounded> terms;
  const auto collect = [&](auto& self, const Dims& index, std::size_t axis, int64_t offset) -> void {
    if (axis == index.size()) return terms.push_back(input.values[offset]);
    for (const int64_t i : reaches[axis][index[axis]].inputs)
      self(self, index, axis + 1, offset * input.shape[axis] + i);
  };
  for_each_index(result.shape, [&](const Dims& index) {
    terms.clear();
    collect(collect, index, 0, 0);
    double divisor = 1;
    for (std::size_t axis = 0; axis < index.size(); ++axis)
      divisor *= static_cast<double>(reaches[axis][index[axis]].divisor);
    result.values.push_back(finish(terms, divisor));
  });
  return result;
}

// An output that takes no input is zero.
Exact moved(const Exact& input, const Reaches& reaches) {
  return gathered(input, reaches,
                  [](std::span<const Bounded> terms, double) { return terms.empty() ? Bounded{} : terms[0]; });
}

Dims broadcast_strides(const Dims& shape) {
  if (shape.empty()) return Dims(5, 0);
  Dims strides = strides_for(shape, Layout::kChannelsFirst);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) strides[axis] *= shape[axis] > 1 ? 1 : 0;
  return strides;
}

Exact blurred(Exact x) {
  for (Bounded& each : x.values) each.error += std::isfinite(each.value) ? kRounding * std::abs(each.value) : 0;
  return x;
}

}  // namespace

Exact number(double value) { return {{}, {{value, 0}}}; }

Exact convolve(const Exact& input, const Exact& weight, const Convolution& convolution) {
  const Problem problem = problem_of(input.shape, weight.shape, convolution);
  Exact result{convolution_shape(problem), {}};
  std::vector<Sum> sums(count_of(result.shape));
  const std::vector<Link> links = links_of(problem);
  for (const Link& pair : channel_pairs(problem)) {
    for (const Link& link : links)
      sums[pair.output + link.output].add(input.values[pair.input + link.input],
                                          weight.values[pair.weight + link.weight]);
  }
  double squares = 0;
  for (const Sum& sum : sums) squares += std::isfinite(sum.total().value) ? std::pow(sum.total().value, 2) : 0;
  const double typical = std::sqrt(squares / static_cast<double>(sums.size()));
  for (const Sum& sum : sums) result.values.push_back(sum.total(kContract * (std::abs(sum.total().value) + typical)));
  return result;
}

Exact apply(Op op, const Exact& y, const Exact& operand, double epsilon) {
  Exact result{y.shape.empty() ? operand.shape : y.shape, {}};
  for (std::size_t axis = 0; axis < operand.shape.size(); ++axis)
    result.shape[axis] = std::max(result.shape[axis], operand.shape[axis]);
  const Dims y_strides = broadcast_strides(y.shape);
  const Dims operand_strides = broadcast_strides(operand.shape);
  const Step step{.op = op, .epsilon = epsilon};
  for_each_index(result.shape, [&](const Dims& index) {
    result.values.push_back(
        apply_one(step, y.values[offset_of(index, y_strides)], operand.values[offset_of(index, operand_strides)]));
  });
  return result;
}

Exact pool(const Exact& input, const Pool& pool) {
  Reaches reaches = each_its_own(input.shape);
  for (std::size_t axis = 0; axis < pool.window.size(); ++axis) {
    const int64_t size = input.shape[axis + 2];
    const int64_t stride = (pool.stride.empty() ? pool.window : pool.stride)[axis];
    const int64_t padding = pool.padding.empty() ? 0 : pool.padding[axis];
    const int64_t dilation = pool.dilation.empty() ? 1 : pool.dilation[axis];
    const int64_t span = (pool.window[axis] - 1) * dilation + 1;
    const int64_t overhang = pool.ceil_mode ? stride - 1 : 0;
    reaches[axis + 2].clear();
    for (int64_t start = -padding; start + span <= size + padding + overhang && (!pool.ceil_mode || start < size);
         start += stride) {
      Reach reach;
      for (int64_t i = start; i < start + span; i += dilation) {
        if (i >= 0 && i < size) reach.inputs.push_back(i);
      }
      reach.divisor = pool.count_padding ? std::min(span, size + padding - start) : std::ssize(reach.inputs);
      reaches[axis + 2].push_back(reach);
    }
  }
  return gathered(input, reaches, [&](std::span<const Bounded> terms, double divisor) {
    return fold_all(pool.maximum ? Fold::kMaximum : Fold::kMean, terms,
                    pool.divisor != 0 ? static_cast<double>(pool.divisor) : divisor);
  });
}

Exact reduce(Fold fold, const Exact& input, const Dims& axes, int64_t groups) {
  if (fold == Fold::kVariance) {
    const Exact distance = apply(Op::kSubtract, blurred(input), reduce(Fold::kMean, input, axes, groups));
    return reduce(Fold::kMean, apply(Op::kSquare, distance), axes, groups);
  }
  if (fold == Fold::kLogSumExp) {
    // Any finite shift gives the same result.
    Exact shift = reduce(Fold::kMaximum, input, axes, groups);
    for (Bounded& each : shift.values) each = {std::isfinite(each.value) ? each.value : 0, 0};
    const Exact sum = reduce(Fold::kSum, apply(Op::kExp, apply(Op::kSubtract, input, shift)), axes, groups);
    return apply(Op::kAdd, apply(Op::kLog, sum), shift);
  }
  Reaches reaches = each_its_own(input.shape);
  for (const int64_t axis : axes) {
    const int64_t count = axis == 1 ? input.shape[1] / groups : input.shape[axis];
    reaches[axis].assign(axis == 1 && groups > 1 ? input.shape[1] : 1, {{}, fold == Fold::kMean ? count : 1});
    for (int64_t output = 0; output < std::ssize(reaches[axis]); ++output) {
      for (int64_t i = 0; i < count; ++i) reaches[axis][output].inputs.push_back(output / count * count + i);
    }
  }
  return gathered(input, reaches,
                  [&](std::span<const Bounded> terms, double divisor) { return fold_all(fold, terms, divisor); });
}

Exact softmax(const Exact& input, const Dims& axes) {
  const Exact powers = apply(Op::kExp, apply(Op::kSubtract, input, reduce(Fold::kMaximum, input, axes)));
  return apply(Op::kDivide, powers, reduce(Fold::kSum, powers, axes));
}

Exact log_softmax(const Exact& input, const Dims& axes) {
  const Exact shifted = apply(Op::kSubtract, input, reduce(Fold::kMaximum, input, axes));
  return apply(Op::kSubtract, shifted, apply(Op::kLog, reduce(Fold::kSum, apply(Op::kExp, shifted), axes)));
}

// The input and the mean may each be scaled before they meet.
Exact normalize(const Exact& input, const Exact& mean, const Exact& variance, double epsilon) {
  return apply(Op::kDivideByDeviation, apply(Op::kSubtract, blurred(input), blurred(mean)), variance, epsilon);
}

Exact join(const std::vector<Exact>& parts) {
  Exact result{parts[0].shape, {}};
  result.shape[1] = 0;
  for (const Exact& part : parts) result.shape[1] += part.shape[1];
  for (int64_t sample = 0; sample < result.shape[0]; ++sample) {
    for (const Exact& part : parts) {
      const int64_t size = std::ssize(part.values) / part.shape[0];
      result.values.insert(result.values.end(), part.values.begin() + sample * size,
                           part.values.begin() + (sample + 1) * size);
    }
  }
  return result;
}

Exact slice(const Exact& input, int axis, int64_t first, int64_t count, int64_t step) {
  Reaches reaches = each_its_own(input.shape);
  reaches[axis].clear();
  for (int64_t i = 0; i < count; ++i) reaches[axis].push_back({{first + i * step}});
  return moved(input, reaches);
}

Exact pad(const Exact& input, const Dims& before, const Dims& after, Border border) {
  Reaches reaches = each_its_own(input.shape);
  for (std::size_t axis = 0; axis < before.size(); ++axis) {
    const int64_t size = input.shape[axis + 2];
    const auto beyond = [&](int64_t i) -> Reach {
      if (border == Border::kZeros) return {};
      if (border == Border::kCircular) return {{(i + size) % size}};
      if (border == Border::kReflect) return {{i < 0 ? -i : 2 * (size - 1) - i}};
      return {{i < 0 ? 0 : size - 1}};
    };
    std::vector<Reach>& along = reaches[axis + 2];
    for (int64_t i = 1; i <= before[axis]; ++i) along.insert(along.begin(), beyond(-i));
    for (int64_t i = 0; i < after[axis]; ++i) along.push_back(beyond(size + i));
  }
  return moved(input, reaches);
}

Exact upsample(const Exact& input, const Dims& factors) {
  Reaches reaches = each_its_own(input.shape);
  for (std::size_t axis = 0; axis < factors.size(); ++axis) {
    reaches[axis + 2].clear();
    for (int64_t i = 0; i < input.shape[axis + 2] * factors[axis]; ++i)
      reaches[axis + 2].push_back({{i / factors[axis]}});
  }
  return moved(input, reaches);
}

Exact shuffle(const Exact& input, const Dims& factors) {
  Exact result{input.shape, {}};
  result.shape[1] /= count_of(factors);
  for (std::size_t axis = 0; axis < factors.size(); ++axis) result.shape[axis + 2] *= factors[axis];
  const Dims strides = strides_for(input.shape, Layout::kChannelsFirst);
  for_each_index(result.shape, [&](Dims index) {
    for (std::size_t axis = 0; axis < factors.size(); ++axis) {
      index[1] = index[1] * factors[axis] + index[axis + 2] % factors[axis];
      index[axis + 2] /= factors[axis];
    }
    result.values.push_back(input.values[offset_of(index, strides)]);
  });
  return result;
}

Exact blend(const Exact& input, int axis, const std::vector<Dims>& sources,
            const std::vector<std::vector<float>>& weights) {
  Exact result{input.shape, {}};
  result.shape[axis] = std::ssize(sources);
  const Dims strides = strides_for(input.shape, Layout::kChannelsFirst);
  for_each_index(result.shape, [&](Dims index) {
    const int64_t row = index[axis];
    Sum sum;
    for (std::size_t j = 0; j < sources[row].size(); ++j) {
      index[axis] = sources[row][j];
      sum.add(input.values[offset_of(index, strides)], {weights[row][j], 0});
    }
    result.values.push_back(sum.total());
  });
  return result;
}

}  // namespace exact
}  // namespace convfuse::testing

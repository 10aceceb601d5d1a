#include "graph/grower.h"

#include <cmath>
#include <numeric>

namespace convfuse::testing {
namespace {

constexpr int64_t kMostElements = 6000;
constexpr int64_t kMostProducts = 150'000;

}  // namespace

void Grower::grow() {
  const int64_t rank = draw_.between(1, 3);
  Dims shape;
  do {
    shape = {draw_.among({1, 1, 2, 3}), draw_.among({1, 2, 3, 4, 6, 8, 12, 17, 32})};
    for (int64_t axis = 0; axis < rank; ++axis)
      shape.push_back(draw_.one_in(8) ? 1 : draw_.between(2, rank == 1 ? 150 : 60 / rank));
  } while (count_of(shape) > kMostElements / 2);
  values_ = {image(shape)};
  for (int64_t left = draw_.between(1, 9); left > 0; --left) {
    const bool branches = draw_.one_in(6);
    if (branches) output(values_.back());
    values_.push_back(operation(branches ? values_[draw_.between(0, std::ssize(values_) - 1)] : values_.back()));
  }
  output(values_.back());
  if (draw_.one_in(5)) output(values_[draw_.between(0, std::ssize(values_) - 1)]);
}

Value Grower::operation(Value x) {
  using Call = Value (Grower::*)(Value);
  constexpr std::array<Call, 17> kCalls = {&Grower::convolve,       &Grower::convolve,  &Grower::convolve,
                                           &Grower::scale_or_shift, &Grower::pointwise, &Grower::pointwise,
                                           &Grower::pool,           &Grower::pool,      &Grower::reduce,
                                           &Grower::normalize,      &Grower::join,      &Grower::slice,
                                           &Grower::slice,          &Grower::pad,       &Grower::enlarge,
                                           &Grower::blend,          &Grower::blend};
  Value y = (this->*kCalls[draw_.between(0, kCalls.size() - 1)])(x);
  while (draw_.one_in(4)) y = scale_or_shift(y);
  return y;
}

Value Grower::image(const Dims& shape) {
  Data data{.strides = draw_.strides(shape)};
  if (draw_.one_in(30)) data.strides[draw_.between(0, std::ssize(shape) - 1)] = 0;
  for (const float stray : {NAN, INFINITY, -INFINITY}) {
    if (strays_ && draw_.one_in(2)) data.strays.push_back(stray);
  }
  return twin_.input(shape, data);
}

Dims Grower::spatial(Value x, std::initializer_list<int64_t> among) {
  Dims list(twin_.shape(x).size() - 2);
  for (int64_t& each : list) each = draw_.among(among);
  return list;
}

int64_t Grower::divisor_of(int64_t number) {
  int64_t divisor = draw_.between(1, number);
  while (number % divisor != 0) --divisor;
  return divisor;
}

Value Grower::convolve(Value x) {
  const Dims shape = twin_.shape(x);
  for (int attempt = 0; attempt < 20; ++attempt) {
    const bool plain = draw_.one_in(2);
    Convolution convolution{.transposed = draw_.one_in(4),
                            .stride = plain ? spatial(x, {1}) : spatial(x, {1, 1, 2, 2, 3}),
                            .padding = spatial(x, {0, 0, 1, 1, 2}),
                            .padding_after = draw_.one_in(4) ? spatial(x, {0, 1, 3}) : Dims{},
                            .dilation = plain ? spatial(x, {1}) : spatial(x, {1, 1, 1, 2, 3}),
                            .groups = draw_.one_in(4) ? (draw_.one_in(2) ? shape[1] : divisor_of(shape[1])) : 1};
    Dims kernel = spatial(x, {1, 2, 3, 3, 3, 4, 5});
    if (draw_.one_in(4)) {
      kernel = spatial(x, {1});
      convolution.padding = convolution.padding_after = {};
    }
    for (const int64_t stride : convolution.stride)
      convolution.output_padding.push_back(convolution.transposed ? draw_.between(0, stride - 1) : 0);
    const int64_t outputs = convolution.groups > 1 ? draw_.among({1, 1, 2, 5}) : draw_.among({1, 3, 4, 8, 16, 20, 36});
    Dims weight_shape = convolution.transposed ? Dims{shape[1], outputs}
                                               : Dims{outputs * convolution.groups, shape[1] / convolution.groups};
    weight_shape.insert(weight_shape.end(), kernel.begin(), kernel.end());
    const Dims result = convolution_shape(problem_of(shape, weight_shape, convolution));
    const Dims& sweep = convolution.transposed ? shape : result;
    if (std::ranges::min(result) < 1 || count_of(result) > kMostElements ||
        count_of(weight_shape) * count_of(sweep) / sweep[1] > kMostProducts)
      continue;
    Value weight = twin_.weight(weight_shape, {.strides = draw_.strides(weight_shape), .frozen = draw_.one_in(2)});
    if (draw_.one_in(12)) weight = twin_.apply(Op::kTanh, weight);
    const Value y = twin_.convolve(x, weight, convolution);
    return draw_.one_in(2) ? twin_.apply(Op::kAdd, y, twin_.by_channel(y)) : y;
  }
  return x;
}

Value Grower::operand(Value x, bool positive) {
  const float mean = positive ? 1.2F : 0;
  const float spread = positive ? 0.3F : 0.7F;
  const float scalar = mean + spread * static_cast<float>(draw_.among({-3, -2, -1, 1, 2, 3})) / 2;
  if (draw_.one_in(4)) return draw_.one_in(2) ? twin_.number(scalar) : twin_.constant(scalar);
  Dims shape = twin_.shape(x);
  const bool uniform = !draw_.one_in(3);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if ((uniform && axis >= 2) || draw_.one_in(axis == 0 ? 2 : 4)) shape[axis] = 1;
  }
  return twin_.input(shape, {.strides = draw_.strides(shape), .mean = mean, .spread = spread});
}

Value Grower::scale_or_shift(Value x) {
  constexpr std::array kOps = {Op::kAdd,      Op::kSubtract, Op::kMultiply,
                               Op::kMultiply, Op::kDivide,   Op::kDivideByDeviation};
  const Op op = kOps[draw_.between(0, kOps.size() - 1)];
  return twin_.apply(op, x, operand(x, op == Op::kDivide || op == Op::kDivideByDeviation), 0.01);
}

Value Grower::pointwise(Value x) {
  const std::vector<Op> ops = pointwise_ops();
  const Op op = draw_.one_in(5) ? Op::kTanh : ops[draw_.between(0, std::ssize(ops) - 1)];
  if (is_steep(op) && !draw_.one_in(4)) x = twin_.apply(Op::kSigmoid, x);
  if (!traits(op).takes_operand) {
    const Value y = twin_.apply(op, x);
    return draw_.one_in(4) ? twin_.apply(draw_.one_in(2) ? Op::kAdd : Op::kMultiply, x, y) : y;
  }
  if (op == Op::kPower && draw_.one_in(2))
    return twin_.apply(op, x, twin_.constant(static_cast<float>(draw_.between(-4, 6)) / 2));
  Value other = operand(x, op == Op::kDivide || op == Op::kDivideByDeviation);
  const auto broadcasts = [](int64_t a, int64_t b) { return a == b || a == 1 || b == 1; };
  for (const Value earlier : values_) {
    if (std::ranges::equal(twin_.shape(earlier), twin_.shape(x), broadcasts) && draw_.one_in(2)) other = earlier;
  }
  return draw_.one_in(4) ? twin_.apply(op, other, x, 0.01) : twin_.apply(op, x, other, 0.01);
}

Value Grower::pool(Value x) {
  const Dims shape = twin_.shape(x);
  Pool pool{.maximum = draw_.one_in(2), .window = spatial(x, {1, 2, 2, 2, 3, 3, 4, 7})};
  const bool plain = draw_.one_in(2);
  pool.ceil_mode = !plain && draw_.one_in(2);
  pool.count_padding = draw_.one_in(2);
  if (!pool.maximum && draw_.one_in(8)) pool.divisor = draw_.between(1, 5);
  if (draw_.one_in(12)) pool.window.assign(shape.begin() + 2, shape.end());
  for (std::size_t axis = 0; axis < pool.window.size(); ++axis) {
    int64_t& window = pool.window[axis];
    int64_t padding = plain ? 0 : draw_.between(0, window / 2);
    int64_t dilation = pool.maximum && !plain ? draw_.among({1, 1, 2, 3}) : 1;
    if ((window - 1) * dilation >= shape[axis + 2] + 2 * padding) {
      window = std::min(window, shape[axis + 2]);
      padding = 0;
      dilation = 1;
    }
    pool.stride.push_back(plain ? window : draw_.between(1, 4));
    pool.padding.push_back(padding);
    pool.dilation.push_back(dilation);
  }
  return twin_.pool(x, pool);
}

Dims Grower::axes(Value x, int64_t* groups) {
  const Dims shape = twin_.shape(x);
  if (draw_.one_in(4)) return {1};
  Dims chosen;
  if (draw_.one_in(2)) {
    for (int64_t axis = 1; axis < std::ssize(shape); ++axis) {
      if (draw_.one_in(3)) chosen.push_back(axis);
    }
    return chosen.empty() ? Dims{draw_.between(2, std::ssize(shape) - 1)} : chosen;
  }
  chosen.resize(shape.size() - 2);
  std::iota(chosen.rbegin(), chosen.rend(), 2);
  if (draw_.one_in(3)) chosen.push_back(0);
  if (draw_.one_in(2)) return chosen;
  chosen.push_back(1);
  if (groups != nullptr) *groups = divisor_of(shape[1]);
  return chosen;
}

Value Grower::reduce(Value x) {
  if (draw_.one_in(4)) return draw_.one_in(3) ? twin_.log_softmax(x, axes(x)) : twin_.softmax(x, axes(x));
  int64_t groups = 1;
  const Dims over = axes(x, &groups);
  const Value result = twin_.reduce(static_cast<Fold>(draw_.among({0, 1, 1, 2, 3, 4, 5})), x, over, groups);
  return draw_.one_in(3) ? twin_.apply(draw_.one_in(2) ? Op::kSubtract : Op::kMultiply, x, result) : result;
}

Value Grower::normalize(Value x) {
  Value mean;
  Value variance;
  int64_t groups = 1;
  const Dims over = axes(x, &groups);
  if (draw_.one_in(4)) {
    mean = operand(x);
    variance = operand(x, true);
  } else if (draw_.one_in(4)) {
    variance = twin_.reduce(Fold::kMean, twin_.apply(Op::kMultiply, x, x), over, groups);
  } else {
    mean = twin_.reduce(Fold::kMean, x, over, groups);
    variance = twin_.reduce(Fold::kVariance, x, over, groups);
  }
  const Value weight = draw_.one_in(3) ? Value{} : operand(x);
  const Value bias = draw_.one_in(3) ? Value{} : operand(x);
  return twin_.normalize(x, mean, variance, 0.01, weight, bias);
}

Value Grower::join(Value x) {
  Dims shape = twin_.shape(x);
  if (2 * count_of(shape) > kMostElements) return x;
  std::vector<Value> parts = {x};
  if (const int64_t cut = draw_.between(0, shape[1] - 1); cut > 0 && draw_.one_in(3))
    parts = {twin_.slice(x, 1, 0, cut), twin_.slice(x, 1, cut, shape[1] - cut)};
  for (const Value earlier : values_) {
    shape[1] = twin_.shape(earlier)[1];
    if (shape == twin_.shape(earlier) && parts.size() < 4 && draw_.one_in(2)) parts.insert(parts.begin(), earlier);
  }
  shape[1] = draw_.between(1, std::min<int64_t>(twin_.shape(x)[1] + 2, 9));
  if (draw_.one_in(2)) parts.push_back(draw_.one_in(2) ? image(shape) : scale_or_shift(image(shape)));
  return twin_.join(parts);
}

Value Grower::slice(Value x) {
  const Dims shape = twin_.shape(x);
  const int axis = static_cast<int>(draw_.one_in(3) ? 1 : draw_.between(0, std::ssize(shape) - 1));
  const int64_t step = draw_.among({1, 1, 1, 2, 3});
  const int64_t first = std::min(draw_.one_in(4) ? shape[axis] / 2 : draw_.between(0, 2), shape[axis] - 1);
  const int64_t most = (shape[axis] - 1 - first) / step + 1;
  return twin_.slice(x, axis, first, std::max<int64_t>(draw_.one_in(4) ? most / 2 : most - draw_.between(0, 2), 1),
                     step);
}

Value Grower::pad(Value x) {
  Dims shape = twin_.shape(x);
  const auto border = static_cast<Border>(draw_.among({0, 0, 1, 2, 3}));
  std::array margins = {spatial(x, {0, 1, 1, 2, 5}), spatial(x, {0, 1, 1, 2, 5})};
  for (std::size_t axis = 2; axis < shape.size(); ++axis) {
    const int64_t most = border == Border::kReflect ? shape[axis] - 1 : border == Border::kCircular ? shape[axis] : 5;
    for (Dims& side : margins) shape[axis] += side[axis - 2] = std::min(side[axis - 2], most);
  }
  if (count_of(shape) > kMostElements) return x;
  const Value padded = twin_.pad(x, margins[0], margins[1], border);
  return draw_.one_in(2) ? convolve(padded) : padded;
}

Value Grower::enlarge(Value x) {
  const Dims factors = spatial(x, {1, 2, 2, 2, 3});
  if (twin_.shape(x)[1] % count_of(factors) == 0 && !draw_.one_in(3)) return twin_.shuffle(x, factors);
  return count_of(twin_.shape(x)) * count_of(factors) > kMostElements ? x : twin_.upsample(x, factors);
}

// A selection, or sums of a few neighbours. Only values of five axes can be blended.
Value Grower::blend(Value x) {
  const Dims shape = twin_.shape(x);
  if (shape.size() != graph::kAxes) return x;
  const auto axis = static_cast<int>(draw_.between(0, graph::kAxes - 1));
  const int64_t size = shape[axis];
  if (draw_.one_in(4)) {
    const int64_t runs = divisor_of(size);
    std::vector<Dims> shuffled(size);
    for (int64_t i = 0; i < size; ++i) shuffled[i] = {i % runs * (size / runs) + i / runs};
    return twin_.blend(x, axis, shuffled, std::vector<std::vector<float>>(size, {1}));
  }
  const int64_t count = draw_.between(1, std::clamp<int64_t>(kMostElements * size / count_of(shape), 1, 2 * size + 1));
  const bool selects = draw_.one_in(3);
  std::vector<Dims> sources(count);
  std::vector<std::vector<float>> weights(count);
  for (int64_t i = 0; i < count; ++i) {
    for (int64_t left = selects ? 1 : draw_.between(0, 3); left > 0; --left) {
      sources[i].push_back(selects ? draw_.between(0, size - 1) : std::min(i * size / count + left - 1, size - 1));
      weights[i].push_back(selects ? 1 : static_cast<float>(draw_.among({-3, 1, 2, 4})) / 4);
    }
  }
  return twin_.blend(x, axis, sources, weights);
}

void Grower::output(Value x) { twin_.output(x, draw_.strides(twin_.shape(x))); }

}  // namespace convfuse::testing

#include "reference.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace convfuse::testing {

using std::int64_t;

namespace {

// Sums `term(input, weight)` over each output's taps.
template <typename Term>
std::vector<double> convolve(const Problem& problem, const Arguments& arguments, const Dims& shape, Term term) {
  std::vector<double> values(count_of(shape));
  const int64_t pixels = count_of({shape.begin() + 2, shape.end()});
  for (int64_t i = 0; problem.bias && i < std::ssize(values); ++i) values[i] = arguments.bias[i / pixels % shape[1]];
  const std::vector<Link> links = links_of(problem);
  for (const Link& pair : channel_pairs(problem)) {
    const float* x = arguments.input + pair.input;
    const float* w = arguments.weight + pair.weight;
    double* y = values.data() + pair.output;
    for (const Link& link : links) y[link.output] += term(x[link.input], w[link.weight]);
  }
  return values;
}

void normalize(std::vector<double>& values, int64_t size, double epsilon) {
  for (auto first = values.begin(); first != values.end(); first += size) {
    const double mean = std::accumulate(first, first + size, 0.0) / static_cast<double>(size);
    double variance = 0;
    for (auto y = first; y != first + size; ++y) variance += (*y - mean) * (*y - mean) / static_cast<double>(size);
    for (auto y = first; y != first + size; ++y) *y = (*y - mean) / std::sqrt(variance + epsilon);
  }
}

}  // namespace

double pointwise(const Step& step, double y, double a) {
  const double nan_of_either = std::isnan(y) || std::isnan(a) ? NAN : 0;
  const double hard = std::clamp(y + 3, 0.0, 6.0) / 6;
  switch (step.op) {
    case Op::kAdd:
      return y + a;
    case Op::kSubtract:
      return y - a;
    case Op::kMultiply:
      return y * a;
    case Op::kDivide:
      return y / a;
    case Op::kMinimum:
      return std::min(y, a) + nan_of_either;
    case Op::kMaximum:
      return std::max(y, a) + nan_of_either;
    case Op::kLeakyRelu:
      return y > 0 ? y : a * y;
    case Op::kElu:
      return y > 0 ? y : a * std::expm1(y);
    case Op::kDivideByDeviation:
      return y / std::sqrt(a + step.epsilon);
    case Op::kRelu:
      return y < 0 ? 0 : y;
    case Op::kGelu:
      return y * std::erfc(-y / std::numbers::sqrt2) / 2;
    case Op::kGeluTanh:
      return y * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (y + 0.044715 * y * y * y))) / 2;
    case Op::kSilu:
      return y / (1 + std::exp(-y));
    case Op::kSigmoid:
      return 1 / (1 + std::exp(-y));
    case Op::kTanh:
      return std::tanh(y);
    case Op::kMish:
      return y * std::tanh(std::log1p(std::exp(y)));
    case Op::kHardswish:
      return y * hard;
    case Op::kHardsigmoid:
      return hard;
    case Op::kSoftplus:
      return y > 40 ? y : std::log1p(std::exp(y));
    case Op::kSin:
      return std::sin(y);
    case Op::kCos:
      return std::cos(y);
    case Op::kExp:
      return std::exp(y);
    case Op::kLog:
      return std::log(y);
    case Op::kSqrt:
      return std::sqrt(y);
    case Op::kRsqrt:
      return 1 / std::sqrt(y);
    case Op::kAbs:
      return std::abs(y);
    case Op::kReciprocal:
      return 1 / y;
    case Op::kSquare:
      return y * y;
    case Op::kPower:
      return std::pow(y, a);
    case Op::kNormalize:
      break;
  }
  return y;
}

void for_each_index(const Dims& shape, const std::function<void(const Dims&)>& body) {
  Dims index(shape.size());
  for (int64_t left = count_of(shape); left > 0; --left) {
    body(index);
    for (std::size_t axis = shape.size(); axis > 0 && ++index[axis - 1] == shape[axis - 1]; --axis) index[axis - 1] = 0;
  }
}

int64_t offset_of(const Dims& index, const Dims& strides) {
  return std::inner_product(index.begin(), index.end(), strides.begin(), int64_t{0});
}

int64_t count_of(const Dims& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

Dims convolution_shape(const Problem& problem) {
  Dims shape = {problem.input_shape[0],
                problem.transposed ? problem.weight_shape[1] * problem.groups : problem.weight_shape[0]};
  for (std::size_t axis = 0; axis + 2 < problem.input_shape.size(); ++axis) {
    const int64_t size = problem.input_shape[axis + 2];
    const int64_t extent = (problem.weight_shape[axis + 2] - 1) * problem.dilation[axis] + 1;
    const int64_t padding = problem.padding[axis] + problem.padding_after[axis];
    if (problem.transposed) {
      shape.push_back((size - 1) * problem.stride[axis] + extent - padding + problem.output_padding[axis]);
    } else {
      shape.push_back(size + padding < extent ? 0 : (size + padding - extent) / problem.stride[axis] + 1);
    }
  }
  return shape;
}

std::vector<Link> links_of(const Problem& problem) {
  const Dims shape = convolution_shape(problem);
  std::vector<Link> links = {{}};
  for (std::size_t axis = 0; axis + 2 < shape.size(); ++axis) {
    const int64_t inputs = problem.input_shape[axis + 2];
    const int64_t outputs = shape[axis + 2];
    std::vector<Link> longer;
    for (const Link& link : links) {
      for (int64_t near = 0; near < (problem.transposed ? inputs : outputs); ++near) {
        for (int64_t k = 0; k < problem.weight_shape[axis + 2]; ++k) {
          const int64_t far = near * problem.stride[axis] + k * problem.dilation[axis] - problem.padding[axis];
          if (far < 0 || far >= (problem.transposed ? outputs : inputs)) continue;
          longer.push_back({link.input + (problem.transposed ? near : far) * problem.input_strides[axis + 2],
                            link.weight + k * problem.weight_strides[axis + 2],
                            link.output * outputs + (problem.transposed ? far : near)});
        }
      }
    }
    links = std::move(longer);
  }
  return links;
}

std::vector<Link> channel_pairs(const Problem& problem) {
  const Dims shape = convolution_shape(problem);
  const int64_t pixels = count_of({shape.begin() + 2, shape.end()});
  const int64_t inputs = problem.input_shape[1] / problem.groups;
  const int64_t outputs = shape[1] / problem.groups;
  std::vector<Link> pairs;
  for_each_index({shape[0], problem.groups, outputs, inputs}, [&](const Dims& index) {
    const int64_t in = index[1] * inputs + index[3];
    const int64_t out = index[1] * outputs + index[2];
    pairs.push_back({offset_of({index[0], in}, problem.input_strides),
                     offset_of(problem.transposed ? Dims{in, index[2]} : Dims{out, index[3]}, problem.weight_strides),
                     (index[0] * shape[1] + out) * pixels});
  });
  return pairs;
}

std::vector<double> reference_energy(Problem problem, const Arguments& arguments) {
  problem.bias = false;
  return convolve(problem, arguments, convolution_shape(problem), [](double x, double) { return x * x; });
}

std::vector<double> reference(const Problem& problem, const Arguments& arguments) {
  const Dims shape = convolution_shape(problem);
  std::vector<double> values = convolve(problem, arguments, shape, std::multiplies<double>());
  const int64_t sample_size = count_of({shape.begin() + 1, shape.end()});
  for (std::size_t i = 0; i < problem.epilogue.size(); ++i) {
    const Step& step = problem.epilogue[i];
    const Operand& operand = arguments.operands[i];
    if (step.op == Op::kNormalize) normalize(values, sample_size / step.groups, step.epsilon);
    double* y = values.data();
    for_each_index(shape, [&](const Dims& index) {
      *y = pointwise(step, *y, step.strides.empty() ? operand.scalar : operand.data[offset_of(index, step.strides)]);
      ++y;
    });
  }
  if (!problem.reduction) return values;
  const int64_t size = problem.reduction->over_channels ? sample_size : sample_size / shape[1];
  std::vector<double> sums;
  for (auto first = values.begin(); first != values.end(); first += size) {
    sums.push_back(std::accumulate(first, first + size, 0.0) / static_cast<double>(problem.reduction->mean ? size : 1));
  }
  return sums;
}

}  // namespace convfuse::testing

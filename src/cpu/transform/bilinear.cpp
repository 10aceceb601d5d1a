#include "cpu/transform/bilinear.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "cpu/machine/shares.h"
#include "cpu/transform/winograd_points.h"

namespace convfuse::cpu {
namespace {

constexpr std::array kPoints = {winograd_points(3), winograd_points(4), winograd_points(5),
                                winograd_points(6), winograd_points(7), winograd_points(8)};
static_assert(kPoints.front().size == kMinWinogradSize && kPoints.back().size == kMaxWinogradSize);

// What a tap contributes to a point.
double winograd_weight(const Bilinear& transform, Index point, Index tap) {
  if (point == transform.inputs - 1) return tap == transform.taps - 1 ? 1 : 0;
  const WinogradPoints& points = kPoints[transform.inputs - kMinWinogradSize];
  return points.power[point][tap] / points.at_point[point];
}

// The order of the points is that of kernels/fourier.h.
double fourier_weight(const Bilinear& transform, Index point, Index tap) {
  const auto size = real(transform.inputs);
  if (point < 2) return (point == 1 && tap % 2 == 1 ? -1 : 1) / size;
  const Index frequency = (point + 1) / 3;
  const double angle = 2 * std::numbers::pi * real(frequency * tap) / size;
  const double real = std::cos(angle);
  const double imaginary = std::sin(angle);
  return std::array{real, imaginary - real, real + imaginary}[(point + 1) % 3] / size;
}

// Each product is rounded in proportion to its own size, and the errors add like independent variables.
double winograd_growth(const Bilinear& transform) {
  const WinogradPoints& points = kPoints[transform.inputs - kMinWinogradSize];
  std::array<double, kMaxWinogradSize> variances = {};
  for (Index point = 0; point < transform.inputs; ++point) {
    double input = 0;
    double weight = 0;
    for (const double value : points.basis[point]) input += value * value;
    for (Index tap = 0; tap < transform.taps; ++tap) weight += std::pow(winograd_weight(transform, point, tap), 2);
    for (Index j = 0; j < transform.results(); ++j) {
      const bool last = j == transform.results() - 1;
      const double factor = point < transform.inputs - 1 ? points.power[point][j] : last ? 1 : 0;
      variances[j] += factor * factor * input * weight;
    }
  }
  return std::sqrt(std::ranges::max(variances) / real(transform.taps));
}

}  // namespace

double Bilinear::error_growth() const {
  if (kind != Kind::kWinograd) return kind == Kind::kFourier ? 2 : 1;
  static const auto table = [] {
    std::array<std::array<double, kMaxWinogradSize>, kMaxWinogradSize + 1> growth = {};
    for (Index size = kMinWinogradSize; size <= kMaxWinogradSize; ++size) {
      for (Index width = 2; width < size; ++width)
        growth[size][width] = winograd_growth({Kind::kWinograd, size, width});
    }
    return growth;
  }();
  return table[inputs][taps];
}

TransformKernels Bilinear::kernels(const Kernels& table) const {
  return kind == Kind::kFourier ? table.fourier(inputs) : table.winograd(inputs, taps);
}

std::vector<float> Bilinear::weight_matrix() const {
  std::vector<float> matrix;
  if (kind == Kind::kNone) return matrix;
  const auto weight = kind == Kind::kFourier ? fourier_weight : winograd_weight;
  for (Index point = 0; point < points(); ++point) {
    for (Index tap = 0; tap < taps; ++tap) matrix.push_back(static_cast<float>(weight(*this, point, tap)));
  }
  return matrix;
}

std::string Bilinear::name() const {
  return (kind == Kind::kFourier ? "T(" : "F(") + std::to_string(results()) + "," + std::to_string(taps) + ")";
}

std::vector<Bilinear> bilinear_choices(Index taps) {
  std::vector<Bilinear> choices = {{}};
  const auto add_best = [&](Bilinear::Kind kind, Index inputs) {
    const auto products = [&](const Bilinear& option) {
      return real(ceil_div(taps, option.taps)) / real(option.results());
    };
    Bilinear best{kind, inputs, 2};
    for (Index width = 3; width <= std::min(taps, inputs - 1); ++width) {
      if (products({kind, inputs, width}) < products(best)) best.taps = width;
    }
    if (products(best) * real(best.points()) < real(taps)) choices.push_back(best);
  };
  if (taps < 2) return choices;
  for (Index size = kMinWinogradSize; size <= kMaxWinogradSize; ++size) add_best(Bilinear::Kind::kWinograd, size);
  if (taps < 5) return choices;
  for (const Index size : {16, 32}) add_best(Bilinear::Kind::kFourier, size);
  return choices;
}

}  // namespace convfuse::cpu

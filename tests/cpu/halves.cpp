#include "halves.h"

#include <algorithm>
#include <cmath>

namespace convfuse::testing {
namespace {

struct Format {
  int fraction_bits;
  int bias;

  explicit Format(Type type)
      : fraction_bits(type == Type::kBfloat16 ? 7 : 10), bias(type == Type::kBfloat16 ? 127 : 15) {}

  [[nodiscard]] int infinity() const { return (2 * bias + 1) << fraction_bits; }
  // That of denormal numbers is the least.
  [[nodiscard]] int exponent_of(double value) const { return std::clamp(std::ilogb(value), 1 - bias, bias + 1); }
  [[nodiscard]] double spacing_at(double value) const { return std::ldexp(1.0, exponent_of(value) - fraction_bits); }
};

constexpr int kSign = 0x8000;

}  // namespace

float rounded(double value, Type type) {
  if (type == Type::kFloat32 || !std::isfinite(value)) return static_cast<float>(value);
  const Format format(type);
  const double nearest = std::nearbyint(value / format.spacing_at(value)) * format.spacing_at(value);
  return static_cast<float>(std::ilogb(nearest) > format.bias ? nearest * INFINITY : nearest);
}

std::uint16_t bits_of(float value, Type type) {
  const Format format(type);
  int bits = std::isnan(value) ? kSign - 1 : format.infinity();
  if (std::isfinite(value)) {
    bits = ((format.exponent_of(value) + format.bias - 1) << format.fraction_bits) +
           static_cast<int>(std::abs(value) / format.spacing_at(value));
  }
  return static_cast<std::uint16_t>(bits | (std::signbit(value) ? kSign : 0));
}

float value_of(std::uint16_t bits, Type type) {
  const Format format(type);
  const int size = bits & (kSign - 1);
  const int field = std::max(size >> format.fraction_bits, 1);
  const int digits = size - ((field - 1) << format.fraction_bits);
  float value = std::ldexp(static_cast<float>(digits), field - format.bias - format.fraction_bits);
  if (size >= format.infinity()) value = size == format.infinity() ? INFINITY : NAN;
  return (bits & kSign) != 0 ? -value : value;
}

double rounding_error(double value, Type type) {
  return type == Type::kFloat32 ? 0 : Format(type).spacing_at(value) / 2;
}

GuardedTensor::GuardedTensor(std::size_t count, Type type, bool guard_front)
    : type_(type), halves_(type == Type::kFloat32 ? 2 * count : count, guard_front) {}

GuardedTensor::GuardedTensor(std::span<const float> values, Type type, bool guard_front)
    : GuardedTensor(values.size(), type, guard_front) {
  if (type == Type::kFloat32) {
    std::ranges::copy(values, data());
  } else {
    std::ranges::transform(values, halves_.data(), [&](float value) { return bits_of(rounded(value, type), type); });
  }
}

std::vector<float> GuardedTensor::values() const {
  if (type_ == Type::kFloat32) return {data(), data() + halves_.span().size() / 2};
  std::vector<float> all(halves_.span().size());
  std::ranges::transform(halves_.span(), all.begin(), [&](std::uint16_t bits) { return value_of(bits, type_); });
  return all;
}

}  // namespace convfuse::testing

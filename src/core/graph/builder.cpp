#include "core/graph/builder.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace convfuse::graph {
namespace {

// It takes a constant's bits, which keeps the two zeros apart.
std::size_t hash_of(const Node& node) {
  std::size_t hash = node.what.index();
  const auto mix = [&](Index value) { hash = hash * 0x9E3779B1U + static_cast<std::size_t>(value); };
  for (const Id operand : node.operands) mix(operand);
  if (const auto* given = node.as<Given>()) mix(given->argument);
  if (const auto* number = node.as<Number>()) {
    mix(number->argument);
    mix(std::bit_cast<std::uint32_t>(number->constant));
  }
  if (const auto* remap = node.as<Remap>()) {
    for (const Remap::Axis& axis : remap->axes) mix(axis.first);
  }
  return hash;
}

}  // namespace

std::optional<float> Builder::constant_of(Id id) const {
  const auto* number = nodes_[id].as<Number>();
  return number != nullptr && number->argument < 0 ? std::optional(number->constant) : std::nullopt;
}

Id Builder::add(Node node) {
  const std::size_t hash = hash_of(node);
  for (auto [each, end] = by_hash_.equal_range(hash); each != end; ++each) {
    if (nodes_[each->second] == node) return each->second;
  }
  nodes_.all.push_back(std::move(node));
  return by_hash_.emplace(hash, nodes_.count() - 1)->second;
}

Id Builder::constant(float value) { return add({.what = Number{.constant = value}}); }

Id Builder::map(Op op, Id y) { return add({Map{op}, shape(y), {y}}); }

// PyTorch has the same special cases.
std::optional<Id> Builder::plain_power(Id y, float exponent) {
  if (exponent == 1) return y;
  if (exponent == 2) return map(Op::kSquare, y);
  if (exponent == 3) return add({Map{Op::kMultiply}, shape(y), {map(Op::kSquare, y), y}});
  if (exponent == 0.5F) return map(Op::kSqrt, y);
  if (exponent == -0.5F) return map(Op::kRsqrt, y);
  if (exponent == -1) return map(Op::kReciprocal, y);
  if (exponent == -2) return map(Op::kReciprocal, map(Op::kSquare, y));
  return std::nullopt;
}

Id Builder::map(Op op, Id y, Id operand, double epsilon) {
  const auto weight = [&](Id id) { return nodes_[id].is<Number>() ? 0 : volume(shape(id)); };
  if (is_commutative(op) && weight(operand) > weight(y)) std::swap(y, operand);
  if (op == Op::kMultiply && y == operand) return map(Op::kSquare, y);
  if (const std::optional<float> value = constant_of(operand)) {
    if (*value == 1 && (op == Op::kMultiply || op == Op::kDivide)) return y;
    if (const std::optional<Id> plain = op == Op::kPower ? plain_power(y, *value) : std::nullopt) return *plain;
  }
  return add({Map{op, op == Op::kDivideByDeviation ? epsilon : 0}, broadcast({y, operand}), {y, operand}});
}

Extents Builder::broadcast(const std::vector<Id>& operands) const {
  Extents all = {};
  for (const Id operand : operands) {
    for (int axis = 0; axis < kAxes; ++axis) all[axis] = std::max(all[axis], shape(operand)[axis]);
  }
  return all;
}

Id Builder::slope(Slope::Kind kind, std::vector<Id> operands) {
  const Extents all = broadcast(operands);
  return add({Slope{kind}, all, std::move(operands)});
}

Id Builder::blend(Id input, int axis, Blend::Table table) {
  Extents blended = shape(input);
  blended[axis] = std::ssize(table.starts) - 1;
  return add({Blend{axis, std::make_shared<const Blend::Table>(std::move(table))}, blended, {input}});
}

Id Builder::reduce(Fold fold, Id input, int axis) {
  Extents reduced = shape(input);
  return std::exchange(reduced[axis], 1) == 1 ? input : add({Reduce{fold, axis}, reduced, {input}});
}

Id Builder::statistic(const Statistic& statistic, Id input, Index channels) {
  const Extents reduced = {statistic.over_batch ? 1 : shape(input)[kBatch], channels, 1, 1, 1};
  if (reduced == shape(input) && statistic.group_channels == 1 && statistic.fold != Fold::kVariance) return input;
  return add({statistic, reduced, {input}});
}

Id Builder::join(const std::vector<Id>& parts) {
  if (parts.size() == 1) return parts.front();
  Extents joined = shape(parts.front());
  joined[kChannel] = 0;
  for (const Id part : parts) joined[kChannel] += shape(part)[kChannel];
  return add({Join{}, joined, parts});
}

Id Builder::remap(const Remap& remap, Id input, const Extents& shape) {
  if (remap.axes == Remap{}.axes && shape == nodes_[input].shape) return input;
  return add({remap, shape, {input}});
}

Id Builder::slice(Id input, int axis, Index first, Index count, Index step) {
  Remap part;
  part.axes[axis] = {.first = first, .step = count == 1 ? 1 : step};
  Extents sliced = shape(input);
  sliced[axis] = count;
  return remap(part, input, sliced);
}

}  // namespace convfuse::graph

#include "cuda/graph/expression.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <functional>
#include <iterator>

#include "core/operations.h"

namespace convfuse::cuda {
namespace {

using graph::kAxes;
using graph::kBatch;
using graph::kChannel;
using graph::kDepth;
using graph::Node;
using std::to_string;

constexpr double kMaxUnrolledInstructions = 400;
constexpr std::array kAxisNames = {"kBatch", "kChannel", "kDepth", "kHeight", "kWidth"};
constexpr std::array kBorderNames = {"kZeros", "kReflect", "kReplicate", "kCircular"};

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : ", ") + item;
  return text;
}

std::string call(const std::string& name, const std::vector<std::string>& constants,
                 const std::vector<std::string>& arguments) {
  return name + "<" + listed(constants) + ">(" + listed(arguments) + ")";
}

const char* flag(bool value) { return value ? "true" : "false"; }

}  // namespace

std::string float_text(double value) {
  const auto rounded = static_cast<float>(value);
  if (!std::isfinite(rounded)) return "__uint_as_float(" + to_string(std::bit_cast<std::uint32_t>(rounded)) + "u)";
  std::array<char, 32> digits = {};
  std::to_chars(digits.data(), &digits.back(), rounded, std::chars_format::scientific);
  return std::string(digits.data()) + "f";
}

std::string map_text(const graph::Map& map, const std::vector<std::string>& operands) {
  std::vector<std::string> arguments = operands;
  if (map.op == Op::kDivideByDeviation) arguments.push_back(float_text(map.epsilon));
  return call("map", {std::string(name_of(map.op))}, arguments);
}

const char* fold_name(Fold fold) {
  return fold == Fold::kMinimum ? "Minimum" : fold == Fold::kMaximum ? "Maximum" : "Add";
}

// `body` takes the name of the lambda's point, and returns that of its result.
template <typename Body>
std::string ExpressionWriter::lambda(const Body& body) {
  const std::string point = 'p' + to_string(names_++);
  const std::string indent(2 * scopes_.size() + 4, ' ');
  scopes_.emplace_back();
  const std::string result = body(point);
  const std::string statements = std::move(scopes_.back().text);
  scopes_.pop_back();
  return "[&](const Point<Walk>& " + point + ") {\n" + statements + indent + "  return " + result + ";\n" + indent +
         "}";
}

std::string ExpressionWriter::define(char prefix, const std::string& definition) {
  Scope& scope = scopes_.back();
  std::string& name = scope.names[definition];
  if (name.empty()) {
    name = prefix + to_string(names_++);
    scope.text += std::string(2 * scopes_.size() + 4, ' ') + "const auto " + name + " = " + definition + ";\n";
  }
  return name;
}

std::string ExpressionWriter::size(const std::string& key, Index value) {
  std::string& name = sizes_[key];
  if (name.empty()) name = job_.add("Offset", 's' + to_string(names_++), value);
  return name;
}

std::string ExpressionWriter::tensor(const Placement& tensor, Binding::Use use) {
  device::Tensor argument = {};
  std::ranges::copy(walk_.strides(tensor), argument.strides);
  job_.bind(tensor.home, use, walk_.is_wide(tensor));
  return job_.add("Tensor", 't' + to_string(names_++), argument);
}

std::string ExpressionWriter::target(const Placement& tensor) {
  return "Target<" + walk_.access(tensor) + ">{" + this->tensor(tensor, Binding::Use::kWritten) + "}";
}

std::string ExpressionWriter::function(Id id) {
  return lambda([&](const std::string& point) {
    if (scopes_.size() == 1) row_point_ = point;
    return value(id, point);
  });
}

// The nodes that vary along a row and that several sweeps over it need.
std::set<Id> ExpressionWriter::shared_by_sweeps() const {
  std::set<Id> shared;
  std::map<Id, std::set<Id>, std::greater<>> sweeps = {{expression_.root, {expression_.root}}};
  for (auto& [id, readers] : sweeps) {
    const Node& node = nodes_[id];
    if (readers.size() > 1 && node.shape[walk_.row_axis] > 1) shared.insert(id);
    if (shared.contains(id) || node.is<graph::Reduce>()) readers = {id};
    if (!node.is<graph::Map, graph::Reduce>() || !is_computed(id)) continue;
    for (const Id operand : node.operands) sweeps[operand].insert(readers.begin(), readers.end());
  }
  return shared;
}

std::string ExpressionWriter::reductions() {
  std::set<Id> swept = shared_by_sweeps();
  std::ranges::copy_if(expression_.computed, std::inserter(swept, swept.end()),
                       [this](Id id) { return nodes_[id].is<graph::Reduce>(); });
  std::string text;
  for (const Id id : swept) {
    const auto* reduce = is_computed(id) ? nodes_[id].as<graph::Reduce>() : nullptr;
    const Id source = reduce != nullptr ? nodes_[id].operands[0] : id;
    const std::string length = row_length(nodes_[source].shape[walk_.row_axis]);
    const std::string method = reduce != nullptr ? std::string("reduce<") + fold_name(reduce->fold) + ">" : "hold";
    const std::string name = 'r' + to_string(names_++);
    text.append("    const auto ").append(name).append(" = row.").append(method);
    text += "(" + listed({length, function(source)}) + ");\n";
    (reduce != nullptr ? fixed_ : held_)[id] = name;
  }
  return text;
}

bool ExpressionWriter::is_computed(Id id) const { return std::ranges::binary_search(expression_.computed, id); }

std::string ExpressionWriter::value(Id id, const std::string& point) {
  const auto known = scopes_.back().values.find({id, point});
  if (known != scopes_.back().values.end()) return known->second;
  if (held_.contains(id) && point == row_point_) return define('v', held_[id] + "(" + point + ")");
  std::string name = is_computed(id) ? compute(id, point) : load(id, point);
  scopes_.back().values[{id, point}] = name;
  return name;
}

std::string ExpressionWriter::load(Id id, const std::string& point) {
  const Placement source = {nodes_[id].shape, homes_[id]};
  std::string& argument = fixed_[id];
  if (!nodes_[id].is<graph::Number>()) {
    if (argument.empty()) argument = tensor(source, Binding::Use::kRead);
    return define('v', call("load", {walk_.access(source)}, {argument, point}));
  }
  if (argument.empty()) {
    job_.bind(source.home, Binding::Use::kNumber);
    argument = job_.add("Scalar", 'n' + to_string(names_++), device::Scalar{});
  }
  return "single(" + argument + ".value)";
}

std::string ExpressionWriter::compute(Id id, const std::string& point) {
  const Node& node = nodes_[id];
  if (node.is<graph::Reduce>()) return fixed_.at(id);
  if (const auto* map = node.as<graph::Map>()) {
    std::vector<std::string> operands;
    operands.reserve(node.operands.size());
    for (const Id operand : node.operands) operands.push_back(value(operand, point));
    return define('v', map_text(*map, operands));
  }
  const Extents shape = walk_.seen(node.shape);
  Index broadcast = shape[kBatch] < nodes_[node.operands[0]].shape[kBatch] && shape[kBatch] == 1 ? 1 : 0;
  for (int axis = kChannel; axis < kAxes; ++axis) broadcast |= shape[axis] == 1 ? 1 << axis : 0;
  std::string own = broadcast == 0 ? point : define('p', call("at_origin", {to_string(broadcast)}, {point}));
  if (node.is<graph::Remap>()) return remap(id, own);
  if (node.is<graph::Window>()) return pool(id, own);
  if (node.is<graph::Join>()) return join(id, 0, own);
  for (int axis = 0; axis < 3; ++axis) {
    const Index factor = node.as<graph::Shuffle>()->factors[axis];
    if (factor > 1) own = define('p', call("shuffled", {kAxisNames.at(kDepth + axis), to_string(factor)}, {own}));
  }
  return value(node.operands[0], own);
}

std::string ExpressionWriter::remap(Id id, std::string point) {
  const graph::Remap& remap = *nodes_[id].as<graph::Remap>();
  const Id operand = nodes_[id].operands[0];
  bool has_zeros = false;
  for (int axis = 0; axis < kAxes; ++axis) {
    const auto [first, step, repeats] = remap.axes[axis];
    const bool reaches = reaches_border(nodes_, id, axis);
    if (first == 0 && step == 1 && repeats == 1 && !reaches) continue;
    has_zeros |= reaches && remap.border == Border::kZeros;
    const std::string border = reaches ? kBorderNames.at(static_cast<std::size_t>(remap.border)) : "kNeverReached";
    const std::string key = to_string(id) + kAxisNames.at(axis);
    const std::string moved =
        call("remapped", {kAxisNames.at(axis), to_string(step), to_string(repeats), "Border::" + border},
             {point, size("first " + key, first), size(key, nodes_[operand].shape[axis])});
    point = define('p', moved);
  }
  const std::string values = value(operand, point);
  return has_zeros ? define('v', "kept_if(" + point + ".exists, " + values + ")") : values;
}

std::string ExpressionWriter::pool(Id id, const std::string& point) {
  const Node& node = nodes_[id];
  const graph::Window& window = *node.as<graph::Window>();
  std::vector<std::string> arguments = {point};
  for (int axis = kDepth; axis < kAxes; ++axis) {
    const auto [taps, stride, padding, dilation] = window.axes[axis - kDepth];
    const Index input = nodes_[node.operands[0]].shape[axis];
    const bool inside = padding == 0 && (node.shape[axis] - 1) * stride + (taps - 1) * dilation < input;
    const std::string constants = listed({kAxisNames.at(axis), to_string(taps), to_string(stride), to_string(padding),
                                          to_string(dilation), flag(inside)});
    arguments.push_back(
        define('a', "WindowAxis<" + constants + ">{" + size(to_string(id) + kAxisNames.at(axis), input) + "}"));
  }
  const std::string divisor = window.divisor != 0 ? "single(" + float_text(static_cast<double>(window.divisor)) + ")"
                                                  : call("covered", {flag(window.count_padding)}, arguments);
  arguments.push_back(function(node.operands[0]));
  const bool unrolled = expression_.instructions <= kMaxUnrolledInstructions;
  const std::string folded =
      define('v', call("pooled", {window.maximum ? "Maximum" : "Add", flag(unrolled)}, arguments));
  return window.maximum || window.divisor == 1 ? folded : define('v', call("map", {"Divide"}, {folded, divisor}));
}

// The parts from `first` on.
std::string ExpressionWriter::join(Id id, std::size_t first, const std::string& point) {
  const std::vector<Id>& parts = nodes_[id].operands;
  if (first + 1 == parts.size()) return value(parts[first], point);
  const std::string head = function(parts[first]);
  const std::string rest = lambda([&](const std::string& inner) { return join(id, first + 1, inner); });
  return define('v', call("joined", {to_string(nodes_[parts[first]].shape[kChannel])}, {point, head, rest}));
}

}  // namespace convfuse::cuda

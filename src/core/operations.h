// What the planner and the back ends may ask about an Op. A plain activation needs no entry here.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "convfuse/problem.h"

namespace convfuse {

// What a step is in y * scale + shift, given an operand that is the same over a channel.
enum class Affinity : std::uint8_t { kNone, kShift, kScale };

struct OpTraits {
  bool takes_operand = false;
  Affinity affinity = Affinity::kNone;
};

constexpr OpTraits traits(Op op) {
  switch (op) {
    case Op::kAdd:
    case Op::kSubtract:
      return {.takes_operand = true, .affinity = Affinity::kShift};
    case Op::kMultiply:
    case Op::kDivide:
    case Op::kDivideByDeviation:
      return {.takes_operand = true, .affinity = Affinity::kScale};
    case Op::kMinimum:
    case Op::kMaximum:
    case Op::kLeakyRelu:
    case Op::kElu:
    case Op::kPower:
      return {.takes_operand = true};
    default:
      return {};
  }
}

namespace reflection {

// GCC and Clang spell a template's argument in its signature: "Op::kRelu", or "(Op)99" for a number without a name.
template <Op kOp>
constexpr std::string_view name() {
  constexpr std::string_view kMark = "Op::k";
  const std::string_view signature = __PRETTY_FUNCTION__;
  const std::size_t mark = signature.find(kMark);
  if (mark == std::string_view::npos) return {};
  const std::string_view rest = signature.substr(mark + kMark.size());
  return rest.substr(0, rest.find_first_of(";]"));
}

template <std::size_t kKnown = 0>
constexpr std::size_t count() {
  if constexpr (name<static_cast<Op>(kKnown)>().empty()) {
    return kKnown;
  } else {
    return count<kKnown + 1>();
  }
}

template <std::size_t... kValues>
constexpr std::array<std::string_view, sizeof...(kValues)> names(std::index_sequence<kValues...> /*values*/) {
  return {name<static_cast<Op>(kValues)>()...};
}

}  // namespace reflection

// The values of Op are the numbers below this.
inline constexpr std::size_t kOpCount = reflection::count();

// As the enum has it, without the k: "LeakyRelu".
constexpr std::string_view name_of(Op op) {
  constexpr std::array kNames = reflection::names(std::make_index_sequence<kOpCount>());
  return kNames.at(static_cast<std::size_t>(op));
}

static_assert(name_of(Op::kLeakyRelu) == "LeakyRelu");

}  // namespace convfuse

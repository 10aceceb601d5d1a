// Makes an instruction from a function of one lane's values. The loop over the lanes is left to the vectoriser.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "machine/warp.h"
#include "ptx/decoder.h"

namespace gpusim {

template <class T>
[[gnu::always_inline]] inline T lane_value(const Row* row, unsigned lane) {
  if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(row[0][lane] | std::uint64_t{row[1][lane]} << 32);
  } else if constexpr (sizeof(T) == 4) {
    return std::bit_cast<T>(row[0][lane]);
  } else {
    return static_cast<T>(row[0][lane]);
  }
}

template <class Function, class Signature = decltype(&Function::operator())>
struct Lanewise;

template <class Function, class Result, class... Arguments>
struct Lanewise<Function, Result (Function::*)(Arguments...) const> {
  static constexpr std::size_t kArity = sizeof...(Arguments);

  // Inactive lanes are computed too, from whatever they hold, so the function must be safe for any input.
  static void run(Warp& warp, const Instruction& instruction, Mask lanes) {
    std::array<Row, sizeof(Result) == 8 ? 2 : 1> result;
    [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      const std::array<const Row*, kArity> in = {&warp.rows[instruction.in[kIndex]]...};
      for (unsigned lane = 0; lane < kLanes; ++lane) {
        const Result value = Function()(lane_value<Arguments>(in[kIndex], lane)...);
        if constexpr (sizeof(Result) == 8) {
          result[0][lane] = std::bit_cast<std::uint64_t>(value);
          result[1][lane] = std::bit_cast<std::uint64_t>(value) >> 32;
        } else if constexpr (sizeof(Result) == 4) {
          result[0][lane] = std::bit_cast<std::uint32_t>(value);
        } else {
          result[0][lane] = static_cast<std::uint32_t>(std::int64_t{value});
        }
      }
    }(std::index_sequence_for<Arguments...>());
    for (unsigned half = 0; half < result.size(); ++half) warp.assign(instruction.out[0] + half, result[half], lanes);
  }
};

/// A handler, and how many operands it reads.
struct Operation {
  Handler handler = nullptr;
  std::size_t arity = 0;

  Operation() = default;
  template <class Function>
  Operation(Function /*lambda*/) : handler(&Lanewise<Function>::run), arity(Lanewise<Function>::kArity) {}
};

/// The operands that follow the destination.
inline std::vector<Register> sources(Decoder& d, std::size_t arity) {
  std::vector<Register> rows;
  for (std::size_t i = 1; i <= arity; ++i) rows.push_back(d.row(i));
  return rows;
}

/// Emits a whole statement of the form "destination, sources...".
inline Instruction& emit_statement(Decoder& d, Operation operation) {
  if (d.count() != operation.arity + 1) d.refuse();
  return d.emit(operation.handler, {d.row(0)}, sources(d, operation.arity));
}

/// Calls `make` with a value of the C++ type of an integer of 16, 32 or 64 bits.
template <class Make>
Operation for_integer(Type type, Make make) {
  const bool is_signed = type.kind == 's';
  if (type.bytes == 2) return is_signed ? make(std::int16_t{}) : make(std::uint16_t{});
  if (type.bytes == 4) return is_signed ? make(std::int32_t{}) : make(std::uint32_t{});
  if (type.bytes == 8) return is_signed ? make(std::int64_t{}) : make(std::uint64_t{});
  return {};
}

/// The same for an operation that does not care about the sign, and is right for 16 bits if done on 32.
template <class Make>
Operation for_bits(Type type, Make make) {
  return type.bytes == 8 ? make(std::uint64_t{}) : make(std::uint32_t{});
}

template <class Make>
Operation for_float(Type type, Make make) {
  return type.bytes == 8 ? make(double{}) : make(float{});
}

/// One of eq, ne, lt, le, gt and ge, by its position in that list. Each is false if an operand is NaN.
template <class T>
Operation comparison(int relation) {
  const Operation all[] = {[](T a, T b) { return a == b; }, [](T a, T b) { return bool((a < b) | (a > b)); },
                           [](T a, T b) { return a < b; },  [](T a, T b) { return a <= b; },
                           [](T a, T b) { return a > b; },  [](T a, T b) { return a >= b; }};
  return relation < 0 ? Operation() : all[relation];
}

/// Emits the rest of a setp: `compare` or its negation, combined with a third operand, to one or two predicates.
void emit_setp(Decoder& d, Operation compare, bool negated);

}  // namespace gpusim

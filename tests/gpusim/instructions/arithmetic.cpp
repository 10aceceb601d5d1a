// Integer, bit and predicate instructions, and moves.
#include <algorithm>
#include <limits>

#include "instructions/lanewise.h"

namespace gpusim {
namespace {

using U32 = std::uint32_t;
using U64 = std::uint64_t;
__extension__ using I128 = __int128;

template <class T>
constexpr U32 kBits = sizeof(T) * 8;
/// Holds the product of two values of T.
template <class T>
using Wide = std::conditional_t<sizeof(T) == 8, I128, std::conditional_t<std::is_signed_v<T>, std::int64_t, U64>>;
template <class T>
using Doubled = std::conditional_t<sizeof(T) == 2, U32, U64>;

const Operation kMove = [](U32 a) { return a; };

Operation logic(std::string_view opcode) {
  if (opcode == "and") return [](bool a, bool b) { return bool(a & b); };
  if (opcode == "or") return [](bool a, bool b) { return bool(a | b); };
  if (opcode == "xor") return [](bool a, bool b) { return a != b; };
  if (opcode == "not") return [](bool a) { return !a; };
  if (opcode == "mov") return [](bool a) { return a; };
  return {};
}

template <class T>
Operation signless(std::string_view opcode) {
  if (opcode == "add") return [](T a, T b) { return a + b; };
  if (opcode == "sub") return [](T a, T b) { return a - b; };
  if (opcode == "mul") return [](T a, T b) { return a * b; };
  if (opcode == "mad") return [](T a, T b, T c) { return a * b + c; };
  if (opcode == "neg") return [](T a) { return -a; };
  if (opcode == "and") return [](T a, T b) { return a & b; };
  if (opcode == "or") return [](T a, T b) { return a | b; };
  if (opcode == "xor") return [](T a, T b) { return a ^ b; };
  if (opcode == "not") return [](T a) { return ~a; };
  if (opcode == "mov") return [](T a) { return a; };
  if (opcode == "selp") return [](T a, T b, bool c) { return c ? a : b; };
  if (opcode == "shl") return [](T a, U32 n) { return n < kBits<T> ? T(a << n) : T{0}; };
  if (opcode == "popc") return [](T a) { return std::popcount(a); };
  if (opcode == "clz") return [](T a) { return std::countl_zero(a); };
  if (opcode == "brev") {
    return [](T a) {
      T reversed = 0;
      for (U32 bit = 0; bit < kBits<T>; ++bit) reversed = reversed << 1 | (a >> bit & 1);
      return reversed;
    };
  }
  if (opcode == "bfi") {
    return [](T field, T base, U32 position, U32 length) {
      position &= 255;
      if (position >= kBits<T>) return base;
      const T mask = ((length & 255) < kBits<T> ? (T{1} << (length & 255)) - 1 : ~T{0}) << position;
      return (base & ~mask) | (field << position & mask);
    };
  }
  return {};
}

template <class T>
T extract_field(T a, U32 position, U32 length) {
  position &= 255;
  length &= 255;
  if (length == 0) return 0;
  const I128 shifted = I128{a} >> std::min(position, kBits<T>);
  const U32 kept = std::min(length, kBits<T>);
  const I128 field = shifted & ((I128{1} << kept) - 1);
  return std::is_signed_v<T> && (field >> (kept - 1)) != 0 ? field - (I128{1} << kept) : field;
}

// Division by zero gives an unspecified value on a GPU, not a fault.
template <class T>
Operation with_sign(std::string_view opcode) {
  if (opcode == "min") return [](T a, T b) { return a < b ? a : b; };
  if (opcode == "max") return [](T a, T b) { return a > b ? a : b; };
  if (opcode == "abs") return [](T a) { return a > 0 ? a : T(-a); };
  if (opcode == "div") return [](T a, T b) { return b == 0 ? T(-1) : T(Wide<T>{a} / b); };
  if (opcode == "rem") return [](T a, T b) { return b == 0 ? T(-1) : T(Wide<T>{a} % b); };
  if (opcode == "bfe") return [](T a, U32 position, U32 length) { return extract_field(a, position, length); };
  if (opcode == "shr") {
    return [](T a, U32 n) { return n < kBits<T> || std::is_signed_v<T> ? T(a >> std::min(n, kBits<T> - 1)) : T{0}; };
  }
  if (opcode == "bfind") {
    return [](T a) { return U32(std::bit_width(U64(a > 0 || std::is_unsigned_v<T> || a == 0 ? a : ~a))) - 1; };
  }
  return {};
}

template <class T>
Operation long_product(bool add, bool high) {
  using Result = Doubled<T>;
  if (high && add) return [](T a, T b, T c) { return T((Wide<T>{a} * b >> kBits<T>)+c); };
  if (high) return [](T a, T b) { return T(Wide<T>{a} * b >> kBits<T>); };
  if (add) return [](T a, T b, Result c) { return Result(Wide<T>{a} * b + c); };
  return [](T a, T b) { return Result(Wide<T>{a} * b); };
}

U32 permute_bytes(U32 a, U32 b, U32 selectors) {
  U32 result = 0;
  for (U32 i = 0; i < 4; ++i, selectors >>= 4) {
    const U32 byte = (U64{b} << 32 | a) >> (selectors & 7) * 8 & 255;
    result |= ((selectors & 8) != 0 ? (byte >> 7) * 255 : byte) << i * 8;
  }
  return result;
}

U32 apply_truth_table(U32 a, U32 b, U32 c, U32 table) {
  U32 result = 0;
  for (U32 i = 0; i < 8; ++i) result |= -(table >> i & 1) & (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c);
  return result;
}

// Of the halves of `a` and the first two bytes of `b`, all unsigned.
U32 dot_of_halves(U32 a, U32 b, U32 c) { return c + (a & 0xFFFF) * (b & 255) + (a >> 16) * (b >> 8 & 255); }

Operation two_way_dot(Decoder& d) {
  if (d.choose({"lo", "hi"}) == 0) return [](U32 a, U32 b, U32 c) { return dot_of_halves(a, b, c); };
  return [](U32 a, U32 b, U32 c) { return dot_of_halves(a, b >> 16, c); };
}

Operation funnel_shift(Decoder& d) {
  const bool left = d.choose({"l", "r"}) == 0, clamp = d.choose({"clamp", "wrap"}) == 0;
  if (left && clamp) return [](U32 a, U32 b, U32 n) { return U32((U64{b} << 32 | a) << std::min(n, 32U) >> 32); };
  if (left) return [](U32 a, U32 b, U32 n) { return U32((U64{b} << 32 | a) << (n & 31) >> 32); };
  if (clamp) return [](U32 a, U32 b, U32 n) { return U32((U64{b} << 32 | a) >> std::min(n, 32U)); };
  return [](U32 a, U32 b, U32 n) { return U32((U64{b} << 32 | a) >> (n & 31)); };
}

Operation integer_operation(Decoder& d, Type type) {
  const std::string_view opcode = d.opcode();
  if (type.kind == 'p') return logic(opcode);
  if (opcode == "prmt") return [](U32 a, U32 b, U32 c) { return permute_bytes(a, b, c); };
  if (opcode == "lop3") return [](U32 a, U32 b, U32 c, U32 table) { return apply_truth_table(a, b, c, table); };
  if (opcode == "dp2a" && type.kind == 'u' && d.take("u32")) return two_way_dot(d);
  if (opcode == "shf") return funnel_shift(d);
  if (opcode == "bfind" && d.take("shiftamt")) {
    return for_bits(type,
                    []<class T>(T) -> Operation { return [](T a) { return a == 0 ? -1 : std::countl_zero(a); }; });
  }
  if (const int part = opcode == "mul" || opcode == "mad" ? d.choose({"lo", "hi", "wide"}) : 0; part != 0) {
    return for_integer(type, [&]<class T>(T) { return long_product<T>(opcode == "mad", part == 1); });
  }
  const Operation operation = for_bits(type, [&]<class T>(T) { return signless<T>(opcode); });
  return operation.handler ? operation : for_integer(type, [&]<class T>(T) { return with_sign<T>(opcode); });
}

// mov.b64 %rd, {lo, hi} and its reverse, and the same for the halves of 32 bits.
void decode_packing(Decoder& d, Type type) {
  const std::vector<Register> to = d.rows(0), from = d.rows(1);
  if (to.size() + from.size() != 3 || type.bytes < 4) d.refuse();
  if (type.bytes == 8) {
    for (Register half = 0; half < 2; ++half) {
      const Register out = to.size() == 2 ? to[half] : to[0] + half;
      d.emit(kMove.handler, {out}, {from.size() == 2 ? from[half] : from[0] + half}).is_move = true;
    }
  } else if (from.size() == 2) {
    d.emit(Operation([](std::uint16_t low, U32 high) { return high << 16 | low; }).handler, to, from);
  } else {
    d.emit(kMove.handler, {to[0]}, from);
    d.emit(Operation([](U32 a) { return a >> 16; }).handler, {to[1]}, from);
  }
}

void decode_setp(Decoder& d, Type type) {
  int relation = d.choose({"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"});
  if (relation >= 6) relation -= 4;
  emit_setp(d, for_integer(type, [&]<class T>(T) { return comparison<T>(relation); }), false);
}

}  // namespace

Register emit_negation(Decoder& d, Register predicate) {
  const Register result = d.temporary();
  d.emit(logic("not").handler, {result}, {predicate});
  return result;
}

void emit_setp(Decoder& d, Operation compare, bool negated) {
  const std::vector<Register> to = d.rows(0);
  const int combine = d.choose({"and", "or", "xor"});
  if (to.size() == 1 && combine < 0 && !negated) {
    emit_statement(d, compare);
    return;
  }
  std::array<Register, 2> results = {d.temporary()};
  d.emit(compare.handler, {results[0]}, sources(d, 2));
  results[1] = emit_negation(d, results[0]);
  const Register other = d.temporary();
  d.emit(kMove.handler, {other}, {combine < 0 ? d.constant(1) : d.row(3)});
  for (std::size_t i = 0; i < to.size(); ++i) {
    d.emit(logic(combine == 1 ? "or" : combine == 2 ? "xor" : "and").handler, {to[i]}, {results[i ^ negated], other});
  }
}

void emit_extension(Decoder& d, Type type, Register to, Register from) {
  const auto extend = [&]<class T>(T) -> Operation {
    if (d.is_wide(to)) return [](T a) { return std::int64_t(a); };
    return [](T a) { return U32(std::int64_t(a)); };
  };
  const Operation from_byte = type.kind == 's' ? extend(std::int8_t{}) : extend(std::uint8_t{});
  d.emit((type.bytes == 1 ? from_byte : for_integer(type, extend)).handler, {to}, {from});
}

bool decode_arithmetic(Decoder& d) {
  constexpr std::string_view kOpcodes[] = {"abs",  "add", "and",  "bfe",  "bfi", "bfind", "brev", "clz", "div", "dp2a",
                                           "lop3", "mad", "max",  "min",  "mov", "mul",   "neg",  "not", "or",  "popc",
                                           "prmt", "rem", "selp", "setp", "shf", "shl",   "shr",  "sub", "xor"};
  if (std::ranges::count(kOpcodes, d.opcode()) == 0) return false;
  const Type type = d.take_type();
  if (d.opcode() == "setp") {
    decode_setp(d, type);
  } else if (d.opcode() == "mov" && (d.operand(0).items.size() > 1 || d.operand(1).items.size() > 1)) {
    decode_packing(d, type);
  } else {
    emit_statement(d, integer_operation(d, type)).is_move = d.opcode() == "mov" && type.bytes == 4;
  }
  return true;
}

}  // namespace gpusim

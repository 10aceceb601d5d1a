// Floating-point instructions, and conversions.
//
// An approximate instruction gives the correctly rounded result, apart from tanh.approx, whose error is large enough
// to matter and is imitated.
#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

#include "instructions/lanewise.h"
#include "machine/halves.h"

namespace gpusim {
namespace {

using U32 = std::uint32_t;

constexpr U32 kTf32Bits = 0xFFFFE000;

float to_tf32(float value, U32 increment) {
  const U32 bits = std::isnan(value) ? 0x7FFFFFFF : std::bit_cast<U32>(value) + increment;
  return std::bit_cast<float>(bits & kTf32Bits);
}

template <class T, bool kMinimum, bool kKeepsNan>
Operation extreme() {
  return [](T a, T b) {
    if (std::isnan(a) || std::isnan(b)) return kKeepsNan ? std::numeric_limits<T>::quiet_NaN() : std::isnan(a) ? b : a;
    const bool less = a < b || (a == b && std::copysign(T{1}, a) < 0);
    return less == kMinimum ? a : b;
  };
}

template <class T>
Operation arithmetic(Decoder& d) {
  const std::string_view opcode = d.opcode();
  if (opcode == "add") return [](T a, T b) { return a + b; };
  if (opcode == "sub") return [](T a, T b) { return a - b; };
  if (opcode == "mul") return [](T a, T b) { return a * b; };
  if (opcode == "fma" || opcode == "mad") return [](T a, T b, T c) { return std::fma(a, b, c); };
  if (opcode == "neg") return [](T a) { return -a; };
  if (opcode == "abs") return [](T a) { return std::abs(a); };
  if (opcode == "copysign") return [](T sign, T a) { return std::copysign(a, sign); };
  if (opcode == "min") return d.take("NaN") ? extreme<T, true, true>() : extreme<T, true, false>();
  if (opcode == "max") return d.take("NaN") ? extreme<T, false, true>() : extreme<T, false, false>();
  if (opcode == "testp") {
    const Operation tests[] = {[](T a) { return std::isfinite(a); }, [](T a) { return std::isinf(a); },
                               [](T a) { return !std::isnan(a); }, [](T a) { return std::isnan(a); }};
    const int test = d.choose({"finite", "infinite", "number", "notanumber"});
    return test < 0 ? Operation() : tests[test];
  }
  const bool approximate = d.choose({"approx", "full"}) == 0;
  if (opcode == "div" && approximate) return [](T a, T b) { return a * (std::abs(b) > 0x1p126F ? 0 / b : 1 / b); };
  if (opcode == "div") return [](T a, T b) { return a / b; };
  if (opcode == "rcp") return [](T a) { return 1 / a; };
  if (opcode == "sqrt") return [](T a) { return std::sqrt(a); };
  if (opcode == "rsqrt") return [](T a) { return T(1 / std::sqrt(double{a})); };
  if (opcode == "ex2") return [](float a) { return std::exp2(a); };
  if (opcode == "lg2") return [](float a) { return std::log2(a); };
  if (opcode == "sin") return [](float a) { return std::sin(a); };
  if (opcode == "cos") return [](float a) { return std::cos(a); };
  if (opcode == "tanh") return [](float a) { return to_tf32(std::tanh(a), 0x1000); };
  return {};
}

const Operation kFlush = [](float a) { return std::abs(a) < 0x1p-126F ? std::copysign(0.0F, a) : a; };
const Operation kSaturate = [](float a) { return a > 0 ? std::min(a, 1.0F) : 0.0F; };

void with_rounding(Warp& warp, const Instruction& instruction, Mask lanes) {
  std::fesetround(static_cast<int>(instruction.mode));
  instruction.inner(warp, instruction, lanes);
  std::fesetround(FE_TONEAREST);
}

bool is_single(Type type) { return type.kind == 'f' && type.bytes == 4; }

// Emits an operation under the statement's rounding mode, with the steps that .ftz and .sat add around it.
void emit_rounded(Decoder& d, Operation operation, Type to, Type from, std::vector<Register> in) {
  if (operation.handler == nullptr) d.refuse();
  const bool flush = d.take("ftz");
  const Register result = d.row(0);
  for (Register& row : in) {
    if (!flush || !is_single(from)) break;
    const Register source = std::exchange(row, d.temporary());
    d.emit(kFlush.handler, {row}, {source});
  }
  const int rounding = d.choose({"rn", "rz", "rm", "rp"});
  Instruction& instruction = d.emit(rounding > 0 ? with_rounding : operation.handler, {result}, std::move(in));
  instruction.inner = operation.handler;
  instruction.mode = std::array{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}[std::max(rounding, 0)];
  if (flush && is_single(to)) d.emit(kFlush.handler, {result}, {result});
  if (is_single(to) && d.take("sat")) d.emit(kSaturate.handler, {result}, {result});
}

void decode_setp(Decoder& d, Type type) {
  // An unordered comparison is the negation of the opposite ordered one.
  const int unordered = d.choose({"neu", "equ", "geu", "gtu", "leu", "ltu"});
  const int relation = unordered >= 0 ? unordered : d.choose({"eq", "ne", "lt", "le", "gt", "ge"});
  const int number = d.choose({"num", "nan"});
  const Operation compare = for_float(type, [&]<class T>(T) -> Operation {
    if (number >= 0) return [](T a, T b) { return !std::isunordered(a, b); };
    return comparison<T>(relation);
  });
  d.take("ftz");
  emit_setp(d, compare, unordered >= 0 || number == 1);
}

template <class T>
Operation to_whole_number(int mode) {
  const Operation all[] = {[](T a) { return std::nearbyint(a); }, [](T a) { return std::trunc(a); },
                           [](T a) { return std::floor(a); }, [](T a) { return std::ceil(a); }};
  return all[mode];
}

template <class To, class From>
Operation conversion() {
  if constexpr (std::is_integral_v<To>) {
    return [](From a) {
      using Limits = std::numeric_limits<To>;
      return std::isnan(a)              ? To{0}
             : a >= From(Limits::max()) ? Limits::max()
             : a <= From(Limits::min()) ? Limits::min()
                                        : To(a);
    };
  } else {
    return [](From a) { return To(a); };
  }
}

Operation tf32_conversion(Decoder& d) {
  const int rounding = d.choose({"rna", "rn", "rz"});
  if (rounding > 0) d.require_hopper();
  const Operation all[] = {[](float a) { return to_tf32(a, 0x1000); },
                           [](float a) { return to_tf32(a, 0xFFF + (std::bit_cast<U32>(a) >> 13 & 1)); },
                           [](float a) { return to_tf32(a, 0); }};
  return rounding < 0 ? Operation() : all[rounding];
}

template <U32 (*kRound)(float), bool kRelu>
Operation to_halves(bool pair) {
  static constexpr auto kConvert = [](float a) { return kRelu && a <= 0 ? 0 : kRound(a); };
  if (pair) return [](float upper, float lower) { return kConvert(upper) << 16 | kConvert(lower); };
  return kConvert;
}

// Between f32 and a 16-bit format. Only the narrowing direction names a rounding.
Operation half_conversion(Decoder& d, bool is_bfloat, bool pair) {
  if (!is_single(d.take_type())) return {};
  if (d.take("rn")) {
    if (d.take("relu")) return is_bfloat ? to_halves<to_bfloat16, true>(pair) : to_halves<to_float16, true>(pair);
    return is_bfloat ? to_halves<to_bfloat16, false>(pair) : to_halves<to_float16, false>(pair);
  }
  if (pair) return {};
  if (is_bfloat) return [](U32 a) { return from_bfloat16(a); };
  return [](U32 a) { return from_float16(a); };
}

void decode_cvt(Decoder& d) {
  if (const int half = d.choose({"f16", "bf16", "f16x2", "bf16x2"}); half >= 0) {
    emit_statement(d, half_conversion(d, half % 2 == 1, half >= 2));
    return;
  }
  const Type to = d.take_type(), from = d.take_type();
  Register source = d.row(1);
  if (to.kind == 't') {
    emit_statement(d, tf32_conversion(d));
  } else if (from.kind != 'f' && to.kind != 'f') {
    emit_extension(d, to.bytes <= from.bytes ? to : from, d.row(0), source);
  } else if (from.kind != 'f') {
    const Operation operation = for_integer(
        from, [&]<class From>(From) { return for_float(to, []<class To>(To) { return conversion<To, From>(); }); });
    emit_rounded(d, operation, to, from, {source});
  } else {
    if (const int mode = d.choose({"rni", "rzi", "rmi", "rpi"}); mode >= 0) {
      const Register fraction = std::exchange(source, d.temporary());
      d.emit(for_float(from, [&]<class T>(T) { return to_whole_number<T>(mode); }).handler, {source}, {fraction});
    }
    const Operation operation = for_float(from, [&]<class From>(From) {
      const auto make = []<class To>(To) { return conversion<To, From>(); };
      return to.kind == 'f' ? for_float(to, make) : for_integer(to, make);
    });
    emit_rounded(d, operation, to, from, {source});
  }
}

}  // namespace

bool decode_floating(Decoder& d) {
  constexpr std::string_view kOpcodes[] = {"abs",   "add",  "copysign", "cos",  "div", "ex2",  "fma",
                                           "lg2",   "mad",  "max",      "min",  "mul", "neg",  "rcp",
                                           "rsqrt", "setp", "sin",      "sqrt", "sub", "tanh", "testp"};
  if (d.opcode() == "cvt") {
    decode_cvt(d);
    return true;
  }
  if (std::ranges::count(kOpcodes, d.opcode()) == 0 || !(d.has("f32") || d.has("f64"))) return false;
  const Type type = d.take_type();
  if (d.opcode() == "setp") {
    decode_setp(d, type);
  } else {
    const Operation operation = for_float(type, [&]<class T>(T) { return arithmetic<T>(d); });
    if (d.count() != operation.arity + 1) d.refuse();
    emit_rounded(d, operation, type, type, sources(d, operation.arity));
  }
  return true;
}

}  // namespace gpusim

// Integer arithmetic on sizes.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>

namespace convfuse {

using Index = std::int64_t;

// Divisors are positive; dividends may be negative.
constexpr Index floor_div(Index a, Index b) { return a / b - (a % b < 0 ? 1 : 0); }
constexpr Index ceil_div(Index a, Index b) { return -floor_div(-a, b); }
constexpr Index round_up(Index a, Index b) { return ceil_div(a, b) * b; }

// No size, offset or parameter may pass this, which leaves room to add a few of them or to count them in bytes.
inline constexpr Index kMaxSize = Index{1} << 56;

inline bool product_overflows(Index a, Index b) { return __builtin_mul_overflow(a, b, &a) || a > kMaxSize; }

[[noreturn]] inline void refuse_overflow(const std::string& what) {
  throw std::invalid_argument(what + " overflows: it must be at most 2^56");
}

// The product of sizes that are not negative. Throws std::invalid_argument about `what` if it passes kMaxSize.
inline Index checked_product(std::initializer_list<Index> factors, const char* what) {
  Index product = 1;
  for (const Index factor : factors) {
    if (product_overflows(product, factor)) refuse_overflow(what);
    product *= factor;
  }
  return product;
}

}  // namespace convfuse

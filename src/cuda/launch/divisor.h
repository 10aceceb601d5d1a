// Division by a number that is known only at run time, as a multiplication.
#pragma once

#include <bit>
#include <cstdint>

#include "core/arithmetic.h"
#include "cuda/device/arguments.h"

namespace convfuse::cuda {

// `value` is from 1 to 2^31.
inline device::Divisor divisor(Index value) {
  const auto number = static_cast<std::uint64_t>(value);
  const auto shift = static_cast<unsigned>(std::bit_width(number - 1));
  const std::uint64_t multiplier = (((std::uint64_t{1} << shift) - number) << 32) / number + 1;
  return {static_cast<unsigned>(number), static_cast<unsigned>(multiplier), shift};
}

}  // namespace convfuse::cuda

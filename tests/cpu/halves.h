// bf16 and fp16 from their definitions, and guarded tensors of any type. It shares no code with the library.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "convfuse/convfuse.h"
#include "guarded.h"

namespace convfuse::testing {

// The nearest value of the type, and the even one of two.
float rounded(double value, Type type);
// These are for a 16-bit type, and a value that it has.
std::uint16_t bits_of(float value, Type type);
float value_of(std::uint16_t bits, Type type);
// The most that rounding to the type may move a finite value. For fp32 it is 0.
double rounding_error(double value, Type type);

class GuardedTensor {
 public:
  // Full of NaN.
  GuardedTensor(std::size_t count, Type type, bool guard_front);
  GuardedTensor(std::span<const float> values, Type type, bool guard_front);

  [[nodiscard]] float* data() const { return tensor_at(halves_.data()); }
  [[nodiscard]] std::vector<float> values() const;

 private:
  Type type_;
  Guarded<std::uint16_t> halves_;
};

}  // namespace convfuse::testing

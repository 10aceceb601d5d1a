// One-dimensional algorithms that find `results` outputs of a filter of `taps` with only `points` products.
// A tile's algorithm is the product of one for each axis.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cpu/kernels/kernels.h"

namespace convfuse::cpu {

struct Bilinear {
  enum class Kind : std::uint8_t { kNone, kWinograd, kFourier };

  Kind kind = Kind::kNone;
  Index inputs = 1;
  Index taps = 1;

  [[nodiscard]] Index results() const { return inputs - taps + 1; }
  [[nodiscard]] Index points() const { return kind == Kind::kFourier ? 3 * inputs / 2 - 1 : inputs; }
  // How many times a direct sum's rounding error its worst result has.
  [[nodiscard]] double error_growth() const;

  [[nodiscard]] TransformKernels kernels(const Kernels& table) const;
  [[nodiscard]] std::vector<float> weight_matrix() const;  // [points][taps]
  // Results and taps, such as "F(6,3)"; "T" marks a Fourier transform.
  [[nodiscard]] std::string name() const;
};

// The sensible ways to filter with this many taps, perhaps in several segments. The first is no transform at all.
std::vector<Bilinear> bilinear_choices(Index taps);

}  // namespace convfuse::cpu

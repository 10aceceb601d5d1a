// The one form in which every algorithm sees a weight gradient: a correlation of two tensors.
//
//     result[g][a][b][k] = the sum over positions q of plain[g][a][q] * shifted[g][b][q * stride + k * dilation -
//     padding]
//
// with one q and one k for each axis, and zeros outside `shifted`. The plain factor is the output's gradient, and the
// shifted one the input. For a transposed convolution it is the other way round, and nothing else differs.
#pragma once

#include <array>
#include <optional>

#include "convfuse/weight_gradient.h"
#include "core/arithmetic.h"

namespace convfuse::weight_gradient {

inline constexpr int kAxes = 4;  // the batch, which has one tap, then depth, height and width
using PerAxis = std::array<Index, kAxes>;

constexpr Index volume(const PerAxis& sizes) { return sizes[0] * sizes[1] * sizes[2] * sizes[3]; }
constexpr Index dot(const PerAxis& a, const PerAxis& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}
// The index with this number, in row-major order.
constexpr PerAxis index_of(Index number, const PerAxis& sizes) {
  PerAxis index = {};
  for (int axis = kAxes - 1; axis >= 0 && number != 0; --axis) {
    index[axis] = number % sizes[axis];
    number /= sizes[axis];
  }
  return index;
}

struct Factor {
  Index channels = 1;  // in each group
  Index channel_step = 0;
  Index group_step = 0;
  PerAxis sizes = {1, 1, 1, 1};
  PerAxis steps = {};
  Index result_step = 0;  // from one of its channels to the next, in the result
};

struct Correlation {
  Index groups = 1;
  Factor plain;
  Factor shifted;
  PerAxis taps = {1, 1, 1, 1};
  PerAxis stride = {1, 1, 1, 1};
  PerAxis dilation = {1, 1, 1, 1};
  PerAxis padding = {};  // may be negative
  Index result_origin = 0;
  Index result_group = 0;
  PerAxis result_taps = {};  // may be negative
  bool input_is_plain = false;

  [[nodiscard]] bool empty() const { return volume(plain.sizes) == 0; }
  // Whether some product has one of the zeros outside `shifted`.
  [[nodiscard]] bool padded() const;
  // Whether some tap has nothing but those.
  [[nodiscard]] bool has_idle_tap() const;
};

// Validates the problem first. Axes that no tap reaches along are joined where their steps allow it.
Correlation lower(const WeightGradient& problem);

// The bias's gradient: the plain factor is the output's gradient, and the shifted one is a single 1.
Correlation bias_of(const Correlation& problem);

// The same sums with the factors' roles exchanged, if there is no stride. Other products have a zero of the padding.
std::optional<Correlation> exchanged(const Correlation& problem);

}  // namespace convfuse::weight_gradient

// A graph's operations in float64, from PyTorch's definitions. They share no code with the library.
// Each value carries a bound on the error of its fp32 twin, so that any graph can be checked, however ill-conditioned.
#pragma once

#include <cstdint>
#include <vector>

#include "reference.h"

namespace convfuse::testing {

struct Bounded {
  double value = 0;
  // Infinite if the twin may be anything, and NaN if it may be anything that is not finite.
  double error = 0;

  // Of a twin that has been rounded to this type.
  [[nodiscard]] bool admits(float twin, Type type = Type::kFloat32) const;
};

struct Exact {
  Dims shape;                   // empty for a number
  std::vector<Bounded> values;  // in row-major order
};

// With every list filled in.
Problem problem_of(const Dims& input, const Dims& weight, const Convolution& convolution);

namespace exact {

Exact number(double value);
Exact convolve(const Exact& input, const Exact& weight, const Convolution& convolution);
Exact apply(Op op, const Exact& y, const Exact& operand = number(0), double epsilon = 0);
Exact pool(const Exact& input, const Pool& pool);
Exact reduce(Fold fold, const Exact& input, const Dims& axes, std::int64_t groups = 1);
Exact softmax(const Exact& input, const Dims& axes);
Exact log_softmax(const Exact& input, const Dims& axes);
Exact normalize(const Exact& input, const Exact& mean, const Exact& variance, double epsilon);
Exact join(const std::vector<Exact>& parts);
Exact slice(const Exact& input, int axis, std::int64_t first, std::int64_t count, std::int64_t step);
Exact pad(const Exact& input, const Dims& before, const Dims& after, Border border);
Exact upsample(const Exact& input, const Dims& factors);
Exact shuffle(const Exact& input, const Dims& factors);
// Element i of the axis is the sum of `weights[i][j]` times the input's element `sources[i][j]`.
Exact blend(const Exact& input, int axis, const std::vector<Dims>& sources,
            const std::vector<std::vector<float>>& weights);

}  // namespace exact
}  // namespace convfuse::testing

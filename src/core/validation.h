// The rules that a problem must keep.
#pragma once

#include "convfuse/problem.h"

namespace convfuse {

struct ValidProblem {
  Problem problem;         // with every list filled in
  Dims convolution_shape;  // [batch, out_channels, spatial...], before any reduction
};

// Throws std::invalid_argument with the field, its value and the rule.
ValidProblem validated(const Problem& problem);

// The strides of a dense tensor of this shape.
Dims dense_strides(const Dims& shape, Layout layout);

}  // namespace convfuse

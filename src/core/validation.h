// The rules that a problem must keep.
#pragma once

#include <string>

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
// Checks the strides of a tensor of this shape. Empty ones become contiguous.
void fill_strides(Dims& strides, const std::string& name, const Dims& shape);

}  // namespace convfuse

// A plain float64 convolution and epilogue, straight from PyTorch's definitions. It shares no code with the library.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "convfuse/convfuse.h"

namespace convfuse::testing {

// Calls `body` with each index of a shape, in row-major order.
void for_each_index(const Dims& shape, const std::function<void(const Dims&)>& body);
std::int64_t offset_of(const Dims& index, const Dims& strides);
std::int64_t count_of(const Dims& shape);

// Any step but a normalisation.
double pointwise(const Step& step, double y, double a);

// The convolution's own shape, whether or not a reduction follows.
Dims convolution_shape(const Problem& problem);

// The offsets of a weight, and of an input and an output that it connects.
struct Link {
  std::int64_t input = 0;
  std::int64_t weight = 0;
  std::int64_t output = 0;
};

// Each product of a convolution is the sum of one link in space and one between channels.
std::vector<Link> links_of(const Problem& problem);
std::vector<Link> channel_pairs(const Problem& problem);

// Every list of the problem must be filled in. The result is in row-major order, whatever the output's layout.
std::vector<double> reference(const Problem& problem, const Arguments& arguments);
// For each output of the convolution, the sum of the squares of the inputs that its taps reach.
std::vector<double> reference_energy(Problem problem, const Arguments& arguments);

}  // namespace convfuse::testing

// Turns a list of passes into another with the same result, for a back end on which that one is quicker.
#pragma once

#include <optional>
#include <vector>

#include "core/passes.h"

namespace convfuse {

// A pass that would read stored values convolves again instead, and the one before it stores nothing.
std::vector<Pass> convolving_twice(std::vector<Pass> passes);

// If the first pass takes sums and its steps only scale and shift, they wait: a new pass applies them to the sums of
// the bare convolution, and a pass that reads the stored values begins with them.
std::vector<Pass> with_affine_steps_waiting(std::vector<Pass> passes);

// For a problem with one output channel, whose pixels are to be regarded as several channels. Empty if some pass would
// notice: one that takes sums, or has an operand that varies over space.
std::optional<std::vector<Pass>> with_pixels_as_channels(std::vector<Pass> passes);

}  // namespace convfuse

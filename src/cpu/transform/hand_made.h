// Tells filters that a person wrote down from those that training made. A filter is the weights of one output channel.
// People compare what such filters give with exact values, or count on its sign, so no transform may compute them.
#pragma once

#include "cpu/driver/weights.h"

namespace convfuse::cpu {

// Whether one of a panel's filters has only whole numbers or only one sign, or a mask has cleared one kernel entry in
// all of them, as in a causal model. Filters of zeros do not count: a transform gets them right.
// It reads only a few weights of an ordinary filter.
bool has_hand_made_filter(const Lowered& problem, const void* weight, const WeightSlice& panel);

}  // namespace convfuse::cpu

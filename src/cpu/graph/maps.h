// Runs a group of Maps and Slopes tile by tile, so that only the last one's values leave L1.
#pragma once

#include <functional>

#include "cpu/graph/task.h"

namespace convfuse::cpu {

// `slots` ascend and have one shape. All but the last are read only within the group.
// The last one's view may be that of an operand. `is_far` says which slots are worth a prefetch.
std::unique_ptr<Task> map_task(const Part& part, std::span<const int> slots, const Kernels& kernels, bool stream,
                               const std::function<bool(int)>& is_far);

}  // namespace convfuse::cpu

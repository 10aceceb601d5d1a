// Runs a group of Maps and Slopes tile by tile, so that only the last one's values leave L1.
#pragma once

#include "cpu/graph/task.h"

namespace convfuse::cpu {

// `slots` ascend and have one shape. All but the last are read only within the group.
// The last one's view may be that of an operand.
std::unique_ptr<Task> map_task(const Part& part, std::span<const int> slots, const Kernels& kernels, bool stream);

}  // namespace convfuse::cpu

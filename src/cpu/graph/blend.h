// The task of a Blend.
#pragma once

#include "cpu/graph/task.h"

namespace convfuse::cpu {

std::unique_ptr<Task> blend_task(const Part& part, int slot);

}  // namespace convfuse::cpu

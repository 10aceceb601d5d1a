// The task of an Unpool.
#pragma once

#include "cpu/graph/task.h"

namespace convfuse::cpu {

std::unique_ptr<Task> unpool_task(const Part& part, int slot);

}  // namespace convfuse::cpu

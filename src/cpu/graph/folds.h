// Pools, and reductions along one axis.
#pragma once

#include "cpu/graph/task.h"

namespace convfuse::cpu {

const FoldKernels& fold_kernels(const Kernels& kernels, Fold fold);

// Folds `taps` elements of the source into each element of the destination. `loops` are over the other axes.
void fold_loops(const FoldKernels& kernels, const float* from, float* to, TapFold::Taps taps, Loops loops);

std::unique_ptr<Task> reduce_task(const Part& part, int slot);
std::unique_ptr<Task> pool_task(const Part& part, int slot);

}  // namespace convfuse::cpu

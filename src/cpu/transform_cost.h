// The cost model of the transform algorithms.
#pragma once

#include "cpu/transform_plan.h"

namespace convfuse::cpu {

// The arithmetic of a plan's transforms, whatever its blocks.
double least_cycles(const Lowered& problem, const Target& target, const TransformPlan& plan);
// These two need the plan's blocks.
double cycles(const Lowered& problem, const Target& target, const TransformPlan& plan);
bool fits_memory(const Lowered& problem, const Target& target, const TransformPlan& plan);

}  // namespace convfuse::cpu

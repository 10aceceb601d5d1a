// What the processor could do with 16-bit types that these kernels do not.
#pragma once

#include "convfuse/problem.h"

namespace convfuse::cpu {

// Whether it multiplies vectors or matrices of this 16-bit type without widening them, and so faster than fp32.
bool has_products_in(Type type);

}  // namespace convfuse::cpu

// What the algorithms know of the machine and of the caller's wishes.
#pragma once

#include "convfuse/plan.h"
#include "cpu/kernels/kernels.h"

namespace convfuse::cpu {

struct Target {
  const Kernels* kernels = nullptr;
  Index threads = 1;
  bool prepacked = false;
  Index core_cache = 0;    // bytes of L2
  Index shared_cache = 0;  // bytes of L3 that one run may count on

  [[nodiscard]] Index lanes() const { return kernels->lanes; }
};

Target describe(const Options& options);

}  // namespace convfuse::cpu

// What every CPU algorithm builds: a Kernel whose packing can be shared out by somebody else's threads.
#pragma once

#include "core/backend.h"

namespace convfuse::cpu {

class CpuKernel : public Kernel {
 public:
  [[nodiscard]] virtual Index packing_jobs() const = 0;
  // All the jobs together do what `pack` does. `scratch` has `workspace_bytes()`, and is one thread's own.
  virtual void pack_job(const void* weight, Index job, float* packed, std::byte* scratch) const = 0;
};

}  // namespace convfuse::cpu

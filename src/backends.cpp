#include "core/backend.h"
#include "cpu/backend.h"
#include "cuda/backend.h"

namespace convfuse {

Backend backend_for(Device device) {
  if (device == Device::kCpu) return cpu::offers;
  return [](const Lowered& problem, const Options& options, Listing) { return cuda::offers(problem, options); };
}

}  // namespace convfuse

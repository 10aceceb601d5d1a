#include <stdexcept>

#include "core/backend.h"
#include "cpu/backend.h"

namespace convfuse {

Backend backend_for(Device device) {
  if (device == Device::kCpu) return cpu::offers;
  throw std::runtime_error("this build has no CUDA back end");
}

}  // namespace convfuse

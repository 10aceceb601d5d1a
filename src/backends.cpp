#include "core/backend.h"
#include "cpu/backend.h"
#include "cuda/backend.h"

namespace convfuse {

Backend backend_for(Device device) { return device == Device::kCpu ? cpu::offers : cuda::offers; }

}  // namespace convfuse

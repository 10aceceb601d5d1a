#include <array>
#include <cstdlib>

#include "core/backend.h"
#include "core/rates.h"
#include "cpu/backend.h"
#include "cpu/machine/rates.h"
#include "cuda/backend.h"
#include "cuda/launch/rates.h"

namespace convfuse {

RateTable& rates_of(Device device) {
  // An exception leaves this to the next call, so a bad file is never passed over.
  static const auto tables = [] {
    const std::array<NamedRates, 2> all = {{{"cpu", &cpu::rates()}, {"cuda", &cuda::rates()}}};
    if (const char* path = std::getenv("CONVFUSE_RATES"); path != nullptr && *path != '\0') load_rates(path, all);
    return all;
  }();
  return *(device == Device::kCpu ? tables.front() : tables.back()).rates;
}

Backend backend_for(Device device) {
  rates_of(device);  // so that the user's are in effect
  if (device == Device::kCpu) return cpu::offers;
  return [](const Lowered& problem, const Options& options, Listing) { return cuda::offers(problem, options); };
}

}  // namespace convfuse

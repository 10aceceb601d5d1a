#include <array>
#include <cstdlib>

#include "core/backend.h"
#include "core/checks.h"
#include "core/graph/backend.h"
#include "core/rates.h"
#include "core/weight_gradient/backend.h"
#include "cpu/backend.h"
#include "cpu/graph/schedule.h"
#include "cpu/machine/rates.h"
#include "cpu/weight_gradient/backend.h"
#include "cuda/backend.h"
#include "cuda/graph/schedule.h"
#include "cuda/launch/rates.h"

namespace convfuse {
namespace {

struct AllRates {
  cpu::Rates cpu;
  cuda::Rates cuda;

  AllRates() {
    const std::array<NamedRates, 2> tables = {{{"cpu", &cpu}, {"cuda", &cuda}}};
    if (const char* path = std::getenv("CONVFUSE_RATES"); path != nullptr && *path != '\0') load_rates(path, tables);
  }
};

}  // namespace

weight_gradient::Backend weight_gradient::backend_for(Device device) {
  return device == Device::kCpu ? cpu::gradient::offers : nullptr;
}

RateTable& rates_of(Device device) {
  static AllRates all;  // an exception leaves this to the next call, so a bad file is never passed over
  if (device == Device::kCpu) return all.cpu;
  return all.cuda;
}

Backend backend_for(Device device) {
  if (device == Device::kCpu) return cpu::offers;
  return [](const Lowered& problem, const Options& options, Listing) { return cuda::offers(problem, options); };
}

graph::Scheduler graph::scheduler_for(Device device) { return device == Device::kCpu ? cpu::schedule : cuda::schedule; }

}  // namespace convfuse

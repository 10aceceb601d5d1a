#include "cpu/driver/blocked.h"

#include <algorithm>

namespace convfuse::cpu {

void BlockedKernel::finish_setup(const Lowered& whole, const Partition& partition, Packing packing) {
  driver_ = std::make_unique<const PassDriver>(whole, target_, partition, scratch_, workspace_);
  packing_ = packing;
  if (!target_.prepacked) packed_ = workspace_.reserve<float>(packing.floats);
}

void BlockedKernel::pack(const void* weight, std::byte* packed, const Context& context) const {
  const auto scratch = std::make_unique_for_overwrite<std::byte[]>(driver_->workers() * driver_->scratch_bytes());
  pack_all(weight, reinterpret_cast<float*>(packed), scratch.get(), context);
}

void BlockedKernel::pack_all(const void* weight, float* packed, std::byte* scratch, const Context& context) const {
  Tickets tickets(packing_.jobs);
  const Index workers = packing_workers(packing_.floats, std::min(driver_->workers(), packing_.jobs));
  run_workers(context, target_.threads, workers, [&](Index worker) {
    for (Index job = 0; tickets.take(job);) pack_job(weight, job, packed, scratch + worker * driver_->scratch_bytes());
  });
}

void BlockedKernel::run(const Call& call, const Context& context) const {
  if (!target_.prepacked && packing_.floats > 0) {
    pack_all(call.weight, packed_.in(call.workspace), driver_->all_scratch(call), context);
  }
  const float* packed = target_.prepacked ? reinterpret_cast<const float*>(call.packed) : packed_.in(call.workspace);
  driver_->run(*this, call, packed, context);
}

}  // namespace convfuse::cpu

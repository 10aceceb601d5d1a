#include "cuda/backend.h"

#include <map>
#include <mutex>
#include <utility>

#include "cuda/launch/kernel.h"
#include "cuda/runtime/disk_cache.h"
#include "cuda/runtime/shared_library.h"

namespace convfuse::cuda {
namespace {

std::mutex verdicts_mutex;
std::map<std::string, bool> verdicts;  // by GPU model

std::string verdict_key(const Gpu& gpu) { return "selftest of " + toolchain() + " on " + gpu.name; }

// Why the family may not run; empty if it may.
std::string wgmma_refusal(const Gpu& gpu) {
  const std::string setting = environment("CONVFUSE_WGMMA");
  if (setting == "1") return "";
  if (setting == "0") return "CONVFUSE_WGMMA is 0";
  const std::scoped_lock lock(verdicts_mutex);
  const auto known = verdicts.find(gpu.name);
  return (known != verdicts.end() ? known->second : read_cache(verdict_key(gpu)) == "passed") ? "" : kAwaitsSelftest;
}

}  // namespace

bool wgmma_allowed(const Gpu& gpu) { return gpu.capability == 90 && wgmma_refusal(gpu).empty(); }

void record_selftest(const Gpu& gpu, bool passed) {
  const std::scoped_lock lock(verdicts_mutex);
  verdicts[gpu.name] = passed;
  write_cache(verdict_key(gpu), passed ? "passed" : "failed");
}

std::vector<Proposal> proposals(const Lowered& problem, const Gpu& gpu, bool allow_tf32) {
  std::vector<Proposal> all = plain_proposals(problem, gpu);
  for (const auto& [family, name] : {std::pair(Family::kMma, "mma"), std::pair(Family::kWgmma, "wgmma")}) {
    if (!allow_tf32) {
      all.push_back({{name, "TF32 is switched off"}});
    } else if (family == Family::kWgmma && gpu.capability != 90) {
      all.push_back({{name, "it needs an sm_90 GPU"}});
    } else {
      for (Proposal& proposal : tiled_proposals(problem, gpu, family)) all.push_back(std::move(proposal));
    }
  }
  return all;
}

std::vector<Offer> offers(const Lowered& problem, const Options& options) {
  const Gpu gpu = describe_gpu(options.device_index);
  const std::string held_back = gpu.capability == 90 && options.allow_tf32 ? wgmma_refusal(gpu) : "";
  std::vector<Offer> all;
  for (Proposal& proposal : proposals(problem, gpu, options.allow_tf32)) {
    Offer& offer = all.emplace_back(Offer{std::move(proposal.candidate), {}});
    if (offer.candidate.name.starts_with("wgmma/")) offer.candidate.refusal = held_back;
    if (!offer.candidate.refusal.empty()) continue;
    offer.build = [&problem, &options, gpu, design = std::move(proposal.design)] {
      return make_kernel(problem, gpu, design(), options.prepacked);
    };
  }
  return all;
}

}  // namespace convfuse::cuda

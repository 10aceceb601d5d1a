#include "cuda/backend.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "cuda/launch/kernel.h"
#include "cuda/runtime/disk_cache.h"
#include "cuda/runtime/shared_library.h"

namespace convfuse::cuda {
namespace {

std::mutex verdicts_mutex;
std::map<std::string, std::string> verdicts;  // those of this process, by key

std::string verdict_key(const Gpu& gpu) { return "selftest of " + circumstances(gpu); }

}  // namespace

std::string circumstances(const Gpu& gpu) {
  return std::string("sources ") + sources_digest() + ", driver " + std::to_string(gpu.driver_version) + ", " +
         toolchain() + " on " + gpu.name;
}

std::string wgmma_refusal(const Gpu& gpu) {
  if (gpu.capability != 90) return "it needs an sm_90 GPU";
  const std::string setting = environment("CONVFUSE_WGMMA");
  if (setting == "1") return "";
  if (setting == "0") return "CONVFUSE_WGMMA is 0";
  const std::string key = verdict_key(gpu);
  const std::scoped_lock lock(verdicts_mutex);
  const auto known = verdicts.find(key);
  const std::optional<std::string> verdict = known != verdicts.end() ? known->second : read_cache(key);
  if (verdict == "passed") return "";
  return verdict == "failed" ? "the selftest failed on this GPU, and `convfuse selftest` tries again" : kAwaitsSelftest;
}

void record_selftest(const Gpu& gpu, bool passed, bool lasting) {
  const std::string key = verdict_key(gpu);
  const std::scoped_lock lock(verdicts_mutex);
  const std::string& verdict = verdicts[key] = passed ? "passed" : "failed";
  if (lasting) write_cache(key, verdict);
}

std::vector<Proposal> proposals(const Layer& problem, const Gpu& gpu, bool allow_tf32) {
  std::vector<Proposal> all = plain_proposals(problem, gpu);
  std::ranges::move(depthwise_proposals(problem, gpu), std::back_inserter(all));
  std::ranges::move(fma_proposals(problem, gpu), std::back_inserter(all));
  for (const auto& [family, name] : {std::pair(Family::kMma, "mma"), std::pair(Family::kWgmma, "wgmma")}) {
    if (!allow_tf32 && problem.factor_type == Type::kFloat32) {
      all.push_back({{name, "TF32 is switched off"}});
    } else if (family == Family::kWgmma && gpu.capability != 90) {
      all.push_back({{name, wgmma_refusal(gpu)}});
    } else {
      if (allow_tf32 && problem.input_type == Type::kFloat32)
        std::ranges::move(tiled_proposals(problem, gpu, family), std::back_inserter(all));
      std::ranges::move(gemm_proposals(problem, gpu, family), std::back_inserter(all));
    }
  }
  return all;
}

std::vector<Proposal> admitted_proposals(const Layer& problem, const Gpu& gpu, const Options& options) {
  // NVIDIA's libraries let this variable overrule every switch.
  const bool allow_tf32 = options.allow_tf32 && environment("NVIDIA_TF32_OVERRIDE") != "0";
  const std::string held_back = allow_tf32 || problem.factor_type != Type::kFloat32 ? wgmma_refusal(gpu) : "";
  std::vector<Proposal> all = proposals(problem, gpu, allow_tf32);
  for (Proposal& proposal : all) {
    if (proposal.design && proposal.candidate.name.starts_with("wgmma/")) proposal.candidate.refusal = held_back;
  }
  return all;
}

std::vector<Offer> offers(const Lowered& problem, const Options& options) {
  const Gpu gpu = describe_gpu(options.device_index);
  std::vector<Offer> all;
  const auto layer = std::make_shared<const Layer>(Layer{problem});
  for (Proposal& proposal : admitted_proposals(*layer, gpu, options)) {
    Offer& offer = all.emplace_back(Offer{std::move(proposal.candidate), {}});
    if (!offer.candidate.refusal.empty()) continue;
    offer.build = [layer, &options, gpu, design = std::move(proposal.design)] {
      return make_kernel(*layer, gpu, design(), options.prepacked);
    };
  }
  return all;
}

}  // namespace convfuse::cuda

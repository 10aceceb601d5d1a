// The CPU's algorithms. Each adds at least one offer, which may be a refusal.
#pragma once

#include <vector>

#include "core/backend.h"
#include "cpu/machine/target.h"

namespace convfuse::cpu {

struct Request {
  Lowered whole;    // as the caller gave it
  Lowered problem;  // the same with fewer, longer axes where that is possible, and without the passes
  Target target;
  bool direct_only = false;
};

// Output channels in the lanes. It covers every problem; "depthwise" is its form for one channel in each group.
void offer_direct(const std::shared_ptr<const Request>& request, std::vector<Offer>& offers);
// Output channels in the lanes, for 1x1 kernels.
void offer_matrix(const std::shared_ptr<const Request>& request, std::vector<Offer>& offers);
// Output channels in the lanes, for short sums: depthwise layers, small groups and few input channels.
void offer_sliding(const std::shared_ptr<const Request>& request, std::vector<Offer>& offers);
// Pixels in the lanes, for few output channels in each group.
void offer_planar(const std::shared_ptr<const Request>& request, std::vector<Offer>& offers);
// Pixels in the lanes, for channels-first layers with one tap for each output.
void offer_strips(const std::shared_ptr<const Request>& request, std::vector<Offer>& offers);
// "winograd" and "fft". If only the cheapest is wanted, they must beat the offers so far.
void offer_transforms(const std::shared_ptr<const Request>& request, Listing listing, std::vector<Offer>& offers);

// `plan` has a partition, and is what the kernel is built from.
template <typename Algorithm, typename Blocking>
Offer offer(const std::string& name, const std::shared_ptr<const Request>& request, Blocking plan) {
  const double seconds = plan.partition.seconds(request->problem.batch, request->target.threads);
  return {.candidate = {.name = name, .refusal = {}, .seconds = seconds},
          .build = [request, plan = std::move(plan)] { return std::make_unique<Algorithm>(*request, plan); }};
}

inline Offer refusal(std::string name, std::string reason) {
  return {.candidate = {.name = std::move(name), .refusal = std::move(reason)}, .build = {}};
}

}  // namespace convfuse::cpu

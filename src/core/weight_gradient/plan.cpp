// The planner of weight gradients: ranks a back end's offers, builds the cheapest, and checks each run's arguments.
#include <algorithm>
#include <utility>

#include "convfuse/weight_gradient.h"
#include "core/checks.h"
#include "core/offers.h"
#include "core/weight_gradient/backend.h"
#include "core/weight_gradient/lowering.h"

namespace convfuse {
namespace weight_gradient {
namespace {

std::vector<Offer> ranked(const Correlation& problem, const Options& options, Listing listing) {
  check_threads(options.threads);
  const Backend backend = weight_gradient::backend_for(options.device);
  if (backend == nullptr)
    return {{.candidate = {.name = "direct", .refusal = "weight gradients run only on the CPU"}, .build = {}}};
  std::vector<Offer> offers = backend(problem, options, listing);
  std::ranges::stable_sort(offers, {}, [](const Offer& offer) {
    return std::pair(!offer.candidate.refusal.empty(), offer.candidate.seconds);
  });
  return offers;
}

Offer cheapest(const Correlation& problem, const Options& options) {
  std::string names;
  for (Offer& offer : ranked(problem, options, options.algorithm.empty() ? Listing::kCheapest : Listing::kAll)) {
    const Candidate& candidate = offer.candidate;
    if (problem.empty() || is_wanted(candidate, options.algorithm)) {
      if (candidate.refusal.empty()) return std::move(offer);
      refuse("algorithm " + candidate.name + " does not apply: " + candidate.refusal);
    }
    names += (names.empty() ? "" : ", ") + candidate.name;
  }
  refuse("algorithm is '" + options.algorithm + "', but must be one of " + names);
}

}  // namespace

Offer choose(const WeightGradient& problem, const Options& options) { return cheapest(lower(problem), options); }

}  // namespace weight_gradient

std::vector<Candidate> weight_gradient_candidates(const WeightGradient& problem, const Options& options) {
  std::vector<Candidate> result;
  for (weight_gradient::Offer& offer : weight_gradient::ranked(weight_gradient::lower(problem), options, Listing::kAll))
    result.push_back(std::move(offer.candidate));
  return result;
}

struct WeightGradientPlan::State {
  std::string algorithm;
  std::unique_ptr<weight_gradient::Kernel> kernel;
  bool empty;
};

WeightGradientPlan::WeightGradientPlan(const WeightGradient& problem, const Options& options) {
  const weight_gradient::Correlation lowered = weight_gradient::lower(problem);
  const weight_gradient::Offer offer = weight_gradient::cheapest(lowered, options);
  state_ = std::make_shared<const State>(State{offer.candidate.name, offer.build(), lowered.empty()});
}

const std::string& WeightGradientPlan::algorithm() const { return state_->algorithm; }
std::size_t WeightGradientPlan::workspace_bytes() const {
  return with_room_to_align(state_->kernel->workspace_bytes());
}

void WeightGradientPlan::run(const WeightGradientArguments& arguments, const Context& context) const {
  if (!state_->empty) {
    require(arguments.gradient, "gradient");
    if (arguments.weight != nullptr) require(arguments.input, "input");
    require(arguments.workspace, "workspace");
  }
  WeightGradientArguments aligned = arguments;
  aligned.workspace = aligned_workspace(arguments.workspace);
  state_->kernel->run(aligned, context);
}

}  // namespace convfuse

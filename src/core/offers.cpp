#include "core/offers.h"

#include <algorithm>
#include <utility>

#include "core/checks.h"

namespace convfuse {

std::vector<Offer> ranked_offers(const Lowered& problem, const Options& options, Listing listing) {
  check_threads(options.threads);
  if (problem.batch == 0) return {{.candidate = {.name = "empty", .refusal = {}}, .build = {}}};
  std::vector<Offer> offers = backend_for(options.device)(problem, options, listing);
  std::ranges::stable_sort(offers, {}, [](const Offer& offer) {
    return std::pair(!offer.candidate.refusal.empty(), offer.candidate.seconds);
  });
  return offers;
}

std::vector<Offer> offers_to_choose_from(const Lowered& problem, const Options& options) {
  return ranked_offers(problem, options, options.algorithm.empty() ? Listing::kCheapest : Listing::kAll);
}

bool is_wanted(const Candidate& candidate, const std::string& algorithm) {
  return algorithm.empty() || candidate.name == algorithm || candidate.name.starts_with(algorithm + "/");
}

std::vector<Candidate> candidates_of(std::vector<Offer> offers) {
  std::vector<Candidate> result;
  result.reserve(offers.size());
  for (Offer& offer : offers) result.push_back(std::move(offer.candidate));
  return result;
}

}  // namespace convfuse

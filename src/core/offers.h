// What Plan and GraphPlan both do with a back end's offers and with a caller's workspace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/backend.h"

namespace convfuse {

// Those that apply, cheapest first, and then those that do not.
std::vector<Offer> ranked_offers(const Lowered& problem, const Options& options, Listing listing);
// As many of them as a choice under `options.algorithm` needs.
std::vector<Offer> offers_to_choose_from(const Lowered& problem, const Options& options);
// Whether Options::algorithm admits the candidate.
bool is_wanted(const Candidate& candidate, const std::string& algorithm);
std::vector<Candidate> candidates_of(std::vector<Offer> offers);

// What a caller must bring for `bytes` of aligned scratch, and where they then begin.
inline std::size_t with_room_to_align(std::size_t bytes) { return bytes == 0 ? 0 : bytes + kWorkspaceAlignment; }
inline std::byte* aligned_workspace(void* workspace) {
  return static_cast<std::byte*>(workspace) + -reinterpret_cast<std::uintptr_t>(workspace) % kWorkspaceAlignment;
}

}  // namespace convfuse

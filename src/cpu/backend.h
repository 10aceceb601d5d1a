// The CPU back end's list of algorithms.
#pragma once

#include "core/backend.h"

namespace convfuse::cpu {

std::vector<Offer> offers(const Lowered& problem, const Options& options, Listing listing);

}  // namespace convfuse::cpu

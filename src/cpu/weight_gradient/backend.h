// The CPU back end's list of algorithms for a weight gradient.
#pragma once

#include "core/weight_gradient/backend.h"

namespace convfuse::cpu::gradient {

std::vector<weight_gradient::Offer> offers(const weight_gradient::Correlation& problem, const Options& options,
                                           Listing listing);

}  // namespace convfuse::cpu::gradient

// The CPU's way to run a graph. docs/architecture.md describes its stages and bands.
#pragma once

#include "core/graph/backend.h"

namespace convfuse::cpu {

std::unique_ptr<graph::Schedule> schedule(const graph::Nodes& nodes, const Options& options);

}  // namespace convfuse::cpu

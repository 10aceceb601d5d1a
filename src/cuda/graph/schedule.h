// Runs a graph on a GPU.
#pragma once

#include <memory>

#include "core/graph/backend.h"

namespace convfuse::cuda {

// Compiles and loads what a run on aligned tensors needs.
std::unique_ptr<graph::Schedule> schedule(const graph::Nodes& nodes, const Options& options);

}  // namespace convfuse::cuda

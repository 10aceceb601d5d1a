// Turns a convolution of a graph and its drain into a Layer.
#pragma once

#include <functional>
#include <vector>

#include "cuda/graph/homes.h"
#include "cuda/launch/layer.h"

namespace convfuse::cuda {

struct DrainedLayer {
  Layer layer;
  std::vector<Id> operands;  // by their slots; negative for a step without one
};

// `home` is asked about the drain's operands, and about a result that is stored, which must have `layer_strides`.
// Of `sinks` it reads whether the result is stored and which sums are taken.
DrainedLayer make_layer(const Nodes& nodes, const Drain& drain, const std::function<Home(Id)>& home, Pass sinks);

}  // namespace convfuse::cuda

// Turns a convolution of a graph and its drain into a Layer.
#pragma once

#include <functional>
#include <vector>

#include "cuda/graph/drains.h"
#include "cuda/launch/layer.h"

namespace convfuse::cuda {

struct DrainedLayer {
  Layer layer;
  std::vector<Id> operands;  // by their slots; negative for a step without one
};

// `strides` is asked about the drain's operands and its result, for which it must give `layer_strides`.
// Of `sinks` it reads whether the result is stored and which sums are taken.
DrainedLayer make_layer(const Nodes& nodes, const Drain& drain, const std::function<Extents(Id)>& strides, Pass sinks);

}  // namespace convfuse::cuda

// Turns a convolution of a graph and its drain into a Layer, and chooses a kernel for it.
#pragma once

#include <functional>
#include <vector>

#include "cuda/graph/drains.h"
#include "cuda/launch/design.h"

namespace convfuse::cuda {

struct DrainedLayer {
  Layer layer;
  std::vector<Id> operands;  // by their slots; negative for a step without one
};

// `strides` is asked about the drain's operands and its result, for which it must give `layer_strides`.
// Of `sinks` it reads whether the result is stored and which sums are taken.
DrainedLayer make_layer(const Nodes& nodes, const Drain& drain, const std::function<Extents(Id)>& strides, Pass sinks);

// A layer's candidates, in the order of `convfuse::candidates`.
struct Ranking {
  std::vector<Proposal> proposals;
  // The cheapest that applies, among those that Options::algorithm names if there are any. Null if none applies.
  const Proposal* best = nullptr;
  bool as_wished = false;        // that is among them
  bool awaits_selftest = false;  // which keeps out a better one

  // They refer to the layer.
  Ranking(const Layer& layer, const Gpu& gpu, const Options& options);
  Ranking(const Ranking&) = delete;
  Ranking& operator=(const Ranking&) = delete;
};

struct ChosenDrains {
  std::vector<Drain> drains;
  bool await_selftest = false;
};

// One for each convolution. It pools or reduces if that is estimated to cost less than a pass which does so.
ChosenDrains choose_drains(const Uses& uses, const Gpu& gpu, const Options& options);

}  // namespace convfuse::cuda

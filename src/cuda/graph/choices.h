// The choices that follow the cost model: a layer's kernel, and whether a drain or a pass does some work.
#pragma once

#include <vector>

#include "cuda/graph/drains.h"
#include "cuda/launch/design.h"

namespace convfuse::cuda {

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

class Chooser {
 public:
  Chooser(const Gpu& gpu, const Options& options) : gpu_(gpu), options_(options) {}

  // A value that is measured and then read again need not be stored: its other readers get a second convolution, where
  // that is estimated to cost less.
  Nodes with_second_convolutions(Nodes nodes);

  // One for each convolution. It pools or reduces where that is estimated to cost less than a pass which does so.
  std::vector<Drain> drains(const Uses& uses);

  bool awaits_selftest = false;  // which might change a choice

 private:
  // Infinite if no kernel applies, and very large if none of those that Options::algorithm names does.
  double seconds(const Uses& uses, const Drain& drain, const Pass& sinks);
  [[nodiscard]] double moving_seconds(Index bytes) const;
  Drain best_drain(const Uses& uses, Id convolution, const std::vector<bool>& taken);
  bool pays_twice(const Uses& once, const Drain& first, const Uses& twice);

  const Gpu& gpu_;
  const Options& options_;
};

}  // namespace convfuse::cuda

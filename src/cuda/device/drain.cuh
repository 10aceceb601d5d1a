// Turns a team's accumulators into outputs. The epilogue is compiled for a piece of a few channels, in a
// loop, and what does not depend on the channel is worked out once for the tile where registers allow.
#pragma once

#include "drain/across.cuh"
#include "drain/pooled.cuh"
#include "drain/registers.cuh"
#include "drain/staged.cuh"

namespace convfuse::device {

template <typename Config, typename Pass>
struct DrainFor {
  using Type = StagedDrain<Config, Pass>;
};

template <typename Config, typename Pass>
  requires(Pass::kEnding == Ending::kValues && (!Pass::kStores || Config::kChannelsLast))
struct DrainFor<Config, Pass> {
  using Type = RegisterDrain<Config, Pass>;
};

template <typename Config, typename Pass>
  requires(Pass::kEnding == Ending::kPool)
struct DrainFor<Config, Pass> {
  using Type = PooledDrain<Config, Pass>;
};

template <typename Config, typename Pass>
  requires(Pass::kEnding == Ending::kAcross)
struct DrainFor<Config, Pass> {
  using Type = AcrossDrain<Config, Pass>;
};

// Built from the arguments, the tile and the warp's place in its team. `run` may use kBytes of shared memory.
template <typename Config, typename Pass>
using Drain = typename DrainFor<Config, Pass>::Type;

}  // namespace convfuse::device

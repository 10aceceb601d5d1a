// The CUDA back end: the `plain`, `mma` and `wgmma` families.
#pragma once

#include <vector>

#include "core/backend.h"
#include "cuda/launch/design.h"

namespace convfuse::cuda {

std::vector<Offer> offers(const Lowered& problem, const Options& options);

// What every family proposes on a GPU, which need not be present. The selftest has no say here.
std::vector<Proposal> proposals(const Lowered& problem, const Gpu& gpu, bool allow_tf32);

// A fault in a `wgmma` kernel would end the caller's CUDA context, so the family is refused, with this reason, until
// `convfuse selftest` has passed it on the same GPU model and toolchain. $CONVFUSE_WGMMA overrides that with 1 or 0.
inline constexpr const char* kAwaitsSelftest = "it waits for `convfuse selftest` to pass on this GPU";

bool wgmma_allowed(const Gpu& gpu);

// Remembers the verdict in this process and, where it can be written, in the disk cache.
void record_selftest(const Gpu& gpu, bool passed);

}  // namespace convfuse::cuda

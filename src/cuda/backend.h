// The CUDA back end: the `plain`, `depthwise`, `fma`, `mma` and `wgmma` families.
#pragma once

#include <string>
#include <vector>

#include "core/backend.h"
#include "cuda/launch/design.h"

namespace convfuse::cuda {

std::vector<Offer> offers(const Lowered& problem, const Options& options);

// What every family proposes on a GPU, which need not be present. The selftest has no say here.
std::vector<Proposal> proposals(const Layer& problem, const Gpu& gpu, bool allow_tf32);

// The same under these options, with the selftest's refusals. A proposal that only awaits it keeps its design.
std::vector<Proposal> admitted_proposals(const Layer& problem, const Gpu& gpu, const Options& options);

// Names the GPU's model, its driver, NVRTC and this build's sources. A finding holds only while these stay the same.
std::string circumstances(const Gpu& gpu);

// A fault in a `wgmma` kernel would end the caller's CUDA context, so the family is refused, with this reason, until
// the selftest has passed it in the same circumstances. $CONVFUSE_WGMMA overrides that with 1 or 0.
inline constexpr const char* kAwaitsSelftest = "it waits for `convfuse selftest` to pass on this GPU";

// Why the family may not run; empty if it may.
std::string wgmma_refusal(const Gpu& gpu);

// Remembers the verdict in this process and, if it is `lasting` and that can be written, in the disk cache.
void record_selftest(const Gpu& gpu, bool passed, bool lasting);

}  // namespace convfuse::cuda

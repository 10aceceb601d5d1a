// Runs a Design: packs the weights, convolves, and follows with the passes that the epilogue's schedule needs.
#pragma once

#include <memory>

#include "core/backend.h"
#include "cuda/launch/design.h"

namespace convfuse::cuda {

// Compiles and loads what a run on aligned tensors needs.
std::unique_ptr<Kernel> make_kernel(const Lowered& problem, const Gpu& gpu, Design design, bool prepacked);

}  // namespace convfuse::cuda

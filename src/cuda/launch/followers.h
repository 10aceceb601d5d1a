// The small kernels of device/statistics.cuh that follow a convolution, as both the source and the launches need them.
#pragma once

#include <string>
#include <vector>

#include "core/lowering.h"
#include "cuda/runtime/driver.h"

namespace convfuse::cuda {

inline constexpr int kHelperThreads = 128;  // in a block of the kernels that pack and that normalise

struct Follower {
  std::string name;  // of its entry point
  std::string call;  // its body
  LaunchShape shape;
  int pass = 0;  // of the convolution that it follows
};

// In the order of their launches. A launch costs more than most of these do, so jobs share one wherever they can.
std::vector<Follower> followers(const Lowered& problem);

}  // namespace convfuse::cuda

// All that a run of a graph enqueues, as plain data. Making one needs neither the driver nor NVRTC.
#pragma once

#include <vector>

#include "core/graph/arena.h"
#include "cuda/graph/legs.h"

namespace convfuse::cuda {

struct Itinerary {
  std::vector<Leg> legs;
  std::vector<Module> modules;   // of the generated code
  graph::Arena arena;            // of the buffers
  bool awaits_selftest = false;  // which keeps out a kernel that should be faster

  // What a run compiles if the caller's tensors all begin at multiples of 16 bytes, and with `aligned` false if not.
  [[nodiscard]] std::vector<Code> codes(bool aligned) const;
};

Itinerary make_itinerary(const Nodes& nodes, const Gpu& gpu, const Options& options);

}  // namespace convfuse::cuda

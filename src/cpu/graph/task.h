// What a stage does to each band is a list of tasks. Each computes one node's box, or a few Maps and their last one's.
#pragma once

#include <memory>
#include <span>

#include "core/graph/backend.h"
#include "cpu/graph/views.h"
#include "cpu/kernels/bands.h"

namespace convfuse::cpu {

// One band, in the hands of one thread.
struct Band {
  const Kernels* kernels = nullptr;
  const graph::Call* call = nullptr;
  const Context* context = nullptr;
  std::span<const View> views;  // by slot
  Index number = 0;
  Extents cuts = {};             // its number along each axis
  Index kind = 0;                // bands of one kind have boxes of the same sizes, and the same borders
  std::byte* shared = nullptr;   // of all the stage's bands
  std::byte* scratch = nullptr;  // for the task that is running

  [[nodiscard]] float* floats() const { return reinterpret_cast<float*>(scratch); }
};

class Task {
 public:
  virtual ~Task() = default;
  [[nodiscard]] virtual Index scratch_bytes() const { return 0; }
  // The box of the task's slot is not empty, unless that is a WeightGradient's.
  virtual void run(const Band& band) const = 0;
};

}  // namespace convfuse::cpu

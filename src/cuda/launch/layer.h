// A convolution as the kernel families see it: a lowered problem, and what a graph adds to its drain.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/lowering.h"

namespace convfuse::cuda {

// A type for the device code, and the instructions that it takes for one value.
struct Program {
  std::string type = "Chain<>";
  double instructions = 0;
};

// Windows that tile the convolution's output; see device/drain/pooled.cuh.
struct Pooling {
  std::array<Index, 3> window = {1, 1, 1};
  bool maximum = true;
  Index divisor = 1;
  Program steps = {};  // after it

  [[nodiscard]] Index volume() const { return window[0] * window[1] * window[2]; }
};

// Steps that reduce over the channels; see device/drain/across.cuh.
struct Across {
  Program formula = {};
  bool keeps_channels = false;
};

// Takes the place of the steps of a layer's only pass, which then just list the operands. Whoever made it reads the
// pass's sums.
struct Tail {
  std::string formulas = {};  // the definitions that its programs refer to
  Program steps = {};
  std::optional<Pooling> pooling = {};
  std::optional<Across> across = {};
};

// With a pool or a reduction in its tail, `output` has the strides of that one's result.
struct Layer : Lowered {
  std::optional<Tail> tail = {};

  [[nodiscard]] const Pooling* pooling() const { return tail && tail->pooling ? &*tail->pooling : nullptr; }
  [[nodiscard]] const Across* across() const { return tail && tail->across ? &*tail->across : nullptr; }
  // Whether the tail needs several of the convolution's values at once.
  [[nodiscard]] bool combines_values() const { return pooling() != nullptr || across() != nullptr; }

  // The convolution's values for each one that the tail ends with.
  [[nodiscard]] Index values_per_result() const {
    if (pooling() != nullptr) return pooling()->volume();
    return across() != nullptr && !across()->keeps_channels ? out_channels : 1;
  }
};

}  // namespace convfuse::cuda

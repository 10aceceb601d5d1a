// The passes that finish a convolution's values. Each reads a source, applies steps, and feeds one or two sinks.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/epilogue.h"

namespace convfuse {

struct Pass {
  enum class Source : std::uint8_t {
    kConvolution,
    kOutput,  // what the pass before stored
    kSums,    // the sums of the pass before, for each channel; every step only scales or shifts them
  };

  Source source = Source::kConvolution;
  std::vector<Pointwise> steps = {};  // an Op::kNormalize among them uses the statistics of an earlier pass

  bool stores = false;
  std::optional<Normalization> statistics = {};
  std::optional<Reduction> reduction = {};  // whose result is then the output

  // Whether its sinks need each channel's sums.
  [[nodiscard]] bool sums() const { return statistics || reduction; }
};

// The first convolves, and the last writes the output. None stores a value that is only reduced.
std::vector<Pass> list_passes(const Epilogue& epilogue);

}  // namespace convfuse

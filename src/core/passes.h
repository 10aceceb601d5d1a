// The passes that finish a convolution's values. Each reads a source, applies steps, and feeds one or two sinks.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/steps.h"

namespace convfuse {

struct Normalization {
  Index groups = 1;
  double epsilon = 0;
};

struct Pass {
  enum class Source : std::uint8_t {
    kConvolution,
    kOutput,  // what was stored last
    kSums,    // the sums of the pass before, for each channel; every step only scales or shifts them
  };

  Source source = Source::kConvolution;
  Steps steps = {};  // an Op::kNormalize among them uses the statistics of an earlier pass

  bool stores = false;
  std::optional<Normalization> statistics = {};
  std::optional<Reduction> reduction = {};  // whose result is then the output
  bool feeds_sums = false;                  // it has neither of those, but the next pass reads its sums

  // Whether its sinks need each channel's sums.
  [[nodiscard]] bool sums() const { return statistics || reduction || feeds_sums; }
};

// The first convolves, and the last writes the output. None stores a value that is only reduced.
// `problem` has been validated.
std::vector<Pass> list_passes(const Problem& problem);

}  // namespace convfuse

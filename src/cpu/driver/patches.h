// A pass over the stored output takes it in patches of whole lines: of one channel, or of all.
#pragma once

#include <algorithm>

#include "cpu/epilogue/sink.h"

namespace convfuse::cpu {

class Patches {
 public:
  explicit Patches(const Lowered& problem)
      : batch_(problem.batch),
        all_channels_(problem.all_out_channels()),
        all_pixels_(problem.output_pixels()),
        channels_(problem.output.channel == 1 ? all_channels_
                                              : std::clamp<Index>(kFloats / all_pixels_, 1, all_channels_)),
        pixels_(std::clamp<Index>(kFloats / channels_, 1, all_pixels_)),
        across_channels_(ceil_div(all_channels_, channels_)),
        across_pixels_(ceil_div(all_pixels_, pixels_)) {}

  [[nodiscard]] Index count() const { return batch_ * across_channels_ * across_pixels_; }

  void revisit(Index patch, Sink& sink) const {
    const Index row = patch / across_pixels_;
    const Index pixel = patch % across_pixels_ * pixels_;
    const Channels all{.sample = row / across_channels_, .count = all_channels_};
    sink.revisit(all.part(row % across_channels_ * channels_, channels_), pixel,
                 std::min(pixels_, all_pixels_ - pixel));
  }

 private:
  static constexpr Index kFloats = 1 << 15;

  Index batch_;
  Index all_channels_;
  Index all_pixels_;
  Index channels_;  // in a patch
  Index pixels_;
  Index across_channels_;
  Index across_pixels_;
};

}  // namespace convfuse::cpu

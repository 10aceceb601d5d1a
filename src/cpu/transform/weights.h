// Transforms the weights of one panel and one chunk of input channels into [point][segment][channel][panel].
#pragma once

#include "cpu/driver/weights.h"
#include "cpu/transform/tile_transform.h"

namespace convfuse::cpu {

class WeightTransform {
 public:
  WeightTransform(const Lowered& problem, const Kernels& kernels, const TransformPlan& plan, BufferMap& scratch);

  [[nodiscard]] const WeightReader& reader() const { return reader_; }
  [[nodiscard]] Index point_pitch() const { return point_pitch_; }
  // Of one phase.
  [[nodiscard]] Index floats() const { return plan_.points() * point_pitch_; }

  // Reads a slice into scratch memory, for `transform` to take each phase from. Returns it as a WeightReader leaves it.
  const float* read(const void* weight, const WeightSlice& slice, std::byte* scratch) const;
  void transform(const WeightSlice& slice, Index phase, float* to, std::byte* scratch) const;

 private:
  // The taps that a phase has in a segment, along one axis.
  struct Filter {
    Index first_tap = 0;
    Index taps = 0;
    Index skipped = 0;  // zero weights in front
  };

  const Lowered& problem_;
  const Kernels& kernels_;
  const TransformPlan& plan_;
  WeightReader reader_;
  Index point_pitch_;
  std::array<std::vector<float>, 3> matrices_;
  std::array<std::vector<Filter>, 3> filters_;  // [phase][segment]
  std::array<SweepKernel, 3> whole_filter_ = {};
  Slot<float> raw_;
  Slot<float> buffer_;
};

}  // namespace convfuse::cpu

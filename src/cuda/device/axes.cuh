// A convolution's axes as the caller gave them, for the families that work on the ordinary cores.
#pragma once

#include "support.cuh"

namespace convfuse::device {

struct GivenAxis {
  Offset kernel_size, stride, padding, dilation;
  Offset period;  // between the kernel entries of one output's taps
  Offset taps;    // the most that one output has
  Offset weight_stride;
};

// One output's taps along one axis.
template <typename Config, int kAxis>
struct Taps {
  using Coordinate = typename Config::Coordinate;
  static constexpr GivenAxis kShape = Config::kAxes[kAxis];
  static constexpr Coordinate kSize = kShape.kernel_size, kStride = kShape.stride, kDilation = kShape.dilation;
  static constexpr Coordinate kPadding = kShape.padding, kPeriod = kShape.period, kCount = kShape.taps;
  static constexpr Offset kWeightStride = kShape.weight_stride;
  static constexpr Coordinate kInputStep =
      Config::kTransposed ? -(kCount > 1 ? kPeriod * kDilation / kStride : 0) : kDilation;
  // As in core/lowering.h: so many outputs further on, the same taps read inputs that lie kInputPeriod further on.
  static constexpr Coordinate kOutputPeriod = Config::kTransposed ? kStride : 1;
  static constexpr Coordinate kInputPeriod = Config::kTransposed ? 1 : kStride;

  Coordinate first_entry = 0;
  Coordinate first_input;

  CONVFUSE_INLINE explicit Taps(Coordinate output) {
    if constexpr (Config::kTransposed) {
      const auto reach = [&] { return output + kPadding - first_entry * kDilation; };
      constexpr Coordinate kTries = kPeriod < kSize ? kPeriod : kSize;
      while (first_entry < kTries && reach() % kStride != 0) ++first_entry;
      first_input = reach() / kStride;
      if (first_entry == kTries) first_entry = kSize;
    } else {
      first_input = output * kStride - kPadding;
    }
  }

  CONVFUSE_INLINE Coordinate entry(Coordinate tap) const { return first_entry + tap * kPeriod; }
  CONVFUSE_INLINE bool has(Coordinate tap) const { return entry(tap) < kSize; }
  CONVFUSE_INLINE Coordinate input(Coordinate tap) const { return first_input + tap * kInputStep; }
};

// Of a kernel entry, counted with the width fastest.
template <typename Config>
CONVFUSE_INLINE Offset weight_offset(Word entry) {
  using Z = Taps<Config, 0>;
  using Y = Taps<Config, 1>;
  using X = Taps<Config, 2>;
  constexpr bool kEven = (Y::kSize == 1 || Y::kWeightStride == X::kSize * X::kWeightStride) &&
                         (Z::kSize == 1 || Z::kWeightStride == Y::kSize * X::kSize * X::kWeightStride);
  if constexpr (kEven) return entry * X::kWeightStride;
  const Word x = peel<Word>(entry, X::kSize), y = peel<Word>(entry, Y::kSize);
  return entry * Z::kWeightStride + y * Y::kWeightStride + x * X::kWeightStride;
}

}  // namespace convfuse::device

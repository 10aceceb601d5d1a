// Takes a register tile of pixels to a channels-last tensor, as a Store says.
#pragma once

#include "cpu/kernels/multiply.h"

namespace convfuse::cpu::CONVFUSE_ISA {

// Bounds take the multipliers' time, so infinite ones are left out.
struct Bounded {
  bool below;
  bool above;

  CONVFUSE_INLINE explicit Bounded(const Store& to)
      : below(to.low > -__builtin_inff()), above(to.high < __builtin_inff()) {
    __asm__("" : "+r"(below), "+r"(above));  // or the bounds would take two registers, to be compared again
  }
};

// Calls `body(sum, address)` for each vector of a tile whose pixels are `pitch` apart.
template <int kPixels, int kVectors, typename Float, typename Body>
CONVFUSE_INLINE void for_each_place(Tile<kPixels, kVectors>& tile, Float* first, Index pitch, Index last_vector,
                                    Body body) {
  unroll<kPixels>([&](auto p) CONVFUSE_LAMBDA {
    __asm__("" : "+r"(first));  // or each pixel's offset would be kept on the stack
    unroll<kVectors>([&](auto v) CONVFUSE_LAMBDA {
      body(tile.sums[p.value][v.value],
           first + (v.value > 0 && v.value == kVectors - 1 ? last_vector : v.value * kLanes));
    });
    first += pitch;
  });
}

template <int kPixels, int kVectors>
CONVFUSE_INLINE void add_pixels(Tile<kPixels, kVectors>& tile, const float* first, Index pitch, Index last_vector) {
  for_each_place(tile, first, pitch, last_vector,
                 [](Vec& sum, const float* from) CONVFUSE_LAMBDA { sum += load(from); });
}

// The tile begins at `channel` of the tables, and at `place` in the output.
template <int kPixels, int kVectors>
CONVFUSE_INLINE void finish_tile(Tile<kPixels, kVectors>& tile, const Store& to, Bounded bounded, Index channel,
                                 Index place, Index pitch, Index last_vector) {
  const auto for_each_sum = [&](auto body) CONVFUSE_LAMBDA {
    unroll<kPixels * kVectors>([&](auto i) CONVFUSE_LAMBDA {
      Vec& sum = tile.sums[i.value / kVectors][i.value % kVectors];
      sum = in_register(body(sum));
    });
  };
  if (to.scale != nullptr) {
    unroll<kVectors>([&](auto v) CONVFUSE_LAMBDA {
      const Index first = channel + (v.value > 0 && v.value == kVectors - 1 ? last_vector : v.value * kLanes);
      const Vec scale = in_register(load(to.scale + first));
      const Vec shift = in_register(load(to.shift + first));
      unroll<kPixels>([&](auto p) CONVFUSE_LAMBDA {
        tile.sums[p.value][v.value] = in_register(tile.sums[p.value][v.value] * scale + shift);
      });
    });
    if (to.residual != nullptr) add_pixels(tile, to.residual + place, pitch, last_vector);
    if (bounded.below) for_each_sum([low = splat(to.low)](Vec sum) CONVFUSE_LAMBDA { return at_least(sum, low); });
    if (bounded.above) for_each_sum([high = splat(to.high)](Vec sum) CONVFUSE_LAMBDA { return at_most(sum, high); });
  }
  for_each_place(tile, to.output + place, pitch, last_vector,
                 [](Vec& sum, float* address) CONVFUSE_LAMBDA { store(address, sum); });
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

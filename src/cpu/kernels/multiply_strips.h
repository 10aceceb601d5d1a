// The product for channels-first layers whose outputs have one tap each: a register tile is some output channels by a
// strip of pixels, and goes straight to the output, so that its stores drain while the next tile is multiplied.
#pragma once

#include "cpu/kernels/copy.h"
#include "cpu/kernels/multiply.h"

namespace convfuse::cpu::CONVFUSE_ISA {

inline constexpr Index kStrip = kStripVectors * kLanes;

template <int kStep, typename Element>
CONVFUSE_INLINE void copy_strips_at(const Element* source, const StripCopy job) {
  constexpr Index kChannelsAhead = 3;
  for (Index channel = 0; channel < job.channels; ++channel) {
    float* to = job.to + channel * kStrip;
    for (Index strip = 0; strip < job.strip_count; ++strip, to += job.to_strip) {
      const Element* from = source + channel * job.from_channel + job.strips[strip].input;
      unroll<(kStep * kStrip + kLineFloats - 1) / kLineFloats>([&](auto line) CONVFUSE_LAMBDA {
        prefetch_ahead(from, kChannelsAhead * job.from_channel + line.value * kLineFloats);
      });
      unroll<kStripVectors>([&](auto v) CONVFUSE_LAMBDA {
        const Element* first = from + kStep * v.value * kLanes;
        store(to + v.value * kLanes, kStep == 1 ? load(first) : load_every_other(first));
      });
    }
  }
}

template <typename Element>
CONVFUSE_INLINE void copy_strips_from(const Element* source, const StripCopy& job) {
  job.step == 1 ? copy_strips_at<1>(source, job) : copy_strips_at<2>(source, job);
}

inline void copy_strips(const StripCopy& job) { copy_strips_from(job.from, job); }

template <int kRows, bool kPaired, bool kResidual>
__attribute__((noinline)) void multiply_strip_tiles(const StripProduct& job) {
  constexpr int kPhases = kPaired ? 2 : 1;
  constexpr Index kStripsAhead = 2;
  const auto expect = [&](Index strip) CONVFUSE_LAMBDA {
    unroll<kRows / kPhases>([&](auto r) CONVFUSE_LAMBDA {
      unroll<(kPhases * kStrip + kLineFloats - 1) / kLineFloats>([&](auto line) CONVFUSE_LAMBDA {
        const Index place = job.row[r.value * kPhases].output + job.strips[strip].output + line.value * kLineFloats;
        prefetch_ahead(job.output, place);
        if constexpr (kResidual) prefetch_ahead(job.residual, place);
      });
    });
  };
  for (Index strip = 0; strip < smaller(kStripsAhead, job.strip_count); ++strip) expect(strip);
  for (Index strip = 0; strip < job.strip_count; ++strip) {
    if (strip + kStripsAhead < job.strip_count) expect(strip + kStripsAhead);
    const float* weights[kRows];
    unroll<kRows>([&](auto r) CONVFUSE_LAMBDA { weights[r.value] = job.row[r.value].weights; });
    Tile<kRows, kStripVectors> tile;
    tile.add_run(job.input + strip * job.input_strip, weights, 0, job.depth);

    const Index first = job.strips[strip].output;
    const Vec low = splat(job.low);
    const Vec high = splat(job.high);
    unroll<kRows / kPhases>([&](auto r) CONVFUSE_LAMBDA {
      constexpr int kRow = r.value * kPhases;
      const StripProduct::Row row = job.row[kRow];
      unroll<kPhases * kStripVectors>([&](auto v) CONVFUSE_LAMBDA {
        Vec value = tile.sums[kRow][v.value / kPhases];
        if constexpr (kPaired) value = interleaved<v.value % 2>(value, tile.sums[kRow + 1][v.value / 2]);
        const Index place = row.output + first + v.value * kLanes;
        value = value * row.scale + row.shift;
        if constexpr (kResidual) value += load(job.residual + place);
        store(job.output + place, at_most(at_least(value, low), high));
      });
    });
  }
}

inline void multiply_strips(const StripProduct& job) {
  static_assert(tile_pixels(kStripVectors) <= kMaxStripRows);
  with_constant<1, tile_pixels(kStripVectors) / 2>(job.rows / 2, [&](auto pairs) {
    with_constant<0, 3>((job.paired ? 2 : 0) + (job.residual != nullptr ? 1 : 0), [&](auto form) {
      multiply_strip_tiles<2 * decltype(pairs)::value, form.value / 2 == 1, form.value % 2 == 1>(job);
    });
  });
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

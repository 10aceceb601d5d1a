// The kernel for any problem. It reads the input and the weights in place, through L1.
// A thread computes kPixels outputs of one phase by kTileChannels channels. Its pixels lie kSpan apart along
// kBlockedAxis, so that they share their weights; the lanes of a warp take neighbouring columns.
#pragma once

#include "axes.cuh"
#include "tally.cuh"

namespace convfuse::device {

// The taps of a thread's pixels along one axis.
template <typename Config, int kAxis>
struct PixelTaps : Taps<Config, kAxis> {
  using First = Taps<Config, kAxis>;
  using Coordinate = typename Config::Coordinate;
  static constexpr Coordinate kOutputStep = kAxis == Config::kBlockedAxis ? Config::kSpan : 0;
  static constexpr Coordinate kPixelStep = kOutputStep / First::kOutputPeriod * First::kInputPeriod;

  Coordinate output;

  static CONVFUSE_INLINE PixelTaps of_thread(Coordinate index) {
    if constexpr (kOutputStep > 0) index += index / kOutputStep * kOutputStep * (Config::kPixels - 1);
    return {First(index), index};
  }

  CONVFUSE_INLINE Coordinate step(Coordinate tap, int p) const { return tap * First::kInputStep + p * kPixelStep; }
  CONVFUSE_INLINE Coordinate input(Coordinate tap, int p) const { return this->first_input + step(tap, p); }
  CONVFUSE_INLINE Coordinate output_of(int p) const { return output + p * kOutputStep; }
};

template <typename Config, typename Pass>
CONVFUSE_INLINE void plain_convolution(const Arguments& args) {
  using Count = typename Config::Count;
  constexpr int kPixels = Config::kPixels;
  constexpr int kChannels = Config::kTileChannels;
  constexpr Count kBlocks = ceil_div<Offset>(Config::kOutChannels, kChannels);
  constexpr Count kJobs = Config::kAllChannels / Config::kOutChannels * kBlocks;

  // Neighbouring warps share whichever they read most of: the input of all channels, or the rows of one.
  Count sample = grid_warp_index();
  Count job = Config::kChannelsInnermost ? peel(sample, kJobs) : 0;
  const Count part = peel<Count>(sample, args.parts);
  if constexpr (!Config::kChannelsInnermost) job = peel(sample, kJobs);
  if (sample >= args.batch) return;
  const Offset first_channel = peel(job, kBlocks) * kChannels;
  const Offset group = job;
  Count index = part * 32 + lane_index();
  const auto x = PixelTaps<Config, 2>::of_thread(peel<Count>(index, args.grid.counts[2]));
  const auto y = PixelTaps<Config, 1>::of_thread(peel<Count>(index, args.grid.counts[1]));
  const auto z = PixelTaps<Config, 0>::of_thread(index);

  const auto* const input = input_of<Config>(args) + offset_of(args.input_strides, sample, group * Config::kInChannels);
  const auto* const weight =
      weight_of<Config>(args) + group * Config::kGroupStride + first_channel * Config::kOutStride;
  const Offset column_stride = Config::kAdjacentColumns ? 1 : args.input_strides.spatial[2];
  float sums[kChannels][kPixels][1] = {};
  // Where a thread's pixels lie above each other, they share a column of loads across all kTaps vertical taps.
  constexpr int kTaps = Config::kSharesRows ? Taps<Config, 1>::kCount : 1;
  constexpr int kApart = Config::kSharesRows ? Taps<Config, 1>::kStride : 1;
  constexpr int kLoads = kTaps + (kPixels - 1) * kApart;
  const auto accumulate = [&](auto tz, auto ty, auto tx) {
    const auto* weights =
        weight + z.entry(tz) * z.kWeightStride + y.entry(ty) * y.kWeightStride + x.entry(tx) * x.kWeightStride;
    const typename Config::Input* inputs[kLoads];
    bool inside[kLoads];
#pragma unroll
    for (int n = 0; n < kLoads; ++n) {
      const auto row = Config::kSharesRows ? y.input(n, 0) : y.input(ty, n);
      inputs[n] = input + offset_of(args.input_strides, Pixel{z.input(tz, 0), row, 0}) +
                  (Offset{x.first_input} + x.step(tx, n)) * column_stride;
      inside[n] = within(z.input(tz, 0), args.input_size[0]) && within(row, args.input_size[1]) &&
                  within(x.input(tx, n), args.input_size[2]);
    }
#pragma unroll(kTaps > 1 ? 1 : 4)
    for (Offset i = 0; i < Config::kInChannels; ++i) {
      float values[kLoads];
#pragma unroll
      for (int n = 0; n < kLoads; ++n)
        values[n] = ptx::load_or_zero(inputs[n] + i * args.input_strides.channel, inside[n]);
#pragma unroll
      for (int n = 0; n < kTaps * kChannels; ++n) {
        const int tap = n / kChannels, c = n % kChannels;
        const bool exists = Config::kOutChannels % kChannels == 0 || first_channel + c < Config::kOutChannels;
        const float w =
            ptx::load(weights + i * Config::kInStride + tap * y.kWeightStride + (exists ? c * Config::kOutStride : 0));
#pragma unroll
        for (int p = 0; p < kPixels; ++p) sums[c][p][0] = fmaf(values[tap + p * kApart], w, sums[c][p][0]);
      }
    }
  };
#pragma unroll 1
  for (typename Config::Coordinate tz = 0; z.has(tz); ++tz) {
#pragma unroll Config::kTapUnroll
    for (typename Config::Coordinate ty = 0; ty < y.kCount; ty += kTaps) {
#pragma unroll Config::kTapUnroll
      for (typename Config::Coordinate tx = 0; tx < x.kCount; ++tx) {
        if (y.has(ty) && x.has(tx)) accumulate(tz, ty, tx);
      }
    }
  }

  using Sums = Tally<Config, Pass, 1, true>;
  Place places[kPixels];
#pragma unroll
  for (int p = 0; p < kPixels; ++p) {
    const Pixel pixel = {z.output_of(p), y.output_of(p), x.output_of(p)};
    places[p] = {pixel, offset_of(args.output_strides, pixel),
                 within(z.output_of(p), args.output_size[0]) && within(y.output_of(p), args.output_size[1]) &&
                     within(x.output_of(p), args.output_size[2])};
  }
  const typename Sums::Census census = Sums::census(places);
#pragma unroll
  for (int c = 0; c < kChannels; ++c) {
    if (Config::kOutChannels % kChannels != 0 && first_channel + c >= Config::kOutChannels) break;
    const Channel channel = whole_channel(args, sample, group * Config::kOutChannels + first_channel + c);
    typename Pass::Steps steps;
    steps.load(args, channel);
    steps.apply(args, channel, places, sums[c]);
    Sums tally;
    tally.add(places, census, sums[c]);
    tally.close(args, channel, part, true);
#pragma unroll
    for (int p = 0; p < (Pass::kStores ? kPixels : 0); ++p) {
      ptx::store_if<1>(output_of<Config>(args) + channel.origin + places[p].offset, sums[c][p], places[p].exists);
    }
  }
}

}  // namespace convfuse::device

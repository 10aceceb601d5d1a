// A pass over the stored values, which are floats. It works in place unless the result has another type.
#pragma once

#include "steps.cuh"

namespace convfuse::device {

// A thread takes some pixels of one channel, and a warp touches adjacent memory.
template <typename Config, typename Pass>
CONVFUSE_INLINE void revisit(const Arguments& args) {
  static_assert(Pass::kStores && !Pass::kSums);
  using Count = typename Config::Count;
  constexpr int kValues = Pass::kValues;
  constexpr int kStep = Config::kChannelsLast ? 1 : 32;
  constexpr Count kChannels = Config::kAllChannels;
  const Count pixels = output_pixels(args);
  Count sample = static_cast<Count>(blockIdx.x) * blockDim.x + threadIdx.x;
  const Count inner = peel<Count>(sample, Config::kChannelsLast ? kChannels : 32);
  const Count first = peel(sample, ceil_div<Count>(pixels, kValues * kStep)) * (kValues * kStep) + inner % kStep;
  const Count channel = Config::kChannelsLast ? inner : peel(sample, kChannels);
  if (sample >= args.batch) return;

  const Channel own = whole_channel(args, sample, channel);
  typename Pass::Steps steps;
  steps.load(args, own);
  constexpr Offset kPixelStride = Config::kChannelsLast ? kChannels : 1;
  const float* const stored = static_cast<const float*>(args.input) + own.origin;
  auto* const output = static_cast<typename Pass::Result*>(args.output) + own.origin;
  Place places[kValues];
  float values[kValues][1];
#pragma unroll
  for (int i = 0; i < kValues; ++i) {
    Count z = first + i * kStep;
    const bool exists = z < pixels;
    const Offset x = peel<Count>(z, args.output_size[2]);
    const Offset y = peel<Count>(z, args.output_size[1]);
    places[i] = {{static_cast<Offset>(z), y, x}, (static_cast<Offset>(first) + i * kStep) * kPixelStride, exists};
    values[i][0] = exists ? stored[places[i].offset] : 0.0f;
  }
  steps.apply(args, own, places, values);
#pragma unroll
  for (int i = 0; i < kValues; ++i) ptx::store_if<1>(output + places[i].offset, values[i], places[i].exists);
}

}  // namespace convfuse::device

// The small kernels that follow a convolution. They combine partial sums in double and in a fixed order.
#pragma once

#include "epilogue.cuh"

namespace convfuse::device {

CONVFUSE_INLINE Offset output_pixels(const Arguments& args) {
  return args.output_size[0] * args.output_size[1] * args.output_size[2];
}

// A warp for each channel of each sample. Doubles have 29 bits to spare for the cancellation in the variance.
template <typename Config>
CONVFUSE_INLINE void channel_moments(const Arguments& args) {
  const Offset row = grid_warp_index();
  if (row >= args.batch * Config::kAllChannels) return;
  double sum = 0;
  double squares = 0;
#pragma unroll 8
  for (Offset part = lane_index(); part < args.parts; part += 32) {
    const Partial partial = args.partials[row * args.parts + part];
    const double shift = partial.shift;
    const double total = partial.count * shift + partial.sum;
    sum += total;
    squares += partial.squares + shift * (total + partial.sum);
  }
  const double pixels = static_cast<double>(output_pixels(args));
  const double mean = warp_sum(sum) / pixels;
  const double variance = warp_sum(squares) / pixels - mean * mean;
  if (lane_index() == 0) args.channel_moments[row] = {mean, variance < 0 ? 0 : variance};
}

// A warp for each group of each sample.
template <typename Config>
CONVFUSE_INLINE void group_moments(const Arguments& args) {
  constexpr Offset kChannels = Config::kAllChannels / Config::kNormGroups;
  const Offset group = grid_warp_index();
  if (group >= args.batch * Config::kNormGroups) return;
  const ChannelMoments* channels = args.channel_moments + group * kChannels;
  double mean = 0;
  for (Offset c = lane_index(); c < kChannels; c += 32) mean += channels[c].mean;
  mean = warp_sum(mean) / kChannels;
  double variance = 0;
  for (Offset c = lane_index(); c < kChannels; c += 32) {
    variance += channels[c].variance + (channels[c].mean - mean) * (channels[c].mean - mean);
  }
  const double deviation = sqrt(warp_sum(variance) / kChannels + args.epsilon);
  if (lane_index() == 0) args.group_moments[group] = {static_cast<float>(mean), static_cast<float>(1 / deviation)};
}

// A warp for each result of the reduction. With kNormalizesMeans, the steps after the normalisation are affine, so
// they can take each channel's mean in place of its values.
template <typename Config>
CONVFUSE_INLINE void conclude(const Arguments& args) {
  constexpr Offset kChannels = Config::kOverChannels ? Config::kAllChannels : 1;
  const Offset result = grid_warp_index();
  if (result * kChannels >= args.batch * Config::kAllChannels) return;
  double sum = 0;
  for (Offset row = result * kChannels + lane_index(); row < (result + 1) * kChannels; row += 32) {
    double mean = args.channel_moments[row].mean;
    if constexpr (Config::kNormalizesMeans) {
      Normalizer<Config> normalizer;
      normalizer.open(args, row / Config::kAllChannels, row % Config::kAllChannels);
      const float centred = static_cast<float>(mean - normalizer.moments.mean);
      mean = normalizer.after.apply(args, centred * normalizer.moments.inverse_deviation, {}, true);
    }
    sum += mean;
  }
  sum = warp_sum(sum);
  sum = Config::kMean ? sum / kChannels : sum * static_cast<double>(output_pixels(args));
  if (lane_index() == 0) args.output[result] = static_cast<float>(sum);
}

// Normalises the stored output in place. A thread takes 8 pixels of one channel, and a warp touches adjacent memory.
template <typename Config>
CONVFUSE_INLINE void normalize(const Arguments& args) {
  using Count = typename Config::Count;
  constexpr int kValues = 8;
  constexpr int kStep = Config::kChannelsLast ? 1 : 32;
  constexpr Count kChannels = Config::kAllChannels;
  const Count pixels = output_pixels(args);
  Count sample = static_cast<Count>(blockIdx.x) * blockDim.x + threadIdx.x;
  const Count inner = peel<Count>(sample, Config::kChannelsLast ? kChannels : 32);
  const Count first = peel(sample, ceil_div<Count>(pixels, kValues * kStep)) * (kValues * kStep) + inner % kStep;
  const Count channel = Config::kChannelsLast ? inner : peel(sample, kChannels);
  if (sample >= args.batch) return;

  Normalizer<Config> normalizer;
  normalizer.open(args, sample, channel);
  constexpr Offset kPixelStride = Config::kChannelsLast ? kChannels : 1;
  float* const output = args.output + offset_of(args.output_strides, sample, channel) + first * kPixelStride;
  float values[kValues];
#pragma unroll
  for (int i = 0; i < kValues; ++i) values[i] = first + i * kStep < pixels ? output[i * kStep * kPixelStride] : 0.0f;
#pragma unroll
  for (int i = 0; i < kValues; ++i) {
    Count z = first + i * kStep;
    const bool exists = z < pixels;
    const Offset x = peel<Count>(z, args.output_size[2]);
    const Offset y = peel<Count>(z, args.output_size[1]);
    const float value = normalizer.apply(args, values[i], {static_cast<Offset>(z), y, x}, exists);
    ptx::store_if<1>(output + i * kStep * kPixelStride, &value, exists);
  }
}

}  // namespace convfuse::device

// The small kernels that follow a convolution. They combine partial sums in double and in a fixed order.
#pragma once

#include "epilogue.cuh"

namespace convfuse::device {

CONVFUSE_INLINE Offset output_pixels(const Arguments& args) {
  return args.output_size[0] * args.output_size[1] * args.output_size[2];
}

// A warp's work for one channel of one sample. Doubles have 29 bits to spare for the cancellation in the variance.
CONVFUSE_INLINE void measure_channel(const Arguments& args, Offset row) {
  double sum = 0;
  double squares = 0;
#pragma unroll 4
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

// The same for one group of one sample.
template <typename Config>
CONVFUSE_INLINE void measure_group(const Arguments& args, Offset group) {
  constexpr Offset kChannels = Config::kAllChannels / Config::kNormGroups;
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

// And for one result of the reduction. With kNormalizesMeans, the steps after the normalisation are affine, so they
// can take each channel's mean in place of its values.
template <typename Config>
CONVFUSE_INLINE void conclude_result(const Arguments& args, Offset result) {
  constexpr Offset kChannels = Config::kOverChannels ? Config::kAllChannels : 1;
  double sum = 0;
  for (Offset row = result * kChannels + lane_index(); row < (result + 1) * kChannels; row += 32) {
    double mean = args.channel_moments[row].mean;
    if constexpr (Config::kNormalizesMeans) {
      const Channel channel = {row / Config::kAllChannels, row % Config::kAllChannels, 0};
      Normalization<Config> normalization;
      typename Config::After after;
      normalization.load(args, channel);
      after.load(args, channel);
      const GroupMoments& moments = normalization.moments;
      mean = after.of(args, static_cast<float>(mean - moments.mean) * moments.inverse_deviation);
    }
    sum += mean;
  }
  sum = warp_sum(sum);
  sum = Config::kMean ? sum / kChannels : sum * static_cast<double>(output_pixels(args));
  if (lane_index() == 0) args.output[result] = static_cast<float>(sum);
}

// Does those three jobs, each with a warp for so many channels, or not at all if that is 0. A block's warps stand for
// neighbouring runs of kPerWarp channels. With more than one job, a block holds whole groups and results.
template <typename Config, int kChannels, int kGroupChannels, int kResultChannels, int kPerWarp>
CONVFUSE_INLINE void summarize(const Arguments& args) {
  const Offset row = grid_warp_index() * kPerWarp;
  const bool exists = row < args.batch * Config::kAllChannels;
  if (kChannels > 0 && exists) measure_channel(args, row);
  if constexpr (kGroupChannels > 0) {
    __syncthreads();
    if (exists && row % kGroupChannels == 0) measure_group<Config>(args, row / kGroupChannels);
  }
  if constexpr (kResultChannels > 0) {
    __syncthreads();
    if (exists && row % kResultChannels == 0) conclude_result<Config>(args, row / kResultChannels);
  }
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

  const Channel own = whole_channel(args, sample, channel);
  Chain<Normalization<Config>, typename Config::After> steps;
  steps.load(args, own);
  constexpr Offset kPixelStride = Config::kChannelsLast ? kChannels : 1;
  float* const output = args.output + own.origin;
  Place places[kValues];
  float values[kValues][1];
#pragma unroll
  for (int i = 0; i < kValues; ++i) {
    Count z = first + i * kStep;
    const bool exists = z < pixels;
    const Offset x = peel<Count>(z, args.output_size[2]);
    const Offset y = peel<Count>(z, args.output_size[1]);
    places[i] = {{static_cast<Offset>(z), y, x}, (static_cast<Offset>(first) + i * kStep) * kPixelStride, exists};
    values[i][0] = exists ? output[places[i].offset] : 0.0f;
  }
  steps.apply(args, own, places, values);
#pragma unroll
  for (int i = 0; i < kValues; ++i) ptx::store_if<1>(output + places[i].offset, values[i], places[i].exists);
}

}  // namespace convfuse::device

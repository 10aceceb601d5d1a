// The small kernel that follows a pass with sums. It combines them in double and in a fixed order.
#pragma once

#include "steps.cuh"

namespace convfuse::device {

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
template <Offset kChannels>
CONVFUSE_INLINE void measure_group(const Arguments& args, Offset group) {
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

// And for one result of the reduction. The steps only scale and shift, so they take each channel's mean for its values.
template <typename Config, typename Jobs>
CONVFUSE_INLINE void conclude_result(const Arguments& args, Offset result) {
  constexpr Offset kChannels = Jobs::kResultChannels;
  double sum = 0;
  for (Offset row = result * kChannels + lane_index(); row < (result + 1) * kChannels; row += 32) {
    const double mean = args.channel_moments[row].mean;
    typename Jobs::Steps steps;
    steps.load(args, {row / Config::kAllChannels, row % Config::kAllChannels, 0});
    sum += Jobs::Steps::kEmpty ? mean : steps.of(args, static_cast<float>(mean));
  }
  sum = warp_sum(sum);
  sum = Jobs::kMean ? sum / kChannels : sum * static_cast<double>(output_pixels(args));
  const auto value = static_cast<float>(sum);
  ptx::store_if<1>(output_of<Config>(args) + result, &value, lane_index() == 0);
}

// Does any of those three jobs. A block's warps stand for neighbouring runs of kWarpChannels channels. With more than
// one job, a block holds whole groups and results.
template <typename Config, typename Jobs>
CONVFUSE_INLINE void summarize(const Arguments& args) {
  const Offset row = grid_warp_index() * Jobs::kWarpChannels;
  const bool exists = row < args.batch * Config::kAllChannels;
  if (Jobs::kMeasuresChannels && exists) measure_channel(args, row);
  if constexpr (Jobs::kGroupChannels > 0) {
    __syncthreads();
    if (exists && row % Jobs::kGroupChannels == 0)
      measure_group<Jobs::kGroupChannels>(args, row / Jobs::kGroupChannels);
  }
  if constexpr (Jobs::kResultChannels > 0) {
    __syncthreads();
    if (exists && row % Jobs::kResultChannels == 0) conclude_result<Config, Jobs>(args, row / Jobs::kResultChannels);
  }
}

}  // namespace convfuse::device

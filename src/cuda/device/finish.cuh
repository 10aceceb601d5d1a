// The steps, the sums and the stores of outputs that a thread holds in its registers.
#pragma once

#include "tally.cuh"

namespace convfuse::device {

// For a run of Config::kStoreChannels channels, whose places have Config::kStoreColumns values. One store takes either
// of those, and the other is 1. The lanes that share the channels are kStride apart, and the whole warp takes part.
template <typename Config, typename Pass, int kStride>
class Finisher {
  static constexpr int kRun = Config::kStoreChannels, kVector = Config::kStoreColumns;
  static_assert(kRun == 1 || kVector == 1);
  using Steps = typename Pass::Steps;
  using Sums = Tally<Config, Pass, kStride, false>;

 public:
  // A run that is not `wanted` leaves no trace, but must exist, since its operands are read.
  CONVFUSE_INLINE Finisher(const Arguments& args, Offset sample, Offset first_channel, bool wanted)
      : args_(args),
        first_{sample, first_channel,
               sample * args.output_strides.batch +
                   first_channel * (Config::kChannelsLast ? 1 : args.output_strides.channel)},
        wanted_(wanted) {
#pragma unroll
    for (int c = 0; c < kRun; ++c) steps_[c].load(args, channel(c));
  }

  template <int kPlaces>
  CONVFUSE_INLINE void add(const Place (&places)[kPlaces], float (&y)[kRun][kPlaces][kVector]) {
    if constexpr (kRun == 1) {
      steps_[0].apply(args_, first_, places, y[0]);
    } else {
      Steps::apply_run(steps_, args_, first_, places, y);
    }
    const typename Sums::Census census = Sums::census(places);
#pragma unroll
    for (int c = 0; c < kRun; ++c) tallies_[c].add(places, census, y[c]);
    auto* const output = output_of<Config>(args_) + first_.origin;
#pragma unroll
    for (int p = 0; p < (Pass::kStores ? kPlaces : 0); ++p) {
      float values[kRun * kVector];
#pragma unroll
      for (int n = 0; n < kRun * kVector; ++n) values[n] = y[n % kRun][p][n % kVector];
      ptx::store_if<kRun * kVector>(output + places[p].offset, values, wanted_ && places[p].exists);
    }
  }

  CONVFUSE_INLINE void close(Offset part) const {
#pragma unroll
    for (int c = 0; c < kRun; ++c) tallies_[c].close(args_, channel(c), part, wanted_);
  }

 private:
  CONVFUSE_INLINE Channel channel(int c) const { return {first_.sample, first_.index + c, first_.origin + c}; }

  const Arguments& args_;
  Channel first_;
  bool wanted_;
  Steps steps_[kRun];
  Sums tallies_[kRun];
};

}  // namespace convfuse::device

// Turn a warp's sums into outputs, a piece of kPieceChannels at a time. No warp waits for another.
#pragma once

#include "gemm/outputs.cuh"
#include "tally.cuh"

namespace convfuse::device::gemm {

// In the order of the accumulators.
template <typename Config>
using Piece = float[Config::kRows][Config::kPieceChannels / 2];

// For outputs that are only summed, or stored with their channels adjacent. A lane has a run of adjacent channels.
template <typename Config, typename Pass>
class RunDrain {
  using Sums = Tally<Config, Pass, 4, false>;
  static constexpr int kPlaces = 2 * Config::kRows, kRun = Config::kChannelRun, kVector = Config::kStoreVector;
  static_assert(4 * kRun == Config::kPieceChannels);

  using Values = float[kVector][kPlaces][1];

 public:
  static constexpr int kBytes = 0;

  CONVFUSE_INLINE RunDrain(const Arguments& args, const Outputs<Config>& outputs, SharedAddress)
      : args_(args), outputs_(outputs) {
#pragma unroll
    for (int p = 0; p < kPlaces; ++p) places_[p] = outputs.place(8 * p + lane_index() / 4);
    census_ = Sums::census(places_);
  }

  CONVFUSE_INLINE void finish(const Piece<Config>& sums, int first_channel, const typename Pass::Steps& table) const {
#pragma unroll
    for (int first = 0; first < kRun; first += kVector) {
      const int number = first_channel + lane_index() % 4 * kRun + first;
      Values values;
#pragma unroll
      for (int n = 0; n < kVector * kPlaces; ++n) {
        const int own = first + n / kPlaces, p = n % kPlaces;
        values[n / kPlaces][p][0] = sums[p / 2][own / 2 * 4 + p % 2 * 2 + own % 2];
      }
      apply(table, number, values);
#pragma unroll
      for (int c = 0; c < (Pass::kSums ? kVector : 0); ++c) {
        Sums tally;
        tally.add(places_, census_, values[c]);
        outputs_.close(tally, number + c);
      }
      if constexpr (Pass::kStores) store(values, number);
    }
  }

 private:
  // Step by step, so that only one step's operands are held for all the channels.
  template <typename... Steps>
  CONVFUSE_INLINE void apply(const Chain<Steps...>& table, int number, Values& values) const {
    (apply(static_cast<const Steps&>(table), number, values), ...);
  }

  template <typename Step>
  CONVFUSE_INLINE void apply(const Step& table, int number, Values& values) const {
    Chain<Step> steps[kVector];
#pragma unroll
    for (int c = 0; c < kVector; ++c) steps[c].Step::take(table, number % 32 + c);
    Chain<Step>::apply_run(steps, args_, outputs_.channel(number), places_, values);
  }

  CONVFUSE_INLINE void store(const Values& values, int number) const {
    auto* const output = output_of<Config>(args_) + outputs_.channel(number).origin;
#pragma unroll
    for (int p = 0; p < kPlaces; ++p) {
      float vector[kVector];
#pragma unroll
      for (int c = 0; c < kVector; ++c) vector[c] = values[c][p][0];
      ptx::store_if<kVector>(output + places_[p].offset, vector, outputs_.has_channel(number) && places_[p].exists);
    }
  }

  const Arguments& args_;
  const Outputs<Config>& outputs_;
  Place places_[kPlaces];
  typename Sums::Census census_;
};

// For outputs with their channels first. A piece passes through shared memory as [channel][position], and comes back
// with a vector of neighbouring outputs in each lane. The host has made sure that one exists whole or not at all.
template <typename Config, typename Pass>
class RowDrain {
  static constexpr int kPositions = Geometry<Config>::kWarpPositions, kVector = Config::kStoreVector;
  static constexpr int kPitch = kPositions + 4;  // lanes two channels apart are 8 banks apart
  static constexpr int kLanes = Pass::kSums && kPositions > 8 * kVector ? 8 : kPositions / kVector;  // of a channel
  static constexpr int kChannels = 32 / kLanes, kPlaces = kPositions / kVector / kLanes;
  static_assert(Config::kChannelRun == 2 && Config::kPieceChannels % kChannels == 0);

  using Sums = Tally<Config, Pass, kChannels, false>;

 public:
  static constexpr int kBytes = Config::kPieceChannels * kPitch * sizeof(float);

  CONVFUSE_INLINE RowDrain(const Arguments& args, const Outputs<Config>& outputs, SharedAddress memory)
      : args_(args), outputs_(outputs), staging_{memory} {
#pragma unroll
    for (int p = 0; p < kPlaces; ++p) places_[p] = outputs.place(row(p));
    census_ = Sums::census(places_);
  }

  CONVFUSE_INLINE void finish(const Piece<Config>& sums, int first_channel, const typename Pass::Steps& table) const {
    stage(sums);
#pragma unroll
    for (int first = 0; first < Config::kPieceChannels; first += kChannels) {
      const int number = first_channel + first + own_channel();
      float values[kPlaces][kVector];
#pragma unroll
      for (int n = 0; n < kPlaces * kVector; n += kLoad) {
        ptx::load_shared<kLoad>(values[n / kVector] + n % kVector,
                                staging_ + ((first + own_channel()) * kPitch + row(n / kVector) + n % kVector));
      }
      typename Pass::Steps steps;
      steps.take(table, number % 32);
      const Channel channel = outputs_.channel(number);
      steps.apply(args_, channel, places_, values);
      Sums tally;
      tally.add(places_, census_, values);
      outputs_.close(tally, number);
#pragma unroll
      for (int p = 0; p < (Pass::kStores ? kPlaces : 0); ++p) {
        ptx::store_if<kVector>(output_of<Config>(args_) + channel.origin + places_[p].offset, values[p],
                               outputs_.has_channel(number) && places_[p].exists);
      }
    }
  }

 private:
  static constexpr int kLoad = kVector < 4 ? kVector : 4;

  // Lanes follow the output's memory, unless a Tally needs neighbours to differ in their channel.
  static CONVFUSE_INLINE int own_channel() { return Pass::kSums ? lane_index() % kChannels : lane_index() / kLanes; }
  static CONVFUSE_INLINE int row(int place) {
    return (place * kLanes + (Pass::kSums ? lane_index() / kChannels : lane_index() % kLanes)) * kVector;
  }

  CONVFUSE_INLINE void stage(const Piece<Config>& sums) const {
    const Shared<float> own = staging_ + (lane_index() % 4 * 2 * kPitch + lane_index() / 4);
    __syncwarp();
#pragma unroll
    for (int n = 0; n < Config::kRows * Config::kPieceChannels / 2; ++n) {
      const int row = n / (Config::kPieceChannels / 2), i = n % (Config::kPieceChannels / 2);
      ptx::store_shared<1>(own + ((i / 4 * 8 + i % 2) * kPitch + 16 * row + i % 4 / 2 * 8), &sums[row][i]);
    }
    __syncwarp();
  }

  const Arguments& args_;
  const Outputs<Config>& outputs_;
  Shared<float> staging_;
  Place places_[kPlaces];
  typename Sums::Census census_;
};

template <typename Config, typename Pass>
struct DrainFor {
  using Type = RunDrain<Config, Pass>;
};

template <typename Config, typename Pass>
  requires(Config::kDrainsRows)
struct DrainFor<Config, Pass> {
  using Type = RowDrain<Config, Pass>;
};

}  // namespace convfuse::device::gemm

// The drain for outputs that are stored with their channels first. They pass through shared memory in pieces of 8
// channels, and each warp reads two of those back in the order of the output's memory.
#pragma once

#include "drain/staging.cuh"

namespace convfuse::device {

template <typename Config, typename Pass>
class StagedDrain {
  using G = Geometry<Config>;
  using Outputs = TileOutputs<Config>;
  using Residue = typename Outputs::Residue;
  using Steps = typename Pass::Steps;
  using Sums = Tally<Config, Pass, 1, Outputs::kResidues == 1>;

  static constexpr int kStepX = Outputs::kStepX;
  static constexpr int kPlanes = Outputs::kStepZ * Outputs::kStepY;  // a plane is one residue in depth and height
  static constexpr int kStagedPlanes = Staging<Config>::kPlanes;
  static constexpr int kPlaneWords = Staging<Config>::kPlaneWords;
  static constexpr int kChannelWords = Staging<Config>::kChannelWords;

  // In a round, each lane takes one vector. A batch of rounds has at most 16 values for each lane and channel.
  static constexpr int kVector = Config::kStoreVector;
  static constexpr int kRounds = kPlaneWords / (32 * kVector);
  static constexpr bool kOneBatch = !Config::kAlignsRows && kPlanes * kRounds * kVector <= 16;
  static constexpr int kBatch = kOneBatch ? kPlanes * kRounds : largest_divisor(kRounds, 16 / kVector);
  static_assert(kPlaneWords % (32 * kVector) == 0);

  // One of a warp's two channels.
  struct Sink {
    Channel channel;
    bool exists;
    Shared<float> staged;
    Steps steps;
    Sums tally;
  };

 public:
  static constexpr int kBytes = Staging<Config>::kBytes;

  CONVFUSE_INLINE StagedDrain(const Arguments& args, const Tile& tile, int warp)
      : args_(args), tile_(tile), outputs_(args, tile), warp_(warp) {}

  CONVFUSE_INLINE void run(const typename G::Accumulators& sums, SharedAddress memory, int team) {
    const Shared<float> staging = {memory};
    Steps table;
    if constexpr (kOneBatch) {
      locate(0, 0);
      prefetch();
    }
#pragma unroll 1
    for (int piece = 0; piece < Config::kTileChannels / 8 && outputs_.has_channel(8 * piece); ++piece) {
      outputs_.refill(table, 8 * piece);
      Staging<Config>::fill(sums, piece, staging, team, warp_);
      Sink sinks[2];
#pragma unroll
      for (int s = 0; s < 2; ++s) {
        const int own = warp_ + 4 * s, number = 8 * piece + own;
        sinks[s] = {outputs_.channel(number), outputs_.has_channel(number), staging + own * kChannelWords};
        sinks[s].steps.take(table, number % 32);
      }
      finish(sinks);
#pragma unroll
      for (const Sink& sink : sinks) sink.tally.close(args_, sink.channel, tile_.part, sink.exists);
    }
  }

 private:
  static CONVFUSE_INLINE Residue residue_of(Word plane, int x = 0) {
    return {static_cast<int>(plane / Outputs::kStepY), static_cast<int>(plane % Outputs::kStepY), x};
  }

  // NVRTC 12.1 would not unroll a loop over the sinks here, and would keep them in local memory.
  CONVFUSE_INLINE void finish(Sink (&sinks)[2]) {
#pragma unroll 1
    for (int plane = 0; plane < (kOneBatch ? 1 : kPlanes); ++plane) {
      if constexpr (Config::kAlignsRows) {
#pragma unroll 1
        for (int row = 0; row < G::kPositions / Config::kTileWidth; ++row) {
          finish_row(sinks[0], plane, row);
          finish_row(sinks[1], plane, row);
        }
      } else {
#pragma unroll 1
        for (int round = 0; round < kRounds; round += kBatch) {
          if constexpr (!kOneBatch) locate(plane, round);
          finish_batch(sinks[0], plane, round);
          finish_batch(sinks[1], plane, round);
        }
      }
    }
  }

  // The host has made sure that a vector is aligned, lies in one row, and exists either whole or not at all.
  CONVFUSE_INLINE void locate(int plane, int round) {
#pragma unroll
    for (int p = 0; p < kBatch; ++p) {
      const Word word = ((round + p % kRounds) * 32 + lane_index()) * kVector;
      const Residue residue = residue_of(plane + p / kRounds, word % kStepX);
      places_[p] = outputs_.template place<kOneBatch>(G::position(args_, tile_, word / kStepX), residue);
    }
    census_ = Sums::census(places_);
  }

  CONVFUSE_INLINE void prefetch() const {
#pragma unroll 1
    for (int number = 8 + warp_; number < Config::kTileChannels; number += 4) {
#pragma unroll
      for (const Place& place : places_) Steps::prefetch(args_, outputs_.channel(number), place);
    }
  }

  CONVFUSE_INLINE void finish_batch(Sink& sink, int plane, int round) const {
    float values[kBatch][kVector] = {};
    const Shared<float> own = {ptx::opaque((sink.staged + (round * 32 + lane_index()) * kVector).address)};
#pragma unroll
    for (int p = 0; p < kBatch; ++p) {
      const int staged = Outputs::plane_of(residue_of(plane + p / kRounds));
      const int word = staged * kPlaneWords + p % kRounds * 32 * kVector;
      if (kStagedPlanes == kPlanes || staged >= 0) ptx::load_shared<kVector>(values[p], own + word);
    }
    emit(sink, places_, census_, values);
  }

  // For long rows at any alignment. Lanes follow the addresses, so that each store but a row's ends fills one line of
  // the cache, and its address is a constant away from the one before.
  CONVFUSE_INLINE void finish_row(Sink& sink, int plane, int row) const {
    constexpr int kLength = Config::kTileWidth * kStepX;
    constexpr int kRowRounds = kLength / 32 + 1;
    constexpr int kPlaces = ceil_div(kRowRounds, ceil_div(kRowRounds, 12));
    const int first_x = tile_.x * kStepX - G::kX.crop, cropped = max(0, -first_x);
    const Place start = outputs_.place({row, 0}, residue_of(plane, cropped));
    if (!start.exists) return;
    const int length = min(kLength, static_cast<int>(args_.output_size[2]) - first_x) - cropped;
    const int staged = Outputs::plane_of(residue_of(plane));
    const Shared<float> source = sink.staged + (staged * kPlaneWords + row * kLength + cropped);
    const int skew =
        reinterpret_cast<unsigned long long>(output_of<Config>(args_) + sink.channel.origin + start.offset) /
        sizeof(typename Config::Output) % 32;
#pragma unroll 1
    for (int first = -skew; first < length; first += 32 * kPlaces) {
      const int word = first + lane_index();
      Place places[kPlaces];
      float values[kPlaces][1];
#pragma unroll
      for (int p = 0; p < kPlaces; ++p) {
        const bool exists = p == 0 ? within(word, length) : 32 * p < length - word;
        const Offset along = Offset{word} + 32 * p;
        places[p] = {{start.pixel.z, start.pixel.y, start.pixel.x + along}, start.offset + along, exists};
        values[p][0] = ptx::load_shared_or_zero(source + word + 32 * p, exists && staged >= 0);
      }
      emit(sink, places, Sums::census(places), values);
    }
  }

  template <int kPlaces, int kCount>
  CONVFUSE_INLINE void emit(Sink& sink, const Place* places, const typename Sums::Census& census,
                            float (&values)[kPlaces][kCount]) const {
    sink.steps.apply(args_, sink.channel, places, values);
    sink.tally.add(places, census, values);
    auto* const output = output_of<Config>(args_) + sink.channel.origin;
#pragma unroll
    for (int p = 0; p < kPlaces; ++p) {
      ptx::store_if<kCount>(output + places[p].offset, values[p], sink.exists && places[p].exists);
    }
  }

  const Arguments& args_;
  const Tile& tile_;
  Outputs outputs_;
  int warp_;
  Place places_[kBatch];
  typename Sums::Census census_;
};

}  // namespace convfuse::device

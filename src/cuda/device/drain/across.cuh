// The drain for steps that reduce over the channels, in a tile that has them all. The four lanes of a position hold
// its channels, two of every 8 in each. Pass::Steps come first, and then the formula of Pass::Across.
#pragma once

#include "drain/outputs.cuh"
#include "formula.cuh"

namespace convfuse::device {

CONVFUSE_INLINE int channel_in_tile(int own) { return own / 2 * 8 + lane_index() % 4 * 2 + own % 2; }

// A formula's reduction over kChannels.
template <typename Fold, int kChannels, int kOwn>
CONVFUSE_INLINE Pack<1> across(Pack<kOwn> pack) {
#pragma unroll
  for (int own = kChannels / 8 * 2; own < kOwn; ++own) {
    if (channel_in_tile(own) >= kChannels) pack.values[own] = identity(Fold{});
  }
  return single(fold_lanes<Fold, 4>(fold_pack<Fold>(pack)));
}

// Steps or operands for all the channels of a tile, a channel of every 32 in each lane.
template <typename Config, typename Steps>
class ChannelTables {
 public:
  CONVFUSE_INLINE explicit ChannelTables(const TileOutputs<Config>& outputs) {
#pragma unroll
    for (int run = 0; run < kRuns; ++run) outputs.refill(tables_[run], 32 * run);
  }

  CONVFUSE_INLINE Steps of(int own) const {
    Steps steps;
    steps.take(tables_[own / 8], channel_in_tile(own) % 32);
    return steps;
  }

 private:
  static constexpr int kRuns = ceil_div(Config::kTileChannels, 32);
  Steps tables_[kRuns];
};

// An operand of such a formula. One that is kUniform has the same value for all channels.
template <typename Config, typename Held, bool kUniform>
struct AcrossOperand : ChannelTables<Config, Held> {
  CONVFUSE_INLINE explicit AcrossOperand(const TileOutputs<Config>& outputs) : ChannelTables<Config, Held>(outputs) {}

  CONVFUSE_INLINE auto operator()() const {
    Pack<kUniform ? 1 : Config::kTileChannels / 4> pack;
#pragma unroll
    for (int own = 0; own < pack.kSize; ++own) pack.values[own] = this->of(own).held;
    return pack;
  }
};

template <typename Config, typename Formula, typename... Operands>
struct AcrossFormula : Operands... {
  CONVFUSE_INLINE explicit AcrossFormula([[maybe_unused]] const TileOutputs<Config>& outputs) : Operands(outputs)... {}

  template <int kOwn>
  CONVFUSE_INLINE auto operator()(const Pack<kOwn>& y) const {
    return Formula::of(y, static_cast<const Operands&>(*this)...);
  }
};

template <typename Config, typename Pass>
class AcrossDrain {
  using G = Geometry<Config>;
  using Outputs = TileOutputs<Config>;

  static constexpr int kOwn = Config::kTileChannels / 4;
  static constexpr int kPlaces = 2 * Config::kRows;
  static constexpr int kPhases = G::kColumns / Config::kTileChannels;
  static_assert(G::kJobs == 1 && Pass::kStores && !Pass::kSums);

 public:
  static constexpr int kBytes = 0;

  CONVFUSE_INLINE AcrossDrain(const Arguments& args, const Tile& tile, int warp)
      : args_(args), tile_(tile), outputs_(args, tile), warp_(warp) {}

  CONVFUSE_INLINE void run(const typename G::Accumulators& sums, SharedAddress, int) const {
    const ChannelTables<Config, typename Pass::Steps> steps(outputs_);
    const typename Pass::Across formula(outputs_);
#pragma unroll 1
    for (Word count = 0; count < kPlaces * Outputs::kResidues; ++count) {
      Word rest = count;
      const int x = peel<Word>(rest, Outputs::kStepX), y = peel<Word>(rest, Outputs::kStepY);
      const int z = peel<Word>(rest, Outputs::kStepZ), p = rest;
      const Word index = G::index(p / 2, 16 * warp_ + p % 2 * 8 + lane_index() / 4);
      const Place place = outputs_.place(G::position(args_, tile_, index), {z, y, x});
      Pack<kOwn> values = {};
      if (const int phase = Outputs::phase_of({z, y, x}); phase >= 0) {
        dispatch<0, kPhases * kPlaces>(phase * kPlaces + p,
                                       [&]<int i>() { copy(values, sums, i / kPlaces, i % kPlaces); });
      }
#pragma unroll
      for (int own = 0; own < kOwn; ++own) {
        float value[1][1] = {{values[own]}};
        steps.of(own).apply(args_, outputs_.channel(channel_in_tile(own)), &place, value);
        values.values[own] = value[0][0];
      }
      store(place, formula(values));
    }
  }

 private:
  static CONVFUSE_INLINE void copy(Pack<kOwn>& values, const typename G::Accumulators& sums, int phase, int p) {
#pragma unroll
    for (int own = 0; own < kOwn; ++own) {
      values.values[own] = sums[p / 2][phase * Config::kTileChannels / 2 + own / 2 * 4 + p % 2 * 2 + own % 2];
    }
  }

  // The output may have any strides. The address runs along, to spare the registers of a table of distances.
  template <int kCount>
  CONVFUSE_INLINE void store(const Place& place, const Pack<kCount>& results) const {
    const View& strides = args_.output_strides;
    auto* output = output_of<Config>(args_) + offset_of(strides, tile_.sample, channel_in_tile(0)) +
                   offset_of(strides, place.pixel);
    constexpr int kChannels = kCount == 1 ? 1 : Config::kOutChannels;
#pragma unroll
    for (int own = 0; own < kCount; ++own) {
      const bool wanted = own < kChannels / 8 * 2 || channel_in_tile(own) < kChannels;
      ptx::store_if<1>(output, results.values + own, place.exists && wanted);
      output = ptx::opaque(output + (own % 2 == 0 ? 1 : 7) * strides.channel);
    }
  }

  const Arguments& args_;
  const Tile& tile_;
  Outputs outputs_;
  int warp_;
};

}  // namespace convfuse::device

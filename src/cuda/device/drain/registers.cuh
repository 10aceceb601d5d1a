// The drain for outputs that are only summed, or stored with their channels adjacent. They need no other order than
// that of the accumulators: a lane has two neighbouring channels of every 8, and four lanes fill a sector.
#pragma once

#include "drain/outputs.cuh"

namespace convfuse::device {

template <typename Config, typename Pass>
class RegisterDrain {
  using G = Geometry<Config>;
  using Outputs = TileOutputs<Config>;
  using Steps = typename Pass::Steps;
  using Sums = Tally<Config, Pass, 4, Outputs::kResidues == 1>;

  // A piece has 16 values or more in each lane, if the tile's channels allow.
  static constexpr int kPlaces = 2 * Config::kRows;
  static constexpr int kPieceChannels = Config::kRows == 1 && Config::kTileChannels % 32 == 0   ? 32
                                        : Config::kRows <= 2 && Config::kTileChannels % 16 == 0 ? 16
                                                                                                : 8;
  static constexpr int kPieces = Config::kTileChannels / kPieceChannels;
  static constexpr int kOwn = kPieceChannels / 4;  // of a piece's channels
  static constexpr int kPhases = G::kColumns / Config::kTileChannels;
  // Summing is so little work that copying a piece out of the accumulators would show.
  static constexpr int kUnrolledPieces = !Pass::kStores && Outputs::kResidues == 1 && kPieces <= 4 ? kPieces : 1;

  using Values = float[kOwn][kPlaces][1];

 public:
  static constexpr int kBytes = 0;

  CONVFUSE_INLINE RegisterDrain(const Arguments& args, const Tile& tile, int warp)
      : args_(args), tile_(tile), outputs_(args, tile), warp_(warp) {}

  CONVFUSE_INLINE void run(const typename G::Accumulators& sums, SharedAddress, int) {
    Steps table;
    if constexpr (Outputs::kResidues == 1) {
      locate({});
      prefetch();
    }
#pragma unroll kUnrolledPieces
    for (int piece = 0; piece < kPieces; ++piece) {
      if (!outputs_.has_channel(piece * kPieceChannels)) break;
      outputs_.refill(table, piece * kPieceChannels);
      finish_piece(sums, table, piece);
    }
  }

 private:
  static CONVFUSE_INLINE int number(int piece, int own) {
    return piece * kPieceChannels + own / 2 * 8 + lane_index() % 4 * 2 + own % 2;
  }

  CONVFUSE_INLINE void locate(typename Outputs::Residue residue) {
#pragma unroll
    for (int p = 0; p < kPlaces; ++p) {
      const Position at = G::position(args_, tile_, G::index(p / 2, 16 * warp_ + p % 2 * 8 + lane_index() / 4));
      places_[p] = outputs_.template place < Outputs::kResidues == 1 && Pass::kStores > (at, residue);
    }
    census_ = Sums::census(places_);
  }

  // The four lanes of a place each ask for every fourth sector.
  CONVFUSE_INLINE void prefetch() const {
#pragma unroll 1
    for (int first = lane_index() % 4 * 8; Config::kChannelsLast && first < Config::kTileChannels; first += 32) {
#pragma unroll
      for (const Place& place : places_) Steps::prefetch(args_, outputs_.channel(first), place);
    }
  }

  CONVFUSE_INLINE void finish_piece(const typename G::Accumulators& sums, const Steps& table, int piece) {
    Steps steps[kOwn];
    Sums tallies[kOwn];
#pragma unroll
    for (int own = 0; own < kOwn; ++own) steps[own].take(table, number(piece, own) % 32);
#pragma unroll 1
    for (Word count = 0; count < Outputs::kResidues; ++count) {
      Word rest = count;
      const int x = peel<Word>(rest, Outputs::kStepX), y = peel<Word>(rest, Outputs::kStepY), z = rest;
      if constexpr (Outputs::kResidues > 1) locate({z, y, x});
      Values values = {};
      if (const int phase = Outputs::phase_of({z, y, x}); phase >= 0) {
        dispatch<0, kPhases * kPieces>(phase * kPieces + piece, [&]<int i>() { copy(values, sums, i); });
      }
#pragma unroll
      for (int own = 0; own < kOwn; ++own) {
        steps[own].apply(args_, outputs_.channel(number(piece, own)), places_, values[own]);
        tallies[own].add(places_, census_, values[own]);
      }
      if constexpr (Pass::kStores) store(values, piece);
    }
#pragma unroll
    for (int own = 0; own < kOwn; ++own) {
      const int channel = number(piece, own);
      tallies[own].close(args_, outputs_.channel(channel), 4 * tile_.part + warp_, outputs_.has_channel(channel));
    }
  }

  // `index` counts the pieces of all phases.
  static CONVFUSE_INLINE void copy(Values& values, const typename G::Accumulators& sums, int index) {
#pragma unroll
    for (int n = 0; n < kOwn * kPlaces; ++n) {
      const int own = n / kPlaces, p = n % kPlaces;
      values[own][p][0] = sums[p / 2][index * kPieceChannels / 2 + own / 2 * 4 + p % 2 * 2 + own % 2];
    }
  }

  CONVFUSE_INLINE void store(const Values& values, int piece) const {
    constexpr int kVector = Config::kStoreVector;
#pragma unroll
    for (int own = 0; own < kOwn; own += kVector) {
      auto* const output = output_of<Config>(args_) + outputs_.channel(number(piece, own)).origin;
      const bool wanted = outputs_.has_channel(number(piece, own));
#pragma unroll
      for (int p = 0; p < kPlaces; ++p) {
        const float pair[2] = {values[own][p][0], values[own + kVector - 1][p][0]};
        ptx::store_if<kVector>(output + places_[p].offset, pair, wanted && places_[p].exists);
      }
    }
  }

  const Arguments& args_;
  const Tile& tile_;
  Outputs outputs_;
  int warp_;
  Place places_[kPlaces];
  typename Sums::Census census_;
};

}  // namespace convfuse::device

// A stage's input in shared memory, and its way from there into A operands. A loader fills it.
#pragma once

#include "ptx/memory.cuh"
#include "tile.cuh"

namespace convfuse::device {

// [line][channel][kPitch]
template <typename Config>
class Halo {
  using G = Geometry<Config>;
  using Stored = typename Config::Element::Stored;
  static constexpr int kLineValues = Config::kStageChannels * Config::kPitch;

 public:
  using Pointer = Shared<Stored>;
  static constexpr int kLineBytes = kLineValues * sizeof(Stored);
  static constexpr int kBytes = G::kLines * kLineBytes;
  static constexpr int kSlotBytes = ceil_div(kBytes, 128) * 128;

  CONVFUSE_INLINE explicit Halo(SharedAddress address) : first_{address} {}

  CONVFUSE_INLINE Pointer at(int line, int channel, int column) const {
    return first_ + (line * kLineValues + distance(channel) + column);
  }

  // In values: over so many channels, or from the tile's first position to another.
  static __device__ constexpr int distance(int channels) { return channels * Config::kPitch; }
  static __device__ constexpr int distance(Position at) {
    constexpr int kRowValues = Config::kRowSpacing * G::kY.input_step / G::kY.line_step * kLineValues;
    constexpr int kStep = G::kX.input_step;
    return at.y * kRowValues + at.x * kStep;
  }

 private:
  Pointer first_;
};

// Where one thread finds its four values of each fragment. A pitch of 8 modulo 16 words puts the 8 positions and 4
// channels of one load into 32 different banks.
template <typename Config>
class FragmentReader {
  using G = Geometry<Config>;
  using H = Halo<Config>;

 public:
  CONVFUSE_INLINE FragmentReader(const Arguments& args, const Tile& tile, int warp) {
    const int m = 16 * warp + lane_index() / 4;
    const int t = lane_index() % 4;
#pragma unroll
    for (int i = 0; i < kOrigins; ++i) {
      const Position at = G::position(args, tile, G::index(i / 2, m + i % 2 * 8));
      origins_[i] = H::distance(at) + (kFolds > 0 ? 0 : H::distance(t));
    }
    unroll<0, 2 * kFolds>([&]<int i>() {
      constexpr Word kLow = Config::kFoldedOffsets[4 * i] | Config::kFoldedOffsets[4 * i + 1] << 16;
      constexpr Word kHigh = Config::kFoldedOffsets[4 * i + 2] | Config::kFoldedOffsets[4 * i + 3] << 16;
      taps_[i] = (t < 2 ? kLow : kHigh) >> t % 2 * 16 & 0xffff;
    });
  }

  // `fragment` must be known when the kernel is compiled. `first_tap` is where the halo has that.
  CONVFUSE_INLINE void load(float (&values)[4], int fragment, typename H::Pointer first_tap) const {
    static constexpr auto kFragments = Config::kFragments;
    const auto [row, offset, fold] = kFragments[fragment];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int index = G::index(row, i % 2 * 8);
      const int place =
          Config::kFlat ? 0 : H::distance(Position{index / Config::kTileWidth, index % Config::kTileWidth});
      const typename H::Pointer origin = first_tap + origins_[Config::kFlat ? 2 * row + i % 2 : 0];
      if constexpr (kFolds > 0) {
        // The padding of k repeats a real tap, which must not meet its zero weight: it might be infinite.
        const int real = Config::kFoldedTaps - 8 * fold - i / 2 * 4;
        if (real > 0) ptx::load_shared<1>(&values[i], origin + taps_[2 * fold + i / 2] + (place + offset));
        if (real < 4 && lane_index() % 4 >= real) values[i] = 0;
      } else {
        ptx::load_shared<1>(&values[i], origin + (place + offset + H::distance(i / 2 * 4)));
      }
    }
  }

 private:
  static constexpr int kOrigins = Config::kFlat ? 2 * Config::kRows : 1;
  static constexpr int kFolds = ceil_div(Config::kFoldedTaps, 8);

  int origins_[kOrigins];
  int taps_[kFolds > 0 ? 2 * kFolds : 1];
};

template <typename Element>
CONVFUSE_INLINE void round_fragment(Word (&rounded)[4], const float (&values)[4]) {
#pragma unroll
  for (int i = 0; i < 4; ++i) rounded[i] = Element::operand(values[i]);
}

}  // namespace convfuse::device

// What the algorithms know of the machine and of the caller's wishes, and the helpers that all their planners use.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/lowering.h"
#include "cpu/kernels/kernels.h"

namespace convfuse::cpu {

inline constexpr Index kFloat = sizeof(float);

// Costs are in cycles of a nominal core that starts two vector multiply-adds in each. The rates here and in the
// planners are fitted to timings on Zen 3 with AVX2.
inline constexpr double kCyclesPerSecond = 3e9;
inline constexpr double kMultiplyCycles = 0.5;
inline constexpr double kStagingCycles = 4.3;    // to transpose a vector of the input
inline constexpr double kStagingRowCycles = 90;  // to begin a vector of rows of the input, which is seldom in cache
inline constexpr double kFinishingCycles = 7;    // to take a vector of results to a channels-last output
inline constexpr double kTransposingCycles = 5;  // more for a channels-first one
inline constexpr double kPackingCycles = 9.5;    // to read a vector of weights

struct Target {
  const Kernels* kernels = nullptr;
  Index threads = 1;
  bool prepacked = false;
  Index core_cache = 0;    // bytes of L2
  Index shared_cache = 0;  // bytes of L3 that one run may count on

  [[nodiscard]] Index lanes() const { return kernels->lanes; }
};

constexpr double real(Index value) { return static_cast<double>(value); }

// The size of the fewest, most nearly equal parts of `total` that have at most `limit` each.
constexpr Index even_part(Index total, Index limit) {
  return ceil_div(total, ceil_div(total, std::max<Index>(limit, 1)));
}

struct Share {
  Index first = 0;
  Index count = 0;
};

// Pitches of an odd number of cache lines keep the rows of a buffer out of each other's cache sets.
constexpr Index odd_lines(Index floats) { return (ceil_div(floats, kLineFloats) | 1) * kLineFloats; }

// Output channels, cut into the panels that one register tile covers. The last may be narrower.
struct Panels {
  Index channels = 0;
  Index lanes = 0;
  Index vectors = 0;

  Panels(Index channel_count, const Kernels& kernels) : channels(channel_count), lanes(kernels.lanes) {
    const Index all = ceil_div(channels, lanes);
    // Three vectors save a narrow last panel, and loads where registers allow a tall tile.
    const bool triples = all % 3 == 0 && (all % 2 != 0 || kernels.tile_pixels[2] == kernels.tile_pixels[1]);
    vectors = triples ? 3 : std::min<Index>(all, 2);
  }
  // Of about `width` channels, for a product that needs no register for each vector.
  Panels(Index channel_count, const Kernels& kernels, Index width)
      : channels(channel_count), lanes(kernels.lanes), vectors(even_part(ceil_div(channels, lanes), width / lanes)) {}

  [[nodiscard]] Index width() const { return vectors * lanes; }
  [[nodiscard]] Index count() const { return ceil_div(channels, width()); }
  [[nodiscard]] Index channels_of(Index panel) const { return std::min(width(), channels - panel * width()); }
  [[nodiscard]] Index vectors_of(Index panel) const { return ceil_div(channels_of(panel), lanes); }
};

// An array's place in a buffer that is laid out when planning and supplied when running.
template <typename T>
struct Slot {
  std::size_t offset = 0;
  [[nodiscard]] T* in(std::byte* buffer) const { return reinterpret_cast<T*>(buffer + offset); }
};

class BufferLayout {
 public:
  // Leaves room after each array for the kernels that work in whole vectors.
  template <typename T>
  Slot<T> reserve(Index count) {
    const Slot<T> slot{static_cast<std::size_t>(bytes_)};
    const Index size = checked_product({count, sizeof(T)}, "the size of the workspace");
    bytes_ += round_up(size + kMaxLanes * kFloat, kLineFloats * kFloat);
    return slot;
  }
  [[nodiscard]] Index bytes() const { return bytes_; }

 private:
  Index bytes_ = 0;
};

}  // namespace convfuse::cpu

// Fills a halo by TMA, in boxes of Config::kBoxLines lines. What lies outside the input arrives as zeros.
#pragma once

#include "halo.cuh"
#include "ptx/hopper.cuh"

namespace convfuse::device {

template <typename Config>
class BoxLoader {
  using G = Geometry<Config>;

 public:
  static constexpr int kProducers = 1;  // lanes of a Hopper block that take part, and arrive at `full`

  static CONVFUSE_INLINE void fill(const Arguments& args, const TensorMap& map, const Tile& tile, int stage,
                                   Halo<Config> halo, SharedAddress full) {
    static_assert(Config::kBoxLines == G::kLines || Config::kBoxLines * Halo<Config>::kLineBytes % 128 == 0);
    const StageOrigin origin = G::origin(tile, stage);
    const int channel = tile.group * Config::kInChannels + origin.channel;
    ptx::fence_async_proxy();  // the team read this slot with ordinary loads
    ptx::arrive_expecting(full, Halo<Config>::kBytes);
#pragma unroll 1
    for (int line = 0; line < G::kLines; line += Config::kBoxLines) {
      ptx::copy_box(halo.at(line, 0, 0).address, map, origin.x, channel, G::line_y(origin, line),
                    G::line_z(origin, line), tile.sample, full);
    }
  }

  static CONVFUSE_INLINE void finish() {}
};

}  // namespace convfuse::device

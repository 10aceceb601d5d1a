// Cuts output channels to the width of the registers.
#pragma once

#include <algorithm>

#include "cpu/kernels/kernels.h"
#include "cpu/machine/shares.h"

namespace convfuse::cpu {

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

}  // namespace convfuse::cpu

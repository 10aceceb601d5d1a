// The shortest way from a product's register tiles, with output channels in the lanes, through the epilogue.
#pragma once

#include "cpu/epilogue/sink.h"

namespace convfuse::cpu {

class TileRoute {
 public:
  // The tiles have whole vectors of channels if they are `wide`, and their pixels run on through `samples`.
  TileRoute(Sink& sink, const Lowered& problem, bool wide, Index samples) : sink_(sink) {
    const Strides& output = problem.output;
    const bool evenly_spaced = samples == 1 || output.batch == problem.output_pixels() * output.spatial[2];
    buffered_ = !(wide && output.channel == 1 && evenly_spaced && sink.only_stores(samples));
  }

  // Whether the tiles go to scratch memory, and not to the output.
  [[nodiscard]] bool buffered() const { return buffered_; }

  // For tiles that begin at this pixel, or else at `buffer`, whose pixels are `pitch` apart.
  [[nodiscard]] Store aim(const Channels& channels, Index pixel, float* buffer, Index pitch) const {
    if (buffered_) return {.output = buffer, .output_row = pitch};
    return sink_.aimed(channels, pixel, {.form = Store::Form::kPixelRows});
  }

  // Does what is left to do for pixels of one sample, which the product wrote to `values`.
  void finish(const Channels& channels, float* values, Index pitch, Index pixel, Index length) const {
    const Piece piece{.from = 0, .pixel = pixel, .length = length};
    if (buffered_) sink_.put_pixels(channels, values, pitch, {&piece, 1});
  }

 private:
  Sink& sink_;
  bool buffered_;
};

}  // namespace convfuse::cpu

// The shortest way from a product's register tiles through the epilogue.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cpu/epilogue/sink.h"

namespace convfuse::cpu {

// Points `to`, which is otherwise a copy of `from`, at a later place in the output and a later channel of the tables.
inline void move_store(const Store& from, Index place, Index channel, Store& to) {
  to.output = from.output + place;
  if (from.residual != nullptr) to.residual = from.residual + place;
  if (from.scale == nullptr) return;
  to.scale = from.scale + channel;
  to.shift = from.shift + channel;
}

// Whether a product may store bare sums in the output, for `Sink::apply` to finish there in whole vectors.
inline bool steps_run_in_place(const Destination& to) {
  const auto gathers = [](const FoldedStep& folded) { return folded.arguments.operand_varies; };
  return to.stores_floats() && to.folded->stores_unchanged() && std::ranges::none_of(to.folded->steps(), gathers);
}

// For tiles with output channels in the lanes.
class TileRoute {
 public:
  // The tiles cover `channels` of each pixel, and their pixels are evenly spaced through `samples` of the output.
  TileRoute(Sink& sink, Index channels, Index samples) : sink_(sink), way_(choose(sink, channels, samples)) {}

  // Whether the tiles go to scratch memory, and not to the output.
  [[nodiscard]] bool buffered() const { return way_ == Way::kBuffered; }

  // For tiles that begin at this pixel, or else at `buffer`, whose pixels are `pitch` apart.
  [[nodiscard]] Store aim(const Channels& channels, Index pixel, float* buffer, Index pitch) const {
    if (buffered()) return {.output = buffer, .output_row = pitch};
    const Store store = sink_.aimed(channels, pixel, {.form = Store::Form::kPixelRows});
    return way_ == Way::kFinished ? store : Store{.output = store.output, .output_row = store.output_row};
  }

  // Does what is left to do for pixels of one sample, which the product wrote to `values`.
  void finish(const Channels& channels, float* values, Index pitch, Index pixel, Index length) const {
    if (way_ == Way::kInPlace) {
      sink_.apply(channels,
                  {.data = values, .pitch = pitch, .rows = length, .columns = channels.count, .channel_rows = false},
                  pixel);
    } else if (buffered()) {
      const Piece piece{.from = 0, .pixel = pixel, .length = length};
      sink_.put_pixels(channels, values, pitch, {&piece, 1});
    }
  }

 private:
  enum class Way : std::uint8_t {
    kFinished,  // the product does all of the epilogue
    kInPlace,   // it stores bare sums, and the steps follow in the output
    kBuffered,
  };

  static Way choose(const Sink& sink, Index channels, Index samples) {
    const Destination& to = sink.destination();
    const Strides& output = to.problem->output;
    const bool evenly_spaced = samples == 1 || output.batch == to.problem->output_pixels() * output.spatial[2];
    if (to.output == nullptr || output.channel != 1 || channels < to.kernels->lanes || !evenly_spaced) {
      return Way::kBuffered;
    }
    if (sink.only_stores(samples)) return Way::kFinished;
    return channels % to.kernels->lanes == 0 && steps_run_in_place(to) ? Way::kInPlace : Way::kBuffered;
  }

  Sink& sink_;
  Way way_;
};

}  // namespace convfuse::cpu

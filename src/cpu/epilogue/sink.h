// Takes a block of convolution results while it is in the cache: applies the epilogue, gathers statistics, and stores.
#pragma once

#include <span>

#include "cpu/driver/prefetch.h"
#include "cpu/epilogue/folding.h"

namespace convfuse::cpu {

// Pixels that are consecutive both in a block of results and in the output, where they count over all spatial axes.
struct Piece {
  static constexpr Index kZeros = -1;
  Index from = 0;  // kZeros for pixels that no tap reaches
  Index pixel = 0;
  Index length = 0;
};

// Appends a piece to an array, or extends the last one.
inline void append(Piece* pieces, Index& count, const Piece& piece) {
  if (count > 0) {
    Piece& last = pieces[count - 1];
    const bool follows =
        last.from == Piece::kZeros ? piece.from == Piece::kZeros : piece.from == last.from + last.length;
    if (follows && piece.pixel == last.pixel + last.length) {
      last.length += piece.length;
      return;
    }
  }
  pieces[count++] = piece;
}

// What one pass over the problem does with its results.
struct Destination {
  const Lowered* problem = nullptr;
  const Kernels* kernels = nullptr;
  const Call* call = nullptr;
  const FoldedSteps* folded = nullptr;
  void* output = nullptr;         // null if the values are not stored
  Type type = Type::kFloat32;     // of `output`
  const float* stored = nullptr;  // where `revisit` finds the values
  Moments* moments = nullptr;     // [sample][lot][channel], or null
  Index lots = 1;
  bool prefetch = false;  // the output is too large to be in the core's cache
  bool stream = false;    // it is too large for any cache

  [[nodiscard]] bool stores_floats() const { return output != nullptr && type == Type::kFloat32; }
};

class Sink {
 public:
  static constexpr Index kBufferFloats = 6144;
  static constexpr Index kScratchFloats = 2 * kBufferFloats;

  Sink(const Destination& destination, float* scratch);
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  ~Sink();

  // Statistics are kept apart by lot, so that their order of addition does not depend on the threads.
  void set_lot(Index lot) { lot_ = lot; }

  [[nodiscard]] const Destination& destination() const { return to_; }

  // Queues the memory that `put_pixels` will touch for the same arguments.
  void expect(const Channels& channels, std::span<const Piece> pieces, Prefetcher& prefetcher) const;
  // Values are [pixel][pitch], and are overwritten unless `keeps_values`.
  void put_pixels(const Channels& channels, float* values, Index pitch, std::span<const Piece> pieces);
  [[nodiscard]] bool keeps_values() const { return channel_rows_; }
  // Rows of one channel, with a pitch of whole vectors, for the same columns of consecutive rows of the output.
  // They may be overwritten.
  void put_rows(Index sample, Index channel, const Values& rows, Index pixel, Index output_width);
  // Whether a Store of floats is all that the epilogue needs, and one can serve this many samples.
  [[nodiscard]] bool only_stores(Index samples) const {
    return only_stores_ && to_.stores_floats() && (samples == 1 || to_.folded->table_offset(1, 0) == 0);
  }
  // Completes a Store that has its form and its values.
  [[nodiscard]] Store aimed(const Channels& channels, Index pixel, Store job) const;
  // Runs the steps and takes the statistics, in place, but does not store.
  void apply(const Channels& channels, const Values& values, Index pixel);
  // Puts stored outputs through the steps.
  void revisit(const Channels& channels, Index pixel, Index length);

 private:
  void put_as_rows(const Channels& channels, const float* values, Index pitch, std::span<const Piece> pieces);
  void transpose(const float* values, Index pitch, const Piece& piece, const Values& rows, Index column) const;
  void finish(const Channels& channels, const Values& values, Index pixel);
  void gather(Type type, const void* tensor, const Strides& strides, const Channels& channels, const Values& to,
              Index pixel) const;

  void store(const Channels& channels, const Values& values, Index pixel) const;
  template <typename Body>
  void for_each_line(const Strides& strides, Index pixel, Index length, Body body) const;

  const Destination& to_;
  const Kernels& kernels_;
  float* buffer_;
  float* operands_;
  void (*store_)(const Store&);
  bool channel_rows_;
  bool only_stores_;  // the store does all of the epilogue
  Index lot_ = 0;
};

}  // namespace convfuse::cpu

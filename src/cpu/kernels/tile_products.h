// The jobs of the products that find their pixels by a pitch, and finish their register tiles themselves.
//
// Each has a `Store` of the form kPixelRows, of which it reads `output`, `output_row`, `scale`, `shift`, `residual`,
// `low` and `high`. Without a `scale`, the bare sums are stored. Where the channels are no whole number of vectors, the
// last vector overlaps the one before it, so nothing is read or written past a pixel's channels.
#pragma once

#include "cpu/kernels/kernels.h"

namespace convfuse::cpu {

// For each pixel, a panel of output channels: its `depth` inputs times as many rows of weights.
struct MatrixProduct {
  const float* input = nullptr;
  Index input_pixel = 0;
  Index pixels = 0;
  Index depth = 0;
  const float* weights = nullptr;  // [depth][vectors * lanes]
  Index vectors = 1;
  Index last_vector = 0;           // its first channel
  const float* earlier = nullptr;  // sums to add, or null
  Index earlier_pixel = 0;
  Store to = {};
  // These are prefetched on the way.
  Index next_output = 0;          // from this product's output and residual to the next one's
  const float* coming = nullptr;  // as many floats as the weights have, or null
  PrefetchQueue* prefetch = nullptr;
};

// A row of taps of one input channel.
struct TapRow {
  Index input = 0;
  Index weight = 0;
};

// Some rows of at most kSlidingPixels neighbouring outputs, for any number of channels. All have the same rows of taps.
// Tap t of pixel p reads the input column p * stride + t. Those outside [first_column, end_column) are padding, and may
// only be among the first and the last `width - 1`.
struct SlidingProduct {
  const float* input = nullptr;  // at `first_column`
  Index input_column = 0;
  Index input_row = 0;  // from one row of outputs to the next
  Index first_column = 0;
  Index end_column = 0;
  const TapRow* tap_rows = nullptr;
  Index tap_row_count = 0;
  Index width = 0;   // of the kernel: 3, 5 or 7
  Index stride = 1;  // 1 or 2
  Index pixels = 0;
  Index rows = 0;
  Index vectors = 0;
  Index last_vector = 0;  // its first channel
  // Null if each lane has its own input channel. If not, all lanes of a vector have the same, at these offsets.
  const Index* vector_inputs = nullptr;
  const float* weights = nullptr;  // [vector][tap row][tap][lane]
  Index vector_weights = 0;
  Store to = {};
  Index output_row = 0;
};
inline constexpr Index kSlidingPixels = 8;

}  // namespace convfuse::cpu

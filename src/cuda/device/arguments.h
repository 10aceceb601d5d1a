// What the host passes to every kernel. Both compilers read this file, so it includes nothing.
#pragma once

namespace convfuse::device {

using Offset = long long;

inline constexpr int kMaxOperands = 25;

struct View {
  Offset batch;
  Offset channel;
  Offset spatial[3];
};

struct StepOperand {
  const void* data;
  View strides;
  float scalar;
  float epsilon;
};

// One warp's share of one sample's channel. The sums are of (value - shift) and of its square.
struct alignas(16) Partial {
  float count;
  float sum;
  float shift;
  float squares;
};

struct alignas(16) ChannelMoments {
  double mean;
  double variance;
};

struct alignas(8) GroupMoments {
  float mean;
  float inverse_deviation;
};

// Divides a number n below 2^31 by `value`: the quotient is ((n * multiplier >> 32) + n) >> shift.
struct Divisor {
  unsigned value;
  unsigned multiplier;
  unsigned shift;
};

// How one launch cuts a sample into pieces of work, along depth, height and width.
struct Grid {
  Offset counts[3];   // for the plain family
  Offset total;       // pieces in the whole batch
  Offset first_part;  // of the Partials that this launch writes for each channel
  int first_position[3];
  Divisor tiles[3];    // the same for the others
  Divisor columns;     // positions in a row of a flattened tile
  int column_inverse;  // 2^20 / columns + 1, which divides small numbers exactly
};

struct Arguments {
  const void* input;  // a pass that revisits reads what the convolution stored from here
  const void* weight;
  void* packed;
  void* output;
  Partial* partials;  // [batch][channel][parts]
  float* split_sums;  // of the launches that each take a part of the sum, for the one that combines them
  ChannelMoments* channel_moments;
  GroupMoments* group_moments;
  Offset batch;
  Offset parts;
  Offset input_size[3];
  Offset output_size[3];
  View input_strides;
  View output_strides;
  Grid grid;
  double epsilon;                      // of the normalisation
  StepOperand operands[kMaxOperands];  // by the slots of the steps
};

// The arguments of a graph's generated kernels. Each takes a multiple of 8 bytes. Axes are in the order batch,
// channel, depth, height, width.

inline constexpr int kJobThreads = 256;
inline constexpr int kCrossedPixels = 8;  // see Order::kCrossed

struct Tensor {
  void* data;
  Offset strides[5];
};

struct alignas(8) Scalar {
  float value;
};

struct Extent {
  Offset size;
  Divisor divisor;  // by the same, if it is below 2^31
};

// The blocks of a launch that work on one of its jobs.
struct alignas(8) Share {
  unsigned first_block;
  unsigned blocks;
};

// What a job walks over.
struct Domain {
  Offset count;
  Extent extents[4];  // of all axes but the batch, in vectors
  Offset width;       // in values
};

// How the Partials of a tensor, [batch][channel][part], make up its statistics.
struct Groups {
  Offset results;
  Offset per_sample;
  Offset samples;   // that one result covers
  Offset partials;  // of one group in one sample
  Offset copies;    // the channels that get a result
  Offset warps;     // that work on one: 1, or those of a block
  double values;    // behind one
};

// A CUtensorMap.
struct alignas(64) TensorMap {
  unsigned long long opaque[16];
};

}  // namespace convfuse::device

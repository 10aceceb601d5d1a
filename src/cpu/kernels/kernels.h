// The inner loops of one instruction set, as a table. Blocking, packing and threads compile once, above this table.
//
// "Whole vectors" means that a kernel may read, and where it says so write, up to a vector past the end of a row.
// Such kernels only ever see scratch memory; `copy`, `store` and `multiply` also touch the caller's tensors.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "convfuse/problem.h"
#include "core/arithmetic.h"
#include "core/operations.h"

namespace convfuse::cpu {

inline constexpr Index kMaxLanes = 16;
inline constexpr Index kMaxPanelVectors = 3;
inline constexpr Index kLineFloats = 16;

// Cache lines that will be needed soon. A kernel asks for `per_step` of them with each register tile or row, so that
// memory works while the multipliers do.
struct PrefetchQueue {
  struct Range {
    const float* next = nullptr;
    Index lines = 0;
    Index step = kLineFloats;
  };
  Range* range = nullptr;
  Range* end = nullptr;
  Index per_step = 0;
};

// to[row * to_row + column] = from[row * from_row + column * from_column]
struct Copy {
  const float* from = nullptr;
  Index from_row = 0;
  Index from_column = 1;
  float* to = nullptr;
  Index to_row = 0;
  Index rows = 1;
  Index columns = 0;
  bool spill = false;                 // a row shorter than a vector may be written as a whole one, in ascending order
  const Index* row_places = nullptr;  // if given, replaces row * to_row
  PrefetchQueue* prefetch = nullptr;  // served by plain and strided rows
};

// The commonest end of an epilogue, which is done on the way to the output:
//     output = min(max(value * scale[channel] + shift[channel] + residual, low), high)
struct Store {
  enum class Form : std::uint8_t {
    kChannelRows,   // a row is a channel, in the values and in the output
    kOneChannel,    // all rows belong to one channel
    kPixelRows,     // a row is a pixel, in the values and in the output
    kTransposed,    // a row of the output is a channel, and a row of the values is a pixel; needs a vector of pixels
    kConstantRows,  // like kChannelRows, but all values are zero
  };
  Form form = Form::kChannelRows;
  const float* values = nullptr;
  Index pitch = 0;
  float* output = nullptr;
  Index output_row = 0;
  Index rows = 0;  // of the output
  Index columns = 0;
  const float* scale = nullptr;
  const float* shift = nullptr;
  const float* residual = nullptr;  // laid out like the output, or null
  float low = 0;
  float high = 0;
  bool stream = false;  // past the cache; `fence` must follow. Only for rows of a channel
};

// `length` terms of a sum: consecutive inputs, and consecutive rows of a panel of weights.
struct Terms {
  Index input = 0;
  Index weight = 0;
  Index length = 0;
};

// Where one pixel's inputs begin, and where its results go.
struct Pixel {
  Index input = 0;
  Index output = 0;
};

// For each pixel, a panel of output channels: the sum over all terms of an input times a row of weights.
struct PixelProduct {
  const float* input = nullptr;
  const float* weights = nullptr;  // [row][vectors * lanes]
  float* output = nullptr;
  const Pixel* pixels = nullptr;
  Index pixel_count = 0;
  const Terms* terms = nullptr;
  Index term_count = 0;
  const Store* store = nullptr;  // if given, `output` is its channels-last output, and tiles are finished as it says
  Index vectors = 1;
  bool accumulate = false;
  PrefetchQueue* prefetch = nullptr;
};

// For each point of a transform, output[tile][panel] (+)= input[tile][run][depth] x weights[run][depth][panel].
struct PointProduct {
  const float* input = nullptr;
  Index input_point = 0;
  Index input_tile = 0;
  Index input_run = 0;
  const float* weights = nullptr;
  Index weight_point = 0;
  float* output = nullptr;
  Index output_point = 0;
  Index points = 0;
  Index tiles = 0;
  Index runs = 1;
  Index depth = 0;
  Index vectors = 1;
  bool accumulate = false;
  PrefetchQueue* prefetch = nullptr;
};

// Vertically adjacent taps of one input plane.
struct TapColumn {
  Index input = 0;
  Index weight = 0;
};

// One plane of results, with pixels in the lanes: the sum over channels and columns of `height` taps each.
struct PlaneProduct {
  const float* input = nullptr;
  Index input_row = 0;
  Index input_channel = 0;
  const float* weights = nullptr;
  Index weight_row = 0;
  Index weight_channel = 0;
  float* output = nullptr;
  Index output_row = 0;
  Index rows = 0;  // a multiple of `tile_rows`
  Index tile_rows = 0;
  Index vectors = 0;
  Index channels = 0;
  const TapColumn* columns = nullptr;
  Index column_count = 0;
  Index height = 1;
  bool accumulate = false;
  PrefetchQueue* prefetch = nullptr;
};
inline constexpr Index kMaxColumnHeight = 7;
inline constexpr Index kPlaneTileRows[] = {8, 7, 4};

// A one-dimensional transform of many lines. An element of a line is `vectors` whole vectors.
struct Sweep {
  struct Loop {
    Index count = 1;
    Index from = 0;
    Index to = 0;
  };
  Index from_step = 0;
  Index to_step = 0;
  Loop outer;
  Loop inner;
  Index inputs = 0;               // weights only
  Index outputs = 0;              // weights and results
  const float* matrix = nullptr;  // weights only: [outputs][matrix_row]
  Index matrix_row = 0;
};
using SweepKernel = void (*)(const Sweep& sweep, const float* from, float* to, Index vectors);

struct TransformKernels {
  SweepKernel input = nullptr;
  SweepKernel result = nullptr;
  SweepKernel weights = nullptr;  // if there is one that is faster than by the matrix; needs all taps
};

// to[row][pixel] (+)= the sum of the squares of a pixel's channels. It is zero only if they all are.
struct Energy {
  const float* from = nullptr;
  Index from_row = 0;
  Index from_pixel = 0;
  Index channels = 0;
  float* to = nullptr;
  Index to_row = 0;
  Index rows = 0;
  Index pixels = 0;  // in a row, which is written in whole vectors
  bool accumulate = false;
};

// to[i] = the sum or the least of from[i + k * step] for k in [0, terms), over runs of `floats` that begin where four
// nested loops say. `from` may be `to`.
struct WindowFold {
  struct Loop {
    Index count = 1;
    Index step = 0;
  };
  const float* from = nullptr;
  float* to = nullptr;
  Loop loops[4];
  Index floats = 0;  // whole vectors
  Index terms = 1;
  Index step = 0;
};

// Rows of results in scratch memory, processed in whole vectors.
struct Values {
  float* data = nullptr;
  Index pitch = 0;
  Index rows = 0;
  Index columns = 0;
  bool channel_rows = true;  // a row is a channel; if not, a row is a pixel and a column is a channel
};

// y = op(y * scale + shift, operand), with each array indexed by channel.
struct StepArguments {
  const float* scale = nullptr;
  const float* shift = nullptr;
  const float* operand = nullptr;
  bool operand_varies = false;  // the operand is laid out like the values
  float epsilon = 0;
};
using StepKernel = void (*)(const Values&, const StepArguments&);

// What the back end knows of an Op. Each is described once, in operations.h.
struct Operation {
  StepKernel apply = nullptr;
  bool can_shrink = false;  // its results can all be far smaller than its inputs, whose rounding then shows more
};

// Gathers strips of kStripVectors from channels-first rows into [strip][channel][pixel].
struct StripCopy {
  const float* from = nullptr;
  Index from_channel = 0;
  Index step = 1;  // between pixels: 1 or 2
  Index channels = 0;
  const Pixel* strips = nullptr;
  Index strip_count = 0;
  float* to = nullptr;
  Index to_strip = 0;
};
inline constexpr Index kStripVectors = 2;
inline constexpr Index kMaxStripRows = 8;

// A product with pixels in the lanes and weights broadcast, which stores its register tiles as a Store would.
struct StripProduct {
  const float* input = nullptr;  // what a StripCopy wrote
  Index input_strip = 0;
  const Pixel* strips = nullptr;
  Index strip_count = 0;
  Index depth = 0;
  Index rows = 0;       // even
  bool paired = false;  // two rows are the two phases of one row of outputs, which the first of them describes
  struct Row {
    const float* weights;
    Index output;
    float scale;
    float shift;
  } row[kMaxStripRows] = {};
  float* output = nullptr;
  const float* residual = nullptr;
  float low = 0;
  float high = 0;
};

// In tile_products.h.
struct MatrixProduct;
struct SlidingProduct;

struct Moments {
  double sum = 0;
  double squares = 0;
};

// The forms of `copy`, `copy_strips` and `store` for a tensor of one 16-bit type, whose address takes the place of the
// job's `from` or `to`. A Store's output and residual both have the type, and it is never streamed.
struct HalfKernels {
  void (*read)(const void* from, const Copy&);
  void (*write)(void* to, const Copy&);
  void (*read_strips)(const void* from, const StripCopy&);
  void (*store)(const Store&);
};

struct BandKernels;  // in bands.h

struct Kernels {
  const char* name;
  Index lanes;
  Index tile_pixels[kMaxPanelVectors];  // the height of a register tile, by its vectors less one

  void (*copy)(const Copy&);
  void (*store)(const Store&);
  void (*fence)();
  void (*multiply)(const PixelProduct&);
  void (*multiply_depthwise)(const PixelProduct&);  // any vectors; each lane has its own input; terms of length 1
  void (*multiply_points)(const PointProduct&);
  void (*multiply_plane)(const PlaneProduct&);
  void (*multiply_matrix)(const MatrixProduct&);
  void (*multiply_sliding)(const SlidingProduct&);
  void (*copy_strips)(const StripCopy&);
  void (*multiply_strips)(const StripProduct&);
  TransformKernels (*winograd)(Index size, Index taps);
  TransformKernels (*fourier)(Index size);
  SweepKernel transform_weights;
  std::array<Operation, kOpCount> operations;  // by Op
  StepKernel scale_and_shift;
  void (*add_moments)(const Values&, Moments* by_channel);
  void (*add_energy)(const Energy&);
  void (*sum_windows)(const WindowFold&);
  void (*least_of_windows)(const WindowFold&);
  float (*spin)(Index rounds);  // kSpinChains independent vector multiply-adds a round
  const BandKernels* bands;
  const HalfKernels* bfloat16;
  const HalfKernels* float16;

  [[nodiscard]] const Operation& operation(Op op) const { return operations[static_cast<std::size_t>(op)]; }
  [[nodiscard]] const HalfKernels& half(Type type) const { return type == Type::kBfloat16 ? *bfloat16 : *float16; }

  // Runs a Copy that lacks only its `from`, from a tensor of any type.
  void read(Type type, const void* from, Copy job) const {
    job.from = static_cast<const float*>(from);
    type == Type::kFloat32 ? copy(job) : half(type).read(from, job);
  }
  // Runs a Copy that lacks only its `to`, to a tensor of any type.
  void write(Type type, void* to, Copy job) const {
    job.to = static_cast<float*>(to);
    type == Type::kFloat32 ? copy(job) : half(type).write(to, job);
  }
};
inline constexpr Index kSpinChains = 12;

// By name; an empty one takes $CONVFUSE_ISA or the best. Throws std::invalid_argument if the machine lacks it.
const Kernels& kernels_for(const std::string& instruction_set);

}  // namespace convfuse::cpu

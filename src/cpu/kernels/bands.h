// The inner loops for the operations between convolutions. None reads or writes past the elements that it is given.
#pragma once

#include "core/graph/nodes.h"
#include "cpu/kernels/kernels.h"

namespace convfuse::cpu {

// to[i] = a formula of from[k][i]. `to` may be one of `from`.
struct Elementwise {
  float* to = nullptr;
  const float* from[3] = {};
  bool uniform[3] = {};  // that operand is one value
  Index count = 0;
  float epsilon = 0;
  const float* ahead = nullptr;  // as many floats to prefetch; any address will do
};
using ElementwiseKernel = void (*)(const Elementwise&);

// to[row * to_row + column] = scale * the fold of from[row * from_row + column + the offset of each tap].
struct TapFold {
  struct Taps {
    Index count = 1;
    Index step = 0;
  };
  const float* from = nullptr;
  Index from_row = 0;
  float* to = nullptr;  // overlaps no input
  Index to_row = 0;
  Index rows = 1;
  Index columns = 0;
  Taps outer = {};
  Taps inner = {};
  float scale = 1;  // of a sum
};

// to[row * to_row] = scale * the fold of from[row * from_row + column] over the columns.
struct RowFold {
  const float* from = nullptr;
  Index from_row = 0;
  float* to = nullptr;
  Index to_row = 0;
  Index rows = 1;
  Index columns = 0;
  float scale = 1;
};

// A NaN wins a minimum or a maximum.
struct FoldKernels {
  void (*taps)(const TapFold&);
  void (*rows)(const RowFold&);
};

// to[i * to_step + column] = the sum, over element i's terms, of weight * from[(source - first_source) * from_step +
// column].
struct Blending {
  const float* from = nullptr;
  Index from_step = 0;
  float* to = nullptr;  // overlaps no input
  Index to_step = 0;
  const Index* starts = nullptr;  // `count` + 1 of a table's
  const graph::Blend::Term* terms = nullptr;
  Index first_source = 0;
  Index count = 0;
  Index columns = 1;
  bool copies = false;  // each element has one term, of weight 1
};

// Adds the gradient of one window of a max pool to the tap that wins in each channel, if that is among those of `to`.
struct Unpooling {
  struct Axis {
    Index taps = 1;
    Index begin = 0;  // the taps that `to` has; it points at the first
    Index end = 1;
    Index from = 0;  // from tap to tap
    Index to = 0;
  };
  const float* input = nullptr;
  Index input_channel = 0;
  const float* gradient = nullptr;
  Index gradient_channel = 0;
  float* to = nullptr;
  Index to_channel = 0;
  Index channels = 0;
  Axis axes[3] = {};
};

struct BandKernels {
  std::array<ElementwiseKernel, kOpCount> operations;  // by Op
  ElementwiseKernel multiply_add;
  std::array<ElementwiseKernel, graph::Slope::kKinds> slopes;
  void (*unpool)(const Unpooling&);
  void (*blend)(const Blending&);
  FoldKernels sum;
  FoldKernels minimum;
  FoldKernels maximum;
  void (*fill_rows)(const Copy&);    // with a `from_column` of 0
  void (*stream_rows)(const Copy&);  // with a `from_column` of 1, past the cache; Kernels::fence must follow
};

}  // namespace convfuse::cpu

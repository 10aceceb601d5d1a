// The inner loops for the operations between convolutions. None reads or writes past the elements that it is given.
#pragma once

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

struct BandKernels {
  std::array<ElementwiseKernel, kOpCount> operations;  // by Op
  ElementwiseKernel multiply_add;
  FoldKernels sum;
  FoldKernels minimum;
  FoldKernels maximum;
  void (*fill_rows)(const Copy&);    // with a `from_column` of 0
  void (*stream_rows)(const Copy&);  // with a `from_column` of 1, past the cache; Kernels::fence must follow
};

}  // namespace convfuse::cpu

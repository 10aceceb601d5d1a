// The inner loops of the weight gradient for one instruction set, as a table.
#pragma once

#include <cstdint>

#include "cpu/kernels/kernels.h"

namespace convfuse::cpu::gradient {

// Consecutive terms of a sum: where their factors begin.
struct Run {
  Index plain = 0;
  Index shifted = 0;
  Index length = 0;
};

// Cache lines that will be needed soon, which are asked for a few at a time between the products.
struct Lookahead {
  const std::uintptr_t* next = nullptr;  // a list of addresses
  const std::uintptr_t* end = nullptr;
  Index per_run = 0;          // even; the list can be read that far past its end
  std::uintptr_t stream = 0;  // and consecutive lines
  Index tile_bytes = 0;
};

// sums[row][lane] (+)= the sum over all terms of plain[lane] * shifted[rows[row]].
struct Product {
  const float* plain = nullptr;  // read in whole vectors
  Index plain_step = 0;          // from one term of a run to the next
  const float* shifted = nullptr;
  Index shifted_step = 0;
  const Run* runs = nullptr;
  Index run_count = 0;
  const Index* rows = nullptr;
  Index row_count = 0;
  Index vectors = 1;
  float* sums = nullptr;
  Index sums_row = 0;
  bool accumulate = false;
  Lookahead* ahead = nullptr;
};

struct Column {
  Index from = 0;
  Index to = 0;
};

// to[lane * lane_step + column.to] = from[column.from + lane]. Reads whole vectors, and writes nothing else.
struct Scatter {
  const float* from = nullptr;
  const Column* columns = nullptr;  // by ascending `to`
  Index column_count = 0;
  float* to = nullptr;
  Index lane_step = 0;
  Index lanes = 0;
};

// How far some results of a transform can be trusted.
struct Verdict {
  double squares = 0;  // their sum; not finite if a result or a point is not
  float largest = 0;   // magnitude
  float excess = 0;    // the most by which one's error may pass `tolerance` times its magnitude
};

// Judges rows of results by the points that they were made from. A result's *noise* is the square root of the sum of
// weights[point] * point^2. One that is below `floor` times its noise becomes zero.
struct Screen {
  const float* points = nullptr;  // [point][row][lane]
  Index point_step = 0;
  const float* weights = nullptr;
  Index point_count = 0;
  float* results = nullptr;
  const Index* result_places = nullptr;  // of each [row][lane]
  Index result_count = 0;
  Index rows = 0;
  Index row_step = 0;
  Index lanes = 0;  // that count
  float error = 0;  // for a noise of 1
  float floor = 0;
  float tolerance = 0;
};

struct Loops {
  Index tile_rows[kMaxPanelVectors];  // the height of a register tile, by its vectors less one
  void (*multiply)(const Product&);
  void (*multiply_lanes)(const Product&);  // each lane has its own shifted[rows[row] + lane]
  // These take whole vectors. `carry` adds `sums` to `totals`, and leaves in `sums` what rounding left out.
  void (*add)(const float* from, float* to, Index floats);
  void (*carry)(float* sums, float* totals, Index floats);
  void (*scatter)(const Scatter&);
  SweepKernel (*fourier_filter)(Index size);  // as TransformKernels::weights, for `Sweep::inputs` taps
  void (*screen)(const Screen&, Verdict&);
};

}  // namespace convfuse::cpu::gradient

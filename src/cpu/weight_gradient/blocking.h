// Cuts a weight gradient into units of work: blocks of the result, times parts of the sum.
//
// Every algorithm is, for each of its *points*, a product of two matrices. The plain factor's channels are *lanes*, a
// few vectors of which are a *panel*. The *rows* are the shifted factor's channels times the *pieces* of the kernel.
// The sum runs over *items* (boxes of pixels, or tiles), of which a *chunk* is made ready at a time.
#pragma once

#include "cpu/weight_gradient/algorithms.h"

namespace convfuse::cpu::gradient {

// What an algorithm has to do.
struct Work {
  // To make one item of a factor ready.
  struct Supply {
    double cycles = 0;  // for each vector of channels
    double floats = 0;  // for each channel
  };

  Index points = 1;
  Index pieces = 1;
  bool lanewise = false;  // the shifted factor has one channel for each lane
  Index items = 0;
  Index chunk_items = 1;  // at most
  double item_terms = 1;
  double item_cycles = 0;  // whatever the channels
  Supply plain = {};
  Supply shifted = {};
  double most_chunk_bytes = 0;
  double far_cycles = 0;     // more for each vector of a chunk that is larger than the core's cache
  double finish_cycles = 0;  // for each vector of a row
};

struct Blocking {
  Index vectors = 1;  // of a panel
  Index groups = 1;   // of a block, as are the next two; several only if those are whole
  Index lanes = 1;
  Index channels = 1;
  Index parts = 1;
  Index part_chunks = 1;  // at most
  Index workers = 1;
  double cycles = 0;
};

Blocking choose_blocking(const Correlation& problem, const Work& work, const Machine& machine);

// For a vector of a row, with all the kernel's entries that it holds, to go into the result.
double result_cycles(const Correlation& problem, double entries);

}  // namespace convfuse::cpu::gradient

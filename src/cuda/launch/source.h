// Writes the generated part of a module: a configuration struct, and entry points that instantiate the headers.
#pragma once

#include <string>

#include "cuda/launch/layer.h"
#include "cuda/launch/members.h"

namespace convfuse::cuda {

// How a family's convolution is called.
struct EntryPoint {
  const char* header;  // that defines it
  const char* call;    // with `$` in place of its template arguments
  int threads = 0;
  int blocks_per_multiprocessor = 1;
  const char* more_parameters = "";
  bool packs = false;  // whether the module also needs `pack_weights`
};

// The start of every family's configuration: types, channels, weight strides and the output's layout. `largest_count`
// bounds the threads and pieces of work that the family numbers.
Members common_config(const Layer& problem, double largest_count = 0);

std::string module_source(const Layer& problem, const Members& config, const EntryPoint& convolution);

}  // namespace convfuse::cuda

// The simulated device, and the running of a grid on it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "machine/block.h"

namespace gpusim {

struct Device {
  int capability = 80;  ///< Ten times the major number, plus the minor
  int multiprocessors = 108;
  unsigned shared_bytes = 164 * 1024;  ///< Of a multiprocessor. The system keeps kSharedStart of them in each block.
  int threads = 2048;                  ///< That a multiprocessor can hold
};

/// A CUfunction.
struct Function {
  static constexpr unsigned kDefaultSharedBytes = 48 * 1024;

  Kernel kernel;
  unsigned dynamic_shared_limit;
};

/// Writes the numbers of the blocks to run to `chosen` and returns how many there are, or returns -1 for all.
using BlockChooser = std::int64_t (*)(const char* kernel, std::uint64_t blocks, std::uint64_t* chosen);

/// What a test has set up for the launches to come.
struct Session {
  std::vector<Allocation> allocations;
  std::uint64_t seed = 0;
  std::uint64_t instruction_limit = 0;
  BlockChooser choose_blocks = nullptr;
  bool lenient = false;  ///< Kernels may read global memory that nothing has written
  std::string report;    ///< A line of JSON for each launch
};

struct LaunchShape {
  Extents grid;
  Extents threads;
  unsigned dynamic_shared_bytes;
};

/// Checks a launch as the driver would, runs it, and adds it to the session's report.
void launch(const Device& device, Session& session, Function& function, const LaunchShape& shape, void** arguments);

}  // namespace gpusim

// What the cost models assume of a GPU. The figures come from data sheets; they only have to rank candidates.
#pragma once

#include <cmath>
#include <initializer_list>

#include "core/lowering.h"
#include "cuda/runtime/driver.h"

namespace convfuse::cuda {

inline constexpr double kCyclesPerSecond = 1.7e9;
inline constexpr double kLaunchCycles = 3000;
inline constexpr double kMemoryLatencyCycles = 700;
inline constexpr double kMmaLatencyCycles = 33;

// For one multiprocessor in one cycle.
inline constexpr double kL2Bytes = 24;
inline constexpr double kWgmmaProducts = 1024;

inline bool is_data_center(const Gpu& gpu) { return gpu.capability >= 90 && gpu.capability < 120; }
inline double dram_bytes(const Gpu& gpu) { return is_data_center(gpu) ? 13 : 8; }
inline double mma_products(const Gpu& gpu) { return is_data_center(gpu) ? 640 : gpu.capability == 80 ? 512 : 192; }

// The cycles of work that keeps several units busy for these times. They overlap, but not perfectly.
inline double overlapped(std::initializer_list<double> cycles) {
  double sum = 0;
  double cubes = 0;
  for (const double each : cycles) {
    sum += each;
    cubes += each * each * each;
  }
  return 0.9 * std::cbrt(cubes) + 0.1 * sum;
}

// To read the input and write the output once.
inline double dram_cycles(const Lowered& problem, const Gpu& gpu) {
  const Index stored = problem.epilogue.reduction ? 0 : problem.out_channels * problem.output_pixels();
  const double values = static_cast<double>(problem.in_channels * problem.input_pixels() + stored);
  return 4 * values * static_cast<double>(problem.batch * problem.groups) / (dram_bytes(gpu) * gpu.multiprocessors);
}

// For each output, up to the normalisation.
inline double epilogue_instructions(const Epilogue& epilogue) {
  double count = epilogue.normalization || epilogue.reduction ? 6 : 3;
  for (const Pointwise& step : epilogue.before) {
    count += (step.op > Op::kRelu ? 12 : 1) + (step.kind == OperandKind::kTensor ? 6 : 0);
  }
  return count;
}

}  // namespace convfuse::cuda

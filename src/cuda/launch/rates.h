// What the cost models assume of a GPU. They only have to rank candidates, and none was fitted to a timing of ours.
// docs/gpu-kernels.md has the sources of the ceilings; tests/cuda/budget.py counts instructions in the machine code.
#pragma once

#include <cmath>
#include <initializer_list>

#include "core/lowering.h"
#include "cuda/launch/source.h"
#include "cuda/runtime/driver.h"

namespace convfuse::cuda {

inline constexpr double kCyclesPerSecond = 1.7e9;
inline constexpr double kLaunchCycles = 3000;
inline constexpr double kMemoryLatencyCycles = 700;
inline constexpr double kMmaLatencyCycles = 33;

// What one warp spends on each line of a halo that it copies by cp.async, and on each copy in it.
inline constexpr double kLineInstructions = 40;
inline constexpr double kLineCycles = 100;
inline constexpr double kCopyInstructions = 2.5;
inline constexpr double kCopyCycles = 6;
inline constexpr double kBoxCycles = 100;  // for each TMA copy

// A warp that has its scheduler to itself still stalls between dependent instructions.
inline constexpr double kCyclesPerLoopInstruction = 2.2;
inline constexpr double kCyclesPerDrainInstruction = 1.6;

// For one multiprocessor in one cycle: an H100's measured ceilings, of 4.5 TB/s and 362 TFLOP/s.
inline constexpr double kL2Bytes = 20;
inline constexpr double kWgmmaProducts = 806;

inline bool is_data_center(const Gpu& gpu) { return gpu.capability >= 90 && gpu.capability < 120; }
inline double dram_bytes(const Gpu& gpu) { return is_data_center(gpu) ? 12.7 : 8; }
inline double mma_products(const Gpu& gpu) {
  return is_data_center(gpu) ? 0.625 * kWgmmaProducts : gpu.capability == 80 ? 512 : 192;
}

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

// For each output, up to the normalisation and its sums.
inline double epilogue_instructions(const Epilogue& epilogue) {
  double count = epilogue.normalization ? 3 : epilogue.reduction ? 1 : 0;
  for (const StepRun& run : fold(epilogue.before)) {
    const Pointwise& step = epilogue.before[run.begin];
    count += (step.op > Op::kRelu ? 11 : 1) + (step.kind == OperandKind::kTensor ? 4 : 0);
  }
  return count;
}

}  // namespace convfuse::cuda

// The parts of a cost model that all families share.
#pragma once

#include <cmath>
#include <initializer_list>

#include "cuda/launch/passes.h"
#include "cuda/launch/rates.h"
#include "cuda/launch/steps.h"

namespace convfuse::cuda {

inline constexpr Index kFloatBytes = sizeof(float);

inline bool is_data_center(const Gpu& gpu) { return gpu.capability >= 90 && gpu.capability < 120; }

// The cycles of work that keeps several units busy for these times. They overlap, but not perfectly.
inline double overlapped(std::initializer_list<double> cycles) {
  double sum = 0;
  double cubes = 0;
  for (const double each : cycles) {
    sum += each;
    cubes += each * each * each;
  }
  return std::lerp(std::cbrt(cubes), sum, rates().serial_share);
}

inline double launch_seconds(double cycles) { return (cycles + rates().launch_cycles) / rates().cycles_per_second; }

// To read the input and write the output once.
inline double dram_cycles(const Lowered& problem, const Gpu& gpu) {
  const Index stored = stores_convolution(problem) ? problem.out_channels * problem.output_pixels() : 0;
  const double values = static_cast<double>(problem.in_channels * problem.input_pixels() + stored);
  const double rate = is_data_center(gpu) ? rates().data_center_dram_bytes : rates().other_dram_bytes;
  return kFloatBytes * values * static_cast<double>(problem.batch * problem.groups) / (rate * gpu.multiprocessors);
}

// For each value of a pass: its steps and its sums.
inline double value_instructions(const Pass& pass) {
  double count = pass.statistics ? rates().spread_instructions : pass.reduction ? 1 : 0;
  for (const StepRun& run : fold(pass.steps)) {
    const Pointwise& step = pass.steps[run.begin];
    count += traits(step.op).takes_operand || step.op == Op::kRelu ? 1 : rates().activation_instructions;
    if (step.kind == OperandKind::kTensor) count += rates().tensor_operand_instructions;
  }
  return count;
}

}  // namespace convfuse::cuda

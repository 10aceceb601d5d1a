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

inline double dram_cycles(double values, const Gpu& gpu) {
  const double rate = is_data_center(gpu) ? rates().data_center_dram_bytes : rates().other_dram_bytes;
  return kFloatBytes * values / (rate * gpu.multiprocessors);
}

// To read the input and write the output once.
inline double dram_cycles(const Layer& problem, const Gpu& gpu) {
  const Index outputs = problem.out_channels * problem.output_pixels() / problem.values_per_result();
  const Index values = problem.in_channels * problem.input_pixels() + (stores_convolution(problem) ? outputs : 0);
  return dram_cycles(static_cast<double>(values) * static_cast<double>(problem.batch * problem.groups), gpu);
}

inline double instructions_of(Op op) {
  const bool simple =
      traits(op).takes_operand ? op != Op::kPower : op == Op::kRelu || op == Op::kAbs || op == Op::kSquare;
  return simple ? 1 : rates().activation_instructions;
}

inline double instructions_of(const Steps& steps) {
  double count = 0;
  for (const StepRun& run : fold(steps)) {
    const Pointwise& step = steps[run.begin];
    count += instructions_of(step.op) + (step.kind == OperandKind::kTensor ? rates().tensor_operand_instructions : 0);
  }
  return count;
}

// For each value of the first pass: its steps and its sums.
inline double value_instructions(const Layer& problem) {
  const Pass& pass = problem.passes.front();
  const double summing = pass.statistics ? rates().spread_instructions : pass.sums() ? 1 : 0;
  if (!problem.tail) return summing + instructions_of(pass.steps);
  const double steps = problem.tail->steps.instructions;
  if (const Pooling* pooling = problem.pooling()) {
    const double window = rates().window_instructions + pooling->steps.instructions + summing;
    return steps + 1 + window / static_cast<double>(pooling->volume());
  }
  return steps + (problem.across() != nullptr ? problem.across()->formula.instructions : summing);
}

}  // namespace convfuse::cuda

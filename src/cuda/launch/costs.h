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

// Of TF32 values.
inline double mma_products(const Gpu& gpu) {
  if (is_data_center(gpu)) return rates().data_center_mma_products;
  return gpu.capability == 80 ? rates().sm80_mma_products : rates().other_mma_products;
}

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

// To read the input and the weights and write the output once.
inline double dram_cycles(const Layer& problem, const Gpu& gpu) {
  const auto floats = [](Index count, Type type) { return static_cast<double>(count * bytes_of(type)) / kFloatBytes; };
  const Index outputs = problem.out_channels * problem.output_pixels() / problem.values_per_result();
  const double sample = floats(problem.in_channels * problem.input_pixels(), problem.input_type) +
                        floats(stores_convolution(problem) ? outputs : 0, stored_type(problem));
  const double weights =
      floats(problem.in_channels * problem.out_channels * problem.kernel_volume(), problem.weight_type);
  return dram_cycles((sample * static_cast<double>(problem.batch) + weights) * static_cast<double>(problem.groups),
                     gpu);
}

// After a pass with sums, a warp adds up each channel's `parts`, with four of them in flight in each lane.
inline double summing_cycles(const Layer& problem, Index parts, const Gpu& gpu) {
  if (!sums_convolution(problem)) return 0;
  const auto count = static_cast<double>(parts);
  const double bytes =
      count * static_cast<double>(problem.batch * problem.all_out_channels()) * sizeof(device::Partial);
  return count / (4 * 32) * rates().memory_latency_cycles + 2 * bytes / rates().l2_bytes / gpu.multiprocessors;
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

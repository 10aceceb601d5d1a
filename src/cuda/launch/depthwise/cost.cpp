// Estimates the time of device/depthwise.cuh.
#include <algorithm>
#include <array>

#include "cuda/launch/costs.h"
#include "cuda/launch/depthwise/patch.h"

namespace convfuse::cuda::depthwise {
namespace {

constexpr double kSectorBytes = 32;
constexpr double kBurstBytes = 64;  // that DRAM delivers at once
constexpr double kLineBytes = 128;  // that L1 serves in a cycle

double real(Index number) { return static_cast<double>(number); }

// How one access of a warp spreads over a tensor.
class Spread {
 public:
  // `channels` lie between neighbouring jobs.
  Spread(const Plan& plan, const Strides& strides, Type type, double channels, bool is_input) {
    const double bytes = real(bytes_of(type));
    const auto apart = [&](int index, const Side& side) {
      const Axis& axis = plan.problem->axes[index];
      const double scale = is_input ? real(axis.input_step) / real(axis.output_step) : 1;
      return bytes * real(strides.spatial[index]) * scale * real(side.spacing > 1 ? 1 : side.size);
    };
    const double patches = real(plan.warp_patches());
    const double in_row = std::min(patches, real(plan.columns->patches));
    runs_ = {{{32 / patches, bytes * real(strides.channel) * channels},
              {in_row, apart(2, *plan.columns)},
              {patches / in_row, plan.problem->rank > 1 ? apart(1, *plan.rows) : bytes * real(strides.batch)}}};
  }

  [[nodiscard]] double units(double unit_bytes) const {
    double count = 1;
    for (const Run& run : runs_) count *= std::clamp(run.lanes * run.bytes_apart / unit_bytes, 1.0, run.lanes);
    return count;
  }

 private:
  struct Run {
    double lanes;
    double bytes_apart;
  };
  std::array<Run, 3> runs_;
};

// The bytes that all blocks read from L2. Each reads the rows around its own too, and whole bursts of a pixel.
double read_bytes(const Plan& plan, double job_channels) {
  const Layer& problem = *plan.problem;
  const Axis& y = problem.axes[1];
  const double bytes = real(bytes_of(problem.input_type));
  double run = bytes * std::max(job_channels * real(plan.job_lanes), real(problem.in_channels));
  if (reads_channels_last(problem)) {
    run = std::max(run, std::min(kBurstBytes, bytes * real(problem.groups * problem.in_channels)));
  }
  const double own_rows = real(plan.rows->size * y.input_step) / real(y.output_step);
  const double all_rows = real(std::ssize(plan.rows->offsets) * (plan.rows->loops ? y.max_taps() : 1));
  const double stacked = std::max(1.0, real(plan.patch_lanes()) / real(plan.columns->patches));
  const double repeats = (1 + (all_rows / own_rows - 1) / stacked) * real(problem.axes[0].max_taps());
  return real(ceil_div(plan.jobs(), plan.job_lanes)) * run * repeats * real(problem.batch) *
         real(problem.input_pixels());
}

}  // namespace

double seconds(const Plan& plan, const Gpu& gpu) {
  const Layer& problem = *plan.problem;
  const Rates& rate = rates();
  const Side& rows = *plan.rows;
  const Side& columns = *plan.columns;
  const Vector loaded = plan.loaded();
  const Index looped_rows = rows.loops ? problem.axes[1].max_taps() : 1;
  const double rounds = real(problem.in_channels / plan.ins * problem.axes[0].max_taps() * looped_rows);

  // One thread's work.
  const double lines = rounds * real(std::ssize(rows.offsets) * plan.groups * plan.ins);
  const double inputs = lines * real(std::ssize(columns.offsets));
  const double loads = lines * real(std::ssize(pieces(columns.offsets, loaded.columns))) / real(loaded.channels);
  const double weight_loads = rounds * real(rows.entries * ceil_div(columns.entries * plan.tap_weights(), 4));
  const double entries = real(ceil_div(problem.in_channels / plan.ins * problem.kernel_volume(), plan.patch_lanes()));
  const double stores = stores_convolution(problem) ? real(plan.sums() / plan.stored().values()) : 0;
  const double instructions =
      rate.patch_instructions + rounds * (real(plan.round_products()) + rate.round_instructions) +
      loads * rate.guarded_access_instructions + inputs * (problem.input_type == Type::kFloat32 ? 0.5 : 1.25) +
      weight_loads + entries * (rate.round_instructions + rate.guarded_access_instructions * real(plan.tap_weights())) +
      finishing_instructions(problem, plan.channels(), plan.sums(), plan.stored());

  const double job_channels = real(plan.channels() * problem.in_channels) / real(problem.out_channels);
  const Spread input(plan, problem.input, problem.input_type, job_channels, true);
  const Spread output(plan, problem.output, stored_type(problem), real(plan.channels()), false);
  const double passes = loads * input.units(kLineBytes) + stores * output.units(kLineBytes) + 2 * weight_loads +
                        entries * real(plan.tap_weights()) * 32 / real(plan.warp_patches());

  const double blocks = real(ceil_div(plan.blocks(), gpu.multiprocessors));
  const double warps = blocks * kThreads / 32;
  const double l2_bytes =
      read_bytes(plan, job_channels) / gpu.multiprocessors + warps * stores * output.units(kSectorBytes) * kSectorBytes;
  const double resident = std::max(real(plan.resident_blocks()), 65536 / real(kThreads * plan.registers()));
  const double latency =
      std::max(1.0, blocks / resident) * (instructions + (1 + rounds) / 2 * rate.memory_latency_cycles);
  return launch_seconds(overlapped({warps * instructions / rate.unrolled_instructions_per_cycle, warps * passes,
                                    l2_bytes / rate.l2_bytes, latency, dram_cycles(problem, gpu)}));
}

}  // namespace convfuse::cuda::depthwise

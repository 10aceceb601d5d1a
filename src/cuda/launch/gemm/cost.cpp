// Estimates a tiling's time from the cycles for which one item keeps each unit of a multiprocessor busy.
#include <algorithm>
#include <numeric>

#include "cuda/launch/costs.h"
#include "cuda/launch/gemm/tiling.h"

namespace convfuse::cuda::gemm {
namespace {

constexpr double kBankBytes = 128;  // in one pass through shared memory
constexpr double kLanes = 32;
constexpr double kSchedulerWarps = 2;  // that multiply

double real(Index value) { return static_cast<double>(value); }

struct Work {
  double tensor = 0;
  double shared = 0;
  double bytes = 0;  // from and to L2
  double issue = 0;  // instructions of a warp that multiplies
  double path = 0;   // the least cycles, however idle the units are
};

// The passes that eight rows of a fragment take.
double bank_conflicts(const Tiling& tiling) {
  const Box& box = tiling.box;
  const Index apart = tiling.frame->axes[2].input_step / box.line_steps[2];
  const bool wraps = box.sizes[2] % 8 != 0 && (box.lines[2] - box.sizes[2]) % 8 != 0;
  return real(std::gcd<Index>(apart, 8)) + (wraps ? std::min(1.0, 8 / real(box.sizes[2])) : 0);
}

// The adjacent bytes of a warp's load. L1 serves one line in a pass, and short runs suit L2 and DRAM less.
double run_bytes(const Tiling& tiling, const Loads& loads) {
  const Index columns = std::min(tiling.box.lines[2], loads.columns * 32 / loads.vector_lanes);
  const Index values = std::max(std::min(tiling.fold.adjacent, tiling.stage_depth), loads.run > 1 ? 1 : columns);
  return std::clamp(real(values * bytes_of(tiling.frame->problem->input_type)), real(kSectorBytes), kBankBytes);
}

Work stage_work(const Tiling& tiling, const Loads& loads, const Gpu& gpu) {
  const Rates& rate = rates();
  const Box& box = tiling.box;
  const double taps = tiling.fold.mean_taps, slices = taps / real(tiling.slice_taps);
  const double steps = taps * real(tiling.vectors()) / 2, rows = real(box.rows), columns = real(tiling.channels);
  const double weights = tiling.resident ? 0 : taps * real(tiling.tap_bytes());
  const double rounding = tiling.frame->element_bytes() == 2 ? 0 : gpu.capability < 90 ? 8 : 4;

  Work work;
  // A product of 16-bit values takes as long as one of half as many in TF32.
  const double products = steps * real(8 * box.positions());
  work.shared = steps * rows * 4 * kWarps * bank_conflicts(tiling) + (real(tiling.halo_bytes()) + weights) / kBankBytes;
  work.issue = steps * rows * (1 + rounding) + (slices + 1) * rate.slice_instructions;
  if (tiling.hopper()) {
    work.tensor = products * std::max(columns, rate.narrowest_wgmma_columns) / rate.wgmma_products;
    work.shared += steps * rows * columns / 2;
    work.issue += steps * rows * rate.wgmma_instructions;
    work.path = work.tensor / 2 + work.issue * rate.cycles_per_loop_instruction +
                std::max(slices, steps * rows / 8) * rate.product_latency_cycles;
  } else {
    work.tensor = products * columns / mma_products(gpu);
    work.shared += steps * columns * 2;
    work.issue += steps * (rows * columns / 4 + columns / 16);
    work.path = steps * rate.mma_latency_cycles;
  }
  const double halo = loaded_bytes(*tiling.frame, tiling.fold, box) * real(tiling.stage_depth);
  const double run = run_bytes(tiling, loads);
  work.shared += halo / run;
  work.bytes = weights + halo * (1 + rate.run_end_bytes / run);
  const double halo_latency = loads.copies ? rate.memory_latency_cycles / real(tiling.halo_slots) : 0;
  const double slice_latency = tiling.resident ? 0 : slices * rate.memory_latency_cycles / real(tiling.slice_slots - 1);
  work.path = std::max({work.path, halo_latency, slice_latency});
  return work;
}

Work drain_work(const Tiling& tiling) {
  const Rates& rate = rates();
  const Frame& frame = *tiling.frame;
  const Layer& problem = *frame.problem;
  const double outputs = real(tiling.box.positions() * tiling.channels), values = outputs / (kLanes * kWarps);
  const double pieces = real(tiling.channels / tiling.piece_channels());
  const double vector = real(tiling.store_vector(true));

  Work work;
  work.issue = rate.box_instructions + pieces * rate.piece_instructions + values * (2 + value_instructions(problem));
  if (sums_convolution(problem)) work.issue += rate.closing_instructions * real(tiling.channels) / 4;
  if (stores_convolution(problem)) {
    const double bytes = real(bytes_of(stored_type(problem)));
    const double waste = frame.channels_first ? row_waste(frame, tiling.box) : real(tiling.channel_run()) / vector;
    work.bytes = outputs * bytes * waste;
    work.issue +=
        values / vector * (frame.channels_first ? rate.located_store_instructions : rate.row_store_instructions);
    work.shared = work.bytes / kBankBytes;
  }
  if (frame.channels_first) {
    work.issue += values;
    work.shared += 2 * outputs / kLanes;
  }
  work.path = rate.cycles_per_drain_instruction * kSchedulerWarps * work.issue + pieces * rate.piece_barrier_cycles;
  return work;
}

double l2_cycles(double bytes, const Gpu& gpu) { return bytes / (rates().l2_bytes * gpu.multiprocessors); }

// The second launch of a sum that is split.
double combining_seconds(const Tiling& tiling, const Work& drain, const Gpu& gpu) {
  const double tiles = real(tiling.items() / tiling.splits);
  const double trips = 1 + real(tiling.splits * tiling.box.rows) / 8;
  return launch_seconds(
      overlapped({l2_cycles(real(tiling.split_bytes()) + tiles * drain.bytes, gpu),
                  tiles * kSchedulerWarps * drain.issue / gpu.multiprocessors, trips * rates().gather_latency_cycles}));
}

}  // namespace

double estimate_seconds(const Tiling& tiling, const Loads& loads, const Gpu& gpu) {
  const Rates& rate = rates();
  const Layer& problem = *tiling.frame->problem;
  const Work stage = stage_work(tiling, loads, gpu), drain = drain_work(tiling);
  const double split_bytes = real(tiling.split_bytes() / tiling.items());
  const Work ending = tiling.splits > 1 ? Work{.shared = split_bytes / kBankBytes, .bytes = split_bytes} : drain;
  const double stages = real(tiling.split_stages());
  const double bytes = stages * stage.bytes + ending.bytes;

  // The tensor cores rest during the drain, but the loading warps do not.
  const double multiplying =
      overlapped({stage.tensor, stage.shared, kSchedulerWarps * stage.issue + loads.instructions});
  const double item = std::max({stages * std::max(multiplying, stage.path) + std::max(ending.path, ending.shared),
                                stages * loads.cycles(), bytes / rate.multiprocessor_l2_bytes});
  const Index grid = tiling.grid(gpu);
  const double resident_bytes = tiling.resident ? stages * tiling.fold.mean_taps * real(tiling.tap_bytes()) : 0;
  const double start = rate.memory_latency_cycles + loads.cycles() +
                       (stage.bytes / stages + resident_bytes / 2) / rate.multiprocessor_l2_bytes;
  const double cycles = overlapped({start + real(ceil_div(tiling.items(), grid)) * item,
                                    l2_cycles(real(tiling.items()) * bytes + real(grid) * resident_bytes, gpu),
                                    dram_cycles(problem, gpu)});
  return launch_seconds(cycles + summing_cycles(problem, tiling.parts(), gpu)) +
         (tiling.splits > 1 ? combining_seconds(tiling, drain, gpu) : 0);
}

}  // namespace convfuse::cuda::gemm

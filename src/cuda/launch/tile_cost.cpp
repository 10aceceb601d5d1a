// Estimates a tiling's time from the cycles for which one tile keeps each unit of a multiprocessor busy.
#include <algorithm>
#include <numeric>

#include "cuda/launch/rates.h"
#include "cuda/launch/source.h"
#include "cuda/launch/tiling.h"

namespace convfuse::cuda {
namespace {

double real(Index value) { return static_cast<double>(value); }

struct TileCycles {
  double tensor = 0;
  double shared = 0;  // one for each 128 bytes
  double l2 = 0;
  double issue = 0;    // a warp's instructions; each of the four schedulers has one warp of the team
  double waiting = 0;  // with nothing to issue
};

TileCycles stage_cycles(const Lowered& problem, const Gpu& gpu, const Tiling& tiling, const Access& access) {
  const double tiles = real(tiling.weight_tiles());
  const double products = tiles * real(tiling.rows);
  const double band = real(tiling.band_columns());
  const double fragments = real(tiling.fragments);
  const double halo = real(tiling.halo_bytes()) * (access.tma ? 1 : real(tiling.halo_width) / real(tiling.pitch));
  const double weights = tiling.resident ? 0 : real(tiling.weight_bytes() / tiling.teams);
  const double copies = access.tma ? 0 : halo / (128 * access.load_vector);
  const double conflicts = real(std::min<Index>(problem.axes[2].input_step, 4)) * (tiling.flat() ? 1.1 : 1);

  TileCycles cycles;
  // Each row of each channel wastes about a sector at its ends.
  cycles.l2 = (halo * (1 + 8 / real(tiling.halo_width)) + weights) / kL2Bytes;
  cycles.shared = 16 * fragments * conflicts + (halo + weights) / 128 + copies;
  cycles.issue = fragments * (gpu.capability < 90 ? 12 : 8) + 40;
  cycles.waiting = kMemoryLatencyCycles / real(std::max<Index>(tiling.slots - 1, 1));
  if (tiling.hopper()) {
    cycles.tensor = products * 512 * std::max(band, 32.0) / kWgmmaProducts;
    cycles.shared += products * band / 4;
    cycles.issue += 3 * products + 2 * copies;
    cycles.waiting = std::max(cycles.waiting, 10 * copies);  // one warp starts them all
  } else {
    cycles.tensor = products * 512 * band / mma_products(gpu);
    cycles.shared += tiles * band;
    cycles.waiting = std::max(cycles.waiting, tiles * kMmaLatencyCycles);  // each waits for the one before
    cycles.issue += products * band / 4 + tiles * band / 16 + 2 * copies + weights / 1024;
  }
  return cycles;
}

// A run of adjacent outputs that is not aligned shares a sector with its neighbour, and short runs suit DRAM less.
double store_waste(const Lowered& problem, const Tiling& tiling) {
  if (problem.epilogue.reduction || stores_channels_last(problem)) return 0;
  const Axis& x = problem.axes[2];
  const double run = real((tiling.flat() ? tiling.column_count : tiling.width) * x.output_step);
  return 16 / run;
}

TileCycles drain_cycles(const Lowered& problem, const Tiling& tiling, const Access& access) {
  const Index step = problem.axes[2].output_step;
  const double positions = real(64 * tiling.rows);
  const double outputs =
      positions * real(tiling.channels * problem.axes[0].output_step * problem.axes[1].output_step * step);
  const double staged = positions * real(tiling.channels * tiling.phases() / (*tiling.taps)[2].phases() * step);
  const double addressing = access.aligns_rows ? 9 : 6.0 / access.store_vector;
  const double pieces = real(tiling.channels / 8);

  TileCycles cycles;
  if (sums_in_place(problem))
    return {.shared = 64 * pieces, .issue = outputs / 128 * epilogue_instructions(problem.epilogue) + 100 * pieces};
  cycles.shared = (staged + outputs) / 32;
  cycles.issue = outputs / 128 * (epilogue_instructions(problem.epilogue) + addressing) + staged / 128 + 60 * pieces;
  cycles.waiting = 200 * pieces + outputs / 32;  // a warp has few stores in flight
  if (problem.epilogue.schedule() != Schedule::kStore) {
    cycles.issue += 80 * pieces;
    cycles.shared += 100 * pieces;
  }
  if (!problem.epilogue.reduction) {
    const double waste = store_waste(problem, tiling);
    cycles.l2 = 4 * outputs * (1 + waste) / kL2Bytes;
    cycles.shared += outputs / 32 * (1 + waste);
  }
  return cycles;
}

}  // namespace

double estimate_seconds(const Lowered& problem, const Gpu& gpu, const Tiling& tiling) {
  const Access access(problem, tiling, true);
  const TileCycles stage = stage_cycles(problem, gpu, tiling, access);
  const TileCycles drain = drain_cycles(problem, tiling, access);
  const double stages = real(tiling.stages);
  const double busy = overlapped({stages * stage.tensor, stages * stage.shared + drain.shared,
                                  stages * stage.l2 + drain.l2, stages * stage.issue + drain.issue});

  // A block's own path: its teams share the tensor cores, and wait for memory at the start and between stages.
  const double teams = real(tiling.teams);
  const bool staggered = tiling.lead > 0;
  const double multiplying = std::max(stage.tensor * (staggered ? 1 : teams), stage.issue);
  const double path = stages * std::max(multiplying, stage.waiting) + 1.5 * drain.issue + drain.waiting +
                      (tiling.hopper() ? 0 : 2 * kMemoryLatencyCycles);

  Index multiprocessors = gpu.multiprocessors;
  if (tiling.resident && tiling.jobs < multiprocessors) multiprocessors -= multiprocessors % tiling.jobs;
  const Index items = ceil_div(tiling.items(problem), multiprocessors);
  const double rounds = real(ceil_div(items, tiling.blocks_per_multiprocessor));
  const double share = real(tiling.column_count) / real(problem.axes[2].positions());
  const double cycles = overlapped({real(items) * teams * busy, rounds * path,
                                    share * (1 + store_waste(problem, tiling)) * dram_cycles(problem, gpu)});
  return (cycles + kLaunchCycles) / kCyclesPerSecond;
}

}  // namespace convfuse::cuda

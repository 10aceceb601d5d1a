// Estimates a tiling's time from the cycles for which one tile keeps each unit of a multiprocessor busy.
#include <algorithm>
#include <numeric>

#include "cuda/launch/access.h"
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
  const double halo = real(tiling.halo_bytes()) * (access.tma() ? 1 : real(tiling.halo_width) / real(tiling.pitch));
  const double weights = tiling.resident ? 0 : real(tiling.weight_bytes() / tiling.teams);
  const double copies = access.tma() ? 0 : halo / (128 * access.load_vector);
  const double conflicts = real(std::min<Index>(problem.axes[2].input_step, 4)) * (tiling.flat() ? 1.1 : 1);

  TileCycles cycles;
  // Each row of each channel wastes about a sector at its ends.
  cycles.l2 = (halo * (1 + 8 / real(tiling.halo_width)) + weights) / kL2Bytes;
  // A copy of adjacent channels reads from four lines of the cache, and writes to each bank twice.
  cycles.shared = 16 * fragments * conflicts + (halo + weights) / 128 + copies * (access.channels_adjacent ? 4 : 1);
  cycles.issue = fragments * (gpu.capability < 90 ? 12 : 8) + 40;
  cycles.waiting = kMemoryLatencyCycles / real(std::max<Index>(tiling.slots - 1, 1));
  if (tiling.hopper()) {
    cycles.tensor = products * 512 * std::max(band, 32.0) / kWgmmaProducts;
    cycles.shared += products * band / 4;
    cycles.issue += 2 * products;
    // One warp starts all of a team's copies. The two such warps share their schedulers with the teams.
    const Index boxes =
        access.tma() ? tiling.lines[0] * tiling.lines[1] / access.box_lines[0] / access.box_lines[1] : 0;
    const double producing = access.lanes.cycles() + kBoxCycles * real(boxes);
    cycles.waiting = std::max({cycles.waiting, producing, kCyclesPerLoopInstruction * cycles.issue});
    cycles.issue += access.lanes.instructions() / 2;
  } else {
    cycles.tensor = products * 512 * band / mma_products(gpu);
    cycles.shared += tiles * band;
    cycles.waiting = std::max(cycles.waiting, tiles * kMmaLatencyCycles);  // each waits for the one before
    cycles.issue += products * band / 4 + tiles * band / 16 + access.lanes.instructions() + weights / 1024;
  }
  return cycles;
}

// Short runs of adjacent outputs suit DRAM less, and one that is not aligned shares a sector with its neighbour.
double store_waste(const Lowered& problem, const Tiling& tiling) {
  if (problem.epilogue.reduction || stores_channels_last(problem)) return 0;
  const Axis& x = problem.axes[2];
  const Index run = (tiling.flat() ? tiling.column_count : tiling.width) * x.output_step;
  const Index first = (x.first_position() + tiling.first_column) * x.output_step - x.crop;
  const bool whole_sectors = std::gcd(std::gcd(first, run), x.output_size) % 8 == 0;
  return (whole_sectors ? 8 : 16) / real(run);
}

TileCycles drain_cycles(const Lowered& problem, const Tiling& tiling, const Access& access) {
  const Index step = problem.axes[2].output_step;
  const double positions = real(64 * tiling.rows);
  const double outputs = positions * real(tiling.channels * problem.residues());
  const double values = outputs / 128;  // for each lane
  const double pieces = real(tiling.channels / 8);
  const bool counts = problem.epilogue.schedule() != Schedule::kStore;
  const bool stores = !problem.epilogue.reduction;

  TileCycles cycles;
  cycles.issue = 50 + real(tiling.accumulators()) / 2 + values * epilogue_instructions(problem.epilogue) +
                 pieces * (counts ? 120 : 45);
  cycles.shared = counts ? 50 * pieces : 0;
  if (drains_from_registers(problem)) {
    // With one residue the places are worked out once for all channels.
    cycles.issue += values * ((stores ? 1 + 3.0 / access.store_vector : 0) + (problem.residues() > 1 ? 5 : 0));
  } else {
    const double staged = positions * real(tiling.channels * tiling.phases() / (*tiling.taps)[2].phases() * step);
    const double per_vector = values / pieces > 32 ? 10 : 3.5;  // whether the places are kept: see StagedDrain
    cycles.issue += values * (access.aligns_rows ? 4.5 : per_vector / access.store_vector) + staged / 128;
    cycles.shared += (staged + outputs) / 32;
    cycles.waiting = 100 * pieces;  // at its barriers
  }
  if (stores) {
    const double waste = store_waste(problem, tiling);
    cycles.l2 = 4 * outputs * (1 + waste) / kL2Bytes;
    cycles.shared += outputs / 32 * (stores_channels_last(problem) ? 4 : 1 + waste);
    cycles.waiting += outputs / 32;  // a warp has few stores in flight
  }
  return cycles;
}

// Afterwards a warp adds up each channel's partial sums, with 128 of them in flight at a time.
double summing_cycles(const Lowered& problem, const Gpu& gpu, const Tiling& tiling) {
  if (problem.epilogue.schedule() == Schedule::kStore) return 0;
  const double parts = real(tiling.parts(problem));
  const double bytes = parts * real(problem.batch * problem.all_out_channels()) * sizeof(device::Partial);
  return parts / 128 * kMemoryLatencyCycles + 2 * bytes / kL2Bytes / gpu.multiprocessors;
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
  const double path = stages * std::max(multiplying, stage.waiting) + kCyclesPerDrainInstruction * drain.issue +
                      drain.waiting + (tiling.hopper() ? 0 : 2 * kMemoryLatencyCycles);

  Index multiprocessors = gpu.multiprocessors;
  if (tiling.resident && tiling.jobs < multiprocessors) multiprocessors -= multiprocessors % tiling.jobs;
  const Index items = ceil_div(tiling.items(problem), multiprocessors);
  const double rounds = real(ceil_div(items, tiling.blocks_per_multiprocessor));
  const double share = real(tiling.column_count) / real(problem.axes[2].positions());
  const double cycles = overlapped({real(items) * teams * busy, rounds * path,
                                    share * (1 + store_waste(problem, tiling)) * dram_cycles(problem, gpu)});
  return (cycles + summing_cycles(problem, gpu, tiling) + kLaunchCycles) / kCyclesPerSecond;
}

}  // namespace convfuse::cuda

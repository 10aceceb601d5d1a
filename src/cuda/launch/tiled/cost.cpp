// Estimates a tiling's time from the cycles for which one tile keeps each unit of a multiprocessor busy.
#include <algorithm>
#include <numeric>

#include "cuda/launch/costs.h"
#include "cuda/launch/tiled/access.h"
#include "cuda/launch/tiled/tiling.h"

namespace convfuse::cuda {
namespace {

constexpr double kBankBytes = 128;          // in one pass through shared memory
constexpr double kLanes = 32;               // of a warp
constexpr double kTeamLanes = 128;          // of a team
constexpr double kColumnProducts = 64 * 8;  // of one column of B with a fragment of each warp
constexpr double kFragmentLoads = 16;       // four for each warp
constexpr Index kSectorFloats = 8;

double real(Index value) { return static_cast<double>(value); }

struct TileCycles {
  double tensor = 0;
  double shared = 0;
  double l2 = 0;
  double issue = 0;    // a warp's instructions; each of the four schedulers has one warp of the team
  double waiting = 0;  // with nothing to issue
};

void add_wgmma(TileCycles& cycles, const Tiling& tiling, const Access& access) {
  const Rates& rate = rates();
  const double products = real(tiling.weight_tiles() * tiling.rows);
  const double band = real(tiling.band_columns());
  cycles.tensor = products * kColumnProducts * std::max(band, rate.narrowest_wgmma_columns) / rate.wgmma_products;
  cycles.shared += real(tiling.rows * tiling.weight_bytes()) / kBankBytes;
  cycles.issue += rate.wgmma_instructions * products;
  // One warp starts all of a team's copies. The two such warps share their schedulers with the teams.
  const Index boxes = access.tma() ? tiling.lines[0] * tiling.lines[1] / access.box_lines[0] / access.box_lines[1] : 0;
  const double producing = access.lanes.cycles() + rate.box_cycles * real(boxes);
  cycles.waiting = std::max({cycles.waiting, producing, rate.cycles_per_loop_instruction * cycles.issue});
  cycles.issue += access.lanes.instructions() / 2;
}

void add_mma(TileCycles& cycles, const Gpu& gpu, const Tiling& tiling, const Access& access) {
  const double tiles = real(tiling.weight_tiles());
  const double columns = tiles * real(tiling.band_columns());
  cycles.tensor = columns * real(tiling.rows) * kColumnProducts / mma_products(gpu);
  cycles.shared += columns;                                                       // each warp reads all the weights
  cycles.waiting = std::max(cycles.waiting, tiles * rates().mma_latency_cycles);  // each waits for the one before
  // An mma takes 8 columns and two turns to issue, an ldmatrix 16 columns, and a copy 16 bytes in each lane.
  const double weight_copies = 2 * real(tiling.weight_bytes() / tiling.teams) / (16 * kTeamLanes);
  cycles.issue += columns * real(tiling.rows) / 4 + columns / 16 + weight_copies + access.lanes.instructions();
}

TileCycles stage_cycles(const Layer& problem, const Gpu& gpu, const Tiling& tiling, const Access& access) {
  const Rates& rate = rates();
  const double fragments = real(tiling.fragments);
  const double halo = real(tiling.halo_bytes()) * (access.tma() ? 1 : real(tiling.halo_width) / real(tiling.pitch));
  const double weights = tiling.resident ? 0 : real(tiling.weight_bytes() / tiling.teams);
  const double copies = access.tma() ? 0 : halo / (kBankBytes * access.load_vector);
  const double conflicts =
      real(std::min<Index>(problem.axes[2].input_step, 4)) * (tiling.flat() ? rate.flat_bank_conflicts : 1);

  TileCycles cycles;
  cycles.l2 = (halo * (1 + rate.load_end_floats / real(tiling.halo_width)) + weights) / rate.l2_bytes;
  cycles.shared = kFragmentLoads * fragments * conflicts + (halo + weights) / kBankBytes +
                  copies * (access.channels_adjacent ? rate.channels_last_passes : 1);
  cycles.issue = fragments * (gpu.capability < 90 ? rate.sm80_fragment_instructions : rate.fragment_instructions) +
                 rate.stage_instructions;
  cycles.waiting = rate.memory_latency_cycles / real(std::max<Index>(tiling.slots - 1, 1));
  tiling.hopper() ? add_wgmma(cycles, tiling, access) : add_mma(cycles, gpu, tiling, access);
  return cycles;
}

// Short runs of adjacent outputs suit DRAM less, and one that is not aligned shares a sector with its neighbour.
double store_waste(const Layer& problem, const Tiling& tiling) {
  if (drains_from_registers(problem) || problem.pooling() != nullptr) return 0;
  const OutputRun run = output_run(problem, tiling);
  const bool whole_sectors = run.alignment % kSectorFloats == 0;
  return (whole_sectors ? rates().store_end_floats : rates().unaligned_store_end_floats) / real(run.length);
}

TileCycles drain_cycles(const Layer& problem, const Tiling& tiling, const Access& access) {
  const Rates& rate = rates();
  const double positions = real(tiling.positions());
  const double outputs = positions * real(tiling.channels * problem.residues());
  const double values = outputs / kTeamLanes;
  const double pieces = real(tiling.channels / 8);
  const bool sums = sums_convolution(problem);
  const bool stores = stores_convolution(problem);

  TileCycles cycles;
  cycles.issue = rate.tile_instructions + real(tiling.accumulators()) / 2 + values * value_instructions(problem) +
                 pieces * (sums ? rate.summed_piece_instructions : rate.piece_instructions);
  cycles.shared = sums ? rate.summed_piece_passes * pieces : 0;
  if (problem.across() != nullptr) {
    cycles.issue += rate.across_place_instructions * real(2 * tiling.rows * problem.residues());
    if (problem.across()->keeps_channels) cycles.issue += values * rate.register_store_instructions;
  } else if (drains_from_registers(problem)) {
    if (stores) cycles.issue += values * (1 + rate.register_store_instructions / access.store_vector);
    // With one residue the places are worked out once for all channels.
    if (problem.residues() > 1) cycles.issue += values * rate.residue_instructions;
  } else {
    const Index planes = tiling.phases() / (*tiling.taps)[2].phases();
    const double staged = positions * real(tiling.channels * planes * problem.axes[2].output_step);
    const bool keeps_places = values / pieces <= kLanes;  // see StagedDrain
    const double per_vector = keeps_places ? rate.staged_store_instructions : rate.located_store_instructions;
    const double storing = access.aligns_rows ? rate.row_store_instructions : per_vector / access.store_vector;
    cycles.issue += values * (problem.pooling() != nullptr ? 1 : storing) + staged / kTeamLanes;
    cycles.shared += (staged + outputs) / kLanes;
    cycles.waiting = rate.piece_barrier_cycles * pieces;
  }
  if (stores) {
    const double waste = store_waste(problem, tiling);
    const double results = outputs / real(problem.values_per_result());
    cycles.l2 = kFloatBytes * results * (1 + waste) / rate.l2_bytes;
    cycles.shared += results / kLanes * (stores_channels_last(problem) ? rate.channels_last_passes : 1 + waste);
    cycles.waiting += results / kLanes;  // a warp has few stores in flight
  }
  return cycles;
}

}  // namespace

double estimate_seconds(const Layer& problem, const Gpu& gpu, const Tiling& tiling) {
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
  const double path = stages * std::max(multiplying, stage.waiting) +
                      rates().cycles_per_drain_instruction * drain.issue + drain.waiting +
                      (tiling.hopper() ? 0 : 2 * rates().memory_latency_cycles);

  Index multiprocessors = gpu.multiprocessors;
  if (tiling.resident && tiling.jobs < multiprocessors) multiprocessors -= multiprocessors % tiling.jobs;
  const Index items = ceil_div(tiling.items(problem), multiprocessors);
  const double rounds = real(ceil_div(items, tiling.blocks_per_multiprocessor));
  const double share = real(tiling.column_count) / real(problem.axes[2].positions());
  const double cycles = overlapped({real(items) * teams * busy, rounds * path,
                                    share * (1 + store_waste(problem, tiling)) * dram_cycles(problem, gpu)});
  return launch_seconds(cycles + summing_cycles(problem, tiling.parts(problem), gpu));
}

}  // namespace convfuse::cuda

// The host side of device/fma.cuh.
#include <algorithm>
#include <array>
#include <numeric>

#include "cuda/launch/axes.h"
#include "cuda/launch/costs.h"
#include "cuda/launch/design.h"
#include "cuda/launch/divisor.h"
#include "cuda/launch/source.h"

namespace convfuse::cuda {
namespace {

using std::to_string;

constexpr int kThreads = 128;
constexpr Index kLeastChannels = 8;     // of a group's outputs; a tile has at least twice as many
constexpr Index kMaxLoadedValues = 16;  // by one thread in a stage
constexpr std::size_t kProposals = 2;

struct Tile {
  Index positions;
  Index channels;
  Index own_positions;  // of one thread
  Index own_channels;
};

constexpr std::array<Tile, 7> kTiles = {{{128, 64, 8, 8},
                                         {64, 128, 8, 8},
                                         {256, 32, 8, 8},
                                         {128, 32, 8, 4},
                                         {64, 64, 8, 4},
                                         {64, 32, 4, 4},
                                         {128, 16, 4, 4}}};

// Whether a warp may finish outputs of several samples with the operands of the first.
bool may_span_samples(const Layer& problem) {
  const auto minds = [&](const Pointwise& step) {
    return step.kind == OperandKind::kTensor ? step.strides.batch != 0 && !shares_offsets(problem, step)
                                             : step.strides.batch != 0;
  };
  return !sums_convolution(problem) && std::ranges::none_of(problem.passes.front().steps, minds);
}

struct Tiling {
  const Layer& problem;
  Tile tile;
  Index depth;

  // Stages as even as may be, of whole quads if the channels come in those.
  Tiling(const Layer& layer, const Tile& shape) : problem(layer), tile(shape) {
    const Index most = std::min<Index>(16, kMaxLoadedValues * kThreads / tile.positions);
    const Index even = ceil_div(problem.in_channels, ceil_div(problem.in_channels, most));
    depth = problem.in_channels % 4 == 0 ? round_up(even, 4) : even;
  }

  [[nodiscard]] Index count(int axis) const {
    return ceil_div(problem.axes[axis].output_size, problem.axes[axis].output_step);
  }
  [[nodiscard]] Index warp_positions() const { return 8 * tile.own_positions; }
  [[nodiscard]] Index sample_positions() const {
    return round_up(count(0) * count(1) * count(2), may_span_samples(problem) ? 1 : warp_positions());
  }
  [[nodiscard]] Index chunks() const { return ceil_div(problem.in_channels, depth); }
  [[nodiscard]] Index jobs() const { return problem.groups * ceil_div(problem.out_channels, tile.channels); }
  [[nodiscard]] Index tiles() const { return jobs() * ceil_div(problem.batch * sample_positions(), tile.positions); }
  [[nodiscard]] Index packed_places() const { return jobs() * chunks() * depth * tile.channels; }
  [[nodiscard]] int resident_blocks() const {
    return tile.own_positions * tile.own_channels > 32 || loops_to_finish(problem) ? 2 : 3;
  }

  // Unrolled, the largest tiles leave no registers for the addresses of an operand that is read value by value.
  [[nodiscard]] bool is_crowded(Vector stored) const {
    const auto& steps = problem.passes.front().steps;
    return tile.own_positions * tile.own_channels > 32 && stored.values() == 1 &&
           std::ranges::count(steps, OperandKind::kTensor, &Pointwise::kind) > 0;
  }

  [[nodiscard]] Vector loaded() const { return input_vector(problem, {1, std::gcd(depth, problem.in_channels)}); }
  [[nodiscard]] Vector stored() const {
    return output_vector(problem, {problem.axes[2].output_step > 1 ? 1 : 4, std::gcd(problem.out_channels, 4)});
  }
  // The threads that load one position. Adjacent channels go to adjacent lanes, as far as a sector or two.
  [[nodiscard]] Index sharers(Vector vector) const {
    const Index wanted = reads_channels_last(problem) ? std::gcd(depth / vector.channels, 4) : 1;
    return std::max(wanted, ceil_div(kThreads, tile.positions));
  }

  [[nodiscard]] bool fits() const {
    constexpr double kLimit = 0x1p30;
    const auto real = [](Index number) { return static_cast<double>(number); };
    double span = real(chunks() * depth) * real(problem.input.channel);
    for (int axis = 0; axis < 3; ++axis) {
      const Axis& along = problem.axes[axis];
      span += real((along.max_taps() - 1) * along.tap_step) * real(problem.input.spatial[axis]);
    }
    return span < 2 * kLimit && real(problem.batch) * real(sample_positions()) < kLimit &&
           real(packed_places()) * real(problem.kernel_volume()) < kLimit &&
           real(tiles()) * real(problem.residues()) < kLimit;
  }
};

double seconds(const Tiling& tiling, const Gpu& gpu) {
  const Layer& problem = tiling.problem;
  const Rates& rate = rates();
  const auto real = [](Index number) { return static_cast<double>(number); };
  const auto [positions, channels, own_positions, own_channels] = tiling.tile;
  const double depth = real(tiling.depth);
  const double sums = real(own_positions * own_channels);
  const double stages = real(tiling.chunks()) * real(problem.kernel_volume()) / real(problem.residues());
  const double inputs = depth * real(positions) / kThreads;
  const double loads = inputs / real(tiling.loaded().channels) + depth * real(channels) / (4 * kThreads);
  const double reads = depth * real(own_positions + own_channels) / 4;  // of shared memory
  const double instructions =
      rate.patch_instructions * real(own_positions) / 2 +
      finishing_instructions(problem, own_channels, own_positions * own_channels, tiling.stored()) +
      stages * (rate.stage_instructions + depth * sums + reads + inputs + loads * rate.guarded_access_instructions);

  const double blocks = real(ceil_div(tiling.tiles() * problem.residues(), gpu.multiprocessors));
  const double warps = blocks * kThreads / 32;
  const double waiting = std::max(instructions, stages * rate.memory_latency_cycles / 2) + rate.memory_latency_cycles;
  // With the channels first, the outputs of one residue fill only a part of each sector.
  const Index bytes = stores_convolution(problem) ? bytes_of(stored_type(problem)) : 0;
  const Index stored = stores_channels_last(problem) ? bytes : std::min<Index>(bytes * problem.axes[2].output_step, 32);
  const double l2_bytes =
      blocks * (stages * depth * kFloatBytes * real(positions / 2 + channels) + real(positions * channels * stored));
  return launch_seconds(
      overlapped({warps * instructions / rate.unrolled_instructions_per_cycle,
                  warps * stages * (2 * reads + inputs + 2 * loads), l2_bytes / rate.l2_bytes,
                  std::max(1.0, blocks / tiling.resident_blocks()) * waiting, dram_cycles(problem, gpu)}));
}

Code code(const Tiling& tiling, Vector loaded, Vector stored) {
  const Layer& problem = tiling.problem;
  Members config = common_config(problem);
  describe_axes(config, problem);
  config.number("kThreads", kThreads);
  config.number("kPositions", tiling.tile.positions);
  config.number("kTileChannels", tiling.tile.channels);
  config.number("kOwnPositions", tiling.tile.own_positions);
  config.number("kOwnChannels", tiling.tile.own_channels);
  config.number("kDepth", tiling.depth);
  config.flag("kSpansSamples", may_span_samples(problem));
  config.flag("kAdjacentChannels", reads_channels_last(problem));
  config.number("kLoadChannels", loaded.channels);
  config.number("kSharers", tiling.sharers(loaded));
  describe_finish(config, loops_to_finish(problem) || tiling.is_crowded(stored), stored);
  return {module_source(problem, config,
                        {.header = "fma.cuh",
                         .call = "FmaBlock<$>(args).run()",
                         .threads = kThreads,
                         .blocks_per_multiprocessor = tiling.resident_blocks(),
                         .packs = true})};
}

Design design(const Tiling& tiling) {
  const Layer& problem = tiling.problem;
  const Index shared_bytes = 2 * kFloatBytes * tiling.depth * (tiling.tile.positions + 4 + tiling.tile.channels);
  Launch launch{.shape = {tiling.tiles() * problem.residues(), kThreads, static_cast<int>(shared_bytes)}};
  for (int axis = 1; axis < 3; ++axis) launch.grid.tiles[axis] = divisor(tiling.count(axis));
  launch.grid.columns = divisor(tiling.sample_positions());
  return {.modules = {{code(tiling, tiling.loaded(), tiling.stored()), code(tiling, {}, {})}},
          .launches = list_launches(problem, {launch}),
          .parts = problem.residues() * (tiling.sample_positions() / tiling.warp_positions()),
          .pack = Launch{.entry = "pack_weights",
                         .shape = {ceil_div(tiling.packed_places(), kHelperThreads), kHelperThreads}},
          .packed_bytes = kFloatBytes * tiling.packed_places() * problem.kernel_volume(),
          .packed_format = "fp32/c" + to_string(tiling.tile.channels) + "-k" + to_string(tiling.depth)};
}

}  // namespace

std::vector<Proposal> fma_proposals(const Layer& problem, const Gpu& gpu) {
  if (problem.combines_values()) return {{{"fma", "a thread has neither a window nor all channels"}}};
  if (problem.out_channels < kLeastChannels) return {{{"fma", "a group has too few output channels to fill a tile"}}};
  std::vector<Proposal> proposals;
  for (const Tile& tile : kTiles) {
    const Tiling tiling(problem, tile);
    if (!has_small_coordinates(problem) || !tiling.fits()) continue;
    const std::string name =
        "fma/c" + to_string(tile.channels) + "-p" + to_string(tile.positions) + "-k" + to_string(tiling.depth);
    proposals.push_back({{name, "", seconds(tiling, gpu)}, [tiling] { return design(tiling); }});
  }
  if (proposals.empty()) return {{{"fma", "the layer is too large"}}};
  std::ranges::stable_sort(proposals, {}, [](const Proposal& proposal) { return proposal.candidate.seconds; });
  proposals.resize(std::min(proposals.size(), kProposals));
  return proposals;
}

}  // namespace convfuse::cuda

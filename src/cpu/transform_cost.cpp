#include "cpu/transform_cost.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace convfuse::cpu {
namespace {

constexpr double kMostBlockBytes = 12 << 20;

// The cycles to transform a vector of one tile: each axis in turn takes lines of `before` elements to `after`.
template <typename Before, typename After, typename Cycles>
double sweep_cycles(const TransformPlan& plan, Before before, After after, Cycles cycles) {
  double elements = 1;
  for (const TileAxis& axis : plan.axes) elements *= real(std::invoke(before, axis.transform));
  double total = 0;
  for (const TileAxis& axis : plan.axes) {
    if (axis.transform.kind == Bilinear::Kind::kNone) continue;
    const double lines = elements / real(std::invoke(before, axis.transform));
    total += lines * std::invoke(cycles, axis.transform);
    elements = lines * real(std::invoke(after, axis.transform));
  }
  return total;
}

// Sizes that do not depend on the blocks. Weights are those of one group.
struct Sizes {
  double points;
  double phases;
  double segments;
  double depth;
  double in_vectors;
  double out_vectors;
  double tiles;
  double weight_vectors;

  Sizes(const Lowered& problem, const Target& target, const TransformPlan& plan)
      : points(real(plan.points())),
        phases(real(problem.residues())),
        segments(real(plan.segments())),
        depth(real(problem.in_channels) * segments),
        in_vectors(real(ceil_div(problem.in_channels, target.lanes()))),
        out_vectors(real(ceil_div(problem.out_channels, target.lanes()))),
        tiles(real(problem.batch * problem.groups)),
        weight_vectors(points * phases * depth * out_vectors) {
    for (const TileAxis& axis : plan.axes) tiles *= real(axis.lattices * axis.tiles);
  }
};

// Cycles of arithmetic: for all tiles, and for one group's weights.
struct Arithmetic {
  double products;
  double inputs;
  double results;
  double weights;

  Arithmetic(const Lowered& problem, const TransformPlan& plan, const Sizes& n)
      : products(n.tiles * n.weight_vectors * kMultiplyCycles),
        inputs(n.tiles * n.segments * n.in_vectors *
               sweep_cycles(plan, &Bilinear::inputs, &Bilinear::points, &Bilinear::input_cycles)),
        results(n.tiles * n.phases * n.out_vectors *
                sweep_cycles(plan, &Bilinear::points, &Bilinear::results, &Bilinear::result_cycles)),
        weights(real(problem.in_channels) * n.out_vectors * n.phases * n.segments *
                sweep_cycles(plan, &Bilinear::taps, &Bilinear::points, &Bilinear::weight_cycles)) {}
};

// The bytes of one block's buffers, and of one group's transformed weights.
struct Footprint {
  double inputs;
  double products;
  double results;
  double chunk;  // of weights, if the block transforms them
  double weights;

  Footprint(const Lowered& problem, const Target& target, const TransformPlan& plan, const Sizes& n) {
    const double tiles = real(plan.partition.block_samples * plan.block_tiles());
    const double row = real(Panels(problem.out_channels, *target.kernels).width() * kFloat);
    inputs = tiles * n.points * n.depth * kFloat;
    products = tiles * n.points * row;
    results = tiles * n.phases * row;
    for (const TileAxis& axis : plan.axes) results *= real(axis.transform.results());
    chunk = plan.transforms_in_blocks ? n.points * n.segments * real(plan.chunk_channels) * row : 0;
    weights = n.weight_vectors * real(target.lanes() * kFloat);
  }
};

}  // namespace

double least_cycles(const Lowered& problem, const Target& target, const TransformPlan& plan) {
  const Sizes sizes(problem, target, plan);
  const Arithmetic work(problem, plan, sizes);
  return work.products + 1.5 * (work.inputs + work.results + work.weights * real(problem.groups));
}

bool fits_memory(const Lowered& problem, const Target& target, const TransformPlan& plan) {
  const Footprint bytes(problem, target, plan, Sizes(problem, target, plan));
  return bytes.inputs + bytes.products + bytes.results + bytes.chunk <= kMostBlockBytes &&
         (plan.transforms_in_blocks || bytes.weights * real(problem.groups) <= real(2 * target.shared_cache));
}

double cycles(const Lowered& problem, const Target& target, const TransformPlan& plan) {
  const Sizes n(problem, target, plan);
  const Arithmetic work(problem, plan, n);
  const Footprint bytes(problem, target, plan, n);
  const Partition& partition = plan.partition;
  const Panels panels(problem.out_channels, *target.kernels);
  const double blocks = real(partition.all_blocks(problem.batch));
  const double repeats =
      real(std::min(partition.parts, target.threads));  // each worker on a block transforms its inputs
  const double chunks = real(ceil_div(problem.in_channels, plan.chunk_channels));
  const double passes = real(panels.count()) * n.phases;
  const double block_tiles = n.tiles / blocks;
  const double register_tiles = std::ceil(block_tiles / real(target.kernels->tile_pixels[panels.vectors - 1]) - 0.05);
  const double sums = block_tiles / register_tiles * real(panels.vectors);

  double staged = real(partition.block_samples) * blocks * repeats;
  double rows = 0;
  for (int index = 0; index < 3; ++index) {
    const Axis& axis = problem.axes[index];
    const TileAxis& tiles = plan.axes[index];
    const Index elements = (tiles.block_tiles * tiles.transform.results() - 1) * axis.input_step + axis.max_taps();
    rows = staged * real(index == 2 && tiles.block_lattices < axis.tap_step ? elements : 1);
    staged *= real(elements * tiles.block_lattices);
  }
  const double outputs = real(problem.batch * problem.groups) * real(problem.output_pixels()) * n.out_vectors;
  const TileAxis& width = plan.axes[2];
  const double row_outputs =
      real(width.block_lattices * (width.block_lattices < problem.axes[2].tap_step
                                       ? 1
                                       : width.block_tiles * width.transform.results() * problem.axes[2].output_step));
  const bool transposes = problem.output.channel != 1;

  // The share of a working set that misses a cache.
  const auto misses = [](double size, Index cache) { return std::clamp(1 - 0.6 * real(cache) / size, 0.0, 1.0); };
  const double line = kLineFloats * kFloat;
  const double inner = bytes.products + bytes.chunk + (plan.transforms_in_blocks ? 0 : bytes.weights / passes);
  const double inner_misses = misses(inner + bytes.inputs, target.core_cache);
  const double all = real(target.threads) * (bytes.inputs + inner) + (plan.transforms_in_blocks ? 0 : bytes.weights);
  const double far = misses(all, target.shared_cache);
  const double transformed = plan.transforms_in_blocks ? blocks : target.prepacked ? 0 : real(problem.groups);
  const double shared_lines = plan.transforms_in_blocks ? 0 : bytes.weights / line;
  const double input_lines = n.tiles * n.points * n.depth / kLineFloats;
  const double product_vectors = n.tiles * n.points * n.phases * n.out_vectors;

  const double rereads = chunks > 1 && plan.transforms_in_blocks ? n.phases : 1;
  const double raw_vectors = real(problem.in_channels * problem.kernel_volume()) * n.out_vectors;

  // Transforms take about twice the time of their arithmetic, because each element is loaded and stored.
  double total = work.products * (0.97 + 0.4 * std::max(0.0, 10 / sums - 1));
  total += 2.2 * (work.inputs * repeats + work.results);
  total += transformed * (1.7 * work.weights + kPackingCycles * raw_vectors * rereads + 13 * shared_lines);
  total += n.in_vectors * (kStagingCycles * staged + kStagingRowCycles * rows);
  total += outputs * (kFinishingCycles + (transposes ? kTransposingCycles + 6 / row_outputs : 0));
  // Calls.
  total += blocks * (19 * n.points * passes * chunks + 3200 * real(panels.count()));
  total += 49 * n.tiles * (n.segments * chunks * repeats + passes);
  // Buffers that do not fit a cache.
  total += input_lines * (inner_misses * (1.5 * repeats + 1.8 * passes) + 3 * far * passes);
  total +=
      1.7 * product_vectors * chunks * misses(bytes.products + bytes.chunk + bytes.inputs / chunks, target.core_cache);
  total += 3.2 * outputs * misses(bytes.results, target.core_cache);
  if (plan.transforms_in_blocks)
    return total + 3.4 * blocks * bytes.weights / line * misses(inner + bytes.inputs / chunks, target.core_cache);
  return total + blocks * shared_lines * (misses(bytes.weights + bytes.inputs, target.core_cache) + 0.33 * far);
}

}  // namespace convfuse::cpu

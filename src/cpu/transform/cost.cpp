#include "cpu/transform/cost.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "cpu/machine/rates.h"

namespace convfuse::cpu {
namespace {

constexpr double kMostBlockBytes = 12 << 20;
constexpr double kLineBytes = kLineFloats * kFloat;
constexpr Index kShortWinograd = 6;  // inputs
constexpr Index kShortFourier = 16;
// Beginning a row in memory takes as long as reading so many lines: it waits for its page and its partial lines.
constexpr double kRowLines = 3;
constexpr double kLongRow = 144;     // floats, beyond which a longer row gains nothing
constexpr double kTileSlack = 0.05;  // of a register tile, by which the mean block may pass a whole number of them

// These three transform one line of vectors.
double input_cycles(const Bilinear& transform) {
  const Rates& rate = rates();
  const double size = real(transform.inputs);
  if (transform.kind == Bilinear::Kind::kFourier) {
    return size * (transform.inputs > kShortFourier ? rate.long_fourier_cycles : rate.fourier_cycles);
  }
  return size * (transform.inputs > kShortWinograd ? rate.long_winograd_input_cycles : rate.winograd_input_cycles);
}

double result_cycles(const Bilinear& transform) {
  if (transform.kind == Bilinear::Kind::kFourier) return input_cycles(transform);
  const Rates& rate = rates();
  return real(transform.inputs) *
         (transform.inputs > kShortWinograd ? rate.long_winograd_result_cycles : rate.winograd_result_cycles);
}

double weight_cycles(const Bilinear& transform) {
  const Rates& rate = rates();
  const double taps = real(transform.taps);
  const double per_point = transform.kind == Bilinear::Kind::kFourier
                               ? rate.fourier_weight_cycles + rate.fourier_weight_tap_cycles * taps
                               : rate.winograd_weight_cycles + rate.winograd_weight_tap_cycles * taps;
  return real(transform.points()) * per_point;
}

// The cycles to transform a vector of one tile: each axis in turn takes lines of `before` elements to `after`.
template <typename Before, typename After, typename Cycles>
double tile_cycles(const TransformPlan& plan, Before before, After after, Cycles cycles) {
  double elements = 1;
  for (const TileAxis& axis : plan.axes) elements *= real(std::invoke(before, axis.transform));
  double total = 0;
  for (const TileAxis& axis : plan.axes) {
    if (axis.transform.kind == Bilinear::Kind::kNone) continue;
    const double lines = elements / real(std::invoke(before, axis.transform));
    total += lines * cycles(axis.transform);
    elements = lines * real(std::invoke(after, axis.transform));
  }
  return total;
}

// Of the products, which leave out the points where a phase's weights are zero.
double multiplied_share(const Lowered& problem, const TransformPlan& plan) {
  double share = 1;
  for (int index = 0; index < 3; ++index) {
    const Axis& axis = problem.axes[index];
    if (axis.output_step == 1 || plan.axes[index].zero_point() < 0) continue;
    const Index full = std::ranges::count(axis.phases, axis.max_taps(), &Phase::taps);
    share *= 1 - real(axis.output_step - full) / real(axis.output_step * plan.axes[index].transform.points());
  }
  return share;
}

// The share of a working set that misses a cache.
double misses(double size, Index cache) {
  return std::clamp(1 - rates().usable_cache_share * real(cache) / size, 0.0, 1.0);
}

}  // namespace

TransformCost::Sizes::Sizes(const Lowered& problem, const Target& target, const TransformPlan& plan)
    : points(real(plan.points())),
      phases(real(problem.residues())),
      segments(real(plan.segments())),
      depth(real(problem.in_channels) * segments),
      in_vectors(real(ceil_div(problem.in_channels, target.lanes()))),
      out_vectors(real(ceil_div(problem.out_channels, target.lanes()))),
      tile_floats(plan.in_rows ? depth * real(problem.axes[2].input_step) / real(plan.axes[2].segments) : depth),
      tile_vectors(plan.in_rows ? tile_floats / real(target.lanes()) : segments * in_vectors),
      tiles(real(problem.batch * problem.groups)),
      weight_vectors(points * phases * depth * out_vectors) {
  for (const TileAxis& axis : plan.axes) tiles *= real(axis.lattices * axis.tiles);
}

TransformCost::Arithmetic::Arithmetic(const Lowered& problem, const TransformPlan& plan, const Sizes& n)
    : products(n.tiles * n.weight_vectors * rates().multiply_cycles * multiplied_share(problem, plan)),
      inputs(n.tiles * n.tile_vectors * tile_cycles(plan, &Bilinear::inputs, &Bilinear::points, input_cycles)),
      results(n.tiles * n.phases * n.out_vectors *
              tile_cycles(plan, &Bilinear::points, &Bilinear::results, result_cycles)),
      weights(real(problem.in_channels) * n.out_vectors * n.phases * n.segments *
              tile_cycles(plan, &Bilinear::taps, &Bilinear::points, weight_cycles)) {}

// How a choice of blocks multiplies the work.
struct TransformCost::Blocking {
  double blocks = 1;
  double product_calls = 0;  // for each panel, phase and chunk
  double repeats = 1;        // each worker on a block transforms its inputs
  double idle = 0;           // what short register tiles add to the products' time
  double staged_pixels = 0;
  double staged_rows = 0;
  double per_row_output = 0;  // the rows of results that one output makes
  double weight_passes = 0;   // how often one group's weights are transformed
  double rereads = 1;         // of the weights, in each of those
  double shared_lines = 0;    // of transformed weights that one pass writes to memory
};

// The bytes of one block's buffers, and of one group's transformed weights.
struct TransformCost::Footprint {
  double inputs;
  double products;
  double results;
  double chunk;  // of weights, if the block transforms them
  double weights;

  Footprint(const TransformCost& cost, const TransformPlan& plan) {
    const Sizes& n = cost.sizes_;
    const double tiles = real(plan.partition.block_samples * plan.block_tiles());
    const double row = real(cost.panels_.width() * kFloat);
    inputs = tiles * n.points * n.tile_floats * kFloat;
    products = real(plan.product_tiles(cost.panels_, *cost.target_.kernels)) * n.points * row;
    results = tiles * n.phases * row;
    for (const TileAxis& axis : plan.axes) results *= real(axis.transform.results());
    chunk = plan.transforms_in_blocks ? n.points * n.segments * real(plan.chunk_channels) * row : 0;
    weights = n.weight_vectors * real(cost.target_.lanes() * kFloat);
  }
};

TransformCost::TransformCost(const Lowered& problem, const Target& target, const TransformPlan& plan)
    : problem_(problem),
      target_(target),
      panels_(problem.out_channels, *target.kernels),
      sizes_(problem, target, plan),
      work_(problem, plan, sizes_) {}

double TransformCost::arithmetic_cycles() const {
  return work_.products +
         rates().transform_ranking_factor * (work_.inputs + work_.results + work_.weights * real(problem_.groups));
}

// As if one block held a whole group, and the caches held everything.
double TransformCost::least_cycles(const TransformPlan& plan) const {
  const double groups = real(problem_.groups);
  double staged = real(problem_.batch) * groups;
  for (int index = 0; index < 3; ++index) {
    const Axis& axis = problem_.axes[index];
    const TileAxis& tiles = plan.axes[index];
    const Index advance = tiles.transform.results() * axis.input_step;
    const Index first_tile = advance - axis.input_step + axis.max_taps();
    staged *= real(tiles.lattices * (first_tile + (tiles.tiles - 1) * std::min(advance, first_tile)));
  }
  return cycles_in_cache(plan,
                         {.blocks = groups, .staged_pixels = staged, .weight_passes = target_.prepacked ? 0 : groups});
}

std::optional<double> TransformCost::cycles(const TransformPlan& plan) const {
  const Footprint bytes(*this, plan);
  const bool in_blocks = plan.transforms_in_blocks;
  if (bytes.inputs + bytes.products + bytes.results + bytes.chunk > kMostBlockBytes ||
      (!in_blocks && bytes.weights * real(problem_.groups) > real(2 * target_.shared_cache))) {
    return std::nullopt;
  }
  const Partition& partition = plan.partition;
  Blocking blocking{.blocks = real(partition.all_blocks(problem_.batch)),
                    .repeats = real(std::min(partition.parts, target_.threads))};
  blocking.product_calls = blocking.blocks;
  if (plan.in_rows) {
    const TileAxis& width = plan.axes[2];
    const Index spans = width.blocks() * ceil_div(width.block_tiles, plan.product_tiles(panels_, *target_.kernels));
    blocking.product_calls = sizes_.tiles / real(width.tiles) * real(spans);
  }
  const double block_tiles = sizes_.tiles / blocking.product_calls;
  const double register_tiles =
      std::ceil(block_tiles / real(target_.kernels->tile_pixels[panels_.vectors - 1]) - kTileSlack);
  const double sums = block_tiles / register_tiles * real(panels_.vectors);
  blocking.idle = rates().transform_idle_share * std::max(0.0, rates().transform_busy_sums / sums - 1);

  blocking.staged_pixels = real(partition.block_samples) * blocking.blocks * blocking.repeats;
  for (int index = 0; index < 3; ++index) {
    const Axis& axis = problem_.axes[index];
    const TileAxis& tiles = plan.axes[index];
    const Index positions = tiles.block_tiles * tiles.transform.results();
    const Index elements = (positions - 1) * axis.input_step + axis.max_taps();
    if (index == 2) {
      const bool contiguous = tiles.block_lattices >= axis.tap_step;
      blocking.staged_rows = blocking.staged_pixels * real(contiguous ? 1 : elements);
      blocking.per_row_output = 1 / real(tiles.block_lattices * (contiguous ? positions * axis.output_step : 1));
    }
    blocking.staged_pixels *= real(elements * tiles.block_lattices);
  }
  blocking.weight_passes = in_blocks ? blocking.blocks : target_.prepacked ? 0 : real(problem_.groups);
  blocking.rereads = in_blocks && plan.chunk_channels < problem_.in_channels ? sizes_.phases : 1;
  blocking.shared_lines = in_blocks ? 0 : bytes.weights / kLineBytes;
  return cycles_in_cache(plan, blocking) + cycles_of_misses(plan, blocking, bytes) +
         cycles_of_waiting(plan, blocking, bytes);
}

double TransformCost::output_vectors() const {
  return real(problem_.batch * problem_.groups) * real(problem_.output_pixels()) * sizes_.out_vectors;
}

double TransformCost::cycles_in_cache(const TransformPlan& plan, const Blocking& blocking) const {
  const Sizes& n = sizes_;
  const double chunks = real(ceil_div(problem_.in_channels, plan.chunk_channels));
  const double panels = real(panels_.count());
  const double passes = panels * n.phases;
  const double raw_vectors = real(problem_.in_channels * problem_.kernel_volume()) * n.out_vectors;
  const bool transposes = problem_.output.channel != 1;
  const double tile_calls = n.segments * chunks * blocking.repeats + passes;
  const Rates& rate = rates();
  const double weight_pass = rate.transform_weight_factor * work_.weights +
                             rate.packing_cycles * raw_vectors * blocking.rereads +
                             rate.transform_weight_line_cycles * blocking.shared_lines;
  const double transposing = rate.transposing_cycles + rate.transform_output_row_cycles * blocking.per_row_output;

  double total = work_.products * (rate.transform_product_factor + blocking.idle);
  total += (plan.in_rows ? rate.transform_row_factor : rate.transform_tile_factor) *
           (work_.inputs * blocking.repeats + work_.results);
  total += blocking.weight_passes * weight_pass;
  total +=
      n.in_vectors * (rate.staging_cycles * blocking.staged_pixels + rate.staging_row_cycles * blocking.staged_rows);
  total += output_vectors() * (rate.finishing_cycles + (transposes ? transposing : 0));
  total += rate.transform_product_call_cycles * blocking.product_calls * n.points * passes * chunks;
  total += rate.transform_panel_cycles * blocking.blocks * panels;
  total += rate.transform_sum_cycles * n.tiles * n.points * n.phases * n.out_vectors * chunks;
  return total +
         n.tiles * (plan.in_rows ? rate.transform_row_tile_cycles : rate.transform_tile_call_cycles * tile_calls);
}

// Packed weights that come from memory hold up the first block of each worker, unless its products take longer.
double TransformCost::cycles_of_waiting(const TransformPlan& plan, const Blocking& blocking,
                                        const Footprint& bytes) const {
  const Residence residence = problem_.weight_residence;
  if (!target_.prepacked || plan.transforms_in_blocks || residence == Residence::kNear || residence == Residence::kFar)
    return 0;
  const double reading = rates().memory_line_cycles * bytes.weights / kLineBytes;
  const double products = work_.products / blocking.blocks;
  const double readers = std::clamp(real(target_.threads) / blocking.repeats, real(problem_.groups), blocking.blocks);
  return readers * (std::sqrt(std::hypot(reading * reading, products * products)) - products);
}

// Of buffers that do not fit a cache.
double TransformCost::cycles_of_misses(const TransformPlan& plan, const Blocking& blocking,
                                       const Footprint& bytes) const {
  const Sizes& n = sizes_;
  const Index cache = target_.core_cache;
  const double chunks = real(ceil_div(problem_.in_channels, plan.chunk_channels));
  const double passes = real(panels_.count()) * n.phases;
  const double shared_weights = plan.transforms_in_blocks ? 0 : bytes.weights;
  const double inner = bytes.products + bytes.chunk + shared_weights / passes;
  const double far = misses(real(target_.threads) * (bytes.inputs + inner) + shared_weights, target_.shared_cache);
  const double input_lines = n.tiles * n.points * n.tile_floats / kLineFloats;
  const double product_vectors = n.tiles * n.points * n.phases * n.out_vectors;

  const Rates& rate = rates();
  const double per_input_miss = rate.input_write_miss_cycles * blocking.repeats + rate.input_read_miss_cycles * passes;
  double total =
      input_lines * (misses(inner + bytes.inputs, cache) * per_input_miss + rate.input_far_miss_cycles * far * passes);
  total += rate.product_miss_cycles * product_vectors * chunks *
           misses(bytes.products + bytes.chunk + bytes.inputs / chunks, cache);
  total += rate.result_miss_cycles * output_vectors() * misses(bytes.results, cache);
  const auto rows_in_memory = [&](const Strides& strides, Index pixels, Index channels, double rows) {
    const double floats = real(problem_.batch * problem_.groups) * real(pixels);  // of one channel of each group
    if (strides.channel == 1 || floats * real(channels) * kFloat <= real(2 * target_.shared_cache)) return 0.0;
    return std::max(0.0, rows - floats / kLongRow) * real(channels);
  };
  const double output_rows = output_vectors() / n.out_vectors * blocking.per_row_output;
  total += kRowLines * rate.memory_line_cycles *
           (rows_in_memory(problem_.input, problem_.input_pixels(), problem_.in_channels, blocking.staged_rows) +
            rows_in_memory(problem_.output, problem_.output_pixels(), problem_.out_channels, output_rows));
  const double per_line = plan.transforms_in_blocks
                              ? rate.block_weight_miss_cycles * misses(inner + bytes.inputs / chunks, cache)
                              : rate.shared_weight_miss_cycles * misses(bytes.weights + bytes.inputs, cache) +
                                    rate.shared_weight_far_miss_cycles * far;
  return total + blocking.blocks * bytes.weights / kLineBytes * per_line;
}

}  // namespace convfuse::cpu

#include "cpu/transform/plan.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cpu/input/staging.h"
#include "cpu/transform/cost.h"

namespace convfuse::cpu {
namespace {

constexpr Index kMostPhases = 64;
constexpr Index kMostPoints = 600;
constexpr std::size_t kShortlist = 16;  // of each family, for which blocks are chosen
constexpr std::size_t kOffered = 4;
constexpr Index kUsualDepth = 64;  // of one product, whose rounding error grows with it
// Of a row of tiles, so many products stay in L1. Where that is too few, each point's weights serve more tiles.
constexpr Index kNearProductFloats = 3072;
constexpr Index kFarRegisterTiles = 8;

// A growth of 35 leaves the worst of a billion elements near half the error that the library promises. Deep sums round
// more, and come in long chains of layers. Steps that can shrink the result far below the convolution's values need
// the most margin.
double error_limit(const Lowered& problem, const std::vector<Pass>& passes, const Kernels& kernels) {
  const auto shrinks = [&](const Pointwise& step) { return kernels.operation(step.op).can_shrink; };
  if (std::ranges::any_of(passes, [&](const Pass& pass) { return std::ranges::any_of(pass.steps, shrinks); }))
    return 13;
  return problem.in_channels > kUsualDepth ? 20 : 35;
}

std::vector<TileAxis> axis_choices(const Axis& axis) {
  std::vector<TileAxis> choices;
  for (const Bilinear& transform : bilinear_choices(ceil_div(axis.max_taps(), axis.input_step))) {
    choices.push_back({.transform = transform,
                       .error_growth = transform.error_growth(),
                       .segments = std::ssize(segment_starts(axis, transform)),
                       .lattices = std::min(axis.tap_step, axis.positions()),
                       .tiles = ceil_div(ceil_div(axis.positions(), axis.tap_step), transform.results())});
  }
  return choices;
}

// Fills rows first: they are what is contiguous in memory.
void shape_blocks(TransformPlan& plan, const Lowered& problem, Index tiles) {
  plan.partition = {.groups = problem.groups};
  for (int index = 2; index >= 0; --index) {
    TileAxis& axis = plan.axes[index];
    const Index limit = tiles + tiles / 4;
    if (limit < axis.lattices) {
      axis.block_lattices = even_part(axis.lattices, limit);
      axis.block_tiles = 1;
    } else {
      axis.block_lattices = axis.lattices;
      const Index exact = std::max<Index>(tiles / axis.lattices, 1);
      axis.block_tiles = axis.tiles > 4 * exact ? exact : even_part(axis.tiles, limit / axis.lattices);
    }
    tiles = std::max<Index>(1, tiles / (axis.block_lattices * axis.block_tiles));
    plan.partition.blocks *= axis.blocks();
    plan.partition.largest *=
        real(axis.blocks() * axis.block_lattices * axis.block_tiles) / real(axis.lattices * axis.tiles);
  }
  const TileAxis& width = plan.axes[2];
  const bool whole_lattice = width.block_lattices == problem.axes[2].tap_step;
  plan.partition.long_rows =
      width.block_lattices *
          (whole_lattice ? width.block_tiles * width.transform.results() * problem.axes[2].output_step : 1) >=
      4 * kLineFloats;
  if (plan.partition.blocks == 1) plan.partition.block_samples = even_part(problem.batch, tiles);
}

// Whole vectors of channels, so many that a product has about the usual depth.
Index chunk_channels(const TransformPlan& plan, const Lowered& problem, Index lanes) {
  const Index depth = kUsualDepth * (plan.points() <= 25 ? 2 : 1);
  const Index usual = std::max<Index>(1, depth / (plan.segments() * lanes));
  const Index vectors = ceil_div(problem.in_channels, lanes);
  return std::min(problem.in_channels, (vectors % usual == 0 ? usual : even_part(vectors, usual + usual / 2)) * lanes);
}

// A row's taps must be consecutive floats when staged, and its results too.
bool fits_rows(const TransformPlan& plan, const Lowered& problem) {
  const Axis& width = problem.axes[2];
  return plan.axes[2].transform.kind == Bilinear::Kind::kNone && width.tap_step == 1 && width.output_step == 1 &&
         plan.chunk_channels == problem.in_channels && staged_pitch(problem.in_channels) == problem.in_channels;
}

// Tells apart the blocks that `shape_blocks` makes.
struct BlockShape {
  std::array<Index, 3> lattices = {};
  std::array<Index, 3> tiles = {};
  Index samples = 0;

  bool operator==(const BlockShape&) const = default;
};

BlockShape shape_of(const TransformPlan& plan) {
  const auto& [z, y, x] = plan.axes;
  return {.lattices = {z.block_lattices, y.block_lattices, x.block_lattices},
          .tiles = {z.block_tiles, y.block_tiles, x.block_tiles},
          .samples = plan.partition.block_samples};
}

std::optional<TransformPlan> with_best_blocks(TransformPlan plan, const TransformCost& cost, const Lowered& problem,
                                              const Target& target) {
  const Panels panels(problem.out_channels, *target.kernels);
  const Index tile_pixels = target.kernels->tile_pixels[panels.vectors - 1];
  std::optional<TransformPlan> best;
  BlockShape last_shape;
  for (const Index register_tiles : {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64}) {
    if (register_tiles > 32 && !plan.in_rows) break;
    shape_blocks(plan, problem, register_tiles * tile_pixels);
    const BlockShape shape = shape_of(plan);
    if (std::exchange(last_shape, shape) == shape) continue;
    plan.partition.share_out(problem.batch, panels.count(), target.threads);
    for (const bool in_blocks : {false, true}) {
      plan.transforms_in_blocks = in_blocks;
      const std::optional<double> cycles = cost.cycles(plan);
      if (!cycles) continue;
      plan.partition.cycles = *cycles;
      plan.seconds = plan.partition.seconds(problem.batch, target.threads);
      if (!best || plan.seconds < best->seconds) best = plan;
    }
    if (plan.partition.blocks == 1 && plan.partition.block_samples == problem.batch) break;
  }
  return best;
}

// A transform for each axis.
struct Combination {
  std::array<const TileAxis*, 3> axes;
  double rank = 0;
  Index number = 0;

  // Without its blocks.
  [[nodiscard]] TransformPlan plan(const Lowered& problem, const Target& target) const {
    TransformPlan plan{.axes = {*axes[0], *axes[1], *axes[2]}, .partition = {}};
    plan.chunk_channels = chunk_channels(plan, problem, target.lanes());
    plan.in_rows = fits_rows(plan, problem);
    return plan;
  }
};

// Those with the least arithmetic, least first: without a Fourier transform, and with one.
std::array<std::vector<Combination>, 2> shortlists(const std::array<std::vector<TileAxis>, 3>& choices,
                                                   const Lowered& problem, const Target& target, double most_growth) {
  std::array<std::vector<Combination>, 2> families;
  Index number = 0;
  for (const TileAxis& z : choices[0]) {
    for (const TileAxis& y : choices[1]) {
      for (const TileAxis& x : choices[2]) {
        if (z.error_growth * y.error_growth * x.error_growth > most_growth) continue;
        Combination combination{.axes = {&z, &y, &x}, .number = number++};
        const TransformPlan plan = combination.plan(problem, target);
        if (plan.points() == 1 || plan.points() > kMostPoints) continue;
        combination.rank = TransformCost(problem, target, plan).arithmetic_cycles();
        families[plan.has_fourier() ? 1 : 0].push_back(combination);
      }
    }
  }
  for (std::vector<Combination>& family : families) {
    std::ranges::sort(family, {}, [](const Combination& one) { return std::pair(one.rank, one.number); });
    family.resize(std::min(family.size(), kShortlist));
  }
  return families;
}

}  // namespace

Index TransformPlan::points() const {
  return axes[0].transform.points() * axes[1].transform.points() * axes[2].transform.points();
}

Index TransformPlan::block_tiles() const {
  Index tiles = 1;
  for (const TileAxis& axis : axes) tiles *= axis.block_lattices * axis.block_tiles;
  return tiles;
}

Index TransformPlan::product_tiles(const Panels& panels, const Kernels& kernels) const {
  if (!in_rows) return partition.block_samples * block_tiles();
  const Index height = kernels.tile_pixels[panels.vectors - 1];
  const Index fit = kNearProductFloats / (points() * height * panels.width());
  return std::min(axes[2].block_tiles, height * (fit < 2 ? kFarRegisterTiles : fit));
}

bool TransformPlan::has_fourier() const {
  return std::ranges::any_of(axes,
                             [](const TileAxis& axis) { return axis.transform.kind == Bilinear::Kind::kFourier; });
}

std::string TransformPlan::name(int rank) const {
  std::string text = has_fourier() ? "fft/" : "winograd/";
  for (int index = 3 - rank; index < 3; ++index) text += axes[index].transform.name();
  return text;
}

std::vector<Index> segment_starts(const Axis& axis, const Bilinear& transform) {
  std::vector<Index> starts;
  const Index taps = axis.max_taps();
  for (Index residue = 0; residue < std::min(axis.input_step, taps); ++residue) {
    for (Index tap = residue; tap < taps; tap += transform.taps * axis.input_step) starts.push_back(tap);
  }
  if (transform.kind == Bilinear::Kind::kNone) std::ranges::sort(starts);
  return starts;
}

std::string transform_refusal(const Lowered& problem) {
  bool overlaps = false;
  for (const Axis& axis : problem.axes) {
    if (std::ssize(axis.phases) < axis.output_step) return "some phases have no tap";
    const auto ends_apart = [&, end = axis.max_offset()](const Phase& phase) {
      return phase.first_offset + (phase.taps - 1) * axis.tap_step != end;
    };
    if (std::ranges::any_of(axis.phases, ends_apart) || (axis.tap_step > 1 && axis.input_step * axis.output_step > 1)) {
      return "an axis is both strided and dilated";
    }
    if (axis.input_step > 4 * axis.max_taps()) return "the stride is far larger than the kernel";
    overlaps |= axis.max_taps() > axis.input_step;
  }
  if (!overlaps) return "neighbouring outputs share no input";
  if (problem.residues() > kMostPhases) return "there are more than " + std::to_string(kMostPhases) + " phases";
  return {};
}

std::vector<TransformPlan> transform_plans(const Lowered& problem, const std::vector<Pass>& passes,
                                           const Target& target, std::optional<double> to_beat) {
  const std::array choices = {axis_choices(problem.axes[0]), axis_choices(problem.axes[1]),
                              axis_choices(problem.axes[2])};
  std::vector<TransformPlan> all;
  for (const std::vector<Combination>& family :
       shortlists(choices, problem, target, error_limit(problem, passes, *target.kernels))) {
    const std::size_t first = all.size();
    for (const Combination& combination : family) {
      const TransformPlan plan = combination.plan(problem, target);
      const TransformCost cost(problem, target, plan);
      if (to_beat && least_seconds(cost.least_cycles(plan), target.threads) >= *to_beat) continue;
      const std::optional<TransformPlan> best = with_best_blocks(plan, cost, problem, target);
      if (!best || (to_beat && best->seconds >= *to_beat)) continue;
      if (to_beat) {
        to_beat = best->seconds;
        all.clear();
      }
      all.push_back(*best);
    }
    if (to_beat) continue;
    std::ranges::stable_sort(std::span(all).subspan(first), {}, &TransformPlan::seconds);
    all.resize(std::min(all.size(), first + kOffered));
  }
  return all;
}

}  // namespace convfuse::cpu

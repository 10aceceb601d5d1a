#include "cpu/transform_plan.h"

#include <algorithm>
#include <cmath>

#include "cpu/tune.h"

namespace convfuse::cpu {
namespace {

constexpr Index kMostPhases = 64;
constexpr Index kMostPoints = 600;
constexpr double kMostBlockBytes = 12 << 20;
constexpr Index kUsualDepth = 64;  // of one product, whose rounding error grows with it

double real(Index value) { return static_cast<double>(value); }

Index count_phases(const Lowered& problem) {
  return problem.axes[0].output_step * problem.axes[1].output_step * problem.axes[2].output_step;
}

// A growth of 35 leaves the worst of a billion elements near half the error that the library promises. Steps that can
// shrink the result far below the convolution's values get more margin.
double error_limit(const Epilogue& epilogue) {
  const auto shrinks = [](const Pointwise& step) {
    return step.op == Op::kMinimum || step.op == Op::kMaximum || step.op == Op::kTanh || step.op == Op::kSigmoid ||
           step.op == Op::kHardsigmoid;
  };
  return std::ranges::any_of(epilogue.before, shrinks) || std::ranges::any_of(epilogue.after, shrinks) ? 13 : 35;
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

class CostModel {
 public:
  CostModel(const Lowered& problem, const Target& target, const TransformPlan& plan)
      : problem_(problem), target_(target), panels_(problem.out_channels, *target.kernels) {
    const double points = real(plan.points());
    const double phases = real(count_phases(problem));
    const double out_vectors = real(ceil_div(problem.out_channels, target.lanes()));
    depth_ = real(problem.in_channels * plan.segments());
    in_vectors_ = real(ceil_div(problem.in_channels, target.lanes()));
    tiles_ = real(problem.batch * problem.groups);
    for (const TileAxis& axis : plan.axes) tiles_ *= real(axis.lattices * axis.tiles);
    weight_vectors_ = points * phases * depth_ * out_vectors;
    const double chunks = std::ceil(depth_ / kUsualDepth);
    multiply_ =
        points * phases * out_vectors * (depth_ * kMultiplyCycles * (panels_.vectors == 1 ? 1.3 : 1.05) + 1.5 * chunks);
    input_ = real(plan.segments()) *
             (in_vectors_ * sweep_cycles(plan, &Bilinear::inputs, &Bilinear::points, &Bilinear::input_cycles) + 40);
    result_ =
        phases * (out_vectors * sweep_cycles(plan, &Bilinear::points, &Bilinear::results, &Bilinear::result_cycles) +
                  40 * real(panels_.count()));
    weights_ = real(problem.in_channels) * out_vectors *
               (real(problem.kernel_volume()) * 4 +
                phases * real(plan.segments()) *
                    sweep_cycles(plan, &Bilinear::taps, &Bilinear::points, &Bilinear::weight_cycles));
    finish_ = real(problem.batch * problem.groups) * real(problem.output_pixels()) * out_vectors *
              (problem.output.channel == 1 ? 2 : 4);
  }

  // Whatever the blocks.
  [[nodiscard]] double least_cycles() const {
    return tiles_ * (multiply_ + input_ + result_) + weights_ * real(problem_.groups);
  }

  // Sets the plan's parts and cost, given its blocks. Returns false if they need too much memory.
  bool complete(TransformPlan& plan) const {
    Partition& partition = plan.partition;
    const Index all_blocks = partition.all_blocks(problem_.batch);
    const double blocks = real(all_blocks);
    const Index threads = target_.threads;
    partition.share_out(problem_.batch, panels_.count(), threads);
    const double block_tiles = real(partition.block_samples * plan.block_tiles());
    const double points = real(plan.points());
    const double input_bytes = points * depth_ * block_tiles * kFloat;
    const double product_bytes = points * block_tiles * real(panels_.width()) * kFloat;
    const double weight_bytes = weight_vectors_ * real(target_.lanes()) * kFloat;
    if (input_bytes + product_bytes > kMostBlockBytes) return false;
    if (!plan.transforms_in_blocks && weight_bytes * real(problem_.groups) > real(3 * target_.shared_cache))
      return false;

    double staged = real(partition.block_samples);
    double rows = 0;
    for (int index = 0; index < 3; ++index) {
      const Axis& axis = problem_.axes[index];
      const TileAxis& tiles = plan.axes[index];
      rows = staged;
      staged *= real(((tiles.block_tiles * tiles.transform.results() - 1) * axis.input_step + axis.max_taps()) *
                     tiles.block_lattices);
    }
    const double chunks = real(ceil_div(problem_.in_channels, plan.chunk_channels));
    const double repeats = real(std::min(partition.parts, threads));  // each worker on a block transforms its inputs
    const double staging = staged * in_vectors_ * 2.5 + rows * (chunks * 40 + in_vectors_ * 10);

    // What does not fit the core's cache comes from the shared one, mostly behind the products.
    const double cache = real(target_.core_cache);
    const double chunk_bytes =
        plan.transforms_in_blocks ? points * real(plan.chunk_channels * plan.segments() * panels_.width()) * kFloat : 0;
    const auto missing = [&](double bytes) { return std::clamp(2 * bytes / cache - 1, 0.0, 1.0); };
    const double passes = real(panels_.count() * count_phases(problem_));
    const double vector_bytes = real(target_.lanes()) * kFloat;
    double traffic = missing(input_bytes + product_bytes + chunk_bytes) * input_bytes * (2 + passes * 0.35);
    traffic += missing(product_bytes + chunk_bytes) * (product_bytes * (chunks + 1) + chunk_bytes * chunks) * passes;
    double weights = weights_ * blocks;
    if (!plan.transforms_in_blocks) {
      const double far = std::clamp(weight_bytes / real(target_.shared_cache) - 0.5, 0.0, 1.0);
      traffic += weight_bytes * (missing(weight_bytes + input_bytes) * 0.6 + far * 3);
      weights = target_.prepacked ? 0 : real(problem_.groups) * (weights_ + weight_bytes / kMemoryBytesPerCycle);
    }
    const double tile_pixels = real(target_.kernels->tile_pixels[panels_.vectors - 1]);
    const double mean_tiles = tiles_ / blocks;
    const double register_tiles = std::ceil(mean_tiles / tile_pixels);
    const double slowness = std::max(1.0, 9 * register_tiles / (mean_tiles * real(panels_.vectors)));
    const double overhead = points * passes * chunks * (register_tiles * 12 + 15) + 1500;
    partition.cycles = tiles_ * (multiply_ * slowness + input_ * repeats + result_) + finish_ + weights +
                       blocks * (staging * repeats + traffic / vector_bytes + overhead);
    plan.seconds = partition.seconds(problem_.batch, threads);
    return true;
  }

 private:
  const Lowered& problem_;
  const Target& target_;
  Panels panels_;
  double tiles_ = 0;
  double depth_ = 0;
  double in_vectors_ = 0;
  double weight_vectors_ = 0;
  // Cycles for one tile.
  double multiply_ = 0;
  double input_ = 0;
  double result_ = 0;
  // Cycles for one group's weights, and for all outputs.
  double weights_ = 0;
  double finish_ = 0;
};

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
  }
  const TileAxis& width = plan.axes[2];
  const bool whole_lattice = width.block_lattices == problem.axes[2].tap_step;
  plan.partition.long_rows =
      width.block_lattices *
          (whole_lattice ? width.block_tiles * width.transform.results() * problem.axes[2].output_step : 1) >=
      4 * kLineFloats;
  if (plan.partition.blocks == 1) plan.partition.block_samples = even_part(problem.batch, tiles);
}

std::optional<TransformPlan> with_best_blocks(TransformPlan plan, const Lowered& problem, const Target& target) {
  const Index lanes = target.lanes();
  const Index depth = tune("DEPTH", kUsualDepth) * (plan.points() <= 25 ? 2 : 1);
  const Index vectors = std::max<Index>(1, (depth + depth / 2) / (plan.segments() * lanes));
  plan.chunk_channels = std::min(problem.in_channels, even_part(ceil_div(problem.in_channels, lanes), vectors) * lanes);
  if (problem.in_channels % (depth / plan.segments() / lanes * lanes + (depth < plan.segments() * lanes ? lanes : 0)) ==
          0 &&
      plan.chunk_channels < problem.in_channels) {
    plan.chunk_channels = std::max(lanes, depth / plan.segments() / lanes * lanes);
  }
  const CostModel model(problem, target, plan);
  const Index tile_pixels = target.kernels->tile_pixels[Panels(problem.out_channels, *target.kernels).vectors - 1];
  std::optional<TransformPlan> best;
  for (const Index register_tiles : {1, 2, 3, 4, 6, 8, 12, 16, 24, 32}) {
    if (tune("RT", register_tiles) != register_tiles) continue;
    shape_blocks(plan, problem, register_tiles * tile_pixels);
    for (const bool in_blocks : {false, true}) {
      if (tune("INB", in_blocks) != in_blocks) continue;
      plan.transforms_in_blocks = in_blocks;
      if (model.complete(plan) && (!best || plan.seconds < best->seconds)) best = plan;
    }
  }
  return best;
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

bool TransformPlan::has_fourier() const {
  return std::ranges::any_of(axes,
                             [](const TileAxis& axis) { return axis.transform.kind == Bilinear::Kind::kFourier; });
}

std::string TransformPlan::name(int rank) const {
  std::string text = has_fourier() ? "fft/" : "winograd/";
  for (int index = 3 - rank; index < 3; ++index) text += axes[index].transform.name();
  if (tune("VERBOSE", 0))
    text += "/t" + std::to_string(block_tiles() * partition.block_samples) + (transforms_in_blocks ? "i" : "s") + "c" +
            std::to_string(chunk_channels) + "p" + std::to_string(partition.parts);
  return text;
}

std::vector<Index> segment_starts(const Axis& axis, const Bilinear& transform) {
  std::vector<Index> starts;
  const Index taps = axis.max_taps();
  for (Index residue = 0; residue < std::min(axis.input_step, taps); ++residue) {
    for (Index tap = residue; tap < taps; tap += transform.taps * axis.input_step) starts.push_back(tap);
  }
  return starts;
}

std::string transform_refusal(const Lowered& problem) {
  bool overlaps = false;
  for (const Axis& axis : problem.axes) {
    if (std::ssize(axis.phases) < axis.output_step) return "some phases have no tap";
    const auto ends_apart = [&](const Phase& phase) {
      return phase.first_offset + (phase.taps - 1) * axis.tap_step != axis.max_offset();
    };
    if (std::ranges::any_of(axis.phases, ends_apart) || (axis.tap_step > 1 && axis.input_step * axis.output_step > 1)) {
      return "an axis is both strided and dilated";
    }
    if (axis.input_step > 4 * axis.max_taps()) return "the stride is far larger than the kernel";
    overlaps |= axis.max_taps() > axis.input_step;
  }
  if (!overlaps) return "neighbouring outputs share no input";
  if (count_phases(problem) > kMostPhases) return "there are more than " + std::to_string(kMostPhases) + " phases";
  return {};
}

std::vector<TransformPlan> transform_plans(const Lowered& problem, const Epilogue& epilogue, const Target& target) {
  const std::array choices = {axis_choices(problem.axes[0]), axis_choices(problem.axes[1]),
                              axis_choices(problem.axes[2])};
  const double limit = error_limit(epilogue);
  std::array<std::vector<TransformPlan>, 2> families;
  for (const TileAxis& z : choices[0]) {
    for (const TileAxis& y : choices[1]) {
      for (const TileAxis& x : choices[2]) {
        TransformPlan plan{.axes = {z, y, x}, .partition = {}};
        if (plan.points() == 1 || plan.points() > kMostPoints) continue;
        if (z.error_growth * y.error_growth * x.error_growth > limit) continue;
        plan.seconds = CostModel(problem, target, plan).least_cycles();
        families[plan.has_fourier() ? 1 : 0].push_back(plan);
      }
    }
  }
  const auto keep_best = [](std::vector<TransformPlan>& plans, std::size_t count) {
    std::ranges::stable_sort(plans, {}, &TransformPlan::seconds);
    plans.resize(std::min(plans.size(), count));
  };
  std::vector<TransformPlan> all;
  for (std::vector<TransformPlan>& family : families) {
    keep_best(family, 16);
    std::vector<TransformPlan> blocked;
    for (const TransformPlan& plan : family) {
      if (const auto best = with_best_blocks(plan, problem, target)) blocked.push_back(*best);
    }
    keep_best(blocked, tune("KEEP", 4));
    all.insert(all.end(), blocked.begin(), blocked.end());
  }
  return all;
}

}  // namespace convfuse::cpu

#include "cpu/transform/products.h"

#include <algorithm>
#include <utility>

namespace convfuse::cpu {
namespace {

// Where the segments of the first so many axes begin among a tile's staged inputs.
std::vector<Index> segment_offsets(const Tiling& tiling, int axes) {
  std::vector<Index> offsets = {0};
  for (int index = 0; index < axes; ++index) {
    const std::vector<Index> starts = segment_starts(tiling.problem.axes[index], tiling.plan.axes[index].transform);
    for (const Index outer : std::exchange(offsets, {})) {
      for (const Index start : starts) offsets.push_back(outer + start * tiling.tap_steps[index]);
    }
  }
  return offsets;
}

// Consecutive points whose weights are zero in some phase, or are not.
struct PointRun {
  Index first = 0;
  Index count = 0;
  bool zero = false;
};

std::vector<PointRun> point_runs(const TransformPlan& plan, const TilePhase& phase) {
  const Triple strides = point_strides(plan, 1);
  std::vector<PointRun> runs;
  for (Index point = 0; point < plan.points(); ++point) {
    bool zero = false;
    for (int index = 0; index < 3; ++index) {
      const TileAxis& axis = plan.axes[index];
      zero |= phase.skipped[index] > 0 && point / strides[index] % axis.transform.points() == axis.zero_point();
    }
    if (runs.empty() || runs.back().zero != zero) runs.push_back({.first = point, .zero = zero});
    ++runs.back().count;
  }
  return runs;
}

// What both orders of work share.
class Transforms : public TileProducts {
 public:
  [[nodiscard]] Index multiplied_points() const final { return multiplied_points_; }

 protected:
  // Products wait for their transform in groups of at most `tiles`.
  Transforms(const Tiling& tiling, const Kernels& kernels, Index tiles, BufferMap& scratch)
      : tiling_(tiling),
        plan_(tiling.plan),
        kernels_(kernels),
        panels_(tiling.problem.out_channels, kernels),
        product_point_(odd_lines(tiles * panels_.width())),
        buffer_(scratch.reserve<float>(TileTransform::buffer_floats(plan_, kernels.lanes))),
        products_(scratch.reserve<float>(plan_.points() * product_point_)) {
    for (Index vectors = 1; vectors <= panels_.vectors; ++vectors) tile_results_[vectors - 1] = of_results(vectors);
    for (const TilePhase& phase : tiling.phases) {
      for (const PointRun& run : runs_.emplace_back(point_runs(plan_, phase)))
        multiplied_points_ += run.zero ? 0 : run.count;
    }
  }

  // Its points are `pitch` apart.
  [[nodiscard]] TileTransform of_inputs(Index vectors, Index pitch) const {
    const auto line = [&](const Bilinear& transform) {
      return TileTransform::Line{transform.kernels(kernels_).input, transform.inputs, transform.points()};
    };
    return {lines(line), tiling_.input_steps, point_strides(plan_, pitch), vectors, kernels_.lanes};
  }

  [[nodiscard]] TileTransform of_results(Index vectors) const {
    const auto line = [&](const Bilinear& transform) {
      return TileTransform::Line{transform.kernels(kernels_).result, transform.points(), transform.results()};
    };
    Triple steps = tiling_.result_steps;
    for (Index& step : steps) step *= panels_.width();
    return {lines(line), point_strides(plan_, product_point_), steps, vectors, kernels_.lanes};
  }

  // The job lacks only its points and its output. Returns that.
  const float* multiply_points(const PointProduct& job, Index phase, std::byte* scratch) const {
    PointProduct some = job;
    some.output_point = product_point_;
    for (const PointRun& run : runs_[phase]) {
      some.input = job.input + run.first * job.input_point;
      some.weights = job.weights + run.first * job.weight_point;
      some.output = products_.in(scratch) + run.first * product_point_;
      some.points = run.count;
      if (!run.zero) {
        kernels_.multiply_points(some);
      } else if (!job.accumulate) {
        std::fill_n(some.output, run.count * product_point_, 0.0F);
      }
    }
    return products_.in(scratch);
  }

  // Takes the products of tiles of one sample, which begin at `products`, one by one.
  void transform_results(std::span<const TilePlace> tiles, const float* products, Index vectors, float* results,
                         std::byte* scratch) const {
    for (const TilePlace& tile : tiles) {
      tile_results_[vectors - 1].apply(products, results + tile.result * panels_.width(), vectors, buffer_.in(scratch));
      products += vectors * kernels_.lanes;
    }
  }

  const Tiling& tiling_;
  const TransformPlan& plan_;
  const Kernels& kernels_;
  const Panels panels_;
  const Index product_point_;
  const Slot<float> buffer_;

 private:
  template <typename Line>
  [[nodiscard]] std::array<TileTransform::Line, 3> lines(Line line) const {
    std::array<TileTransform::Line, 3> all;
    for (int index = 0; index < 3; ++index) {
      const Bilinear& transform = plan_.axes[index].transform;
      if (transform.kind != Bilinear::Kind::kNone) all[index] = line(transform);
    }
    return all;
  }

  const Slot<float> products_;                                // [point][tile][panel]
  std::array<TileTransform, kMaxPanelVectors> tile_results_;  // by vectors less one
  std::vector<std::vector<PointRun>> runs_;                   // by phase
  Index multiplied_points_ = 0;
};

// Channels are in the lanes. Transformed inputs are [chunk][point][tile][segment][channel].
class SingleTiles final : public Transforms {
 public:
  SingleTiles(const Tiling& tiling, const Target& target, Index tiles, BufferMap& scratch)
      : Transforms(tiling, *target.kernels, tiles, scratch), segment_offsets_(segment_offsets(tiling, 3)) {
    const Index lanes = kernels_.lanes;
    // A segment's last vector may spill over the next segment, which is written after it, but not over the next tile.
    tile_pitch_ =
        round_up((plan_.segments() - 1) * plan_.chunk_channels + round_up(plan_.chunk_channels, lanes), lanes);
    input_point_ = odd_lines(tiles * tile_pitch_);
    const Index strips = ceil_div(tiling.stager.floats() * kFloat, target.core_cache / 8);
    strip_ = round_up(ceil_div(tiling.stager.pixels()[2], strips), lanes);
    input_transform_ = of_inputs(ceil_div(plan_.chunk_channels, lanes), input_point_);
    inputs_ = scratch.reserve<float>(tiling.chunks() * plan_.points() * input_point_ + 8 * tile_pitch_);
  }

  [[nodiscard]] Index strip() const override { return strip_; }

  void transform_inputs(const Work& work, const StagedPart& part, Share columns) const override {
    const Index channels = tiling_.chunk(part.chunk).count;
    const Index vectors = ceil_div(channels, kernels_.lanes);
    float* to = inputs(part.chunk, work.scratch) + part.sample * std::ssize(work.geometry.tiles) * tile_pitch_;
    for (const TilePlace& tile : work.geometry.tiles) {
      float* segment = std::exchange(to, to + tile_pitch_);
      if (tile.element[2] < columns.first || tile.element[2] >= columns.first + columns.count) continue;
      for (const Index offset : segment_offsets_) {
        input_transform_.apply(part.data + tile.input + offset, segment, vectors, buffer_.in(work.scratch));
        segment += channels;
      }
    }
  }

  void multiply(const Work& work, PointProduct job, Index phase, Index chunk, float* results) const override {
    const Index tiles = std::ssize(work.geometry.tiles);
    job.input = inputs(chunk, work.scratch);
    job.input_point = input_point_;
    job.input_tile = tile_pitch_;
    job.tiles = work.samples * tiles;
    job.depth = plan_.segments() * tiling_.chunk(chunk).count;
    job.accumulate = chunk > 0;
    const float* products = multiply_points(job, phase, work.scratch);
    for (Index sample = 0; sample < work.samples && chunk + 1 == tiling_.chunks(); ++sample) {
      transform_results(work.geometry.tiles, products + sample * tiles * job.vectors * kernels_.lanes, job.vectors,
                        results + sample * tiling_.result_pixels * panels_.width(), work.scratch);
    }
  }

 private:
  [[nodiscard]] float* inputs(Index chunk, std::byte* scratch) const {
    return inputs_.in(scratch) + chunk * plan_.points() * input_point_;
  }

  std::vector<Index> segment_offsets_;
  Index tile_pitch_;
  Index input_point_;
  Index strip_;
  TileTransform input_transform_;
  Slot<float> inputs_;
};

// The width has no transform, so a row of tiles is transformed as one long element. That fills the lanes however few
// the channels are, and the taps along the width share what is transformed: they are consecutive terms of a product.
// Transformed inputs are [sample][row][point][segment of the other axes][column][channel].
class RowsOfTiles final : public Transforms {
 public:
  RowsOfTiles(const Tiling& tiling, const Kernels& kernels, Index span, BufferMap& scratch)
      : Transforms(tiling, kernels, span, scratch),
        segment_offsets_(segment_offsets(tiling, 2)),
        span_(span),
        run_(round_up(tiling.stager.pixels()[2] * plan_.chunk_channels, kernels.lanes)),
        input_point_(odd_lines(std::ssize(segment_offsets_) * run_)),
        row_pitch_(plan_.points() * input_point_),
        sample_pitch_(plan_.block_tiles() / plan_.axes[2].block_tiles * row_pitch_),
        input_transform_(of_inputs(run_ / kernels.lanes, input_point_)),
        span_results_(of_results(span * panels_.vectors)),
        inputs_(scratch.reserve<float>(plan_.partition.block_samples * sample_pitch_)) {}

  [[nodiscard]] Index strip() const override { return round_up(tiling_.stager.pixels()[2], kernels_.lanes); }

  void transform_inputs(const Work& work, const StagedPart& part, Share /*columns*/) const override {
    for_each_row(work, part.sample, [&](std::span<const TilePlace> row, float* to) {
      for (const Index offset : segment_offsets_) {
        input_transform_.apply(part.data + row.front().input + offset, std::exchange(to, to + run_),
                               run_ / kernels_.lanes, buffer_.in(work.scratch));
      }
    });
  }

  void multiply(const Work& work, PointProduct job, Index phase, Index /*chunk*/, float* results) const override {
    job.input_point = input_point_;
    job.input_tile = tiling_.input_steps[2];
    job.input_run = run_;
    job.runs = std::ssize(segment_offsets_);
    job.depth = plan_.axes[2].segments * plan_.chunk_channels;
    for (Index sample = 0; sample < work.samples; ++sample, results += tiling_.result_pixels * panels_.width()) {
      for_each_row(work, sample, [&](std::span<const TilePlace> row, const float* inputs) {
        for (Index first = 0; first < std::ssize(row); first += span_) {
          job.input = inputs + first * job.input_tile;
          job.tiles = std::min(span_, std::ssize(row) - first);
          const float* products = multiply_points(job, phase, work.scratch);
          if (job.vectors == panels_.vectors) {
            span_results_.apply(products, results + row[first].result * panels_.width(), job.tiles * job.vectors,
                                buffer_.in(work.scratch));
          } else {
            transform_results(row.subspan(first, job.tiles), products, job.vectors, results, work.scratch);
          }
        }
      });
    }
  }

 private:
  // Calls `body(tiles, their transformed inputs)`.
  template <typename Body>
  void for_each_row(const Work& work, Index sample, Body body) const {
    const Index width = work.geometry.extents[2].tiles;
    float* inputs = inputs_.in(work.scratch) + sample * sample_pitch_;
    for (Index first = 0; first < std::ssize(work.geometry.tiles); first += width, inputs += row_pitch_)
      body(work.geometry.tiles.subspan(first, width), inputs);
  }

  std::vector<Index> segment_offsets_;
  Index span_;  // the tiles of a row that are multiplied at a time
  Index run_;
  Index input_point_;
  Index row_pitch_;
  Index sample_pitch_;
  TileTransform input_transform_;
  TileTransform span_results_;
  Slot<float> inputs_;
};

}  // namespace

std::unique_ptr<const TileProducts> TileProducts::make(const Tiling& tiling, const Target& target, BufferMap& scratch) {
  const TransformPlan& plan = tiling.plan;
  const Index tiles = plan.product_tiles(Panels(tiling.problem.out_channels, *target.kernels), *target.kernels);
  if (plan.in_rows) return std::make_unique<RowsOfTiles>(tiling, *target.kernels, tiles, scratch);
  return std::make_unique<SingleTiles>(tiling, target, tiles, scratch);
}

}  // namespace convfuse::cpu

#include "cpu/weight_gradient/feed.h"

#include <algorithm>

#include "cpu/weight_gradient/rates.h"

namespace convfuse::cpu::gradient {
namespace {

constexpr Index kStripPixels = 32;  // beyond those of its first tile
constexpr Index kWidestStrip = 400;

bool has_whole_vectors(const Factor& factor, const Machine& machine) {
  return factor.channel_step == 1 && factor.channels % machine.lanes() == 0;
}

}  // namespace

Feed::Feed(const Correlation& problem, const Tiles& tiles, Role role, const Machine& machine, Index channels,
           const PointLayout& points, BufferMap& scratch)
    : kernels_(machine.kernels), tiles_(tiles), points_(points), pieces_(1) {
  const bool plain = role == Role::kPlain;
  const Factor& factor = plain ? problem.plain : problem.shifted;
  if (!plain) {
    stride_ = problem.stride;
    padding_ = problem.padding;
    row_pieces_ = tiles.axes[3].pieces();
    pieces_.resize(volume(tiles.pieces()));
    for (Index piece = 0; piece < std::ssize(pieces_); ++piece) {
      const PerAxis index = index_of(piece, tiles.pieces());
      for (int axis = 0; axis < kAxes; ++axis)
        pieces_[piece][axis] = tiles.axes[axis].tap(index[axis], 0) * problem.dilation[axis];
    }
  }
  tile_.count = plain ? tiles.positions() : tiles.inputs();
  for (int axis = 0; axis < kAxes; ++axis) {
    if (tile_.count[axis] > 1) tile_.step[axis] = tiles.axes[axis].lattices * stride_[axis];
  }
  span_ = pieces_.back()[3] + (tile_.count[3] - 1) * tile_.step[3] + 1;
  in_place_ = has_whole_vectors(factor, machine);
  if (factor.channel_step != 1 && span_ + kStripPixels <= kWidestStrip) strip_width_ = span_ + kStripPixels;

  PerAxis sizes = tile_.count;
  if (strip_width_ > 0) sizes[3] = strip_width_;
  layout_ = Staged::by_pixel(sizes, channels, machine.lanes());
  staged_ = scratch.reserve<float>(layout_.floats);

  std::array<TileTransform::Line, 3> lines;
  Triple factor_steps = {};
  Triple staged_steps = {};
  for (int axis = 1; axis < kAxes; ++axis) {
    factor_steps[axis - 1] = tile_.step[axis] * factor.steps[axis];
    staged_steps[axis - 1] = layout_.steps[axis] * (axis == 3 && strip_width_ > 0 ? tile_.step[axis] : 1);
    const Bilinear& transform = tiles.axes[axis].transform;
    if (transform.kind == Bilinear::Kind::kNone) continue;
    const TransformKernels kernels = transform.kernels(*machine.kernels);
    const bool fourier = transform.kind == Bilinear::Kind::kFourier;
    const SweepKernel filter = fourier ? machine.loops->fourier_filter(transform.inputs) : kernels.weights;
    lines[axis - 1] = {plain ? filter : kernels.input, tile_.count[axis], transform.points()};
  }
  const Triple to = row_major(tiles.points(), points.point_step);
  const Index vectors = ceil_div(channels, machine.lanes());
  from_factor_ = TileTransform(lines, factor_steps, to, vectors, machine.lanes());
  from_staged_ = TileTransform(lines, staged_steps, to, vectors, machine.lanes());
}

double Feed::cycles(const Correlation& problem, const Tiles& tiles, Role role, const Machine& machine) {
  const Rates& rate = rates();
  const bool plain = role == Role::kPlain;
  const Factor& factor = plain ? problem.plain : problem.shifted;
  PerAxis sizes = plain ? tiles.positions() : tiles.inputs();
  const double elements = real(volume(sizes));
  double sweeps = 0;
  double inside = has_whole_vectors(factor, machine) ? 1 : 0;  // the share of the tiles that are read in place
  for (int axis = 1; axis < kAxes; ++axis) {
    const TileAxis& along = tiles.axes[axis];
    const bool ragged = along.tiles * along.transform.taps > problem.plain.sizes[axis];
    const Index edges = !plain && problem.padding[axis] > 0 ? 2 : ragged ? 1 : 0;
    inside *= std::max(0.0, 1 - real(edges * along.lattices) / real(along.tiles));
    if (along.transform.kind == Bilinear::Kind::kNone) continue;
    sizes[axis] = along.transform.points();
    sweeps += real(volume(sizes)) *
              (along.transform.kind == Bilinear::Kind::kFourier ? rate.fourier_sweep_cycles : rate.sweep_cycles);
  }
  const double piece = sweeps + (1 - inside) * elements * staging_cycles(factor, 1);
  const double fresh = real(volume(tiles.positions())) * (plain ? 1 : real(volume(problem.stride)));
  return fresh * rate.fetch_cycles + piece * (plain ? 1 : real(volume(tiles.pieces())));
}

// Calls `body(index of the first, count, tiles before)` for the tiles of each row.
template <typename Body>
void Feed::for_each_row(Share tiles, Body body) const {
  const PerAxis counts = tiles_.counts();
  for (Index done = 0; done < tiles.count;) {
    const PerAxis index = index_of(tiles.first + done, counts);
    const Index count = std::min(counts[3] - index[3], tiles.count - done);
    body(index, count, done);
    done += count;
  }
}

// All that some tiles of a row read for a row of pieces.
Box Feed::strip(const PerAxis& index, Index tiles, const PerAxis& piece) const {
  Box box = tile_;
  for (int axis = 0; axis < kAxes; ++axis) box.first[axis] = first_element(axis, index[axis]) + piece[axis];
  box.step[3] = 1;
  box.count[3] = first_element(3, index[3] + tiles - 1) - box.first[3] + span_;
  return box;
}

void Feed::transform(const Source& source, Share tiles, float* to, float* buffer, std::byte* scratch) const {
  const Factor& factor = source.factor;
  const Index vectors = ceil_div(source.channels, kernels_->lanes);
  float* staged = staged_.in(scratch);
  const auto one_by_one = [&](const PerAxis& index, Index count, Index done) {
    for (Index piece = 0; piece < std::ssize(pieces_); ++piece) {
      Box box = tile_;
      const auto place = [&](int axis, Index tile) {
        box.first[axis] = first_element(axis, tile) + pieces_[piece][axis];
        return box.first[axis] >= 0 && box.first[axis] + (box.count[axis] - 1) * box.step[axis] < factor.sizes[axis];
      };
      bool inside = in_place_;
      for (int axis = 0; axis < 3; ++axis) inside &= place(axis, index[axis]);
      for (Index i = 0; i < count; ++i) {
        float* target = to + (done + i) * points_.tile_step + piece * points_.piece_step;
        if (place(3, index[3] + i) && inside) {
          from_factor_.apply(source.data + dot(box.first, factor.steps), target, vectors, buffer);
        } else {
          stage(*kernels_, source, box, layout_, staged);
          from_staged_.apply(staged, target, vectors, buffer);
        }
      }
    }
  };
  const auto by_strips = [&](PerAxis index, Index count, Index done) {
    for (Index some = 0; count > 0; index[3] += some, done += some, count -= some) {
      const Index left = first_element(3, index[3]);
      for (some = 1; some < count && first_element(3, index[3] + some) - left + span_ <= strip_width_;) ++some;
      for (Index piece = 0; piece < std::ssize(pieces_); ++piece) {
        if (piece % row_pieces_ == 0) stage(*kernels_, source, strip(index, some, pieces_[piece]), layout_, staged);
        for (Index i = 0; i < some; ++i) {
          from_staged_.apply(staged + (first_element(3, index[3] + i) - left + pieces_[piece][3]) * layout_.steps[3],
                             to + (done + i) * points_.tile_step + piece * points_.piece_step, vectors, buffer);
        }
      }
    }
  };
  if (strip_width_ > 0) {
    for_each_row(tiles, by_strips);
  } else {
    for_each_row(tiles, one_by_one);
  }
}

void Feed::list_lines(const Source& source, Share tiles, Lines& lines) const {
  for_each_row(tiles, [&](const PerAxis& index, Index count, Index) {
    for (std::size_t piece = 0; piece < pieces_.size(); piece += row_pieces_)
      lines.add(source, strip(index, count, pieces_[piece]));
  });
}

}  // namespace convfuse::cpu::gradient

#include "cpu/transform/tiling.h"

#include <algorithm>

#include "cpu/driver/weights.h"

namespace convfuse::cpu {

Tiling::Tiling(const Lowered& lowered, const Target& target, const TransformPlan& chosen, BufferMap& scratch)
    : problem(lowered), plan(chosen) {
  std::array<Window, 3> windows;
  for (int index = 2; index >= 0; --index) {
    const Axis& axis = problem.axes[index];
    const TileAxis& tiles = plan.axes[index];
    const Bilinear& transform = tiles.transform;
    positions[index] = transform.results();
    reach[index] = (transform.inputs - 1) * axis.input_step + std::ranges::max(segment_starts(axis, transform)) + 1;
    const Index elements = (tiles.block_tiles - 1) * positions[index] * axis.input_step + reach[index];
    for (Index y = 0; y < elements; ++y) windows[index].add(y * axis.tap_step, tiles.block_lattices);
    min_offsets_[index] = axis.min_offset();
    result_pitches_[index] = result_pixels;
    result_steps[index] = axis.output_step * tiles.block_lattices * result_pixels;
    result_pixels = result_steps[index] * tiles.block_tiles * positions[index];
  }
  stager = Stager(problem, target, std::move(windows), staged_pitch(plan.chunk_channels), {true, true, true});
  for (int index = 0; index < 3; ++index) {
    tap_steps[index] = plan.axes[index].block_lattices * stager.pitches()[index];
    input_steps[index] = problem.axes[index].input_step * tap_steps[index];
  }
  list_phases();
  tiles_ = scratch.reserve<TilePlace>(plan.block_tiles());
  pieces_ = scratch.reserve<Piece>(result_pixels / (contiguous(2) ? result_pitches_[1] : plan.axes[2].block_lattices));
}

void Tiling::list_phases() {
  phases.resize(problem.residues());
  Index period = 1;
  for (int index = 2; index >= 0; --index) {
    const Axis& axis = problem.axes[index];
    const std::vector<Index> firsts = first_taps(axis);
    const Index most = axis.max_taps();
    for (Index number = 0; number < std::ssize(phases); ++number) {
      const Index residue = number / period % axis.output_step;
      TilePhase& phase = phases[number];
      phase.residue[index] = residue;
      phase.taps[index] = axis.phases[residue].taps;
      phase.first_tap[index] = firsts[residue];
      phase.skipped[index] = most - phase.taps[index];
      phase.result += residue * result_pitches_[index];
    }
    period *= axis.output_step;
  }
}

Extents Tiling::extents(const Block& block) const {
  Extents result;
  Index left = block.index;
  for (int index = 2; index >= 0; --index) {
    const Axis& axis = problem.axes[index];
    const TileAxis& tiles = plan.axes[index];
    const Index across = ceil_div(tiles.lattices, tiles.block_lattices);
    const Index number = left % tiles.blocks();
    left /= tiles.blocks();
    const Index lattice = number % across * tiles.block_lattices;
    const Index tile = number / across * tiles.block_tiles;
    result[index] = {axis.first_position() + lattice + tile * positions[index] * axis.tap_step,
                     std::min(tiles.block_lattices, tiles.lattices - lattice),
                     std::min(tiles.block_tiles, tiles.tiles - tile)};
  }
  return result;
}

Triple Tiling::origin(const Extents& extents) const {
  Triple result = {};
  for (int index = 0; index < 3; ++index) {
    result[index] = extents[index].position * problem.axes[index].input_step + min_offsets_[index];
  }
  return result;
}

void Tiling::stage(const Input& input, const Block& block, const Extents& extents, const StagedPart& part) const {
  stager.stage(input, block.channels(part.sample, problem.in_channels, chunk(part.chunk)), origin(extents), part.data);
}

TiledBlock Tiling::lay_out(const Block& block, std::byte* scratch) const {
  const Extents extent = extents(block);
  return {extent, list_tiles(extent, tiles_.in(scratch)), list_pieces(extent, pieces_.in(scratch))};
}

std::span<const TilePlace> Tiling::list_tiles(const Extents& extents, TilePlace* tiles) const {
  const auto along = [&](int index, const TilePlace& outer, auto body) {
    const Axis& axis = problem.axes[index];
    const Extent& extent = extents[index];
    const Index lattices = plan.axes[index].block_lattices;
    TilePlace place = outer;
    for (Index first = 0; first < extent.tiles * positions[index]; first += positions[index]) {
      for (Index a = 0; a < extent.lattices; ++a) {
        place.element[index] = first * lattices * axis.input_step + a;
        place.output[index] = (extent.position + a + first * axis.tap_step) * axis.output_step - axis.crop;
        place.input = outer.input + place.element[index] * stager.pitches()[index];
        place.result = outer.result + first * result_steps[index] + a * result_pitches_[index];
        body(place);
      }
    }
  };
  TilePlace* next = tiles;
  along(0, {}, [&](const TilePlace& plane) {
    along(1, plane, [&](const TilePlace& row) { along(2, row, [&](const TilePlace& tile) { *next++ = tile; }); });
  });
  return {tiles, next};
}

// Calls `body(place among the results, output, count)` for each run of outputs along an axis.
template <typename Body>
void Tiling::for_each_run(int index, const Extent& extent, Body body) const {
  const Axis& axis = problem.axes[index];
  const Index elements = extent.tiles * positions[index] * axis.output_step;
  const Index length = extent.lattices * (contiguous(index) ? elements : 1);
  for (Index y = 0; y < (contiguous(index) ? 1 : elements); ++y) {
    const Index output = extent.position * axis.output_step - axis.crop + y * axis.tap_step;
    const Index begin = std::max<Index>(-output, 0);
    const Index end = std::min(length, axis.output_size - output);
    if (begin < end) body(y * plan.axes[index].block_lattices + begin, output + begin, end - begin);
  }
}

std::span<const Piece> Tiling::list_pieces(const Extents& extents, Piece* pieces) const {
  Index count = 0;
  const auto along = [&](int index, auto body) {
    for_each_run(index, extents[index], [&](Index place, Index output, Index length) {
      for (Index i = 0; i < length; ++i) body((place + i) * result_pitches_[index], output + i);
    });
  };
  along(0, [&](Index plane, Index z) {
    along(1, [&](Index row, Index y) {
      const Index pixel = (z * problem.axes[1].output_size + y) * problem.axes[2].output_size;
      for_each_run(2, extents[2], [&](Index place, Index x, Index length) {
        append(pieces, count, {plane + row + place, pixel + x, length});
      });
    });
  });
  return {pieces, static_cast<std::size_t>(count)};
}

}  // namespace convfuse::cpu

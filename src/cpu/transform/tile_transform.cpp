#include "cpu/transform/tile_transform.h"

#include <utility>

namespace convfuse::cpu {
namespace {

constexpr Index kIntermediateFloats = 4096;

// Steps of an odd number of vectors keep the elements of a line out of each other's cache sets.
Triple intermediate_strides(const Triple& sizes, Index vectors, Index lanes) {
  const Index row = (sizes[2] * vectors | 1) * lanes;
  return {sizes[1] * row, row, vectors * lanes};
}

}  // namespace

Index TileTransform::buffer_floats(const TransformPlan& plan, Index lanes) {
  return 2 * (2 * std::max(kIntermediateFloats, plan.points() * lanes));
}

TileTransform::TileTransform(const std::array<Line, 3>& lines, const Triple& from, const Triple& to, Index vectors,
                             Index lanes)
    : lanes_(lanes), slice_(vectors) {
  Triple sizes = {};
  Index largest = 1;
  int last = 0;
  int sweeps = 0;
  for (int axis = 0; axis < 3; ++axis) {
    sizes[axis] = lines[axis].inputs;
    largest *= std::max(lines[axis].inputs, lines[axis].outputs);
    if (lines[axis].kernel != nullptr) {
      last = axis;
      ++sweeps;
    }
  }
  if (sweeps > 1) slice_ = even_part(vectors, kIntermediateFloats / (largest * lanes));
  half_ = 2 * largest * slice_ * lanes;

  Triple source = from;
  for (int axis = 0; axis <= last; ++axis) {
    const Line& line = lines[axis];
    if (line.kernel == nullptr) continue;
    sizes[axis] = line.outputs;
    const Triple target = axis == last ? to : intermediate_strides(sizes, slice_, lanes);
    const auto loop = [&](int other) {
      return Sweep::Loop{.count = sizes[other], .from = source[other], .to = target[other]};
    };
    Sweep::Loop outer = loop(axis == 0 ? 1 : 0);
    Sweep::Loop inner = loop(axis == 2 ? 1 : 2);
    if (inner.count == 1) std::swap(outer, inner);
    if (outer.from == inner.count * inner.from && outer.to == inner.count * inner.to)
      inner.count *= std::exchange(outer.count, 1);
    kernels_[count_] = line.kernel;
    sweeps_[count_++] = {.from_step = source[axis],
                         .to_step = target[axis],
                         .outer = outer,
                         .inner = inner,
                         .inputs = line.inputs,
                         .outputs = line.outputs,
                         .matrix = line.matrix,
                         .matrix_row = line.matrix_row};
    source = target;
  }
}

Triple point_strides(const TransformPlan& plan, Index pitch) {
  const Index row = plan.axes[2].transform.points() * pitch;
  return {plan.axes[1].transform.points() * row, row, pitch};
}

}  // namespace convfuse::cpu

#include "core/graph/derivative/sums.h"

#include <algorithm>
#include <span>
#include <utility>

namespace convfuse::graph {

Id scaled(Builder& builder, Id value, double factor) {
  return builder.map(Op::kMultiply, value, builder.constant(static_cast<float>(factor)));
}

Id expanded(Builder& builder, Id value, const Extents& shape) {
  Remap repeat;
  for (int axis = 0; axis < kAxes; ++axis) repeat.axes[axis].repeats = shape[axis] / builder.shape(value)[axis];
  return builder.remap(repeat, value, shape);
}

Id summed(Builder& builder, Id value, const Extents& from, const Extents& to) {
  const auto goes = [&](int axis) { return to[axis] == 1 && builder.shape(value)[axis] > 1; };
  double copies = 1;
  bool all_of_space = true;
  for (int axis = 0; axis < kAxes; ++axis) {
    const bool constant = builder.shape(value)[axis] == 1;
    if (to[axis] == 1 && constant) copies *= static_cast<double>(from[axis]);
    all_of_space &= axis < kDepth || constant || goes(axis);
  }
  if (all_of_space && (pixels(builder.shape(value)) > 1 || goes(kBatch))) {
    const Index channels = builder.shape(value)[kChannel];
    const bool across = goes(kChannel);
    value = builder.statistic({Fold::kSum, across ? channels : 1, goes(kBatch)}, value, across ? 1 : channels);
  }
  for (const int axis : {kChannel, kWidth, kWidth - 1, kDepth}) {
    if (goes(axis)) value = builder.reduce(Fold::kSum, value, axis);
  }
  if (goes(kBatch)) {
    Blend::Table all;
    for (Index sample = 0; sample < from[kBatch]; ++sample) all.terms.push_back({.source = sample});
    all.starts.push_back(from[kBatch]);
    value = builder.blend(value, kBatch, std::move(all));
  }
  return scaled(builder, value, copies);
}

Id sum_of(Builder& builder, std::vector<Id> terms) {
  std::ranges::stable_sort(terms, {}, [&](Id id) { return volume(builder.shape(id)); });
  Id sum = terms.front();
  for (const Id term : std::span(terms).subspan(1)) sum = builder.map(Op::kAdd, sum, term);
  return sum;
}

}  // namespace convfuse::graph

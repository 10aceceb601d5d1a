// Which elements of each node a band of a stage computes.
//
// A stage's roots are cut along each axis, and a band is one cut of every axis. What a root needs of the nodes before
// it follows axis by axis, so a band's box of any node is a product of ranges.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "core/graph/nodes.h"

namespace convfuse::cpu {

using graph::Extents;
using graph::Id;
using graph::kAxes;
using graph::kBatch;
using graph::kChannel;
using graph::kDepth;
using graph::kWidth;
using graph::without_idle_strides;

struct Range {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] Index size() const { return std::max<Index>(end - begin, 0); }
  bool operator==(const Range&) const = default;
};

using Box = std::array<Range, kAxes>;

inline Extents sizes(const Box& box) {
  return {box[0].size(), box[1].size(), box[2].size(), box[3].size(), box[4].size()};
}

inline Box whole_box(const Extents& shape) {
  return {Range{0, shape[0]}, Range{0, shape[1]}, Range{0, shape[2]}, Range{0, shape[3]}, Range{0, shape[4]}};
}

// What some outputs of a node read of one of its operands along an axis.
Range reach(const graph::Nodes& nodes, const graph::Node& node, std::size_t operand, int axis, Range outputs);

// Those that have some of these output channels.
Range groups_of(const graph::Node& convolution, Range channels);

// The axis of a convolution that makes only some outputs, from only the inputs that they reach.
// The node may also be the gradient of its weight.
graph::Convolve::Axis narrowed(const graph::Nodes& nodes, const graph::Node& node, int axis, Range outputs);

// The nodes of one stage and those that they read, numbered by their slots.
class Part {
 public:
  struct Slot {
    Id id = 0;
    bool member = false;        // the stage computes it; any other is stored
    bool root = false;          // the stage stores it, as it does all that it tallies
    std::vector<int> operands;  // of a member
  };

  // `members` ascend, and `roots` are among them.
  Part(const graph::Nodes& nodes, std::span<const Id> members, std::span<const Id> roots);

  [[nodiscard]] const graph::Nodes& nodes() const { return *nodes_; }
  [[nodiscard]] int count() const { return static_cast<int>(slots_.size()); }
  [[nodiscard]] const Slot& slot(int index) const { return slots_[static_cast<std::size_t>(index)]; }
  [[nodiscard]] const graph::Node& node(int index) const { return (*nodes_)[slot(index).id]; }
  // Whether all bands add to its result. Its boxes are then those of its last operand.
  [[nodiscard]] bool tallies(int index) const {
    return slot(index).member && node(index).is<graph::Statistic, graph::WeightGradient>();
  }
  // That of which the bands have boxes.
  [[nodiscard]] const Extents& shape(int index) const;

  // What is cut: along each axis, the size of the smallest root that has more than one element, or 1 if it must not be.
  [[nodiscard]] const Extents& extent() const { return extent_; }

  // The part of a root that a cut answers for. The cuts' parts do not overlap.
  [[nodiscard]] Range share(int index, int axis, Range cut) const;
  // Sets one axis of each slot's box.
  void spread(int axis, Range cut, std::span<Box> boxes) const;

 private:
  [[nodiscard]] bool can_cut(int axis) const;

  const graph::Nodes* nodes_;
  std::vector<Slot> slots_;
  Extents extent_ = {};
};

// Cuts a Part's extent into steps.
struct Bands {
  Extents extent = {};
  Extents steps = {};

  [[nodiscard]] Index cuts(int axis) const { return ceil_div(extent[axis], steps[axis]); }
  [[nodiscard]] Index count() const { return cuts(0) * cuts(1) * cuts(2) * cuts(3) * cuts(4); }
  [[nodiscard]] Range cut(int axis, Index index) const {
    return {index * steps[axis], std::min((index + 1) * steps[axis], extent[axis])};
  }
};

}  // namespace convfuse::cpu

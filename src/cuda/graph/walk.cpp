#include "cuda/graph/walk.h"

#include <algorithm>
#include <bit>

#include "cuda/launch/divisor.h"
#include "cuda/launch/members.h"

namespace convfuse::cuda {
namespace {

using graph::kAxes;
using graph::kChannel;
using graph::kDepth;
using graph::kWidth;
using graph::Node;

constexpr Index kFloatVector = 4;
constexpr Index kLaneValues = 32;  // of a row, which a thread can keep in registers
constexpr Index kCrossedLanes = 32 / device::kCrossedPixels;

// Whether a computed node takes each `run` of neighbours along an axis from a run of its operand that is aligned alike.
// With 0 for `run`, whether it leaves the axis alone.
bool keeps_runs(const Nodes& nodes, Id id, int axis, Index run) {
  const Node& node = nodes[id];
  const Index size = node.shape[axis];
  const auto is_whole = [run](Index count) { return run == 0 ? count == 0 : count % run == 0; };
  if (node.is<graph::Map>()) return true;
  if (node.is<graph::Shuffle>()) return false;
  if (const auto* remap = node.as<graph::Remap>()) {
    const graph::Remap::Axis& along = remap->axes[axis];
    const bool same_size = size == nodes[node.operands[0]].shape[axis];
    return along.step == 1 && along.repeats == 1 && !reaches_border(nodes, id, axis) && is_whole(along.first) &&
           (same_size || is_whole(size));
  }
  if (const auto* window = node.as<graph::Window>(); window != nullptr && axis >= kDepth) {
    const graph::Window::Axis& along = window->axes[axis - kDepth];
    return along.size == 1 && along.stride == 1 && along.padding == 0;
  }
  return std::ranges::all_of(node.operands, [&](Id operand) {
    return nodes[operand].shape[axis] == size || is_whole(nodes[operand].shape[axis]);
  });
}

bool has_even_pixels(const Placement& tensor) {
  Index next = -1;
  for (int axis = kWidth; axis >= kDepth; --axis) {
    if (tensor.shape[axis] == 1) continue;
    if (next >= 0 && tensor.home.strides[axis] != next) return false;
    next = tensor.home.strides[axis] * tensor.shape[axis];
  }
  return true;
}

// What a walk must know of a job.
class Survey {
 public:
  Survey(const Nodes& nodes, const Homes& homes, const Expression& expression, const Home* target)
      : nodes_(nodes), expression_(expression), shape_(nodes[expression.root].shape) {
    for (const Id id : expression.loaded) tensors_.push_back({nodes[id].shape, homes[id]});
    if (target != nullptr) tensors_.push_back({shape_, *target});
    for (const Placement& tensor : tensors_) {
      const Extents used = graph::without_idle_strides(tensor.shape, tensor.home.strides);
      if (used[kChannel] == 0 || used[kDepth] + used[kDepth + 1] + used[kWidth] == 0) continue;
      (has_channels_last(tensor.shape, used) ? channels_last : channels_first) = true;
      widest_vector_ = std::max(widest_vector_, 16 / bytes_of(tensor.home.type));
    }
  }

  bool channels_first = false;  // some tensor has them so
  bool channels_last = false;

  [[nodiscard]] Walk start() const {
    Walk walk{.flat = is_flat(), .narrow = is_narrow()};
    walk.shape = walk.seen(shape_);
    for (const Id id : expression_.computed) {
      if (const auto* reduce = nodes_[id].as<graph::Reduce>()) {
        walk.row_axis = reduce->axis;
        walk.row_length =
            std::max({walk.row_length, shape_[reduce->axis], nodes_[nodes_[id].operands[0]].shape[reduce->axis]});
      }
    }
    return walk;
  }

  void use_vectors(Walk& walk, int axis) const {
    walk.vector_axis = axis;
    for (Index vector = kFloatVector; vector <= widest_vector_; vector *= 2) {
      const bool whole = walk.shape[axis] % vector == 0 || (axis == walk.row_axis && walk.shape[axis] == 1);
      if (whole && all_keep_runs(axis, vector)) walk.vector = vector;
    }
  }

 private:
  [[nodiscard]] bool all_keep_runs(int axis, Index run) const {
    return std::ranges::all_of(expression_.computed, [&](Id id) { return keeps_runs(nodes_, id, axis, run); });
  }

  [[nodiscard]] bool is_flat() const {
    const auto collapses = [this](const Placement& tensor) {
      const Index pixels = graph::pixels(tensor.shape);
      return (pixels == 1 || pixels == graph::pixels(shape_)) && has_even_pixels(tensor);
    };
    return all_keep_runs(kDepth, 0) && all_keep_runs(kDepth + 1, 0) && all_keep_runs(kWidth, 0) &&
           std::ranges::all_of(tensors_, collapses);
  }

  // There is room for the threads that round a job up to whole blocks, and for a point in the border.
  [[nodiscard]] bool is_narrow() const {
    constexpr Index kMaxOffset = (Index{1} << 31) - (Index{1} << 20);
    constexpr Index kMaxCoordinate = Index{1} << 29;
    Extents padded = shape_;
    padded[kWidth] = round_up(padded[kWidth], device::kCrossedPixels);
    Index offset = graph::volume(padded);
    Index coordinate = 0;
    for (const Placement& tensor : tensors_) {
      Index span = 0;
      for (int axis = 0; axis < kAxes; ++axis) span += (tensor.shape[axis] - 1) * tensor.home.strides[axis];
      offset = std::max(offset, span);
      coordinate = std::max(coordinate, std::ranges::max(tensor.shape));
    }
    for (const Id id : expression_.computed) {
      const Node& node = nodes_[id];
      coordinate = std::max(coordinate, std::ranges::max(node.shape));
      if (const auto* remap = node.as<graph::Remap>()) {
        for (const auto& axis : remap->axes) {
          coordinate = std::max({coordinate, std::abs(axis.first), std::abs(axis.step), axis.repeats});
        }
      } else if (const auto* window = node.as<graph::Window>()) {
        for (const auto& axis : window->axes) {
          coordinate = std::max({coordinate, axis.size * axis.dilation, axis.stride, axis.padding});
        }
      }
    }
    return offset < kMaxOffset && coordinate < kMaxCoordinate;
  }

  const Nodes& nodes_;
  const Expression& expression_;
  Extents shape_;
  std::vector<Placement> tensors_;
  Index widest_vector_ = kFloatVector;  // 16 bytes of the smallest type
};

Index lanes_for(Index vectors, Index most) {
  return std::min(static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(vectors))), most);
}

// Where a row's values are adjacent, as many lanes as will keep two vectors each. Otherwise as few as can hold it, so
// that a warp reads whole sectors of neighbouring rows.
void share_rows(Walk& walk, const Survey& survey) {
  const int axis = walk.row_axis;
  const bool innermost =
      std::all_of(walk.shape.begin() + axis + 1, walk.shape.end(), [](Index size) { return size == 1; });
  const bool adjacent = survey.channels_last ? axis == kChannel : innermost;
  walk.vector_axis = axis;
  if (adjacent) {
    survey.use_vectors(walk, axis);
    const bool crossed = survey.channels_last && survey.channels_first;
    walk.lanes = lanes_for(ceil_div(walk.row_length, 2 * walk.vector), crossed ? kCrossedLanes : 32);
  } else {
    walk.lanes = lanes_for(ceil_div(walk.row_length, kLaneValues / 2), kCrossedLanes);
  }
  walk.shape[axis] = 1;
}

}  // namespace

Extents Walk::seen(const Extents& extents) const {
  return flat ? Extents{extents[0], extents[1], 1, 1, graph::pixels(extents)} : extents;
}

Extents Walk::strides(const Placement& tensor) const {
  const Extents used = graph::without_idle_strides(tensor.shape, tensor.home.strides);
  if (!flat) return used;
  Index pixel = 0;
  for (int axis = kDepth; axis < kAxes; ++axis) pixel = tensor.shape[axis] > 1 ? used[axis] : pixel;
  return {used[0], used[1], 0, 0, pixel};
}

bool Walk::is_wide(const Placement& tensor) const {
  Extents others = strides(tensor);
  const Index own = std::exchange(others[vector_axis], 0);
  return vector > 1 && own == 1 && tensor.home.is_aligned() &&
         std::ranges::all_of(others, [this](Index each) { return each % vector == 0; });
}

// The batch always counts, so that its size never changes the code.
std::string Walk::access(const Placement& tensor) const {
  const Extents used = strides(tensor);
  std::string axes = type_name(tensor.home.type) + ", 0b";
  for (int axis = kWidth; axis > 0; --axis) axes += used[axis] != 0 ? '1' : '0';
  return axes + (is_wide(tensor) ? "1, kAligned" : "1, false");
}

device::Extent extent(Index size) { return {size, divisor(size <= Index{1} << 31 ? size : 1)}; }

device::Domain Walk::domain() const {
  Extents counts = shape;
  counts[vector_axis] = ceil_div(counts[vector_axis], vector);
  const Index columns = order == Order::kCrossed ? device::kCrossedPixels : 1;
  counts[kWidth] = ceil_div(counts[kWidth], columns);
  return {.count = graph::volume(counts) * columns,
          .extents = {extent(counts[1]), extent(counts[2]), extent(counts[3]), extent(counts[4])},
          .width = shape[kWidth]};
}

std::string Walk::definition() const {
  constexpr std::array kOrders = {"Order::kPixels", "Order::kChannels", "Order::kCrossed"};
  Index axes = 1;
  for (int axis = 1; axis < kAxes; ++axis) axes |= shape[axis] > 1 ? 1 << axis : 0;
  Members members;
  members.alias("Int", narrow ? "int" : "Offset");
  members.constant("kOrder", "Order", kOrders.at(static_cast<std::size_t>(order)));
  members.number("kAxes", axes);
  members.number("kVectorAxis", vector_axis);
  members.number("kVector", vector);
  members.number("kRowAxis", std::max(row_axis, 0));
  members.number("kLanes", lanes);
  return members.definition("Walk");
}

Walk walk_to_store(const Nodes& nodes, const Homes& homes, const Expression& expression, const Home& target) {
  const Survey survey(nodes, homes, expression, &target);
  Walk walk = survey.start();
  if (survey.channels_last) walk.order = Walk::Order::kChannels;
  if (walk.row_axis >= 0) {
    share_rows(walk, survey);
    return walk;
  }
  if (survey.channels_last && survey.channels_first && walk.shape[kWidth] > 1) walk.order = Walk::Order::kCrossed;
  survey.use_vectors(walk, survey.channels_last ? kChannel : kWidth);
  return walk;
}

Walk walk_to_measure(const Nodes& nodes, const Homes& homes, const Expression& expression) {
  const Survey survey(nodes, homes, expression, nullptr);
  Walk walk = survey.start();
  if (survey.channels_last && !survey.channels_first) {
    walk.order = Walk::Order::kChannels;
  } else {
    walk.lanes = 32;
    survey.use_vectors(walk, kWidth);
  }
  return walk;
}

}  // namespace convfuse::cuda

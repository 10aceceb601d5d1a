// The one form in which rewrites and back ends see a Graph: a list of nodes of a few kinds, all with five axes.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "convfuse/graph.h"
#include "core/arithmetic.h"
#include "core/types.h"

namespace convfuse::graph {

// Batch, channel, depth, height, width. The axes that a 1D or 2D tensor lacks come first and have size 1.
using Extents = std::array<Index, 5>;
inline constexpr int kAxes = 5;
inline constexpr int kBatch = 0;
inline constexpr int kChannel = 1;
inline constexpr int kDepth = 2;
inline constexpr int kWidth = 4;

using Id = int;  // a node's index, which is above those of its operands

// One of the caller's tensors.
struct Given {
  int argument = 0;
  Extents strides = {};
  bool frozen = false;
  Type type = Type::kFloat32;
  bool operator==(const Given&) const = default;
};

// A scalar, with a size of 1 on every axis.
struct Number {
  int argument = -1;  // or it is the constant
  float constant = 0;
  bool operator==(const Number&) const = default;
};

// Operands: the input, the weight, and those of the epilogue. The weight's axes are those of Problem::weight_shape.
struct Convolve {
  struct Axis {
    Index stride = 1;
    Index padding = 0;
    Index padding_after = 0;
    Index dilation = 1;
    Index output_padding = 0;
    bool operator==(const Axis&) const = default;
  };
  struct Step {
    Op op = Op::kAdd;
    int operand = -1;  // its place among the node's operands; it is broadcast to the node's shape
    double epsilon = 0;
    bool operator==(const Step&) const = default;
  };
  Value origin;  // what Graph::convolve returned
  bool transposed = false;
  Index groups = 1;
  std::array<Axis, 3> axes = {};
  std::vector<Step> epilogue = {};  // empty until `with_epilogues`
  Type factor_type = Type::kFloat32;
  bool operator==(const Convolve&) const = default;
};

// What becomes of the gradient of `y` where an operation has no slope. Usually the operands of a minimum or a maximum
// share it at a tie, and the square root of 0 makes it infinite.
enum class Corner : std::uint8_t { kUsual, kPasses, kStops };

// An Op of one or two operands, each broadcast to the node's shape.
struct Map {
  Op op = Op::kAdd;
  double epsilon = 0;
  Corner corner = Corner::kUsual;
  bool operator==(const Map&) const = default;
};

// Pooling. Output o covers the inputs o * stride - padding + k * dilation, for k below `size`, that exist.
// The maximum of none is minus infinity.
struct Window {
  struct Axis {
    Index size = 1;
    Index stride = 1;
    Index padding = 0;
    Index dilation = 1;
    bool operator==(const Axis&) const = default;
  };
  bool maximum = true;
  std::array<Axis, 3> axes = {};
  // An average divides by `divisor`. If that is 0, it divides by the number of inputs covered, or with `count_padding`
  // by the number that lie in [-padding, input size + padding).
  Index divisor = 0;
  bool count_padding = true;
  bool operator==(const Window&) const = default;
};

// The sum, minimum or maximum along one axis other than the batch.
struct Reduce {
  Fold fold = Fold::kSum;
  int axis = kChannel;
  bool operator==(const Reduce&) const = default;
};

// The sum, mean, minimum, maximum or variance over all of space and over groups of neighbouring channels.
// The node has either one channel, or all of its operand's, each with the result of its group.
struct Statistic {
  Fold fold = Fold::kMean;
  Index group_channels = 1;
  bool over_batch = false;
  bool operator==(const Statistic&) const = default;
};

// The operands side by side along the channels.
struct Join {
  bool operator==(const Join&) const = default;
};

// Slices, padding, upsampling and flips. Along each axis, element i is the operand's element
// floor((first + i * step) / repeats), or what the border has there. Only spatial axes reach past an edge, and only
// they have repeats or a negative step. A reflection or a wrap goes at most once across the operand.
struct Remap {
  struct Axis {
    Index first = 0;
    Index step = 1;
    Index repeats = 1;
    bool operator==(const Axis&) const = default;
  };
  std::array<Axis, kAxes> axes = {};
  Border border = Border::kZeros;
  bool operator==(const Remap&) const = default;
};

// Element (c, z, y, x) is the operand's channel ((c * fz + z % fz) * fy + y % fy) * fx + x % fx,
// at (z / fz, y / fy, x / fx).
struct Shuffle {
  std::array<Index, 3> factors = {1, 1, 1};
  bool operator==(const Shuffle&) const = default;
};

// The operand's value, through which no gradient flows. No back end sees one.
struct Detached {
  bool operator==(const Detached&) const = default;
};

// Only the CPU runs the kinds from here on, and a Graph's public calls make none of them.

// Along one axis, each element is a weighted sum of some of the operand's: an interpolation, a permutation, or the
// gradient of a move.
struct Blend {
  struct Term {
    Index source = 0;
    float weight = 1;
  };
  struct Table {
    std::vector<Index> starts = {0};  // element i has the terms from starts[i] up to starts[i + 1]
    std::vector<Term> terms;
  };
  int axis = kChannel;
  std::shared_ptr<const Table> table;
  bool operator==(const Blend&) const = default;
};

// A gradient g behind an operation, as a formula of the broadcast operands g, y and perhaps a.
struct Slope {
  enum class Kind : std::uint8_t {
    kAbove,     // y > a ? g : 0
    kAtLeast,   // y >= a ? g : 0
    kNotBelow,  // y < a ? 0 : y == a ? g / 2 : g
    kLeaky,     // y > 0 ? g : a * g
    kRelu,      // this and the rest: g times the slope at y of the Op of that name
    kGelu,
    kGeluTanh,
    kSilu,
    kMish,
    kHardswish,
  };
  static constexpr std::size_t kKinds = 10;
  Kind kind = Kind::kRelu;
  bool operator==(const Slope&) const = default;
};

// The gradient of a max pool's input. Operands: that input, and the gradient of the pool's result.
// In each window it goes to the last NaN, or else to the first of the largest values.
struct Unpool {
  Window window;
  bool operator==(const Unpool&) const = default;
};

// The gradient of a convolution's weight. Operands: its input, and the gradient of its result.
struct WeightGradient {
  Convolve convolution;
  bool operator==(const WeightGradient&) const = default;
};

struct Node {
  std::variant<Given, Number, Convolve, Map, Window, Reduce, Statistic, Join, Remap, Shuffle, Detached, Blend, Slope,
               Unpool, WeightGradient>
      what;
  Extents shape = {1, 1, 1, 1, 1};
  std::vector<Id> operands = {};

  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&what);
  }
  template <typename... Kinds>
  [[nodiscard]] bool is() const {
    return (std::holds_alternative<Kinds>(what) || ...);
  }
  bool operator==(const Node&) const = default;
};

// Any node may be an output, and several times over.
struct Output {
  Id node = 0;
  Extents strides = {};
  Type type = Type::kFloat32;
};

struct Nodes {
  std::vector<Node> all;
  std::vector<Output> outputs;
  int arguments = 0;

  [[nodiscard]] const Node& operator[](Id id) const { return all[static_cast<std::size_t>(id)]; }
  [[nodiscard]] Id count() const { return static_cast<Id>(all.size()); }
};

constexpr Index volume(const Extents& shape) { return shape[0] * shape[1] * shape[2] * shape[3] * shape[4]; }
constexpr Index pixels(const Extents& shape) { return shape[2] * shape[3] * shape[4]; }

constexpr Extents dense(const Extents& shape, Layout layout) {
  const bool last = layout == Layout::kChannelsLast;
  const Index pixel = last ? shape[kChannel] : 1;
  return {shape[kChannel] * pixels(shape), last ? 1 : pixels(shape), shape[3] * shape[4] * pixel, shape[4] * pixel,
          pixel};
}

// With 0 along each axis of one element, so that they broadcast.
constexpr Extents without_idle_strides(const Extents& shape, Extents strides) {
  for (int axis = 0; axis < kAxes; ++axis) strides[axis] *= shape[axis] > 1 ? 1 : 0;
  return strides;
}

// Whether a node is a slice, whose elements can be read where its operand has them.
bool is_slice(const Nodes& nodes, const Node& node);
// For each node, those that read it, ascending and each once.
std::vector<std::vector<Id>> readers(const Nodes& nodes);
// For each node, how many times it is an output, or an operand of a node that an output depends on.
std::vector<int> uses(const Nodes& nodes);
// Without the nodes that no output depends on.
Nodes pruned(Nodes nodes);

}  // namespace convfuse::graph

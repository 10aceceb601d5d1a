// How a job's threads cover a tensor. device/graph/point.cuh has the terms.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cuda/device/arguments.h"
#include "cuda/graph/homes.h"

namespace convfuse::cuda {

struct Placement {
  Extents shape;
  Home home;
};

struct Walk {
  enum class Order : std::uint8_t { kPixels, kChannels, kCrossed };

  bool flat = false;   // all of space counts as the width
  bool narrow = true;  // every coordinate and offset fits an int
  Order order = Order::kPixels;
  Extents shape = {};  // that the threads are spread over
  int vector_axis = graph::kWidth;
  Index vector = 1;
  int row_axis = -1;
  Index lanes = 1;
  Index row_length = 1;  // the longest

  // A node's shape, and a tensor's strides, in its terms. Those are 0 along each axis of size 1.
  [[nodiscard]] Extents seen(const Extents& extents) const;
  [[nodiscard]] Extents strides(const Placement& tensor) const;

  // The template arguments of device::load and device::Target.
  [[nodiscard]] std::string access(const Placement& tensor) const;
  [[nodiscard]] bool is_wide(const Placement& tensor) const;

  [[nodiscard]] device::Domain domain() const;
  [[nodiscard]] std::string definition() const;
};

device::Extent extent(Index size);

// For a job that stores an expression at `target`.
Walk walk_to_store(const Nodes& nodes, const Homes& homes, const Expression& expression, const Home& target);

// For device::measure.
Walk walk_to_measure(const Nodes& nodes, const Homes& homes, const Expression& expression);

}  // namespace convfuse::cuda

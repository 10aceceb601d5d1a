// The type and the layout in which each value of a graph is best stored, given what reads it.
#pragma once

#include <array>
#include <vector>

#include "convfuse/plan.h"
#include "cuda/graph/drains.h"

namespace convfuse::cuda {

// Whether the channels are further in than all of space.
bool has_channels_last(const Extents& shape, const Extents& strides);

class Forms {
 public:
  Forms(const Uses& uses, const Options& options);

  // Whether all that needs the value may get it in this type. That holds if each would round it so anyway, and for the
  // images that Options::intermediate_type covers.
  [[nodiscard]] bool may_round(Id id, Type type) const { return roundings_[id][static_cast<std::size_t>(type)]; }
  // The smallest such type.
  [[nodiscard]] Type type(Id id) const;
  [[nodiscard]] Index bytes(Id id) const;

  // `drain` is the one that stores it, or null.
  [[nodiscard]] Extents strides(Id id, const Drain* drain) const;

 private:
  [[nodiscard]] bool readers_round(Id id, Type type) const;
  [[nodiscard]] bool readers_want_channels_last(Id id) const;

  const Uses& uses_;
  const Nodes& nodes_;
  std::vector<std::array<bool, kTypes.size()>> roundings_;
  std::vector<bool> channels_last_;
};

}  // namespace convfuse::cuda

// Says where each value that is not computed lies: among a run's arguments, or in a buffer of the workspace.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cuda/graph/cuts.h"

namespace convfuse::cuda {

struct Home {
  enum class Space : std::uint8_t { kConstant, kInput, kOutput, kBuffer };

  Space space = Space::kConstant;
  int index = 0;         // within the space
  Index offset = 0;      // in floats
  Extents strides = {};  // may be anything along an axis of size 1
  float constant = 0;

  // From `first` on along an axis.
  [[nodiscard]] Home from(int axis, Index first) const {
    Home part = *this;
    part.offset += first * strides[axis];
    return part;
  }

  bool operator==(const Home&) const = default;
};

// With 0 along each axis of size 1.
Extents broadcast_strides(const Extents& shape, Extents strides);

// Whether the channels are further in than all of space.
bool has_channels_last(const Extents& shape, const Extents& strides);

// The same places in the form of Lowered::output; empty if they have no such form.
std::optional<Extents> layer_strides(const Extents& shape, const Extents& strides);

// A value goes straight into an output or into its slice of a stored Join, if whatever makes it can write there.
class Homes {
 public:
  Homes(const Uses& uses, const Cuts& cuts, const std::vector<Drain>& drains);

  [[nodiscard]] bool has(Id id) const { return homes_[id].has_value(); }
  [[nodiscard]] const Home& operator[](Id id) const { return *homes_[id]; }
  [[nodiscard]] Home of_output(std::size_t index) const;

  Home add_buffer(Index bytes);
  [[nodiscard]] const std::vector<Index>& buffer_bytes() const { return buffer_bytes_; }

 private:
  void offer(Id id, const Home& home);
  void settle(Id id);

  const Uses& uses_;
  const Nodes& nodes_;
  const Cuts& cuts_;
  std::vector<const Drain*> drains_;  // by their results
  std::vector<std::optional<Home>> homes_;
  std::vector<Index> buffer_bytes_;
};

}  // namespace convfuse::cuda

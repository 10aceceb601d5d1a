// Says where each value that is not computed lies: among a run's arguments, or in a buffer of the workspace.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cuda/graph/cuts.h"
#include "cuda/graph/forms.h"

namespace convfuse::cuda {

struct Home {
  enum class Space : std::uint8_t { kConstant, kInput, kOutput, kBuffer };

  Space space = Space::kConstant;
  int index = 0;         // within the space
  Index offset = 0;      // in values
  Extents strides = {};  // may be anything along an axis of size 1
  float constant = 0;
  Type type = Type::kFloat32;

  // Whether it begins at a multiple of 16 bytes, if the tensor or the buffer that it lies in does.
  [[nodiscard]] bool is_aligned() const { return offset * bytes_of(type) % 16 == 0; }

  // From `first` on along an axis.
  [[nodiscard]] Home from(int axis, Index first) const {
    Home part = *this;
    part.offset += first * strides[axis];
    return part;
  }

  bool operator==(const Home&) const = default;
};

// The same places in the form of Lowered::output; empty if they have no such form.
std::optional<Extents> layer_strides(const Extents& shape, const Extents& strides);

// A value goes straight into an output or into its slice of a stored Join, if whatever makes it can write there
// and whatever reads it may see it in that type.
class Homes {
 public:
  Homes(const Uses& uses, const Cuts& cuts, const std::vector<Drain>& drains, const Options& options);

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
  Forms forms_;
  std::vector<const Drain*> drains_;  // by their results
  std::vector<std::optional<Home>> homes_;
  std::vector<Index> buffer_bytes_;
};

}  // namespace convfuse::cuda

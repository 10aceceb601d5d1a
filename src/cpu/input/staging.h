// Copies the inputs that a block needs into scratch memory, as [depth][height][width][channel], with padding as zeros.
#pragma once

#include <array>
#include <vector>

#include "core/lowering.h"
#include "cpu/input/input.h"
#include "cpu/machine/shares.h"
#include "cpu/machine/target.h"

namespace convfuse::cpu {

// The coordinates along one axis that a block needs, relative to its origin. They are staged side by side, so the gaps
// that a large dilation or stride leaves cost nothing.
class Window {
 public:
  struct Run {
    Index offset = 0;
    Index length = 0;
    Index place = 0;  // of its first element when staged
  };

  // Offsets must ascend. A run that touches or overlaps the last one joins it.
  void add(Index offset, Index length);
  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  [[nodiscard]] Index size() const { return runs_.empty() ? 0 : runs_.back().place + runs_.back().length; }
  [[nodiscard]] Index place_of(Index offset) const;

 private:
  std::vector<Run> runs_;
};

// Between the pixels of so many staged channels.
constexpr Index staged_pitch(Index channels) {
  return channels % (4 * kLineFloats) == 0 ? odd_lines(channels) : channels;
}

class Stager {
 public:
  Stager() = default;
  // Padding is left unwritten along the axes that are not `padded`.
  Stager(const Lowered& problem, const Target& target, std::array<Window, 3> windows, Index pixel_pitch,
         std::array<bool, 3> padded);

  [[nodiscard]] const Triple& pitches() const { return pitches_; }
  [[nodiscard]] Triple pixels() const { return {windows_[0].size(), windows_[1].size(), windows_[2].size()}; }
  [[nodiscard]] Index floats() const { return windows_[0].size() * pitches_[0]; }

  // The windows are placed around `origin`.
  void stage(const Input& input, const Channels& channels, const Triple& origin, float* to) const;
  // Queues the memory that `stage` would read.
  void expect(const Input& input, const Channels& channels, const Triple& origin, Prefetcher& prefetcher) const;
  // The channels to expect during one of some steps, so that each step has about the same number of lines.
  [[nodiscard]] Share channel_share(Index channels, Index step, Index steps) const;

 private:
  template <typename Inside, typename Outside>
  void for_each_row(const Triple& origin, Inside inside, Outside outside) const;

  Index lanes_ = 0;
  std::array<Window, 3> windows_;
  Triple sizes_ = {};
  Strides input_;
  Triple pitches_ = {};
  std::array<bool, 3> padded_ = {};
  bool whole_rows_ = false;  // consecutive rows are one run of pixels, both in the input and when staged
  bool prefetch_ = false;
};

}  // namespace convfuse::cpu

// Copies boxes of a factor into scratch memory, and lists their cache lines.
#pragma once

#include <cstdint>
#include <span>

#include "cpu/weight_gradient/algorithms.h"

namespace convfuse::cpu::gradient {

// Along each axis, the elements first + i * step for i in [0, count). They may lie outside the factor.
struct Box {
  PerAxis first = {};
  PerAxis step = {1, 1, 1, 1};
  PerAxis count = {1, 1, 1, 1};
};

// Some consecutive channels of a factor.
struct Source {
  const Factor& factor;
  const float* data;
  Index channels;
};

// Either the channels are adjacent, or the pixels of a row.
struct Staged {
  Index channel_step = 1;
  PerAxis steps = {};
  Index floats = 0;

  // With room for whole vectors, and out of each other's cache sets.
  static Staged by_pixel(const PerAxis& sizes, Index channels, Index lanes);
  static Staged packed(const PerAxis& sizes, Index channels);
  static Staged by_channel(const PerAxis& sizes, Index channels);
};

// What lies outside the factor becomes zero. The room for whole vectors may be overwritten.
void stage(const Kernels& kernels, const Source& source, const Box& box, const Staged& layout, float* to);

// To stage a vector by pixel.
double staging_cycles(const Factor& factor, Index step);

// A list of cache lines, which drops what it has no room for.
class Lines {
 public:
  explicit Lines(std::span<std::uintptr_t> room) : room_(room) {}

  void add(const Source& source, const Box& box);
  [[nodiscard]] std::span<const std::uintptr_t> listed() const { return room_.first(count_); }

 private:
  std::span<std::uintptr_t> room_;
  std::size_t count_ = 0;
};

}  // namespace convfuse::cpu::gradient

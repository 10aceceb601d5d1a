// Copies the inputs that a block needs into scratch memory, as [channel][depth][height][width], with padding as zeros.
// Each axis is split into strands, such as the residues of a stride, so that a tap can read a dense rectangle.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "cpu/input/input.h"

namespace convfuse::cpu {

// Evenly spaced inputs along one axis, which are staged side by side.
struct Strand {
  Index offset = 0;  // of the first, from the input of the block's first position
  Index length = 0;
  Index place = 0;
};

struct Strands {
  std::vector<Strand> all;
  Index input_step = 1;  // between the elements of each
};

// Inputs of one plane that are copied together.
struct Rectangle {
  Index input = 0;
  Index staged = 0;
  Index rows = 0;
  Index columns = 0;
};

// Inputs from `first` up to `end`.
struct Box {
  Triple first = {};
  Triple end = {};
};

class PlaneStager {
 public:
  // It stages at most `channels` at a time. `pitches` are those of a channel, a depth, a row and a column.
  PlaneStager(const Lowered& problem, std::array<Strands, 3> axes, const std::array<Index, 4>& pitches, Index channels);

  [[nodiscard]] Index floats() const { return channels_ * channel_pitch_; }
  [[nodiscard]] Index most_rectangles() const;

  // Lists what a block reads around `origin`, and writes its padding, which `stage` leaves alone. With `same_columns`,
  // the last block staged here had the same origin along the width.
  std::span<const Rectangle> move_to(const Triple& origin, bool same_columns, float* staged,
                                     Rectangle* rectangles) const;
  void stage(const Input& input, const Channels& channels, std::span<const Rectangle> rectangles, float* staged,
             PrefetchQueue* prefetch) const;
  // Queues the memory that `stage` would read.
  void expect(const Input& input, const Channels& channels, std::span<const Rectangle> rectangles,
              Prefetcher& prefetcher) const;
  // Queues the last plane of a box, as far as it lies inside the input.
  void expect_last_plane(const Input& input, const Channels& channels, const Box& box, Prefetcher& prefetcher) const;

 private:
  template <typename Inside, typename Outside>
  void for_each_strand(int axis, Index origin, Inside inside, Outside outside) const;

  std::array<Strands, 3> axes_;
  Strides input_;
  Triple sizes_ = {};
  Triple steps_ = {};  // in the input, between the elements of a strand
  Index channels_;
  Index channel_pitch_;
  Index plane_pitch_;
  Index row_pitch_;
};

}  // namespace convfuse::cpu

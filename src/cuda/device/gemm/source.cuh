// Where the values of a tile's halos lie in the input. A value's address is that of its row plus the offset of its k.
#pragma once

#include "gemm/geometry.cuh"
#include "types.cuh"

namespace convfuse::device::gemm {

// How the loading threads share a halo, and what one load takes. Only one of `run` and `columns` is above 1.
struct Loads {
  int run;                        // values of k
  int columns;                    // of the input, from a multiple of as many
  int line_loads;                 // that cover a line of the halo
  int vector_lanes;               // threads side by side in a row of the halo: one, or one for each vector
  int batch_rows, batch_vectors;  // that a thread has in flight
  bool channels_adjacent, columns_adjacent;
};

template <typename Config>
class Source {
  using G = Geometry<Config>;
  using Distance = typename Config::DepthOffset;

 public:
  using Input = typename Config::Input;

  struct Row {
    const Input* first;
    int at[3];
    bool inside;  // along the axes whose taps need no test of their own
  };

  struct Entry {
    Distance offset;
    int reach[3];
    bool exists;
  };

  CONVFUSE_INLINE Source(const Arguments& args, const Tile& tile) : args_(args), tile_(tile) {
    unroll<0, 3>([&]<int kAxis>() {
      constexpr int kStep = Config::kAxes[kAxis].input_step;
      corner_[kAxis] = tile.position[kAxis] * kStep + tile.residues[kAxis].first_offset;
    });
    const View& strides = args.input_strides;
    first_ = input_of<Config>(args) + offset_of(strides, tile.sample, tile.group * Config::kInChannels) +
             offset_of(strides, Pixel{corner_[0], corner_[1], corner_[2]});
  }

  CONVFUSE_INLINE int first_column() const { return corner_[2]; }

  CONVFUSE_INLINE Distance channel_stride() const {
    return Config::kLoads.channels_adjacent ? 1 : static_cast<Distance>(args_.input_strides.channel);
  }

  // The host has made sure that offsets within a halo fit in an int.
  CONVFUSE_INLINE Row row(Word line, int column) const {
    const int y = peel<Word>(line, G::kY.lines), z = peel<Word>(line, G::kZ.lines);
    const int sample = Config::kSamples > 1 ? line : 0, lines[3] = {z, y, column};
    int offset = sample * static_cast<int>(args_.input_strides.batch);
    Row row;
    row.inside = Config::kSamples == 1 || sample < static_cast<int>(args_.batch) - tile_.sample;
    unroll<0, 3>([&]<int kAxis>() {
      constexpr Axis kAlong = Config::kAxes[kAxis];
      constexpr int kSpan = (kAlong.folded_taps() - 1) * kAlong.tap_step;
      const int distance = lines[kAxis] * kAlong.line_step;
      offset += distance * static_cast<int>(stride(kAxis));
      row.at[kAxis] = corner_[kAxis] + distance;
      if constexpr (!kAlong.folded || !kAlong.padded) row.inside &= within(row.at[kAxis], size(kAxis) - kSpan);
    });
    row.first = first_ + offset;
    return row;
  }

  CONVFUSE_INLINE Entry entry(Word k) const {
    const Depth depth = G::depth(k);
    Entry entry;
    entry.offset = depth.channel * channel_stride();
    entry.exists = G::has_depth(k);
    unroll<0, 3>([&]<int kAxis>() {
      constexpr Axis kAlong = Config::kAxes[kAxis];
      entry.reach[kAxis] = depth.taps[kAxis] * kAlong.tap_step;
      entry.offset += entry.reach[kAxis] * static_cast<Distance>(stride(kAxis));
      if constexpr (kAlong.folded && kAlong.phases > 1) entry.exists &= depth.taps[kAxis] < tile_.residues[kAxis].taps;
    });
    return entry;
  }

  // What is not present must arrive as zero, even where its weight is zero: the input might be infinite.
  CONVFUSE_INLINE bool present(const Row& row, const Entry& entry) const {
    bool inside = row.inside & entry.exists;
    unroll<0, 3>([&]<int kAxis>() {
      constexpr Axis kAlong = Config::kAxes[kAxis];
      if constexpr (kAlong.folded && kAlong.padded) inside &= within(row.at[kAxis] + entry.reach[kAxis], size(kAxis));
    });
    return inside;
  }

 private:
  CONVFUSE_INLINE int size(int axis) const { return G::extent(args_.input_size, axis); }
  CONVFUSE_INLINE Offset stride(int axis) const {
    return axis == 2 && Config::kLoads.columns_adjacent ? 1 : args_.input_strides.spatial[axis];
  }

  const Arguments& args_;
  const Tile& tile_;
  const Input* first_;
  int corner_[3];
};

}  // namespace convfuse::device::gemm

// One way to cut a layer's product into tiles and stages, and what it needs of a multiprocessor.
#pragma once

#include "cuda/launch/design.h"
#include "cuda/launch/gemm/box.h"

namespace convfuse::cuda::gemm {

inline constexpr Index kLoadingThreads = 96;
inline constexpr Index kCombiningWarps = 4;  // in a block of device::gemm::combine

// How a halo is filled; device/gemm/source.cuh has the fields.
struct Loads {
  bool copies = false;  // by cp.async
  Index run = 1;
  Index columns = 1;
  Index line_loads = 0;
  Index vector_lanes = 1;
  Index batch_rows = 1;
  Index batch_vectors = 1;

  // Of one loading warp, in a stage.
  double instructions = 0;
  double round_trips = 0;

  [[nodiscard]] double cycles() const;
};

struct Tiling {
  const Frame* frame;
  Family family;
  Fold fold;
  Box box;
  Index stage_depth = 0;
  Index channels = 0;
  Index splits = 1;

  // `fit` sets the rest.
  Index slice_taps = 1;
  Index halo_slots = 0;
  Index slice_slots = 0;
  bool resident = false;

  // Shares a block's memory out. False if the tile does not fit in that, in registers or in 32-bit indices.
  bool fit(const Gpu& gpu);

  [[nodiscard]] bool hopper() const { return family == Family::kWgmma; }
  [[nodiscard]] Index stages() const { return ceil_div(fold.depth, stage_depth); }
  [[nodiscard]] Index split_stages() const { return ceil_div(stages(), splits); }
  [[nodiscard]] Index vectors() const { return stage_depth / frame->vector(); }
  [[nodiscard]] Index blocks() const { return ceil_div(frame->problem->out_channels, channels); }
  [[nodiscard]] Index jobs() const { return frame->problem->groups * frame->problem->residues() * blocks() * splits; }
  [[nodiscard]] Index items() const { return box.tiles * jobs(); }
  [[nodiscard]] Index grid(const Gpu& gpu) const;
  [[nodiscard]] Index piece_channels() const;
  [[nodiscard]] Index channel_run() const { return frame->channels_first ? 2 : piece_channels() / 4; }
  [[nodiscard]] Index parts() const;  // of one channel's sums in one sample

  [[nodiscard]] Index halo_bytes() const { return round_up(box.halo_rows() * kVectorBytes * (vectors() + 1), 128); }
  [[nodiscard]] Index tap_bytes() const { return kVectorBytes * vectors() * channels; }
  [[nodiscard]] Index slice_bytes() const { return slice_taps * tap_bytes(); }
  [[nodiscard]] Index warp_drain_bytes() const;
  [[nodiscard]] Index shared_bytes() const;
  [[nodiscard]] Index packed_bytes() const;
  [[nodiscard]] Index split_bytes() const { return splits > 1 ? items() * box.positions() * channels * 4 : 0; }

  // In access.cpp. `aligned` says that the input and the output begin at multiples of 16 bytes.
  [[nodiscard]] Loads loads(bool aligned) const;
  [[nodiscard]] Index store_vector(bool aligned) const;
};

// In cost.cpp.
double estimate_seconds(const Tiling& tiling, const Loads& loads, const Gpu& gpu);

// In design.cpp.
Design design_of(const Tiling& tiling, const Gpu& gpu);

}  // namespace convfuse::cuda::gemm

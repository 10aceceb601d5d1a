// The driver of every algorithm: shares out the units, multiplies their chunks, and writes the result.
//
// A chunk is summed in registers, and then added to its unit's sums. A long series of chunks is carried into totals
// without loss. The parts' sums are added in their own order, so no bit depends on which worker took what.
#pragma once

#include <span>
#include <vector>

#include "cpu/machine/buffers.h"
#include "cpu/machine/shares.h"
#include "cpu/weight_gradient/blocking.h"
#include "cpu/weight_gradient/staging.h"

namespace convfuse::cpu::gradient {

struct Block {
  Share groups;
  Share lanes;
  Share channels;
};

// The first point of a chunk that is ready.
struct Chunk {
  const float* plain = nullptr;  // its channels are adjacent
  Index plain_step = 0;
  const float* shifted = nullptr;
  Index shifted_step = 0;
  std::span<const Run> runs = {};
};

// Some channels of one panel, with all their pieces: what is finished at a time.
struct Slice {
  Index group = 0;
  Share lanes;
  Share channels;
};

class Sums : public Correlator {
 public:
  [[nodiscard]] Index workspace_bytes() const override;
  void run(const Tensors& tensors, std::byte* workspace, const Context& context) const override;

 protected:
  // How an algorithm lays out its chunks, and what becomes of the sums.
  struct Arrangement {
    Index point_step = 0;             // of both factors
    Index channel_step = 1;           // of the shifted one
    std::vector<Index> pieces = {};   // their offsets in it
    Index results = 1;                // for each piece
    std::vector<Index> entries = {};  // [piece][result]: the number of the kernel's entry, or -1
    Index lines = 0;                  // the most that `list_lines` is to list
  };

  Sums(const Correlation& problem, const Work& work, const Blocking& blocking, const Machine& machine);
  // Ends the derived class's constructor.
  void arrange(Arrangement arrangement);

  // Makes some items ready.
  virtual Chunk supply(const Source& plain, const Source& shifted, Share items, std::byte* scratch) const = 0;
  virtual void list_lines(const Source& plain, const Source& shifted, Share items, Lines& lines) const = 0;
  // From sums [point][piece][channel][lane] to results [result][piece][channel][lane], which are `result_step` apart.
  // `number` is the slice's own, below `slice_count`.
  virtual const float* conclude(const float* sums, const Slice& /*slice*/, Index /*number*/, std::byte* /*scratch*/,
                                std::byte* /*shared*/) const {
    return sums;
  }

  [[nodiscard]] Index panel_lanes() const { return blocking_.vectors * machine_.lanes(); }
  [[nodiscard]] Index slice_channels() const { return slice_channels_; }
  [[nodiscard]] Index sums_point_step() const { return point_floats_; }
  [[nodiscard]] Index result_step() const { return odd_lines(slice_channels_ * work_.pieces * panel_lanes()); }
  [[nodiscard]] Index slice_count() const { return volume(block_counts_) * block_panels_ * panel_slices_; }
  // It has no lanes or no channels if the number is one that a short block leaves unused.
  [[nodiscard]] Slice slice_at(Index number) const;

  Correlation problem_;
  Work work_;
  Blocking blocking_;
  Machine machine_;
  BufferMap scratch_;  // each worker's
  BufferMap shared_;

 private:
  struct Call {
    Tensors tensors;
    std::byte* shared;
    std::byte* scratch;
  };
  struct Columns {
    Index channels;
    std::vector<Column> list;
  };

  [[nodiscard]] Block block_at(Index number) const;
  [[nodiscard]] Slice panel_of(const Block& block, Index panel) const;
  [[nodiscard]] Index sum_floats() const { return work_.points * point_floats_; }
  void list_columns(Index channels);
  void list_rows(Index channels, Index* rows) const;
  void run_unit(const Call& call, Index block_number, Index part) const;
  void add_parts(const Call& call, Index number) const;
  void finish(const Call& call, const float* sums, const Slice& slice, Index number) const;

  Arrangement arrangement_;
  PerAxis block_counts_;  // 1, and then along the groups, the lanes and the channels
  bool lone_chunk_;       // so the sums of one panel are kept at a time
  Index group_panels_;
  Index block_panels_;
  Index slice_channels_;
  Index panel_slices_;
  Index panel_floats_;
  Index point_floats_;
  std::vector<Columns> columns_;  // for each size of a slice
  Slot<float> sums_;              // shared if there are several parts
  Slot<float> totals_;
  Slot<Index> rows_;
  Slot<std::uintptr_t> lines_;
};

}  // namespace convfuse::cpu::gradient

// The host side of device/mma.cuh and device/wgmma.cuh: a tiling's configuration struct and its launch.
#include <algorithm>
#include <tuple>

#include "cuda/launch/source.h"
#include "cuda/launch/stage.h"
#include "cuda/launch/tiling.h"
#include "cuda/runtime/disk_cache.h"

namespace convfuse::cuda {
namespace {

std::string text_of(Index value) { return std::to_string(value); }

template <std::size_t kSize>
std::string text_of(const std::array<Index, kSize>& values) {
  return std::apply([](auto... each) { return braced({each...}); }, values);
}

template <typename T>
std::vector<std::string> entries(const std::vector<T>& list) {
  std::vector<std::string> texts(list.size());
  std::ranges::transform(list, texts.begin(), [](const T& entry) { return text_of(entry); });
  return texts;
}

int block_threads(const Tiling& tiling) { return 128 * static_cast<int>(tiling.teams + (tiling.hopper() ? 1 : 0)); }

void describe_axes(Source& source, const Lowered& problem, const Tiling& tiling) {
  std::vector<std::string> axes;
  std::vector<Index> phase_offsets = {0};  // of each phase's weights from the first's
  for (int index = 0; index < 3; ++index) {
    const Axis& axis = problem.axes[index];
    const AxisTaps& taps = (*tiling.taps)[index];
    const Index weight_stride = problem.weight.kernel[index];
    Index residues = 0;
    for (const Phase& phase : axis.phases) residues |= Index{1} << phase.residue;
    const Index block_weight_step =
        taps.blocks == 1 ? 0 : axis.max_taps() / taps.blocks * axis.kernel_step * weight_stride;
    axes.push_back(braced({axis.input_step, axis.output_step, axis.crop, residues, taps.phases(), taps.min_offset,
                           taps.blocks, taps.block_step, block_weight_step, index < 2 ? tiling.lines[index] : 1,
                           index < 2 ? tiling.line_steps[index] : 1}));
    std::vector<Index> grown;
    for (const Index outer : phase_offsets) {
      for (const Phase& phase : axis.phases) {
        grown.push_back(outer + (phase.first_kernel - axis.phases[0].first_kernel) * weight_stride);
      }
    }
    phase_offsets = std::move(grown);
  }
  source.table("kAxes", "TileAxis", axes);
  source.table("kPhaseWeightOffsets", "int", entries(phase_offsets));
}

void describe_stage(Source& source, const Tiling& tiling, const Stage& stage) {
  source.number("kStageChannels", tiling.stage_channels);
  source.number("kHaloWidth", tiling.halo_width);
  source.number("kPitch", tiling.pitch);
  source.number("kBandColumns", tiling.band_columns());
  source.number("kWeightTiles", tiling.weight_tiles());
  source.table("kWeightSources", "WeightSource", entries(stage.weight_sources));
  source.table("kFragments", "Fragment", entries(stage.fragments));
  source.table("kProducts", "Product", entries(stage.products));
  source.table("kBatches", "Batch", entries(stage.batches));
  source.number("kBatchCount", static_cast<Index>(stage.batches.size()) - 1);
  source.flag("kFolded", tiling.folded);
  if (tiling.folded) {
    source.table("kFoldedOffsets", "Word", entries(stage.folded_offsets));
    source.number("kFoldedTaps", stage.folded_taps);
  }
}

Program program(const Lowered& problem, const Tiling& tiling, const Stage& stage, const Access& access) {
  Source source(problem, tiling.hopper() ? "wgmma.cuh" : "mma.cuh");
  source.helper("pack_weights");
  source.number("kTileChannels", tiling.channels);
  source.number("kRows", tiling.rows);
  source.flag("kFlat", tiling.flat());
  source.number("kTileWidth", tiling.flat() ? 64 : tiling.width);
  source.number("kRowSpacing", tiling.spacing);
  source.number("kTeams", tiling.teams);
  describe_axes(source, problem, tiling);
  describe_stage(source, tiling, stage);
  source.number("kSlots", tiling.slots);
  source.number("kSharedBytes", tiling.shared_bytes);
  source.number("kLoadVector", access.load_vector);
  source.number("kLoadChannelLanes", access.load_channel_lanes);
  source.number("kStoreVector", access.store_vector);
  source.flag("kSumsInPlace", sums_in_place(problem));
  source.flag("kAlignsRows", access.aligns_rows);
  if (!tiling.hopper()) {
    return {source.finish(block_threads(tiling), static_cast<int>(tiling.blocks_per_multiprocessor),
                          "mma_convolution<$>(args)")};
  }
  source.flag("kUsesTma", access.tma);
  source.flag("kResident", tiling.resident);
  source.number("kSlices", tiling.slices);
  source.number("kWeightSlots", tiling.weight_slots);
  source.number("kLead", tiling.lead);
  return {source.finish(block_threads(tiling), 1, "HopperBlock<$>(args).run(map)",
                        ", const __grid_constant__ TensorMap map"),
          true};
}

// One line of the halo. An axis of size 1 may have any stride, so it gets one that the driver accepts.
TensorBox input_box(const Lowered& problem, const Tiling& tiling) {
  const std::array<Index, 5> sizes = {problem.axes[2].input_size, problem.axes[1].input_size,
                                      problem.axes[0].input_size, problem.groups * problem.in_channels, problem.batch};
  const std::array<Index, 4> strides = {problem.input.spatial[1], problem.input.spatial[0], problem.input.channel,
                                        problem.input.batch};
  TensorBox tensor = {};
  std::ranges::copy(sizes, tensor.sizes.begin());
  Index extent = round_up(sizes[0], 4);
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    const Index stride = sizes[axis + 1] == 1 ? std::min(extent, Index{1} << 37) : strides[axis];
    tensor.byte_strides[axis] = 4 * stride;
    extent = stride * sizes[axis + 1];
  }
  tensor.box = {static_cast<std::uint32_t>(tiling.pitch), 1, 1, static_cast<std::uint32_t>(tiling.stage_channels), 1};
  return tensor;
}

Index block_count(const Lowered& problem, const Gpu& gpu, const Tiling& tiling) {
  const Index items = tiling.items(problem);
  if (!tiling.hopper()) return items;
  const Index unit = tiling.resident ? tiling.jobs : 1;
  return std::min(items, std::max<Index>(gpu.multiprocessors / unit, 1) * unit);
}

}  // namespace

Design tiled_design(const Lowered& problem, const Gpu& gpu, const std::vector<Tiling>& tilings) {
  Design design;
  for (const Tiling& tiling : tilings) {
    const Stage stage(problem, tiling);
    const Access access(problem, tiling, true);
    Sweep sweep{program(problem, tiling, stage, access),
                program(problem, tiling, stage, Access(problem, tiling, false)),
                {block_count(problem, gpu, tiling), block_threads(tiling), static_cast<int>(tiling.shared_bytes)}};
    if (access.tma) sweep.tensor = input_box(problem, tiling);
    for (int axis = 0; axis < 3; ++axis) {
      sweep.grid.counts[axis] = tiling.counts[axis];
      sweep.grid.first_position[axis] = static_cast<int>(problem.axes[axis].first_position());
    }
    sweep.grid.first_position[2] += static_cast<int>(tiling.first_column);
    sweep.grid.total = problem.batch * tiling.tiles_per_sample();
    sweep.grid.first_part = design.parts;
    sweep.grid.columns = static_cast<int>(tiling.column_count);
    sweep.grid.column_inverse = (1 << 20) / sweep.grid.columns + 1;
    design.parts += tiling.tiles_per_sample() *
                    (stores_channels_last(problem) || sums_in_place(problem) ? 4 : 1);  // warps for a channel
    design.sweeps.push_back(std::move(sweep));

    std::string order;
    for (const auto& source : stage.weight_sources) order += text_of(source);
    const auto& [z, y, x] = *tiling.taps;
    design.packed_bytes = tiling.packed_bytes();
    design.pack_threads = design.packed_bytes / 4 / tiling.weight_tiles();
    design.packed_format = "tf32/" + digest(order + braced({gpu.capability, tiling.channels, tiling.stage_channels,
                                                            tiling.band_columns(), z.blocks, y.blocks, x.blocks}));
  }
  return design;
}

}  // namespace convfuse::cuda

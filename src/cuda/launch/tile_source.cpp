// The host side of device/mma.cuh and device/wgmma.cuh: a tiling's configuration struct and its launch.
#include <algorithm>
#include <bit>
#include <tuple>

#include "cuda/launch/access.h"
#include "cuda/launch/followers.h"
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
  // Every configuration has these: NVRTC before 12.4 may crash on a missing name even in a branch that is discarded.
  source.table("kFoldedOffsets", "Word", entries(tiling.folded ? stage.folded_offsets : std::vector<Index>{0}));
  source.number("kFoldedTaps", stage.folded_taps);
}

void describe_access(Source& source, const Lowered& problem, const Access& access) {
  source.number("kLoadVector", access.load_vector);
  source.flag("kChannelsAdjacent", access.channels_adjacent);
  source.flag("kRaggedRows", access.ragged_rows);
  // As a constant only in the two dense layouts, which do not make it depend on the image's size.
  const Index column_stride = problem.input.spatial[2];
  const bool dense =
      column_stride == 1 || (access.channels_adjacent && column_stride == problem.groups * problem.in_channels);
  source.number("kColumnStride", dense ? column_stride : 0, "Offset");
  source.constant("kCopyLanes", "CopyLanes", braced({access.lanes.columns, access.lanes.channels, access.lanes.lines}));
  source.number("kBoxLines", access.box_lines[0] * access.box_lines[1]);
  source.number("kStoreVector", access.store_vector);
  source.flag("kAlignsRows", access.aligns_rows);
}

Program program(const Lowered& problem, const Tiling& tiling, const Stage& stage, const Access& access) {
  Source source(problem, tiling.hopper() ? "wgmma.cuh" : "mma.cuh");
  source.helper("pack_weights", kHelperThreads, "pack_weights<Config>(args)");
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
  describe_access(source, problem, access);
  if (!tiling.hopper()) {
    return {source.finish(block_threads(tiling), static_cast<int>(tiling.blocks_per_multiprocessor),
                          "mma_convolution<$>(args)")};
  }
  source.flag("kResident", tiling.resident);
  source.number("kSlices", tiling.slices);
  source.number("kWeightSlots", tiling.weight_slots);
  source.number("kLead", tiling.lead);
  return {source.finish(block_threads(tiling), 1, "HopperBlock<$>(args).run(map)",
                        ", const __grid_constant__ TensorMap map"),
          true};
}

// The map's axes are in the halo's order, so that a box may hold several lines. An axis of size 1 may have any stride,
// so it gets one that the driver accepts.
TensorBox input_box(const Lowered& problem, const Tiling& tiling, const Access& access) {
  const std::array<Index, 5> sizes = {problem.axes[2].input_size, problem.groups * problem.in_channels,
                                      problem.axes[1].input_size, problem.axes[0].input_size, problem.batch};
  const std::array<Index, 4> strides = {problem.input.channel, problem.input.spatial[1], problem.input.spatial[0],
                                        problem.input.batch};
  TensorBox tensor = {};
  std::ranges::copy(sizes, tensor.sizes.begin());
  Index extent = round_up(sizes[0], 4);
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    const Index stride = sizes[axis + 1] == 1 ? std::min(extent, Index{1} << 37) : strides[axis];
    tensor.byte_strides[axis] = 4 * stride;
    extent = stride * sizes[axis + 1];
  }
  const std::array<Index, 5> box = {tiling.pitch, tiling.stage_channels, access.box_lines[1], access.box_lines[0], 1};
  std::ranges::copy(box, tensor.box.begin());
  return tensor;
}

device::Divisor divisor(Index value) {
  const auto number = static_cast<std::uint64_t>(value);
  const auto shift = static_cast<unsigned>(std::bit_width(number - 1));
  const std::uint64_t multiplier = (((std::uint64_t{1} << shift) - number) << 32) / number + 1;
  return {static_cast<unsigned>(number), static_cast<unsigned>(multiplier), shift};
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
    if (access.tma()) sweep.tensor = input_box(problem, tiling, access);
    for (int axis = 0; axis < 3; ++axis) {
      sweep.grid.tiles[axis] = divisor(tiling.counts[axis]);
      sweep.grid.first_position[axis] = static_cast<int>(problem.axes[axis].first_position());
    }
    sweep.grid.first_position[2] += static_cast<int>(tiling.first_column);
    sweep.grid.total = problem.batch * tiling.tiles_per_sample();
    sweep.grid.first_part = design.parts;
    sweep.grid.columns = divisor(tiling.column_count);
    sweep.grid.column_inverse = static_cast<int>((1 << 20) / tiling.column_count + 1);
    design.parts += tiling.parts(problem);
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

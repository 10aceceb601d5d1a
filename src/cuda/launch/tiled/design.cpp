// The host side of device/mma.cuh and device/wgmma.cuh: a tiling's configuration struct and its launch.
#include <algorithm>

#include "cuda/launch/divisor.h"
#include "cuda/launch/passes.h"
#include "cuda/launch/source.h"
#include "cuda/launch/tiled/access.h"
#include "cuda/launch/tiled/stage.h"
#include "cuda/launch/tiled/tiling.h"
#include "cuda/runtime/disk_cache.h"

namespace convfuse::cuda {
namespace {

constexpr int kRegistersPerMultiprocessor = 65536;

std::string text_of(Index value) { return std::to_string(value); }
std::string text_of(const Fragment& each) {
  return fields({{"row", each.row}, {"offset", each.offset}, {"fold", each.fold}});
}
std::string text_of(const Product& each) {
  return fields({{"fragment", each.fragment}, {"tile", each.tile}, {"row", each.row}, {"band", each.band}});
}
std::string text_of(const Batch& each) { return fields({{"fragment", each.fragment}, {"product", each.product}}); }
std::string text_of(const WeightSource& each) { return fields({{"channel", each.channel}, {"offset", each.offset}}); }

template <typename T>
std::vector<std::string> entries(const std::vector<T>& list) {
  std::vector<std::string> texts(list.size());
  std::ranges::transform(list, texts.begin(), [](const T& entry) { return text_of(entry); });
  return texts;
}

int block_threads(const Tiling& tiling) { return 128 * static_cast<int>(tiling.teams + (tiling.hopper() ? 1 : 0)); }

std::string axis_text(const Layer& problem, const Tiling& tiling, int index) {
  const Axis& axis = problem.axes[index];
  const AxisTaps& taps = (*tiling.taps)[index];
  Index residues = 0;
  for (const Phase& phase : axis.phases) residues |= Index{1} << phase.residue;
  const Index block_entries = taps.blocks == 1 ? 0 : axis.max_taps() / taps.blocks * axis.kernel_step;
  return fields({{"input_step", axis.input_step},
                 {"output_step", axis.output_step},
                 {"crop", axis.crop},
                 {"residues", residues},
                 {"phases", taps.phases()},
                 {"min_offset", taps.min_offset},
                 {"blocks", taps.blocks},
                 {"block_step", taps.block_step},
                 {"block_weight_step", block_entries * problem.weight.kernel[index]},
                 {"lines", index < 2 ? tiling.lines[index] : 1},
                 {"line_step", index < 2 ? tiling.line_steps[index] : 1}});
}

// Of each phase's weights from the first's.
std::vector<Index> phase_weight_offsets(const Layer& problem) {
  std::vector<Index> offsets = {0};
  for (int index = 0; index < 3; ++index) {
    const std::vector<Phase>& phases = problem.axes[index].phases;
    std::vector<Index> grown;
    for (const Index outer : offsets) {
      for (const Phase& phase : phases) {
        grown.push_back(outer + (phase.first_kernel - phases[0].first_kernel) * problem.weight.kernel[index]);
      }
    }
    offsets = std::move(grown);
  }
  return offsets;
}

void describe_tile(Members& config, const Layer& problem, const Tiling& tiling) {
  config.alias("Element", kElement.name);
  config.number("kTileChannels", tiling.channels);
  config.number("kRows", tiling.rows);
  config.flag("kFlat", tiling.flat());
  config.number("kTileWidth", tiling.flat() ? 64 : tiling.width);
  config.number("kRowSpacing", tiling.spacing);
  config.number("kTeams", tiling.teams);
  config.table("kAxes", "TileAxis",
               {axis_text(problem, tiling, 0), axis_text(problem, tiling, 1), axis_text(problem, tiling, 2)});
  config.table("kPhaseWeightOffsets", "int", entries(phase_weight_offsets(problem)));
  config.number("kSlots", tiling.slots);
  config.number("kSharedBytes", tiling.shared_bytes);
}

void describe_stage(Members& config, const Tiling& tiling, const Stage& stage) {
  config.number("kStageChannels", tiling.stage_channels);
  config.number("kHaloWidth", tiling.halo_width);
  config.number("kPitch", tiling.pitch);
  config.number("kBandColumns", tiling.band_columns());
  config.number("kWeightTiles", tiling.weight_tiles());
  config.table("kWeightSources", "WeightSource", entries(stage.weight_sources));
  config.table("kFragments", "Fragment", entries(stage.fragments));
  config.table("kProducts", "Product", entries(stage.products));
  config.table("kBatches", "Batch", entries(stage.batches));
  config.number("kBatchCount", std::ssize(stage.batches) - 1);
  // Every configuration has these: NVRTC before 12.4 may crash on a missing name even in a branch that is discarded.
  config.table("kFoldedOffsets", "Word", entries(tiling.folded ? stage.folded_offsets : std::vector<Index>{0}));
  config.number("kFoldedTaps", stage.folded_taps);
}

void describe_loader(Members& config, const Layer& problem, const Access& access) {
  if (access.tma()) {
    config.alias("Loader", "BoxLoader<Config>");
    config.number("kBoxLines", access.box_lines[0] * access.box_lines[1]);
    return;
  }
  // As a constant only in the two dense layouts, which do not make it depend on the image's size.
  const Index stride = problem.input.spatial[2];
  const bool dense = stride == 1 || (access.channels_adjacent && stride == problem.groups * problem.in_channels);
  config.alias("Loader", "CopyLoader<Config>");
  config.constant("kCopies", "Copies",
                  fields({{"vector", access.load_vector},
                          {"column_lanes", access.lanes.columns},
                          {"channel_lanes", access.lanes.channels},
                          {"line_lanes", access.lanes.lines},
                          {"column_stride", dense ? stride : 0},
                          {"channels_adjacent", access.channels_adjacent},
                          {"ragged_rows", access.ragged_rows}}));
}

Code code(const Layer& problem, const Tiling& tiling, const Stage& stage, const Access& access) {
  Members config = common_config(problem);
  describe_tile(config, problem, tiling);
  describe_stage(config, tiling, stage);
  describe_loader(config, problem, access);
  config.number("kStoreVector", access.store_vector);
  config.flag("kAlignsRows", access.aligns_rows);
  EntryPoint entry{.header = "mma.cuh",
                   .call = "mma_convolution<$>(args)",
                   .threads = block_threads(tiling),
                   .blocks_per_multiprocessor = static_cast<int>(tiling.blocks_per_multiprocessor),
                   .packs = true};
  if (tiling.hopper()) {
    config.flag("kResident", tiling.resident);
    config.number("kSlices", tiling.slices);
    config.number("kWeightSlots", tiling.weight_slots);
    config.number("kLead", tiling.lead);
    entry.header = "wgmma.cuh";
    entry.call = "HopperBlock<$>(args).run(map)";
    entry.more_parameters = ", const __grid_constant__ TensorMap map";
  }
  return {module_source(problem, config, entry), tiling.hopper()};
}

// The map's axes are in the halo's order, so that a box may hold several lines. An axis of size 1 may have any stride,
// so it gets one that the driver accepts.
TensorBox input_box(const Layer& problem, const Tiling& tiling, const Access& access) {
  const std::array<Index, 5> sizes = {problem.axes[2].input_size, problem.groups * problem.in_channels,
                                      problem.axes[1].input_size, problem.axes[0].input_size, problem.batch};
  const std::array<Index, 4> strides = {problem.input.channel, problem.input.spatial[1], problem.input.spatial[0],
                                        problem.input.batch};
  TensorBox tensor = {};
  std::ranges::copy(sizes, tensor.sizes.begin());
  Index extent = round_up(sizes[0], kElement.vector());
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    const Index stride = sizes[axis + 1] == 1 ? std::min(extent, Index{1} << 37) : strides[axis];
    tensor.byte_strides[axis] = kElement.bytes * stride;
    extent = stride * sizes[axis + 1];
  }
  const std::array<Index, 5> box = {tiling.pitch, tiling.stage_channels, access.box_lines[1], access.box_lines[0], 1};
  std::ranges::copy(box, tensor.box.begin());
  return tensor;
}

device::Grid grid(const Layer& problem, const Tiling& tiling, Index first_part) {
  device::Grid grid = {};
  for (int axis = 0; axis < 3; ++axis) {
    grid.tiles[axis] = divisor(tiling.counts[axis]);
    grid.first_position[axis] = static_cast<int>(problem.axes[axis].first_position());
  }
  grid.first_position[2] += static_cast<int>(tiling.first_column);
  grid.total = problem.batch * tiling.tiles_per_sample();
  grid.first_part = first_part;
  grid.columns = divisor(tiling.column_count);
  grid.column_inverse = static_cast<int>((1 << 20) / tiling.column_count + 1);
  return grid;
}

Index block_count(const Layer& problem, const Gpu& gpu, const Tiling& tiling) {
  const Index items = tiling.items(problem);
  if (!tiling.hopper()) return items;
  const Index unit = tiling.resident ? tiling.jobs : 1;
  return std::min(items, std::max<Index>(gpu.multiprocessors / unit, 1) * unit);
}

void describe_packing(Design& design, const Layer& problem, const Gpu& gpu, const Tiling& tiling, const Stage& stage) {
  const auto& [z, y, x] = *tiling.taps;
  std::string format = fields({{"capability", gpu.capability},
                               {"channels", tiling.channels},
                               {"stage_channels", tiling.stage_channels},
                               {"band_columns", tiling.band_columns()},
                               {"depth_blocks", z.blocks},
                               {"height_blocks", y.blocks},
                               {"width_blocks", x.blocks}});
  for (const WeightSource& source : stage.weight_sources) format += text_of(source);
  for (const Index offset : phase_weight_offsets(problem)) format.append(" ").append(text_of(offset));
  design.packed_format = "tf32/" + digest(format);
  design.packed_bytes = tiling.packed_bytes();
  const Index threads = design.packed_bytes / kElement.bytes / tiling.weight_tiles();
  design.pack = {.entry = "pack_weights", .shape = {ceil_div(threads, kHelperThreads), kHelperThreads}};
}

}  // namespace

Design tiled_design(const Layer& problem, const Gpu& gpu, const std::vector<Tiling>& tilings) {
  Design design;
  std::vector<Launch> convolution;
  for (const Tiling& tiling : tilings) {
    const Stage stage(problem, tiling);
    const Access access(problem, tiling, true);
    const int threads = block_threads(tiling);
    if (design.modules.empty()) describe_packing(design, problem, gpu, tiling, stage);
    // A Hopper block shares all of a multiprocessor's registers out among its warps, and `setmaxnreg.inc` waits for
    // ever for those that the block did not start with.
    convolution.push_back({.module = design.modules.size(),
                           .shape = {block_count(problem, gpu, tiling), threads, static_cast<int>(tiling.shared_bytes)},
                           .grid = grid(problem, tiling, design.parts),
                           .tensor = access.tma() ? std::optional(input_box(problem, tiling, access)) : std::nullopt,
                           .registers = tiling.hopper() ? kRegistersPerMultiprocessor / threads / 8 * 8 : 0});
    design.modules.push_back({.aligned = code(problem, tiling, stage, access),
                              .unaligned = code(problem, tiling, stage, Access(problem, tiling, false))});
    design.parts += tiling.parts(problem);
  }
  design.launches = list_launches(problem, convolution);
  return design;
}

}  // namespace convfuse::cuda

// The host side of device/gemm: a tiling's configuration struct and its launches.
#include <algorithm>

#include "cuda/launch/divisor.h"
#include "cuda/launch/gemm/tiling.h"
#include "cuda/launch/passes.h"
#include "cuda/launch/source.h"
#include "cuda/runtime/disk_cache.h"

namespace convfuse::cuda::gemm {
namespace {

constexpr int kBlockThreads = 384;
constexpr int kStartingRegisters = 168;  // see device/gemm/block.cuh

// Those with taps come first.
void list_residues(std::vector<std::string>& residues, const Axis& axis, Index weight_stride) {
  for (const Phase& phase : axis.phases) {
    residues.push_back(fields({{"value", phase.residue},
                               {"taps", phase.taps},
                               {"first_offset", phase.first_offset},
                               {"first_weight", phase.first_kernel * weight_stride}}));
  }
  for (Index residue = 0; residue < axis.output_step; ++residue) {
    if (std::ranges::find(axis.phases, residue, &Phase::residue) == axis.phases.end())
      residues.push_back(fields({{"value", residue}}));
  }
}

void describe_axes(Members& config, const Tiling& tiling) {
  std::vector<std::string> axes;
  std::vector<std::string> residues;
  for (int index = 0; index < 3; ++index) {
    const Axis& axis = tiling.frame->axes[index];
    const Index weight_stride = tiling.frame->problem->weight.kernel[index];
    const bool folded = tiling.fold.axes[index];
    axes.push_back(fields({{"input_step", axis.input_step},
                           {"output_step", axis.output_step},
                           {"crop", axis.crop},
                           {"taps", axis.max_taps()},
                           {"tap_step", axis.tap_step},
                           {"weight_step", axis.kernel_step * weight_stride},
                           {"phases", std::ssize(axis.phases)},
                           {"first_residue", std::ssize(residues)},
                           {"box", tiling.box.sizes[index]},
                           {"lines", tiling.box.lines[index]},
                           {"line_step", tiling.box.line_steps[index]},
                           {"folded", folded},
                           {"padded", folded && is_padded(axis)}}));
    list_residues(residues, axis, weight_stride);
  }
  config.table("kAxes", "gemm::Axis", axes);
  config.table("kResidues", "gemm::Residue", residues);
  config.number("kMergedAxes", tiling.frame->merged_axes);
}

void describe_tile(Members& config, const Tiling& tiling) {
  const Type element = tiling.frame->problem->factor_type;
  config.alias("Element", element == Type::kFloat32 ? "Tf32" : "Narrow<" + type_name(element) + ">");
  config.number("kRows", tiling.box.rows);
  config.number("kSamples", tiling.box.samples);
  config.number("kSamplePitch", tiling.box.pitch);
  config.number("kTileChannels", tiling.channels);
  config.number("kPieceChannels", tiling.piece_channels());
  config.number("kChannelRun", tiling.channel_run());
  config.flag("kChannelsInnermost", tiling.fold.channels_innermost);
  config.number("kStageDepth", tiling.stage_depth);
  config.number("kSliceTaps", tiling.slice_taps);
  config.number("kSplits", tiling.splits);
}

// Whether the offsets of all values of k fit in an int, those of its padding too.
bool depth_offsets_fit(const Tiling& tiling) {
  const Layer& problem = *tiling.frame->problem;
  const auto real = [](Index value) { return static_cast<double>(value); };
  double reach = real(problem.in_channels + tiling.stage_depth) * real(problem.input.channel);
  for (int index = 0; index < 3; ++index) {
    const Axis& axis = tiling.frame->axes[index];
    if (tiling.fold.axes[index]) reach += real(axis.max_taps() * axis.tap_step) * real(problem.input.spatial[index]);
  }
  return reach < 0x1p31;
}

void describe_block(Members& config, const Tiling& tiling, bool aligned) {
  const Strides& input = tiling.frame->problem->input;
  const Loads loads = tiling.loads(aligned);
  config.alias("Loader", loads.copies ? "gemm::VectorLoader<Config>" : "gemm::GatherLoader<Config>");
  config.alias("Weights", tiling.hopper() ? "gemm::BulkWeights<Config>" : "gemm::CopiedWeights<Config>");
  config.alias("Products", tiling.hopper() ? "gemm::WarpgroupProducts<Config>" : "gemm::WarpProducts<Config>");
  config.alias("DepthOffset", depth_offsets_fit(tiling) ? "int" : "Offset");
  config.constant("kLoads", "gemm::Loads",
                  fields({{"run", loads.run},
                          {"columns", loads.columns},
                          {"line_loads", loads.line_loads},
                          {"vector_lanes", loads.vector_lanes},
                          {"batch_rows", loads.batch_rows},
                          {"batch_vectors", loads.batch_vectors},
                          {"channels_adjacent", input.channel == 1},
                          {"columns_adjacent", input.spatial[2] == 1}}));
  config.number("kHaloSlots", tiling.halo_slots);
  config.number("kSliceSlots", tiling.slice_slots);
  config.flag("kResident", tiling.resident);
  config.number("kSharedBytes", tiling.shared_bytes());
}

Members shared_config(const Tiling& tiling, bool aligned) {
  Members config = common_config(*tiling.frame->problem);
  describe_axes(config, tiling);
  describe_tile(config, tiling);
  config.flag("kDrainsRows", tiling.frame->channels_first);
  config.number("kStoreVector", tiling.store_vector(aligned));
  return config;
}

Code block_code(const Tiling& tiling, bool aligned) {
  Members config = shared_config(tiling, aligned);
  describe_block(config, tiling, aligned);
  const EntryPoint entry{
      .header = "gemm/block.cuh", .call = "gemm::Block<$>(args).run()", .threads = kBlockThreads, .packs = true};
  return {module_source(*tiling.frame->problem, config, entry), tiling.hopper()};
}

Code combining_code(const Tiling& tiling, bool aligned) {
  const EntryPoint entry{
      .header = "gemm/combine.cuh", .call = "gemm::combine<$>(args)", .threads = 32 * kCombiningWarps};
  return {module_source(*tiling.frame->problem, shared_config(tiling, aligned), entry)};
}

device::Grid grid_of(const Tiling& tiling) {
  device::Grid grid = {};
  for (int axis = 0; axis < 3; ++axis) {
    grid.tiles[axis] = divisor(tiling.box.counts[axis]);
    grid.first_position[axis] = static_cast<int>(tiling.frame->axes[axis].first_position());
  }
  grid.total = tiling.box.tiles;
  return grid;
}

std::string packed_format(const Tiling& tiling) {
  const Type element = tiling.frame->problem->factor_type;
  const auto [z, y, x] = tiling.fold.axes;
  return std::string(name_of(element)) + "/gemm/" +
         digest(fields({{"channels", tiling.channels},
                        {"channel_run", tiling.channel_run()},
                        {"stage_depth", tiling.stage_depth},
                        {"channels_innermost", tiling.fold.channels_innermost},
                        {"z", z},
                        {"y", y},
                        {"x", x}}));
}

}  // namespace

Design design_of(const Tiling& tiling, const Gpu& gpu) {
  Design design{.modules = {{block_code(tiling, true), block_code(tiling, false)}},
                .parts = tiling.parts(),
                .split_bytes = tiling.split_bytes(),
                .packed_bytes = tiling.packed_bytes(),
                .packed_format = packed_format(tiling)};
  design.pack = {.entry = "pack_weights",
                 .shape = {ceil_div(design.packed_bytes / kVectorBytes, kHelperThreads), kHelperThreads}};
  std::vector<Launch> convolution = {
      {.shape = {tiling.grid(gpu), kBlockThreads, static_cast<int>(tiling.shared_bytes())},
       .grid = grid_of(tiling),
       .registers = tiling.hopper() ? kStartingRegisters : 0}};
  if (tiling.splits > 1) {
    const Index warps = tiling.items() / tiling.splits * kWarps * (tiling.channels / tiling.piece_channels());
    design.modules.push_back({combining_code(tiling, true), combining_code(tiling, false)});
    convolution.push_back({.module = 1,
                           .shape = {warps / kCombiningWarps, 32 * kCombiningWarps,
                                     static_cast<int>(kCombiningWarps * tiling.warp_drain_bytes())},
                           .grid = grid_of(tiling)});
  }
  design.launches = list_launches(*tiling.frame->problem, convolution);
  return design;
}

}  // namespace convfuse::cuda::gemm

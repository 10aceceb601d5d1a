// Writes the configuration of device/depthwise.cuh.
#include <algorithm>
#include <utility>

#include "cuda/launch/depthwise/patch.h"
#include "cuda/launch/divisor.h"
#include "cuda/launch/passes.h"
#include "cuda/launch/source.h"

namespace convfuse::cuda::depthwise {
namespace {

void add_numbers(Members& config, const char* name, const std::vector<Index>& numbers) {
  std::vector<std::string> texts(numbers.size());
  std::ranges::transform(numbers, texts.begin(), [](Index number) { return std::to_string(number); });
  config.table(name, "int", texts);
}

void describe_rows(Members& config, const Side& rows) {
  const Index count = std::ssize(rows.offsets);
  std::vector<Index> entries(count * rows.size, -1);
  std::vector<Index> first_rows(rows.entries, count);
  for (Index place = 0; place < std::ssize(rows.inputs); ++place) {
    const Index row = rows.inputs[place];
    const Index entry = place / rows.size;
    if (row < 0) continue;
    entries[row * rows.size + place % rows.size] = entry;
    first_rows[entry] = std::min(first_rows[entry], row);
  }
  config.number("kHeight", rows.size);
  config.number("kRowSpacing", rows.spacing);
  config.flag("kLoopsOverRows", rows.loops);
  config.number("kRoundRows", rows.entries);
  config.number("kRows", count);
  add_numbers(config, "kRowOffsets", rows.offsets);
  add_numbers(config, "kRowEntries", entries);
  add_numbers(config, "kFirstRows", first_rows);
}

// Where the patches tile a row, pieces that are missing from the same few at either end exist together. Which they are
// does not depend on the row's length.
Index guard_of(const Piece& piece, const std::vector<Piece>& all, const Side& columns, const Axis& axis) {
  if (columns.spacing > 1 || axis.output_size % columns.size != 0) return piece.offset;
  const Index step = columns.size / axis.output_step * axis.input_step;
  const Index rest = axis.input_size - (columns.patches - 1) * step;  // from the last patch's origin on
  const auto missing = [&](const Piece& each) {
    return std::pair(std::max<Index>(ceil_div(-each.offset, step), 0),
                     std::max<Index>(ceil_div(each.offset + 1 - rest, step), 0));
  };
  return std::ranges::find(all, missing(piece), missing)->offset;
}

void describe_columns(Members& config, const Side& columns, const Axis& axis, Index vector) {
  const std::vector<Piece> all = pieces(columns.offsets, vector);
  std::vector<std::string> texts;
  std::vector<Index> slots;  // by the place in `offsets`
  Index next = 0;
  for (const Piece& piece : all) {
    const Index guard = vector > 1 ? piece.offset : guard_of(piece, all, columns, axis);
    texts.push_back(fields({{"offset", piece.offset}, {"count", piece.count}, {"slot", next}, {"guard", guard}}));
    while (slots.size() < columns.offsets.size() && columns.offsets[slots.size()] < piece.offset + piece.count) {
      slots.push_back(next + columns.offsets[slots.size()] - piece.offset);
    }
    next += piece.count;
  }
  std::vector<Index> tap_slots = columns.inputs;
  for (Index& slot : tap_slots) slot = slot < 0 ? slot : slots[slot];
  config.number("kWidth", columns.size);
  config.number("kColumnSpacing", columns.spacing);
  config.number("kSlots", next);
  config.number("kPieceCount", std::ssize(texts));
  config.table("kPieces", "Piece", texts);
  add_numbers(config, "kTapSlots", tap_slots);
}

Code code(const Plan& plan, Vector loaded, Vector stored) {
  const Layer& problem = *plan.problem;
  Members config = common_config(problem);
  describe_axes(config, problem);
  config.number("kThreads", kThreads);
  config.number("kGroups", plan.groups);
  config.number("kIns", plan.ins);
  config.number("kOuts", plan.outs);
  config.number("kJobLanes", plan.job_lanes);
  config.flag("kJobsInnermost", plan.jobs_innermost);
  config.number("kJobPitch", plan.job_pitch());
  describe_rows(config, *plan.rows);
  describe_columns(config, *plan.columns, problem.axes[2], loaded.columns);
  config.flag("kAdjacentChannels", reads_channels_last(problem));
  config.number("kColumnStride", problem.axes[2].input_size > 1 ? problem.input.spatial[2] : 1, "Offset");
  config.number("kLoadChannels", loaded.channels);
  describe_finish(config, loops_to_finish(problem), stored);
  return {module_source(problem, config,
                        {.header = "depthwise.cuh",
                         .call = "DepthwiseThread<$>(args).run()",
                         .threads = kThreads,
                         .blocks_per_multiprocessor = plan.resident_blocks()})};
}

}  // namespace

Design design(const Plan& plan) {
  Launch launch{.shape = {plan.blocks(), kThreads, static_cast<int>(plan.shared_bytes())}};
  launch.grid.tiles[1] = divisor(plan.rows->patches);
  launch.grid.tiles[2] = divisor(plan.columns->patches);
  launch.grid.columns = divisor(plan.sample_patches());
  return {.modules = {{code(plan, plan.loaded(), plan.stored()), code(plan, {}, {})}},
          .launches = list_launches(*plan.problem, {launch}),
          .parts = plan.sample_patches() / plan.warp_patches()};
}

}  // namespace convfuse::cuda::depthwise

// Lists the tilings that a tensor-core family can run, and proposes the cheapest few.
#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "cuda/launch/design.h"
#include "cuda/launch/tiled/tiling.h"

namespace convfuse::cuda {
namespace {

using std::to_string;

constexpr std::size_t kProposals = 4;
constexpr Index kMaxStageTaps = 64;
constexpr Index kMaxUnevenTaps = 128;  // phases that differ in their taps cannot be cut into blocks
constexpr Index kMaxFoldedColumns = 12;
constexpr Index kEdgeWidth = 8;

// Empty if the families' 32-bit coordinates and their registers can hold the problem.
std::string refusal(const Layer& problem) {
  constexpr Index kLimit = Index{1} << 29;
  if (problem.groups > 1 && problem.in_channels == 1) return "a depthwise convolution is not a matrix product";
  Index phases = 1;
  Index weight_extent = 0;
  for (int index = 0; index < 3; ++index) {
    const Axis& axis = problem.axes[index];
    if (axis.output_step > 32 || axis.input_step > 32) return "a stride is above 32";
    const Index reach = axis.input_size + axis.output_size + axis.crop + axis.max_offset() - 2 * axis.min_offset();
    if (reach * axis.input_step > kLimit) return "an axis is longer than 2^29";
    phases *= static_cast<Index>(axis.phases.size());
    weight_extent += axis.kernel_size * problem.weight.kernel[index];
  }
  if (phases > 32) return "it has more than 32 phases with taps";
  const Index plane = problem.axes[1].output_size * problem.axes[2].output_size * problem.output.spatial[2];
  if (plane >= 4 * kLimit / problem.axes[0].output_step) {
    return "the planes of the output that one tile writes span 2^31 elements or more";
  }
  if (std::max({weight_extent, problem.groups * problem.in_channels, problem.all_out_channels()}) > kLimit) {
    return "the weights are too large";
  }
  return "";
}

// All taps at once, the largest block of at most 8 or so, and one at a time.
std::vector<AxisTaps> ways_to_block(const Axis& axis) {
  const Index taps = axis.max_taps();
  const bool even = std::ranges::all_of(axis.phases, [taps](const Phase& phase) { return phase.taps == taps; });
  std::vector<AxisTaps> ways;
  for (Index size = std::min(taps, kMaxStageTaps); size > 0; --size) {
    const bool wanted = size == taps || size == 1 || (ways.size() < 2 && size <= 16);
    if (wanted && taps % size == 0 && (even || size == taps)) ways.emplace_back(axis, taps / size);
  }
  return ways;
}

class Search {
 public:
  Search(const Layer& problem, const Gpu& gpu, Family family) : problem_(problem), gpu_(gpu) {
    const auto heights = ways_to_block(problem.axes[1]);
    const auto widths = ways_to_block(problem.axes[2]);
    for (const AxisTaps& z : ways_to_block(problem.axes[0])) {
      for (const AxisTaps& y : heights) {
        for (const AxisTaps& x : widths) vary_channels({family, std::make_shared<StageTaps>(StageTaps{z, y, x})});
      }
    }
  }

  struct Found {
    double seconds;
    std::vector<Tiling> tilings;
  };

  // The best of each kind of tile, so that timing them tries different things. Cheapest first.
  [[nodiscard]] std::vector<Found> best() const {
    std::vector<Found> found;
    found.reserve(best_.size());
    for (const auto& entry : best_) found.push_back(entry.second);
    std::ranges::stable_sort(found, {}, &Found::seconds);
    found.resize(std::min(found.size(), kProposals));
    return found;
  }

 private:
  void vary_channels(TileShape shape) {
    Index previous = 0;
    for (const Index channels : {8, 16, 24, 32, 48, 64, 96, 128, 256}) {
      if (std::exchange(previous, channels) >= problem_.out_channels) break;
      shape.channels = channels;
      shape.folded = false;
      // Stages with few taps take more channels, to be worth their barriers.
      for (shape.stage_channels = 8; shape.stage_channels <= 32; shape.stage_channels *= 2) {
        if (shape.stage_channels > 8 && (shape.weight_tiles() > 16 || shape.stage_channels / 2 >= problem_.in_channels))
          break;
        if (shape.weight_tiles() <= (shape.merged() ? kMaxStageTaps : kMaxUnevenTaps)) vary_rectangle(shape);
      }
      shape.folded = true;
      shape.stage_channels = problem_.in_channels;
      if (problem_.in_channels < 8 && shape.merged() && shape.columns() <= kMaxFoldedColumns &&
          shape.weight_tiles() <= kMaxStageTaps) {
        vary_rectangle(shape);
      }
    }
  }

  void vary_rectangle(TileShape shape) {
    const Axis& y = problem_.axes[1];
    for (shape.teams = shape.hopper() ? 2 : 1; shape.teams <= 2; ++shape.teams) {
      for (shape.rows = 1; shape.rows <= 8; shape.rows *= 2) {
        for (const Index width : {64, 32, 16, 8, 128, 256, 512, 0}) {
          shape.width = width;
          shape.spacing = 1;
          if (width > shape.positions() || (shape.flat() && (problem_.axes[2].positions() > 240 || y.positions() == 1)))
            continue;
          consider(shape);
          shape.spacing = (*shape.taps)[1].step;
          if (!shape.flat() && y.input_step == 1 && shape.spacing > 1 && shape.spacing < y.positions()) consider(shape);
        }
      }
    }
  }

  void consider(const TileShape& shape) {
    const Index columns = problem_.axes[2].positions();
    const std::optional<Tiling> whole = fit(problem_, gpu_, shape, 0, columns);
    if (!whole) return;
    keep({*whole});

    // A few columns left over go to a second launch of narrow tiles, rather than to a column of wide ones.
    const Index rest = shape.flat() ? 0 : columns % shape.width;
    if (rest == 0 || rest > kEdgeWidth || shape.width < 64 || columns < 4 * shape.width || shape.folded) return;
    TileShape narrow = shape;
    narrow.width = kEdgeWidth;
    const std::optional<Tiling> body = fit(problem_, gpu_, shape, 0, columns - rest);
    const std::optional<Tiling> edge = fit(problem_, gpu_, narrow, columns - rest, rest);
    if (body && edge) keep({*body, *edge});
  }

  void keep(std::vector<Tiling> tilings) {
    double seconds = 0;
    for (const Tiling& tiling : tilings) seconds += estimate_seconds(problem_, gpu_, tiling);
    const Tiling& main = tilings.front();
    Found& kept = best_[{main.channels, main.rows, main.teams, main.width >= 64}];
    if (kept.tilings.empty() || seconds < kept.seconds) kept = {seconds, std::move(tilings)};
  }

  const Layer& problem_;
  const Gpu& gpu_;
  std::map<std::tuple<Index, Index, Index, bool>, Found> best_;
};

// For example c64-4x64-k8: output channels, rows by columns of positions, and the depth of a stage.
std::string name_of(const std::vector<Tiling>& tilings) {
  const Tiling& tiling = tilings.front();
  const Index positions = tiling.positions();
  std::string name = "c";
  name += to_string(tiling.channels) + "-";
  name += tiling.flat() ? "flat" + to_string(positions)
                        : to_string(positions / tiling.width) + "x" + to_string(tiling.width);
  name += "-k" + to_string(kElement.depth * tiling.weight_tiles());
  if (tiling.folded) name += "-folded";
  if (tiling.hopper()) name += tiling.resident ? "-resident" : "-streamed";
  if (!tiling.hopper() && tiling.teams == 2) name += "-pair";
  return tilings.size() > 1 ? name + "-edge" : name;
}

}  // namespace

std::vector<Proposal> tiled_proposals(const Layer& problem, const Gpu& gpu, Family family) {
  const std::string prefix = family == Family::kWgmma ? "wgmma" : "mma";
  if (std::string reason = refusal(problem); !reason.empty()) return {{{prefix, std::move(reason)}}};
  std::vector<Proposal> proposals;
  for (const Search::Found& found : Search(problem, gpu, family).best()) {
    proposals.push_back({{prefix + "/" + name_of(found.tilings), "", found.seconds},
                         [&problem, gpu, tilings = found.tilings] { return tiled_design(problem, gpu, tilings); }});
  }
  if (proposals.empty()) return {{{prefix, "no tile fits in registers and shared memory"}}};
  return proposals;
}

}  // namespace convfuse::cuda

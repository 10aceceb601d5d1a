// Lists the tilings of a layer's product, and proposes the cheapest few.
#include <algorithm>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "cuda/launch/gemm/tiling.h"

namespace convfuse::cuda {
namespace gemm {
namespace {

using std::to_string;

constexpr std::size_t kProposals = 3;
constexpr Index kMaxSplits = 64;

struct Found {
  double seconds;
  Tiling tiling;
};

class Search {
 public:
  Search(const Frame& frame, const Gpu& gpu, Family family) : gpu_(gpu) {
    for (const Fold& fold : ways_to_fold(frame)) {
      for (const Index rows : {1, 2}) {
        for (const Box& box : good_boxes(frame, fold, rows)) vary_depth({&frame, family, fold, box});
      }
    }
  }

  // The best of each size of tile, so that timing them tries different things. Cheapest first.
  [[nodiscard]] std::vector<Found> best() const {
    std::vector<Found> found;
    found.reserve(best_.size());
    for (const auto& entry : best_) found.push_back(entry.second);
    std::ranges::stable_sort(found, {}, &Found::seconds);
    if (found.size() > kProposals) found.erase(found.begin() + kProposals, found.end());
    return found;
  }

 private:
  void vary_depth(Tiling tiling) {
    const Index step = tiling.frame->step(), steps = ceil_div(tiling.fold.depth, step);
    for (const Index most : {1, 2, 4, 8}) {
      const Index depth = step * ceil_div(steps, ceil_div(steps, most));
      if (std::exchange(tiling.stage_depth, depth) != depth) vary_channels(tiling, tiling.loads(true));
    }
  }

  void vary_channels(Tiling tiling, const Loads& loads) {
    const Index out_channels = tiling.frame->problem->out_channels;
    for (const Index channels : {8, 16, 32, 48, 64, 96, 128, 160, 192, 256}) {
      if (channels < std::min<Index>(out_channels, 32)) continue;
      tiling.channels = channels;
      tiling.splits = 1;
      consider(tiling, loads);
      const Index filling = std::min({gpu_.multiprocessors / tiling.items(), tiling.stages(), kMaxSplits});
      for (const Index splits : {filling, filling / 2}) {
        if (splits < 2) break;
        tiling.splits = ceil_div(tiling.stages(), ceil_div(tiling.stages(), splits));
        consider(tiling, loads);
      }
      if (channels >= out_channels) break;
    }
  }

  void consider(Tiling& tiling, const Loads& loads) {
    if (!tiling.fit(gpu_)) return;
    const Found found = {estimate_seconds(tiling, loads, gpu_), tiling};
    Found& kept = best_.try_emplace({tiling.channels, tiling.box.rows, tiling.splits > 1}, found).first->second;
    if (found.seconds < kept.seconds) kept = found;
  }

  const Gpu& gpu_;
  std::map<std::tuple<Index, Index, bool>, Found> best_;
};

// For example gemm/c128-p256-k64: a tile's output channels and positions, and the depth of a stage.
std::string name_of(const Tiling& tiling) {
  std::string name = "gemm/c" + to_string(tiling.channels) + "-p" + to_string(tiling.box.positions()) + "-k" +
                     to_string(tiling.stage_depth);
  if (tiling.fold.any()) name += "-folded";
  if (tiling.resident) name += "-resident";
  if (tiling.splits > 1) name += "-split" + to_string(tiling.splits);
  return name;
}

}  // namespace
}  // namespace gemm

std::vector<Proposal> gemm_proposals(const Layer& problem, const Gpu& gpu, Family family) {
  const std::string prefix = family == Family::kWgmma ? "wgmma/" : "mma/";
  if (std::string reason = gemm::refusal(problem); !reason.empty()) return {{{prefix + "gemm", std::move(reason)}}};
  const auto frame = std::make_shared<const gemm::Frame>(problem);
  std::vector<Proposal> proposals;
  for (const gemm::Found& found : gemm::Search(*frame, gpu, family).best()) {
    proposals.push_back({{prefix + gemm::name_of(found.tiling), "", found.seconds},
                         [frame, gpu, tiling = found.tiling] { return gemm::design_of(tiling, gpu); }});
  }
  if (proposals.empty()) return {{{prefix + "gemm", "no tile fits in shared memory and 32-bit indices"}}};
  return proposals;
}

}  // namespace convfuse::cuda

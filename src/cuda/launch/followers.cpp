#include "cuda/launch/followers.h"

#include <algorithm>

#include "cuda/launch/source.h"

namespace convfuse::cuda {
namespace {

constexpr Index kMaxWarps = 32;

// device::Summary: for each job, the channels that one warp takes, or 0.
struct Summary {
  Index channels = 0;
  Index group_channels = 0;
  Index result_channels = 0;

  [[nodiscard]] Index span() const { return std::max({channels, group_channels, result_channels}); }
};

std::vector<Summary> summaries(Index group_channels, Index result_channels) {
  std::vector<Summary> all = {{.channels = 1}};
  const auto add = [&all](Index Summary::* job, Index channels) {
    if (channels == 0) return;
    if (all.back().channels == 0 || channels > kMaxWarps) all.emplace_back();
    all.back().*job = channels;
  };
  add(&Summary::group_channels, group_channels);
  add(&Summary::result_channels, result_channels);
  return all;
}

}  // namespace

std::vector<Follower> followers(const Lowered& problem) {
  const Epilogue& epilogue = problem.epilogue;
  if (epilogue.schedule() == Schedule::kStore) return {};
  const Index channels = problem.all_out_channels();
  const Index rows = problem.batch * channels;
  const int passes = epilogue.schedule() == Schedule::kRecomputeReduce ? 2 : 1;

  std::vector<Follower> all;
  for (int pass = 0; pass < passes; ++pass) {
    const Index group = epilogue.normalization && pass == 0 ? channels / epilogue.normalization->groups : 0;
    const Index result =
        epilogue.reduction && pass == passes - 1 ? (epilogue.reduction->over_channels ? channels : 1) : 0;
    for (const Summary& jobs : summaries(group, result)) {
      const Index per_warp = jobs.channels > 0 ? 1 : jobs.span();
      const Index warps = round_up(kHelperThreads / 32, jobs.span() / per_warp);
      const std::string numbers = braced({jobs.channels, jobs.group_channels, jobs.result_channels, per_warp});
      all.push_back({"summarize_" + std::to_string(all.size()),
                     "summarize<Config, " + numbers.substr(1, numbers.size() - 2) + ">(args)",
                     {ceil_div(rows / per_warp, warps), static_cast<int>(32 * warps)},
                     pass});
    }
  }
  if (!epilogue.reduction) {
    const Index lanes = stores_channels_last(problem) ? 1 : 32;
    const Index threads = rows * lanes * ceil_div(problem.output_pixels(), 8 * lanes);
    all.push_back({"normalize", "normalize<Config>(args)", {ceil_div(threads, kHelperThreads), kHelperThreads}});
  }
  return all;
}

}  // namespace convfuse::cuda

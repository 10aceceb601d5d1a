#include "cuda/launch/passes.h"

#include <algorithm>

#include "cuda/launch/members.h"
#include "cuda/launch/steps.h"

namespace convfuse::cuda {
namespace {

constexpr Index kMaxWarps = 32;
constexpr Index kRevisitedValues = 8;  // by one thread of device::revisit

// One launch of device::summarize: for each of its jobs, the channels that one warp takes, or 0.
struct Summary {
  Index channels = 0;
  Index group_channels = 0;
  Index result_channels = 0;
  bool mean = false;
  std::string steps = "Chain<>";  // for each channel's mean, on its way into a result
};

void describe_ending(Members& config, const Layer& problem) {
  std::string ending = "Ending::kValues";
  if (const Pooling* pooling = problem.pooling()) {
    ending = "Ending::kPool";
    const auto [depth, height, width] = pooling->window;
    config.table("kWindow", "int", {std::to_string(depth), std::to_string(height), std::to_string(width)});
    config.alias("Fold", pooling->maximum ? "Maximum" : "Add");
    config.number("kDivisor", pooling->divisor, "Offset");
    config.alias("PooledSteps", pooling->steps.type);
  } else if (const Across* across = problem.across()) {
    ending = "Ending::kAcross";
    config.alias("Across", across->formula.type);
  }
  config.constant("kEnding", "Ending", ending);
}

class Lister {
 public:
  explicit Lister(const Layer& problem) : problem_(problem), rows_(problem.batch * problem.all_out_channels()) {
    if (problem.tail) {
      visit_values(problem.passes.front());
      return;
    }
    for (const Pass& pass : problem.passes) add(pass);
    close_summary();
  }

  std::vector<PassKernel> kernels;

 private:
  void add(const Pass& pass) {
    const Index channels = problem_.all_out_channels();
    if (pass.source != Pass::Source::kSums) {
      close_summary();
      visit_values(pass);
      if (pass.sums()) summary_ = Summary{.channels = 1};
    }
    if (pass.statistics) {
      const Index group_channels = channels / pass.statistics->groups;
      room_for(group_channels).group_channels = group_channels;
    }
    if (pass.reduction) {
      const Index result_channels = pass.reduction->over_channels ? channels : 1;
      Summary& summary = room_for(result_channels);
      summary.result_channels = result_channels;
      summary.mean = pass.reduction->mean;
      if (pass.source == Pass::Source::kSums) summary.steps = chain_type(problem_, pass.steps);
    }
  }

  void visit_values(const Pass& pass) {
    Members config;
    config.alias("Steps", problem_.tail ? problem_.tail->steps.type : chain_type(problem_, pass.steps));
    describe_ending(config, problem_);
    config.flag("kStores", pass.stores);
    config.flag("kSums", pass.sums());
    config.flag("kMeasuresSpread", pass.statistics.has_value());
    if (pass.source == Pass::Source::kConvolution) {
      emit({kernels.empty() ? "convolve" : "convolve_again"}, config);
      return;
    }
    const Index lanes = stores_channels_last(problem_) ? 1 : 32;
    const Index threads = rows_ * lanes * ceil_div(problem_.output_pixels(), kRevisitedValues * lanes);
    config.number("kValues", kRevisitedValues);
    config.alias("Result", type_name(problem_.output_type));
    emit({.entry = "revisit", .function = "revisit", .shape = {ceil_div(threads, kHelperThreads), kHelperThreads}},
         config);
  }

  // A job joins the launch that measures the channels if one block can have a warp for each channel that it reads.
  Summary& room_for(Index channels) {
    if (summary_.channels == 0 || channels > kMaxWarps) close_summary();
    return summary_;
  }

  void close_summary() {
    const Summary jobs = std::exchange(summary_, {});
    const Index span = std::max({jobs.channels, jobs.group_channels, jobs.result_channels});
    if (span == 0) return;
    const Index per_warp = jobs.channels > 0 ? 1 : span;
    const Index warps = round_up(kHelperThreads / 32, span / per_warp);
    Members config;
    config.flag("kMeasuresChannels", jobs.channels > 0);
    config.number("kGroupChannels", jobs.group_channels, "Offset");
    config.number("kResultChannels", jobs.result_channels, "Offset");
    config.number("kWarpChannels", per_warp, "Offset");
    config.flag("kMean", jobs.mean);
    config.alias("Steps", jobs.steps);
    emit({.entry = "summarize_" + std::to_string(summaries_++),
          .function = "summarize",
          .shape = {ceil_div(rows_ / per_warp, warps), static_cast<int>(32 * warps)}},
         config);
  }

  void emit(PassKernel kernel, const Members& config) {
    kernel.config = config.definition(kernel.entry + "_config");
    kernels.push_back(std::move(kernel));
  }

  const Layer& problem_;
  Index rows_;  // the channels of all samples
  Summary summary_;
  int summaries_ = 0;
};

}  // namespace

std::vector<PassKernel> pass_kernels(const Layer& problem) { return Lister(problem).kernels; }

std::vector<Launch> list_launches(const Layer& problem, const std::vector<Launch>& convolution) {
  std::vector<Launch> launches;
  for (const PassKernel& kernel : pass_kernels(problem)) {
    for (Launch launch : kernel.function.empty() ? convolution : std::vector{Launch{.shape = kernel.shape}}) {
      launch.entry = kernel.entry;
      launch.revisits = kernel.function == "revisit";
      launches.push_back(std::move(launch));
    }
  }
  return launches;
}

}  // namespace convfuse::cuda

// Lists the ways to cut a layer for device/depthwise.cuh, and proposes the cheapest.
#include <algorithm>
#include <memory>
#include <numeric>

#include "cuda/launch/costs.h"
#include "cuda/launch/depthwise/patch.h"

namespace convfuse::cuda {
namespace {

using depthwise::Plan;
using depthwise::Side;
using std::to_string;

constexpr Index kMaxGroupInputs = 16;
constexpr Index kMaxEntries = 64;  // along an axis that is unrolled
constexpr Index kMaxSide = 8;      // outputs
constexpr Index kMaxSums = 64;
constexpr Index kMaxRegisters = 224;
constexpr Index kMaxSharedBytes = Index{24} << 10;
constexpr double kMaxCode = 4000;  // instructions, which bounds the time to compile
constexpr std::size_t kProposals = 2;

struct Sides {
  std::vector<Side> rows;
  std::vector<Side> columns;
};

// Outputs a dilation apart share their inputs. Those a warp apart leave neighbours to neighbouring lanes.
std::vector<Side> sides(const Axis& axis, bool spreads_over_lanes) {
  std::vector<Side> found;
  if (axis.kernel_size > kMaxEntries) return found;
  std::vector<Index> spacings = {1};
  if (!is_transposed(axis)) {
    const Index shared = axis.tap_step / std::gcd(axis.tap_step, axis.input_step);
    if (shared > 1) spacings.push_back(shared);
    if (spreads_over_lanes && shared != 32) spacings.push_back(32);
  }
  for (const Index positions : {1, 2, 4, 7, 8}) {
    const Index size = positions * axis.output_step;
    for (const Index spacing : spacings) {
      const bool useful = positions == 1 ? spacing == 1 : size / 2 * spacing < axis.output_size;
      if (useful && size <= kMaxSide) found.emplace_back(axis, size, spacing);
    }
  }
  return found;
}

std::vector<Index> divisors(Index number, Index most) {
  std::vector<Index> found;
  for (const Index each : {1, 2, 3, 4, 8, 16}) {
    if (each <= most && number % each == 0) found.push_back(each);
  }
  return found;
}

// Each without its patch and its lanes. A job has several groups only if it has them whole.
std::vector<Plan> jobs(const Layer& problem) {
  std::vector<Plan> found;
  for (const Index ins : divisors(problem.in_channels, 8)) {
    for (const Index outs : divisors(problem.out_channels, 16)) {
      const bool whole = ins == problem.in_channels && outs == problem.out_channels;
      const bool adjacent = reads_channels_last(problem) || stores_channels_last(problem);
      for (const Index groups : divisors(problem.groups, whole && adjacent ? ceil_div(8, std::max(ins, outs)) : 1)) {
        found.push_back({.problem = &problem, .groups = groups, .ins = ins, .outs = outs});
      }
    }
  }
  return found;
}

bool fits_a_thread(const Plan& plan, double each_value) {
  const double code = static_cast<double>(plan.round_products()) + static_cast<double>(plan.sums()) * each_value;
  return plan.sums() <= kMaxSums && code <= kMaxCode && plan.registers() <= kMaxRegisters;
}

// A warp that takes sums must have the same channels in all lanes that are kJobLanes apart.
bool fits_a_block(const Plan& plan) {
  const Layer& problem = *plan.problem;
  if (!plan.jobs_innermost && sums_convolution(problem) && plan.patch_lanes() < 32) return false;
  return plan.job_lanes < 2 * plan.jobs() && plan.shared_bytes() <= kMaxSharedBytes &&
         problem.batch * plan.sample_patches() < Index{1} << 30 && plan.blocks() < Index{1} << 31;
}

struct Costed {
  Plan plan;
  double seconds = 0;
};

void add_best_block(std::vector<Costed>& found, Plan plan, const Gpu& gpu) {
  const Layer& problem = *plan.problem;
  const std::size_t before = found.size();
  for (const bool innermost : {false, true}) {
    if (innermost != reads_channels_last(problem) && innermost != stores_channels_last(problem)) continue;
    plan.jobs_innermost = innermost;
    for (plan.job_lanes = 1; plan.job_lanes <= 16; plan.job_lanes *= 2) {
      if (!fits_a_block(plan)) continue;
      const Costed costed = {plan, seconds(plan, gpu)};
      if (found.size() == before) found.push_back(costed);
      if (costed.seconds < found.back().seconds) found.back() = costed;
    }
  }
}

std::string name_of(const Plan& plan) {
  const auto side = [](const Side& each) {
    return to_string(each.size) + (each.spacing > 1 ? 's' + to_string(each.spacing) : "");
  };
  return "depthwise/c" + to_string(plan.channels()) + "-" + side(*plan.rows) + "x" + side(*plan.columns) + "-i" +
         to_string(plan.ins) + "-j" + to_string(plan.job_lanes) + (plan.rows->loops ? "-looped" : "");
}

const char* refusal(const Layer& problem) {
  if (problem.combines_values()) return "a thread has neither a window nor all channels";
  if (problem.in_channels > (problem.groups > 1 ? kMaxGroupInputs : 1)) return "a group has too many input channels";
  if (!has_small_coordinates(problem) || problem.all_out_channels() >= Index{1} << 30) return "the layer is too large";
  return nullptr;
}

}  // namespace

std::vector<Proposal> depthwise_proposals(const Layer& problem, const Gpu& gpu) {
  if (const char* reason = refusal(problem)) return {{{"depthwise", reason}}};
  const auto all = std::make_shared<Sides>(
      Sides{sides(problem.axes[1], false), sides(problem.axes[2], !reads_channels_last(problem))});
  if (problem.axes[1].kernel_size > 1 || all->rows.empty()) all->rows.emplace_back(problem.axes[1]);
  const double each_value = 2 + (loops_to_finish(problem) ? 0 : value_instructions(problem));
  std::vector<Costed> found;
  for (Plan plan : jobs(problem)) {
    for (const Side& rows : all->rows) {
      for (const Side& columns : all->columns) {
        plan.rows = &rows;
        plan.columns = &columns;
        if (fits_a_thread(plan, each_value)) add_best_block(found, plan, gpu);
      }
    }
  }
  if (found.empty()) return {{{"depthwise", "the kernel or the stride is too large for a thread"}}};
  std::ranges::stable_sort(found, {}, &Costed::seconds);
  found.resize(std::min(found.size(), kProposals));
  std::vector<Proposal> proposals;
  proposals.reserve(found.size());
  for (const Costed& each : found) {
    proposals.push_back({{name_of(each.plan), "", each.seconds}, [all, plan = each.plan] { return design(plan); }});
  }
  return proposals;
}

}  // namespace convfuse::cuda

#include "cpu/graph/cost.h"

#include <cmath>
#include <utility>

#include "cpu/graph/layers.h"
#include "cpu/graph/moves.h"
#include "cpu/machine/buffers.h"
#include "cpu/machine/rates.h"
#include "cpu/machine/shares.h"

namespace convfuse::cpu {
namespace {

using graph::Convolve;
using graph::Node;
using graph::WeightGradient;

constexpr std::size_t kShortlist = 6;  // bandings whose convolutions are planned

double floats(const Box& box) { return real(graph::volume(sizes(box))); }

// Steps that suit the transforms' tiles, and some that share an axis out evenly.
std::vector<Index> descending_steps(Index extent, Index threads) {
  std::vector<Index> steps = {extent};
  for (Index step = 1; step < extent; step *= 2) {
    steps.push_back(step);
    if (step > 1 && step / 2 * 3 < extent) steps.push_back(step / 2 * 3);
  }
  for (Index parts = threads; parts <= std::min(4 * threads, extent) && parts > 1; parts += threads)
    steps.push_back(ceil_div(extent, parts));
  std::ranges::sort(steps, std::greater());
  steps.erase(std::ranges::unique(steps).begin(), steps.end());
  return steps;
}

// The convolution or weight gradient of a stage that computes nothing else, or -1.
int lone_convolution(const Arranged& graph, const Part& part) {
  int found = -1;
  for (int slot = 0; slot < part.count(); ++slot) {
    if (!part.slot(slot).member || is_view(graph, part, slot)) continue;
    if (found >= 0 || !part.node(slot).is<Convolve, WeightGradient>()) return -1;
    found = slot;
  }
  return found;
}

// The smallest useful step along the channels: of channels-last values, it takes whole cache lines.
Index channel_grain(const Arranged& graph, const Part& part) {
  for (int slot = 0; slot < part.count(); ++slot) {
    const bool last =
        graph.layouts[part.slot(slot).id] == Layout::kChannelsLast && graph::pixels(part.node(slot).shape) > 1;
    if (last || (part.slot(slot).member && part.node(slot).is<Convolve>())) return kLineFloats;
  }
  return 1;
}

// Whether a convolution makes only some of a Join's channels. Bands of the channels would then differ in their work.
bool joins_a_convolution(const Part& part) {
  std::vector<bool> convolved(part.count());
  for (int slot = 0; slot < part.count(); ++slot) {
    const bool follows = std::ranges::any_of(part.slot(slot).operands, [&](int each) { return convolved[each]; });
    if (follows && part.node(slot).is<graph::Join>()) return true;
    convolved[slot] = follows || (part.slot(slot).member && part.node(slot).is<Convolve>());
  }
  return false;
}

}  // namespace

Index workers_worth_waking(double cycles, Index most) {
  return static_cast<Index>(std::clamp(cycles / rates().least_cycles_per_worker, 1.0, real(most)));
}

bool is_view(const Arranged& graph, const Part& part, int slot) {
  const Node& node = part.node(slot);
  return part.slot(slot).member && !part.slot(slot).root && is_slice(part.nodes(), node) &&
         graph.layouts[part.slot(slot).id] == graph.layouts[node.operands[0]] &&
         graph.type(node.operands[0]) == Type::kFloat32;
}

double CostModel::cache_floats() const { return real(target_.core_cache / kFloat) * rates().band_cache_share; }

Options CostModel::alone() const {
  Options options = options_;
  options.threads = 1;
  return options;
}

double CostModel::move_cycles(Id id) const {
  const double bytes = real(graph::volume(graph_.nodes[id].shape)) * kFloat;
  const double near = std::min(1.0, bytes / real(target_.core_cache));
  const double far = std::clamp(bytes / real(target_.shared_cache) - 0.25, 0.0, 1.0);
  return (1 - far) * near * rates().near_move_cycles + far * rates().far_move_cycles;
}

double CostModel::whole_convolution_cycles(Id id) {
  const auto [entry, fresh] = planned_.try_emplace({id, Extents{}});
  const Node& node = graph_.nodes[id];
  if (fresh && node.is<WeightGradient>()) {
    entry->second = correlation_cycles(graph_, id, whole_box(graph_.nodes[node.operands[1]].shape), options_);
  } else if (fresh) {
    entry->second = convolution_cycles(graph_, node, whole_box(node.shape), graph_.layouts[id], options_,
                                       has_frozen_weight(graph_.nodes, node));
  }
  return entry->second;
}

Banding CostModel::cheapest(const Part& part) {
  boxes_.resize(static_cast<std::size_t>(part.count()));
  steps_ = {};
  weights_.assign(boxes_.size(), false);
  for (int slot = 0; slot < part.count(); ++slot) {
    if (part.slot(slot).member && part.node(slot).is<Convolve>()) weights_[part.slot(slot).operands[1]] = true;
  }
  if (const int convolution = lone_convolution(graph_, part); convolution >= 0) return lone(part, convolution);
  std::vector<Estimate> estimates = shortlist(part);
  for (Estimate& each : estimates) each = estimate(part, each.banding.bands, true);
  return std::ranges::min(estimates, {}, [](const Estimate& each) { return each.banding.cycles; }).banding;
}

Banding CostModel::lone(const Part& part, int convolution) {
  const Id id = part.slot(convolution).id;
  const Node& node = graph_.nodes[id];
  double traffic = traffic_cycles(id, whole_box(node.shape), 1);
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    if (i == 1 && node.is<Convolve>()) continue;
    traffic += traffic_cycles(node.operands[i], whole_box(graph_.nodes[node.operands[i]].shape), 1);
  }
  const double threads = real(target_.threads);
  const double fetching = node.is<Convolve>() ? fetching_cycles(node, whole_box(node.shape)) : 0;
  const double cycles = std::max(whole_convolution_cycles(id), fetching / threads) + traffic / threads;
  return {.bands = {part.extent(), part.extent()},
          .lone = true,
          .work = cycles * threads,
          .cycles = cycles + rates().stage_cycles + rates().band_convolution_cycles};
}

std::vector<CostModel::Estimate> CostModel::shortlist(const Part& part) {
  const Bands one{part.extent(), part.extent()};
  std::vector<Estimate> found = {estimate(part, one, false)};
  if (found[0].banding.work < 2 * rates().least_cycles_per_worker && found[0].peak < cache_floats()) return found;
  const auto cut = [&](std::vector<int> axes) {
    std::erase_if(axes, [&](int axis) { return part.extent()[axis] == 1; });
    descend(part, one, axes, found);
  };
  const Index grain = channel_grain(graph_, part);
  if (grain == 1) {
    cut({kBatch, kChannel, kDepth, kDepth + 1, kWidth});
  } else {
    cut({kBatch, kDepth, kDepth + 1, kWidth});
    Bands bands = one;
    bands.steps[kBatch] = 1;
    const bool even = !joins_a_convolution(part);
    for (const Index lines : descending_steps(part.extent()[kChannel] / grain, target_.threads)) {
      bands.steps[kChannel] = lines * grain;
      if (even && lines > 0 && bands.cuts(kChannel) > 1) found.push_back(estimate(part, bands, false));
    }
  }

  const double least = std::ranges::min(found, {}, &Estimate::peak).peak;
  const double limit = std::max(least, cache_floats() * rates().largest_band_caches);
  std::erase_if(found, [&](const Estimate& each) { return each.peak > limit; });
  std::ranges::stable_sort(found, {}, [](const Estimate& each) { return each.banding.cycles; });
  found.resize(std::min(found.size(), kShortlist));
  return found;
}

// Cuts the first of the axes ever finer. The next is cut too only where few elements of this one are too many.
void CostModel::descend(const Part& part, Bands bands, std::span<const int> axes, std::vector<Estimate>& found) {
  if (axes.empty()) return;
  const int axis = axes.front();
  for (const Index step : descending_steps(bands.extent[axis], target_.threads)) {
    bands.steps[axis] = step;
    const Estimate here = estimate(part, bands, false);
    if (step < bands.extent[axis]) found.push_back(here);
    const bool few = bands.count() < 4 * target_.threads;
    if (here.peak < cache_floats() / 4 && !few) return;
    const bool thin =
        axis < kDepth ? step == 1 : step <= 8 && (step % 2 == 0 || step == 1 || step == bands.extent[axis]);
    if (thin && (here.peak > cache_floats() || few)) descend(part, bands, axes.subspan(1), found);
  }
}

CostModel::Estimate CostModel::estimate(const Part& part, const Bands& bands, bool exact) {
  double equivalent = 1;  // the number of whole bands that make the same work
  for (int axis = 0; axis < kAxes; ++axis) {
    if (std::exchange(steps_[axis], bands.steps[axis]) != bands.steps[axis]) {
      part.spread(axis, bands.cut(axis, (bands.cuts(axis) - 1) / 2), boxes_);
    }
    equivalent *= (real(bands.extent[axis]) / real(bands.steps[axis]) + real(bands.cuts(axis))) / 2;
  }
  double band = 0;
  double buffered = 0;
  double peak = 0;
  double summed = 0;  // floats of each band's results, which one thread adds up
  for (int slot = 0; slot < part.count(); ++slot) {
    const Part::Slot& info = part.slot(slot);
    const Node& node = part.node(slot);
    const bool tallies = part.tallies(slot);
    if ((!info.member || info.root) && !tallies && !weights_[slot]) {
      band += traffic_cycles(info.id, boxes_[slot], equivalent);
    }
    if (!info.member || is_view(graph_, part, slot) || floats(boxes_[slot]) == 0) continue;
    double cycles = node_cycles(part, slot, exact);
    if (node.is<Convolve>()) {  // each thread fetches its weights from memory once
      const double sharing = equivalent / real(std::max(bands.cuts(kChannel), target_.threads));
      cycles = std::max(cycles, fetching_cycles(node, boxes_[slot]) / std::max(sharing, 1.0));
    }
    if (node.is<WeightGradient>()) summed += real(graph::volume(node.shape));
    band += cycles;
    double used = node.is<graph::Map, graph::Slope>() || tallies ? 0 : floats(boxes_[slot]);
    if (!info.root) buffered += used;
    for (std::size_t i = 0; i < info.operands.size(); ++i) {
      if (i != 1 || !node.is<Convolve>()) used += floats(boxes_[info.operands[i]]);
    }
    peak = std::max({peak, used, floats(boxes_[slot])});
  }
  const bool in_shared_cache = peak * kFloat * real(target_.threads) < real(target_.shared_cache);
  const double spilled = 2 * buffered * std::max(0.0, 1 - cache_floats() / std::max(peak, 1.0));
  band += spilled * (in_shared_cache ? rates().band_spill_cycles : rates().far_move_cycles);

  Banding banding{.bands = bands, .work = band * equivalent};
  const Index count = bands.count();
  const Index workers = workers_worth_waking(banding.work, std::min(count, target_.threads));
  // Threads never keep perfect step, and the last band holds the others up.
  const double rounds = real(ceil_div(count, workers)) + (workers > 1 ? 0.1 : 0);
  banding.cycles = band * (rounds - (real(count) - equivalent) / real(workers)) + packing_cycles(part) +
                   (workers > 1 ? rates().stage_cycles : rates().band_node_cycles);
  banding.cycles += summed * real(count + 1) * rates().near_move_cycles;
  return {banding, peak};
}

double CostModel::node_cycles(const Part& part, int slot, bool exact) {
  const Node& node = part.node(slot);
  const Id id = part.slot(slot).id;
  const Box& box = boxes_[slot];
  const double lanes = real(target_.lanes());
  if (node.is<Convolve>()) {
    if (!exact) {
      const double inputs = real(graph::pixels(sizes(operand_box(graph_.nodes, node, 0, box)))) /
                            real(graph::pixels(graph_.nodes[node.operands[0]].shape));
      const double halo = std::sqrt(inputs * real(graph::pixels(node.shape)) / real(graph::pixels(sizes(box))));
      const double share = floats(box) / real(graph::volume(node.shape));
      return rates().band_convolution_cycles + whole_convolution_cycles(id) * real(target_.threads) * share * halo +
             floats(operand_box(graph_.nodes, node, 1, box)) * rates().band_spill_cycles;
    }
    const auto [entry, fresh] = planned_.try_emplace({id, sizes(box)});
    if (fresh) entry->second = convolution_cycles(graph_, node, box, graph_.layouts[id], alone(), true);
    return rates().band_convolution_cycles + entry->second;
  }
  if (node.is<WeightGradient>()) {
    const double share = floats(box) / real(graph::volume(part.shape(slot)));
    if (!exact) return rates().band_convolution_cycles + whole_convolution_cycles(id) * real(target_.threads) * share;
    const auto [entry, fresh] = planned_.try_emplace({id, sizes(box)});
    if (fresh) entry->second = correlation_cycles(graph_, id, box, alone());
    return rates().band_convolution_cycles + entry->second;
  }
  double touched = floats(box);
  // One thread clears and combines the partial results of all bands.
  if (node.is<graph::Statistic>()) touched += real(box[kBatch].size() * box[kChannel].size() * target_.threads) * lanes;
  if (node.is<graph::Window, graph::Reduce, graph::Blend>()) touched += floats(boxes_[part.slot(slot).operands[0]]);
  if (node.is<graph::Unpool>()) touched += 4 * floats(boxes_[part.slot(slot).operands[0]]);
  const auto* map = node.as<graph::Map>();
  const auto* slope = node.as<graph::Slope>();
  const bool smooth = slope != nullptr && slope->kind > graph::Slope::Kind::kRelu;
  const double formula = map != nullptr ? formula_cycles(map->op) : smooth ? formula_cycles(Op::kSilu) : 0;
  return rates().band_node_cycles + touched / lanes * (rates().band_step_cycles + formula);
}

double CostModel::fetching_cycles(const Node& convolution, const Box& box) const {
  return floats(operand_box(graph_.nodes, convolution, 1, box)) * rates().far_move_cycles;
}

// What several bands read comes from far away only once. Each run of memory wastes some lines at its ends.
double CostModel::traffic_cycles(Id id, const Box& box, double bands) const {
  const Extents& shape = graph_.nodes[id].shape;
  const bool last = graph_.layouts[id] == Layout::kChannelsLast;
  double run = 1;
  for (const int axis : last ? std::array{1, 4, 3, 2, 0} : std::array{4, 3, 2, 1, 0}) {
    run *= real(std::max<Index>(box[axis].size(), 1));
    if (box[axis].size() < shape[axis]) break;
  }
  const double fresh = std::min(floats(box), real(graph::volume(shape)) / bands);
  const double rate = move_cycles(id);
  return (fresh * rate + (floats(box) - fresh) * std::min(rate, rates().near_move_cycles)) *
         (1 + 4 * kLineFloats / run);
}

// A transform makes several times as many weights as it reads.
double CostModel::packing_cycles(const Part& part) const {
  double vectors = 0;
  for (int slot = 0; slot < part.count(); ++slot) {
    const Node& node = part.node(slot);
    if (!part.slot(slot).member || !node.is<Convolve>() || has_frozen_weight(graph_.nodes, node)) continue;
    const Extents& weight = graph_.nodes[node.operands[1]].shape;
    vectors += real(graph::volume(weight) * (graph::pixels(weight) > 1 ? 3 : 1)) / real(target_.lanes());
  }
  return vectors == 0 ? 0 : rates().stage_cycles + vectors * rates().packing_cycles / real(target_.threads);
}

}  // namespace convfuse::cpu

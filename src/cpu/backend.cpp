#include "cpu/backend.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/rewrites.h"
#include "cpu/algorithms.h"
#include "cpu/machine/rates.h"

namespace convfuse::cpu {
namespace {

bool is_pointwise(const Axis& axis) {
  return axis.kernel_size == 1 && axis.input_step == 1 && axis.output_step == 1 && axis.crop == 0 &&
         axis.input_size == axis.output_size && axis.phases[0].first_offset == 0;
}

// Joins neighbouring axes that the kernel does not reach along, and moves axes of one pixel outwards. Rows get longer,
// and every pixel keeps its number.
Lowered with_long_rows(Lowered problem) {
  problem.passes = {};
  auto& axes = problem.axes;
  auto& strides = problem.input.spatial;
  const auto remove = [&](int axis) {
    for (; axis > 0; --axis) {
      axes[axis] = axes[axis - 1];
      strides[axis] = strides[axis - 1];
      problem.weight.kernel[axis] = problem.weight.kernel[axis - 1];
    }
    axes[0] = {};
  };
  for (int axis = 1; axis < 3; ++axis) {
    if (!is_pointwise(axes[axis])) continue;
    const Index size = axes[axis].input_size;
    if (size == 1) {
      remove(axis);
    } else if (is_pointwise(axes[axis - 1]) && strides[axis - 1] == size * strides[axis]) {
      axes[axis].input_size = axes[axis].output_size = size * axes[axis - 1].input_size;
      remove(axis - 1);
    }
  }
  if (axes[2].input_size == 1) strides[2] = 1;
  return problem;
}

// A transposed convolution to one channel, as in an inverse STFT, is a convolution to one channel for each phase of its
// width, with a channels-last output. Returns that problem if the phases are alike and the passes allow it.
std::optional<Lowered> with_phases_as_channels(Lowered problem) {
  Axis& width = problem.axes[2];
  const Index phases = width.output_step;
  if (problem.all_out_channels() != 1 || problem.output.spatial[2] != 1 || phases < 4 || width.crop != 0 ||
      width.output_size % phases != 0 || width.kernel_size % phases != 0 ||
      width.min_offset() != 1 - width.kernel_size / phases || width.max_offset() != 0 ||
      std::ssize(width.phases) != phases || width.tap_step != 1 ||
      width.phases.back().first_kernel != width.kernel_size - 1) {
    return std::nullopt;
  }
  std::optional<std::vector<Pass>> passes = with_pixels_as_channels(std::move(problem.passes));
  if (!passes) return std::nullopt;
  problem.passes = std::move(*passes);
  const Index taps = width.kernel_size / phases;
  width = {.input_size = width.input_size,
           .output_size = width.output_size / phases,
           .kernel_size = taps,
           .kernel_step = -1,
           .phases = {{.taps = taps, .first_offset = 1 - taps, .first_kernel = taps - 1}}};
  problem.out_channels = phases;
  problem.weight.out_channel = std::exchange(problem.weight.kernel[2], problem.weight.kernel[2] * phases);
  problem.output.channel = 1;
  problem.output.spatial[2] = phases;
  return problem;
}

std::shared_ptr<const Request> request_for(const Lowered& problem, const Options& options) {
  return std::make_shared<const Request>(
      Request{problem, with_long_rows(problem), describe(options), options.direct_only});
}

// Where a lean algorithm runs the register tiles that the direct one would, with less around them, the direct one is
// never the quicker. Its estimate may be the lower all the same, since it counts less of the traffic that both have.
void rank_behind(Offer& direct, const Offer& lean) {
  if (!lean.candidate.refusal.empty()) return;
  direct.candidate.seconds = std::max(direct.candidate.seconds, lean.candidate.seconds * rates().direct_over_lean);
}

}  // namespace

std::vector<Offer> offers(const Lowered& problem, const Options& options, Listing listing) {
  const auto request = request_for(problem, options);
  std::vector<Offer> all;
  all.reserve(16);
  offer_direct(request, all);
  offer_matrix(request, all);
  rank_behind(all.front(), all.back());
  offer_sliding(request, all);
  if (problem.groups > 1 && problem.out_channels == request->target.lanes()) rank_behind(all.front(), all.back());
  offer_planar(request, all);
  offer_strips(request, all);
  offer_transforms(request, listing, all);
  if (const std::optional<Lowered> folded = with_phases_as_channels(problem)) {
    std::vector<Offer> direct;
    offer_direct(request_for(*folded, options), direct);
    all.push_back(std::move(direct.front()));
    all.back().candidate.name = "phases";
  }
  return all;
}

}  // namespace convfuse::cpu

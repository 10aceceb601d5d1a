// The host side of device/plain.cuh.
#include <algorithm>
#include <utility>

#include "cuda/launch/axes.h"
#include "cuda/launch/costs.h"
#include "cuda/launch/design.h"
#include "cuda/launch/source.h"

namespace convfuse::cuda {
namespace {

constexpr int kWarps = 8;

struct Blocking {
  const Layer& problem;
  int channels;
  int pixels = 1;
  int axis = 2;    // along which a thread's pixels lie
  Index span = 1;  // between them: a multiple of the output step, and along the width also of a warp

  Blocking(const Layer& layer, int tile_channels) : problem(layer), channels(tile_channels) {
    for (const int candidate : {2, 1}) {
      const Index apart = problem.axes[candidate].output_step * (candidate == 2 ? 32 : 1);
      if (problem.axes[candidate].output_size / 3 < apart) continue;
      pixels = 4;
      axis = candidate;
      span = apart;
    }
  }

  // Threads along an axis.
  [[nodiscard]] Index count(int index) const {
    const Index size = problem.axes[index].output_size;
    return index == axis ? ceil_div(size, span * pixels) * span : size;
  }
  [[nodiscard]] Index parts() const { return ceil_div(count(0) * count(1) * count(2), 32); }
  [[nodiscard]] Index warps() const {
    return problem.batch * problem.groups * ceil_div(problem.out_channels, channels) * parts();
  }
  [[nodiscard]] Index taps(int index) const { return problem.axes[index].max_taps(); }
};

double seconds(const Blocking& blocking, const Gpu& gpu) {
  const Layer& problem = blocking.problem;
  const auto steps = static_cast<double>(problem.in_channels * blocking.taps(0) * blocking.taps(1) * blocking.taps(2));
  const double outputs = blocking.channels * blocking.pixels;
  const double loads = steps * (blocking.channels + 2 * blocking.pixels);
  const Rates& rate = rates();
  const double instructions = steps * outputs + rate.plain_load_instructions * loads +
                              outputs * (rate.plain_output_instructions + value_instructions(problem));
  const auto warps = static_cast<double>(ceil_div(blocking.warps(), gpu.multiprocessors));
  const double latency = std::ceil(warps / rate.plain_resident_warps) *
                         (instructions + steps * rate.memory_latency_cycles / rate.plain_loads_in_flight);
  return launch_seconds(overlapped(
      {warps * instructions / rate.plain_instructions_per_cycle, warps * loads, latency, dram_cycles(problem, gpu)}));
}

Design design(const Blocking& blocking) {
  const Layer& problem = blocking.problem;
  Members config = common_config(problem, static_cast<double>(std::max(blocking.warps(), 32 * blocking.parts())));
  describe_axes(config, problem);
  config.number("kTileChannels", blocking.channels);
  config.number("kPixels", blocking.pixels);
  config.number("kBlockedAxis", blocking.axis);
  config.number("kSpan", blocking.span, "Offset");
  config.flag("kChannelsInnermost", problem.in_channels > 1 || problem.groups == 1 || problem.input.channel == 1);
  const Axis& y = problem.axes[1];
  config.flag("kSharesRows", blocking.axis == 1 && !is_transposed(y) && y.tap_step == 1 &&
                                 y.input_step < y.kernel_size && y.kernel_size <= 7 && y.input_step <= 2);
  // With one input channel, only unrolled taps keep several loads in flight.
  const bool unrolls = problem.in_channels == 1 && blocking.taps(1) * blocking.taps(2) * blocking.channels <= 128;
  config.number("kTapUnroll", unrolls ? 128 : 1);
  config.flag("kAdjacentColumns", problem.input.spatial[2] == 1);

  // Beside a full set of sums, the phases of three axes may not fit in the 128 registers that two blocks would leave.
  const bool has_many_indices = problem.axes[0].output_step > 1 && blocking.channels * blocking.pixels > 16;
  const Code code{module_source(problem, config,
                                {.header = "plain.cuh",
                                 .call = "plain_convolution<$>(args)",
                                 .threads = 32 * kWarps,
                                 .blocks_per_multiprocessor = has_many_indices ? 1 : 2})};
  Launch launch{.shape = {ceil_div(blocking.warps(), kWarps), 32 * kWarps}};
  for (int axis = 0; axis < 3; ++axis) launch.grid.counts[axis] = blocking.count(axis);
  return {.modules = {{code, code}}, .launches = list_launches(problem, {launch}), .parts = blocking.parts()};
}

}  // namespace

std::vector<Proposal> plain_proposals(const Layer& problem, const Gpu& gpu) {
  if (problem.combines_values()) return {{{"plain", "a thread has neither a window nor all channels"}}};
  std::vector<Proposal> proposals;
  int previous = 0;
  for (const Index most : {8, 2}) {
    const auto channels = static_cast<int>(ceil_div(problem.out_channels, ceil_div(problem.out_channels, most)));
    if (std::exchange(previous, channels) == channels) continue;
    const Blocking blocking(problem, channels);
    const std::string name = "plain/c" + std::to_string(channels) + "-p" + std::to_string(blocking.pixels);
    proposals.push_back({{name, "", seconds(blocking, gpu)}, [blocking] { return design(blocking); }});
  }
  return proposals;
}

}  // namespace convfuse::cuda

// Outputs that are part of a larger tensor: some channels of a channels-last one, or some rows of a channels-first one.
#include <gtest/gtest.h>

#include <cmath>

#include "cpu/backend.h"
#include "draw.h"

namespace convfuse::testing {
namespace {

constexpr float kUntouched = 12345;

// Widens the gaps between pixels or between channels, and those between samples. Returns the floats that are spanned.
Index spread_output(Lowered& lowered, Layout layout, Draw& draw) {
  const bool last = layout == Layout::kChannelsLast;
  const Index gap = draw.among({1, 8, 19});
  const Index pixel = last ? lowered.all_out_channels() + gap : 1;
  const Index row = pixel * lowered.axes[2].output_size;
  lowered.output.spatial = {row * lowered.axes[1].output_size, row, pixel};
  lowered.output.channel = last ? 1 : lowered.output_pixels() + gap;
  lowered.output.batch =
      gap + (last ? pixel * lowered.output_pixels() : lowered.output.channel * lowered.all_out_channels());
  return lowered.batch * lowered.output.batch;
}

// Counts the outputs that differ from the row-major `expected`, and the floats between them that were written.
Index count_faults(const Lowered& lowered, std::span<float> output, const std::vector<float>& expected) {
  Index faults = 0;
  for (Index i = 0; i < std::ssize(expected); ++i) {
    const Index plane = i / lowered.output_pixels();
    float& value = output[plane / lowered.all_out_channels() * lowered.output.batch +
                          plane % lowered.all_out_channels() * lowered.output.channel +
                          i % lowered.output_pixels() * lowered.output.spatial[2]];
    faults += std::abs(value - expected[i]) <= 1e-3F * (1 + std::abs(expected[i])) ? 0 : 1;
    value = kUntouched;
  }
  return faults + std::ssize(output) - std::ranges::count(output, kUntouched);
}

TEST(OutputViews, GetTheSameValuesAndKeepTheirGaps) {
  for (unsigned seed = 0; seed < problem_count(); ++seed) {
    Draw draw(seed + 11'000'000);
    Problem problem = draw.convolution(500'000);
    problem.output_layout = draw.one_in(2) ? Layout::kChannelsLast : Layout::kChannelsFirst;
    problem.bias = false;
    if (draw.one_in(2)) problem.epilogue = {{.op = draw.one_in(2) ? Op::kRelu : Op::kGelu}};
    const Trial trial(problem, seed);
    const Options options{.threads = 1};
    const std::vector<float> expected = trial.run(options);

    Lowered lowered = lower(trial.problem());
    const Guarded<float> output(spread_output(lowered, problem.output_layout, draw), false);
    lowered.input_residence = static_cast<Residence>(draw.between(0, 3));
    lowered.output_residence = static_cast<Residence>(draw.between(0, 3));
    std::ranges::fill(output.span(), kUntouched);
    for (const Offer& offer : cpu::offers(lowered, options, Listing::kAll)) {
      if (!offer.build) continue;
      const std::unique_ptr<Kernel> kernel = offer.build();
      const Guarded<std::byte> workspace(kernel->workspace_bytes(), true);
      kernel->run({.input = trial.input.data(),
                   .weight = trial.weight.data(),
                   .operands = {},
                   .output = output.data(),
                   .workspace = workspace.data()},
                  {});
      EXPECT_EQ(count_faults(lowered, output.span(), expected), 0)
          << offer.candidate.name << ", seed " << seed << ": " << describe(trial.problem());
    }
  }
}

}  // namespace
}  // namespace convfuse::testing

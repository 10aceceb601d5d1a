// The lists of passes that the core makes, and their rewrites.
#include <gtest/gtest.h>

#include "core/lowering.h"
#include "core/rewrites.h"

namespace convfuse::testing {
namespace {

std::vector<Pass> passes_of(const std::vector<Step>& epilogue, std::optional<Reduction> reduction = {}) {
  return lower({.input_shape = {1, 1, 8},
                .weight_shape = {1, 1, 1},
                .bias = true,
                .epilogue = epilogue,
                .reduction = reduction})
      .passes;
}

std::string text(const std::vector<Pass>& passes) {
  std::string all;
  for (const Pass& pass : passes) {
    if (!all.empty()) all += "; ";
    all += pass.source == Pass::Source::kConvolution ? "convolve"
           : pass.source == Pass::Source::kSums      ? "sums"
                                                     : "read";
    for (const Pointwise& step : pass.steps) all += " " + std::string(name_of(step.op));
    if (pass.stores) all += " >store";
    if (pass.feeds_sums) all += " >sums";
    if (pass.statistics) all += " >statistics";
    if (pass.reduction) all += " >reduce";
  }
  return all;
}

TEST(Passes, ConvolvingTwiceStoresOnce) {
  const std::vector<Pass> passes = passes_of({{.op = Op::kNormalize}, {.op = Op::kRelu}});
  EXPECT_EQ(text(passes), "convolve Add >store >statistics; read Normalize Relu >store");
  EXPECT_EQ(text(convolving_twice(passes)), "convolve Add >statistics; convolve Add Normalize Relu >store");
  EXPECT_EQ(text(convolving_twice(passes_of({}))), "convolve Add >store");
}

TEST(Passes, AffineStepsWaitForTheSums) {
  const std::vector<Pass> passes = passes_of({{.op = Op::kNormalize}});
  EXPECT_EQ(text(with_affine_steps_waiting(passes)),
            "convolve >store >sums; sums Add >statistics; read Add Normalize >store");
  EXPECT_EQ(text(with_affine_steps_waiting(convolving_twice(passes))),
            "convolve >sums; sums Add >statistics; convolve Add Normalize >store");
  EXPECT_EQ(text(with_affine_steps_waiting(passes_of({}, Reduction{}))), "convolve >sums; sums Add >reduce");
}

TEST(Passes, OtherStepsDoNotWait) {
  EXPECT_EQ(text(with_affine_steps_waiting(passes_of({}))), "convolve Add >store");
  EXPECT_EQ(text(with_affine_steps_waiting(passes_of({{.op = Op::kRelu}}, Reduction{}))), "convolve Add Relu >reduce");
}

TEST(Passes, PixelsBecomeChannelsOnlyIfNoPassCanTell) {
  const std::vector<Pass> passes = with_pixels_as_channels(passes_of({})).value_or(std::vector<Pass>());
  EXPECT_EQ(passes.at(0).steps.at(0).strides.channel, 0);
  EXPECT_FALSE(with_pixels_as_channels(passes_of({}, Reduction{})));
  EXPECT_FALSE(with_pixels_as_channels(passes_of({{.op = Op::kAdd, .strides = {0, 0, 1}}})));
}

}  // namespace
}  // namespace convfuse::testing

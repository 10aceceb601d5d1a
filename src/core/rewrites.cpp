#include "core/rewrites.h"

#include <algorithm>
#include <utility>

namespace convfuse {
namespace {

void prepend(const Steps& steps, Pass& pass) { pass.steps.insert(pass.steps.begin(), steps.begin(), steps.end()); }

}  // namespace

std::vector<Pass> convolving_twice(std::vector<Pass> passes) {
  for (std::size_t i = 1; i < passes.size(); ++i) {
    Pass& before = passes[i - 1];
    if (passes[i].source != Pass::Source::kOutput || before.source != Pass::Source::kConvolution) continue;
    before.stores = false;
    passes[i].source = Pass::Source::kConvolution;
    prepend(before.steps, passes[i]);
  }
  return passes;
}

std::vector<Pass> with_affine_steps_waiting(std::vector<Pass> passes) {
  Pass& first = passes.front();
  if (!first.sums() || first.steps.empty() || !std::ranges::all_of(first.steps, &Pointwise::affine)) return passes;
  if (passes.size() > 1 && passes[1].source == Pass::Source::kOutput) prepend(first.steps, passes[1]);
  const Pass bare{.stores = std::exchange(first.stores, false), .feeds_sums = true};
  first.source = Pass::Source::kSums;
  passes.insert(passes.begin(), bare);
  return passes;
}

std::optional<std::vector<Pass>> with_pixels_as_channels(std::vector<Pass> passes) {
  for (Pass& pass : passes) {
    if (pass.sums()) return std::nullopt;
    for (Pointwise& step : pass.steps) {
      if (step.kind == OperandKind::kTensor) return std::nullopt;
      step.strides.channel = 0;
    }
  }
  return passes;
}

}  // namespace convfuse

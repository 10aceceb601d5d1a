#include "core/passes.h"

#include <algorithm>

namespace convfuse {
namespace {

// Pointwise steps around at most one normalisation, then at most one reduction.
struct Epilogue {
  Steps before;  // the bias, if any, is the first
  std::optional<Normalization> normalization;
  Steps after;  // empty without a normalisation
  std::optional<Reduction> reduction;
};

Epilogue lower_epilogue(const Problem& problem) {
  Epilogue epilogue;
  epilogue.reduction = problem.reduction;
  if (problem.bias) {
    epilogue.before.push_back(
        {.kind = OperandKind::kChannel, .strides = {.channel = 1}, .slot = kBiasSlot, .type = problem.bias_type});
  }
  for (std::size_t slot = 0; slot < problem.epilogue.size(); ++slot) {
    const Step& step = problem.epilogue[slot];
    if (step.op == Op::kNormalize) {
      epilogue.normalization = {.groups = step.groups, .epsilon = step.epsilon};
    } else {
      (epilogue.normalization ? epilogue.after : epilogue.before).push_back(lower_step(step, static_cast<int>(slot)));
    }
  }
  return epilogue;
}

}  // namespace

std::vector<Pass> list_passes(const Problem& problem) {
  const Epilogue epilogue = lower_epilogue(problem);
  const bool stores = !epilogue.reduction;
  if (!epilogue.normalization) return {{.steps = epilogue.before, .stores = stores, .reduction = epilogue.reduction}};

  const Pass first{.steps = epilogue.before, .stores = stores, .statistics = epilogue.normalization};
  Pass second{.source = Pass::Source::kOutput, .stores = stores, .reduction = epilogue.reduction};
  if (epilogue.reduction && std::ranges::all_of(epilogue.after, &Pointwise::affine)) {
    second.source = Pass::Source::kSums;
  } else if (epilogue.reduction) {
    second.source = Pass::Source::kConvolution;
    second.steps = epilogue.before;
  }
  second.steps.push_back({.op = Op::kNormalize, .strides = {}, .groups = epilogue.normalization->groups});
  second.steps.insert(second.steps.end(), epilogue.after.begin(), epilogue.after.end());
  return {first, second};
}

}  // namespace convfuse

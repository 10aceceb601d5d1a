#include "core/passes.h"

#include <algorithm>

namespace convfuse {

std::vector<Pass> list_passes(const Epilogue& epilogue) {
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

#include "core/epilogue.h"

#include <algorithm>

namespace convfuse {

Strides Strides::from(const Dims& strides) {
  Strides result{.batch = strides[0], .channel = strides[1]};
  std::copy_backward(strides.begin() + 2, strides.end(), result.spatial.end());
  return result;
}

bool Pointwise::affine() const { return kind != OperandKind::kTensor && traits(op).affinity != Affinity::kNone; }

Schedule Epilogue::schedule() const {
  if (!reduction) return normalization ? Schedule::kStoreNormalize : Schedule::kStore;
  return std::ranges::all_of(after, &Pointwise::affine) ? Schedule::kReduce : Schedule::kRecomputeReduce;
}

Epilogue lower_epilogue(const Problem& problem) {
  Epilogue epilogue;
  epilogue.reduction = problem.reduction;
  if (problem.bias) {
    epilogue.before.push_back({.kind = OperandKind::kChannel, .strides = {.channel = 1}, .slot = kBiasSlot});
  }
  for (std::size_t slot = 0; slot < problem.epilogue.size(); ++slot) {
    const Step& step = problem.epilogue[slot];
    if (step.op == Op::kNormalize) {
      epilogue.normalization = {step.groups, step.epsilon};
      continue;
    }
    Pointwise pointwise{.op = step.op, .strides = {}, .epsilon = step.epsilon, .slot = static_cast<int>(slot)};
    if (!step.strides.empty()) {
      pointwise.strides = Strides::from(step.strides);
      const bool uniform = pointwise.strides.spatial == std::array<Index, 3>{};
      pointwise.kind = uniform ? OperandKind::kChannel : OperandKind::kTensor;
    } else if (traits(step.op).takes_operand) {
      pointwise.kind = OperandKind::kScalar;
    }
    (epilogue.normalization ? epilogue.after : epilogue.before).push_back(pointwise);
  }
  return epilogue;
}

}  // namespace convfuse

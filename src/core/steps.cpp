#include "core/steps.h"

#include <algorithm>

namespace convfuse {

Strides Strides::from(const Dims& strides) {
  Strides result{.batch = strides[0], .channel = strides[1]};
  std::copy_backward(strides.begin() + 2, strides.end(), result.spatial.end());
  return result;
}

bool Pointwise::affine() const { return kind != OperandKind::kTensor && traits(op).affinity != Affinity::kNone; }

Pointwise lower_step(const Step& step, int slot) {
  Pointwise pointwise{.op = step.op, .strides = {}, .epsilon = step.epsilon, .slot = slot};
  if (!step.strides.empty()) {
    pointwise.strides = Strides::from(step.strides);
    pointwise.type = step.type;
    const bool uniform = pointwise.strides.spatial == std::array<Index, 3>{};
    pointwise.kind = uniform ? OperandKind::kChannel : OperandKind::kTensor;
  } else if (traits(step.op).takes_operand) {
    pointwise.kind = OperandKind::kScalar;
  }
  return pointwise;
}

}  // namespace convfuse

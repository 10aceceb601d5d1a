#include "cpu/epilogue/affine.h"

#include <cmath>
#include <stdexcept>

namespace convfuse::cpu {

float StepInputs::operand(const Pointwise& step, Index sample, Index channel) const {
  const Operand& value = call->operands[step.slot];
  if (step.kind == OperandKind::kScalar) return value.scalar;
  return value.data[sample * step.strides.batch + channel * step.strides.channel];
}

void Affine::absorb(const Pointwise& step, const StepInputs& inputs) const {
  const auto multiply = [&](Index i, double factor) {
    scale[i] *= factor;
    shift[i] = shift[i] == 0 && !std::isfinite(factor) ? 0 : shift[i] * factor;
  };
  const auto for_each_operand = [&](auto body) {
    for (Index i = 0; i < channels.count; ++i) {
      body(i, static_cast<double>(inputs.operand(step, channels.sample, channels.first + i)));
    }
  };
  switch (step.op) {
    case Op::kAdd:
      return for_each_operand([&](Index i, double a) { shift[i] += a; });
    case Op::kSubtract:
      return for_each_operand([&](Index i, double a) { shift[i] -= a; });
    case Op::kMultiply:
      return for_each_operand(multiply);
    case Op::kDivide:
      return for_each_operand([&](Index i, double a) { multiply(i, 1 / a); });
    case Op::kDivideByDeviation:
      return for_each_operand([&](Index i, double a) { multiply(i, 1 / std::sqrt(a + step.epsilon)); });
    case Op::kNormalize: {
      const Distribution* groups = inputs.distributions + channels.sample * step.groups;
      const Index group_size = inputs.problem->all_out_channels() / step.groups;
      for (Index i = 0; i < channels.count; ++i) {
        const Distribution& group = groups[(channels.first + i) / group_size];
        shift[i] -= group.mean;
        multiply(i, group.inverse_deviation);
      }
      return;
    }
    default:
      throw std::logic_error("no scale and shift are known for " + std::string(name_of(step.op)));
  }
}

}  // namespace convfuse::cpu

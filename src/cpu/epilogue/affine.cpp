#include "cpu/epilogue/affine.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

namespace convfuse::cpu {

void StepInputs::read(const Pointwise& step, const Channels& channels, float* to) const {
  if (step.kind == OperandKind::kScalar) {
    std::fill_n(to, channels.count, call->operands[step.slot].scalar);
    return;
  }
  kernels->read(step.type, advanced(call->operands[step.slot].data, channels.offset(step.strides), step.type),
                {.from_column = step.strides.channel, .to = to, .columns = channels.count});
}

// The loops have no branches or calls, so that they are vectorised.
void Affine::absorb(const Pointwise& step, const StepInputs& inputs) const {
  const auto multiply = [&](Index i, double factor) {
    scale[i] *= factor;
    const double product = shift[i] * factor;
    shift[i] = shift[i] == 0 ? 0 : product;  // even if the factor is not finite
  };
  const auto for_each_operand = [&](auto body) {
    constexpr Index kAtOnce = 64;
    std::array<float, kAtOnce> operands;
    for (Index first = 0; first < channels.count; first += kAtOnce) {
      const Channels some = channels.part(first, kAtOnce);
      inputs.read(step, some, operands.data());
      for (Index i = 0; i < some.count; ++i) body(first + i, static_cast<double>(operands[i]));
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
      return for_each_operand(
          [&, epsilon = step.epsilon](Index i, double a) { multiply(i, 1 / std::sqrt(a + epsilon)); });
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

#include "cuda/launch/steps.h"

#include "cuda/launch/members.h"
#include "cuda/launch/passes.h"

namespace convfuse::cuda {
namespace {

using std::to_string;

// kAdd for a shift and kMultiply for a scale. A scalar divisor becomes its reciprocal, as in PyTorch's CUDA kernels.
std::optional<Op> folds_into(const Pointwise& step) {
  if (!step.affine() || (step.op == Op::kDivide && step.kind != OperandKind::kScalar)) return {};
  return traits(step.op).affinity == Affinity::kShift ? Op::kAdd : Op::kMultiply;
}

std::string step_type(const Layer& problem, const Pointwise& step, int number) {
  if (step.op == Op::kNormalize) {
    return "Normalization<" + to_string(step.groups) + ", " + to_string(problem.all_out_channels() / step.groups) + ">";
  }
  const std::string operation(name_of(step.op));  // that of its struct in device/operations.cuh
  const std::string end = ", " + to_string(number) + ", " + type_name(step.type) + ">";
  switch (step.kind) {
    case OperandKind::kTensor:
      return "TensorStep<" + operation + (shares_offsets(problem, step) ? ", true" : ", false") + end;
    case OperandKind::kChannel:
      return "Step<" + operation + ", Operand::kChannel" + end;
    case OperandKind::kScalar:
      return "Step<" + operation + ", Operand::kScalar" + end;
    default:
      return "Step<" + operation + ", Operand::kNone" + end;
  }
}

}  // namespace

// The kernels take an output that is never stored to have its channels first.
bool shares_offsets(const Layer& problem, const Pointwise& step) {
  const bool addressable = stores_channels_last(problem) || problem.output.spatial[2] == 1;
  return addressable && !problem.combines_values() && problem.is_like_output(step.strides);
}

std::vector<StepRun> fold(const std::vector<Pointwise>& steps) {
  std::vector<StepRun> runs;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const std::optional<Op> op = folds_into(steps[i]);
    const std::optional<Pointwise> last = runs.empty() ? std::nullopt : runs.back().whole;
    if (!op || !last || last->op != op) {
      runs.push_back({i, i, op ? std::optional(Pointwise{*op, OperandKind::kScalar, {}}) : std::nullopt});
    }
    StepRun& run = runs.back();
    ++run.end;
    if (run.whole && steps[i].kind == OperandKind::kChannel) run.whole->kind = OperandKind::kChannel;
  }
  return runs;
}

std::string chain_type(const Layer& problem, const std::vector<Pointwise>& steps) {
  std::string text;
  for (const StepRun& run : fold(steps)) {
    std::string types;
    for (std::size_t i = run.begin; i < run.end; ++i) {
      types += (types.empty() ? "" : ", ") + step_type(problem, steps[i], steps[i].slot);
    }
    if (!text.empty()) text += ", ";
    if (run.whole) {
      text += "Folded<" + step_type(problem, *run.whole, steps[run.begin].slot);
      text += (run.whole->op == Op::kAdd ? ", 0, Chain<" : ", 1, Chain<") + types + ">>";
    } else {
      text += types;
    }
  }
  return "Chain<" + text + ">";
}

}  // namespace convfuse::cuda

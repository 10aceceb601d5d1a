#include "cpu/epilogue/program.h"

#include <algorithm>
#include <cmath>

namespace convfuse::cpu {
namespace {

constexpr Index kTablesPerStage = 3;  // scale, shift and operand
constexpr Index kBatchOfChannels = 64;

bool folds(const Pointwise& step) { return step.op == Op::kNormalize || step.affine(); }

// Tables have a row for each sample only if some step needs it.
Index table_rows(const Lowered& problem, const Steps& steps) {
  const bool by_sample = std::ranges::any_of(steps, [](const Pointwise& step) {
    return step.op == Op::kNormalize || (step.kind == OperandKind::kChannel && step.strides.batch != 0);
  });
  return by_sample ? problem.batch : 1;
}

// Writes one sample's scale and shift for a run of steps. Returns whether they are all finite.
bool fill_affine(std::span<const Pointwise> run, const StepInputs& inputs, Index sample, float* scales, float* shifts) {
  const Index channels = inputs.problem->all_out_channels();
  bool finite = true;
  for (Index first = 0; first < channels; first += kBatchOfChannels) {
    const Index count = std::min(kBatchOfChannels, channels - first);
    std::array<double, kBatchOfChannels> scale;
    std::array<double, kBatchOfChannels> shift;
    std::fill_n(scale.begin(), count, 1.0);
    std::fill_n(shift.begin(), count, 0.0);
    for (const Pointwise& step : run) inputs.fold(step, sample, first, std::span(scale).first(count), shift.data());
    for (Index i = 0; i < count; ++i) {
      scales[first + i] = static_cast<float>(scale[i]);
      shifts[first + i] = static_cast<float>(shift[i]);
      finite &= std::isfinite(scales[first + i]) && std::isfinite(shifts[first + i]);
    }
  }
  return finite;
}

}  // namespace

float StepInputs::operand(const Pointwise& step, Index sample, Index channel) const {
  const Operand& value = call->operands[step.slot];
  if (step.kind == OperandKind::kScalar) return value.scalar;
  return value.data[sample * step.strides.batch + channel * step.strides.channel];
}

void StepInputs::fold(const Pointwise& step, Index sample, Index channel, std::span<double> scale,
                      double* shift) const {
  const auto count = static_cast<Index>(scale.size());
  const auto multiply = [&](Index i, double factor) {
    scale[i] *= factor;
    shift[i] = shift[i] == 0 && !std::isfinite(factor) ? 0 : shift[i] * factor;
  };
  const auto each = [&](auto body) {
    for (Index i = 0; i < count; ++i) body(i, static_cast<double>(operand(step, sample, channel + i)));
  };
  switch (step.op) {
    case Op::kAdd:
      return each([&](Index i, double a) { shift[i] += a; });
    case Op::kSubtract:
      return each([&](Index i, double a) { shift[i] -= a; });
    case Op::kMultiply:
      return each(multiply);
    case Op::kDivide:
      return each([&](Index i, double a) { multiply(i, 1 / a); });
    case Op::kDivideByDeviation:
      return each([&](Index i, double a) { multiply(i, 1 / std::sqrt(a + step.epsilon)); });
    default:
      const Index groups = problem->epilogue.normalization->groups;
      const Index group_size = problem->all_out_channels() / groups;
      for (Index i = 0; i < count; ++i) {
        const Distribution& group = distributions[sample * groups + (channel + i) / group_size];
        shift[i] -= group.mean;
        multiply(i, group.inverse_deviation);
      }
  }
}

Index Program::table_floats(const Lowered& problem, const Steps& steps) {
  return checked_product(
      {std::ssize(steps) + 1, kTablesPerStage, table_rows(problem, steps), problem.all_out_channels()},
      "the size of the workspace");
}

Program::Program(const Steps& steps, const StepInputs& inputs, float* tables, bool on_store) {
  const Index rows = table_rows(*inputs.problem, steps);
  const Index table = rows * inputs.problem->all_out_channels();
  float* stage_tables = tables + kTablesPerStage * table;
  // Folding is exact algebra only for finite values: (y + 1) * inf is not y * inf + inf.
  if (!build(steps, inputs, stage_tables, true)) build(steps, inputs, stage_tables, false);
  store_.low = -INFINITY;
  store_.high = INFINITY;
  if (on_store) move_into_store(inputs);
  if (store_.scale != nullptr) return;
  std::fill_n(tables, table, 1.0F);
  std::fill_n(tables + table, table, -0.0F);
  store_.scale = tables;
  store_.shift = tables + table;
}

// Works backwards through an upper bound, a lower bound and a residual, and stops at the first scale and shift.
void Program::move_into_store(const StepInputs& inputs) {
  const auto take = [&](auto fits) {
    if (count_ == 0 || store_.scale != nullptr) return;
    const Stage& stage = stages_[count_ - 1];
    if (stage.step != nullptr && !fits(*stage.step, stage.arguments.operand)) return;
    --count_;
    if (!stage.scales) return;
    store_.scale = stage.arguments.scale;
    store_.shift = stage.arguments.shift;
  };
  const auto bound = [](Op op, float& limit) {
    return [op, &limit](const Pointwise& step, const float* operand) {
      const bool relu = op == Op::kMaximum && step.op == Op::kRelu;
      if (!relu && (step.op != op || step.kind != OperandKind::kScalar || std::isnan(*operand))) return false;
      limit = relu ? 0 : *operand;
      return true;
    };
  };
  take(bound(Op::kMinimum, store_.high));
  take(bound(Op::kMaximum, store_.low));
  take([&](const Pointwise& step, const float*) {
    const Lowered& problem = *inputs.problem;
    bool fits = step.op == Op::kAdd && (problem.batch == 1 || step.strides.batch == problem.output.batch) &&
                (problem.all_out_channels() == 1 || step.strides.channel == problem.output.channel);
    for (int axis = 0; axis < 3; ++axis) {
      fits &= problem.axes[axis].output_size == 1 || step.strides.spatial[axis] == problem.output.spatial[axis];
    }
    if (fits) store_.residual = inputs.call->operands[step.slot].data;
    return fits;
  });
  take([](const Pointwise&, const float*) { return false; });
}

bool Program::build(const Steps& steps, const StepInputs& inputs, float* tables, bool fold_runs) {
  const Index rows = table_rows(*inputs.problem, steps);
  const Index channels = inputs.problem->all_out_channels();
  const Index table = rows * channels;
  sample_step_ = rows > 1 ? channels : 0;
  count_ = 0;
  for (auto step = steps.begin(); step != steps.end(); tables += kTablesPerStage * table) {
    const auto run_end = std::find_if_not(step, fold_runs ? steps.end() : step + 1, folds);
    for (Index sample = 0; sample < rows; ++sample) {
      float* scales = tables + sample * channels;
      if (!fill_affine({step, run_end}, inputs, sample, scales, scales + table) && run_end - step > 1) return false;
    }
    Stage& stage =
        stages_[count_++] = {.arguments = {.scale = tables, .shift = tables + table}, .scales = step != run_end};
    step = run_end;
    if (step == steps.end() || folds(*step)) continue;

    stage.step = &*step++;
    float* operands = tables + 2 * table;
    stage.arguments.op = stage.step->op;
    stage.arguments.operand = operands;
    stage.arguments.operand_varies = stage.step->kind == OperandKind::kTensor;
    stage.arguments.epsilon = static_cast<float>(stage.step->epsilon);
    if (stage.step->kind != OperandKind::kScalar && stage.step->kind != OperandKind::kChannel) continue;
    for (Index sample = 0; sample < rows; ++sample) {
      for (Index c = 0; c < channels; ++c) operands[sample * channels + c] = inputs.operand(*stage.step, sample, c);
    }
  }
  return true;
}

}  // namespace convfuse::cpu

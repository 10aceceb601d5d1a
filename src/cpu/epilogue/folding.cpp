#include "cpu/epilogue/folding.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace convfuse::cpu {
namespace {

constexpr Index kTablesPerStep = 3;  // scale, shift and operand
constexpr Index kChannelsAtOnce = 64;

void fill(float* table, Index size, float value) { std::fill_n(table, size, value); }

// Tables have a row for each sample only if some step needs it.
Index table_rows(const Lowered& problem, const Steps& steps) {
  const bool by_sample = std::ranges::any_of(steps, [](const Pointwise& step) {
    return step.op == Op::kNormalize || (step.kind == OperandKind::kChannel && step.strides.batch != 0);
  });
  return by_sample ? problem.batch : 1;
}

}  // namespace

Index FoldedSteps::table_floats(const Lowered& problem, const Pass& pass) {
  return checked_product(
      {std::ssize(pass.steps) + 1, kTablesPerStep, table_rows(problem, pass.steps), problem.all_out_channels()},
      "the size of the workspace");
}

FoldedSteps::FoldedSteps(const Pass& pass, const StepInputs& inputs, float* tables)
    : inputs_(inputs),
      rows_(table_rows(*inputs.problem, pass.steps)),
      channels_(inputs.problem->all_out_channels()),
      store_{.low = -INFINITY, .high = INFINITY} {
  // Folding is exact algebra only for finite values: (y + 1) * inf is not y * inf + inf.
  float* step_tables = tables + kTablesPerStep * table_size();
  if (!fold(pass.steps, std::ssize(pass.steps), step_tables)) fold(pass.steps, 1, step_tables);

  if (!pass.sums()) move_tail_into_store();  // sums are taken before the store, and need every step
  fill_the_rest(tables);
}

// Cuts the steps into a run of affine ones and the step after it, again and again. Either may be missing.
// Gives up if several steps compose to a scale or a shift that is not finite.
bool FoldedSteps::fold(const Steps& steps, Index longest_run, float* tables) {
  count_ = 0;
  for (auto next = steps.begin(); next != steps.end(); tables += kTablesPerStep * table_size()) {
    FoldedStep& folded = steps_[count_++] = {};
    const auto limit = next + std::min<Index>(longest_run, steps.end() - next);
    const std::span<const Pointwise> run(next, std::find_if_not(next, limit, Affine::can_absorb));
    if (!run.empty()) {
      folded.arguments = {.scale = tables, .shift = tables + table_size()};
      if (!fill_affine(run, tables, tables + table_size()) && run.size() > 1) return false;
      next += std::ssize(run);
    }
    if (next == steps.end() || Affine::can_absorb(*next)) continue;

    folded.step = &*next++;
    folded.arguments.operand_varies = folded.step->kind == OperandKind::kTensor;
    folded.arguments.epsilon = static_cast<float>(folded.step->epsilon);
  }
  return true;
}

// Composes a run in double, and rounds once. Returns false if that gave a scale or a shift that is not finite.
bool FoldedSteps::fill_affine(std::span<const Pointwise> run, float* scales, float* shifts) const {
  // A product, a sum, or one and then the other have nothing to compose.
  const bool multiplies = run.front().op == Op::kMultiply;
  const bool adds = run.back().op == Op::kAdd;
  if (std::ssize(run) == (multiplies ? 1 : 0) + (adds ? 1 : 0)) {
    multiplies ? fill_operands(run.front(), scales) : fill(scales, table_size(), 1.0F);
    adds ? fill_operands(run.back(), shifts) : fill(shifts, table_size(), -0.0F);
    return true;
  }
  int overflows = 0;
  std::array<double, kChannelsAtOnce> scale;
  std::array<double, kChannelsAtOnce> shift;
  for (Index sample = 0; sample < rows_; ++sample) {
    for (Index first = 0; first < channels_; first += kChannelsAtOnce) {
      const Channels some{.sample = sample, .first = first, .count = std::min(kChannelsAtOnce, channels_ - first)};
      std::fill_n(scale.begin(), some.count, 1.0);
      std::fill_n(shift.begin(), some.count, 0.0);
      const Affine affine{.channels = some, .scale = scale.data(), .shift = shift.data()};
      for (const Pointwise& step : run) affine.absorb(step, inputs_);
      for (Index i = 0; i < some.count; ++i, ++scales, ++shifts) {
        *scales = static_cast<float>(scale[i]);
        *shifts = static_cast<float>(shift[i]);
        overflows |= *scales * 0 + *shifts * 0 == 0 ? 0 : 1;  // without a branch, so that the loop is vectorised
      }
    }
  }
  return overflows == 0;
}

void FoldedSteps::fill_operands(const Pointwise& step, float* operands) const {
  for (Index sample = 0; sample < rows_; ++sample) {
    inputs_.read(step, {.sample = sample, .first = 0, .count = channels_}, operands + sample * channels_);
  }
}

// Fills the tables that are still wanted, now that the store has taken what it can. All who neither scale nor shift
// share the first two. An operand that varies over space is read in place instead.
void FoldedSteps::fill_the_rest(float* tables) {
  bool filled = false;
  const auto complete = [&](auto& user) {
    if (user.scale != nullptr) return;
    user.scale = tables;
    user.shift = tables + table_size();
    if (std::exchange(filled, true)) return;
    fill(tables, table_size(), 1.0F);
    fill(tables + table_size(), table_size(), -0.0F);
  };
  complete(store_);
  float* operands = tables + (kTablesPerStep - 1) * table_size();
  for (FoldedStep& folded : std::span(steps_.data(), count_)) {
    complete(folded.arguments);
    folded.arguments.operand = operands += kTablesPerStep * table_size();
    const OperandKind kind = folded.step == nullptr ? OperandKind::kNone : folded.step->kind;
    if (kind == OperandKind::kScalar || kind == OperandKind::kChannel) fill_operands(*folded.step, operands);
  }
}

// A store computes min(max(y * scale + shift + residual, low), high), which is matched from the outside in.
void FoldedSteps::move_tail_into_store() {
  if (const std::optional<float> high = movable_bound(Op::kMinimum)) {
    store_.high = *high;
    move_last();
  }
  if (const std::optional<float> low = movable_bound(Op::kMaximum)) {
    store_.low = *low;
    move_last();
  }
  if (const float* residual = movable_residual()) {
    store_.residual = residual;
    move_last();
  }
  if (const FoldedStep* last = movable(); last != nullptr && last->step == nullptr) move_last();
}

// The last step, or null. A store begins with its scale and shift, so nothing can move once it has those.
const FoldedStep* FoldedSteps::movable() const {
  return count_ > 0 && store_.scale == nullptr ? &steps_[count_ - 1] : nullptr;
}

// The constant that the last step takes the minimum or the maximum with, if it does.
std::optional<float> FoldedSteps::movable_bound(Op op) const {
  const FoldedStep* last = movable();
  if (last == nullptr || last->step == nullptr) return std::nullopt;
  if (op == Op::kMaximum && last->step->op == Op::kRelu) return 0.0F;
  if (last->step->op != op || last->step->kind != OperandKind::kScalar) return std::nullopt;
  const float bound = inputs_.call->operands[last->step->slot].scalar;
  return std::isnan(bound) ? std::nullopt : std::optional(bound);
}

// The tensor that the last step adds, if it has the output's layout and type.
const float* FoldedSteps::movable_residual() const {
  const FoldedStep* last = movable();
  if (last == nullptr || last->step == nullptr) return nullptr;
  const bool fits = last->step->op == Op::kAdd && last->step->type == inputs_.problem->output_type &&
                    inputs_.problem->is_like_output(last->step->strides);
  return fits ? inputs_.call->operands[last->step->slot].data : nullptr;
}

// Drops the last step, whose operation the store now does. What was folded into it goes along.
void FoldedSteps::move_last() {
  const FoldedStep& last = steps_[--count_];
  stores_unchanged_ = false;
  store_.scale = last.arguments.scale;
  store_.shift = last.arguments.shift;
}

}  // namespace convfuse::cpu

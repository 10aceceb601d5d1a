#include "trial.h"

#include <cmath>
#include <sstream>

#include "core/operations.h"
#include "core/types.h"

namespace convfuse::testing {

Dims strides_for(const Dims& shape, Layout layout) {
  Dims strides(shape.size());
  std::int64_t step = layout == Layout::kChannelsLast ? shape[1] : 1;
  for (std::size_t axis = shape.size() - 1; axis >= 2; step *= shape[axis--]) strides[axis] = step;
  strides[1] = layout == Layout::kChannelsLast ? 1 : step;
  strides[0] = count_of({shape.begin() + 1, shape.end()});
  return strides;
}

Problem completed(Problem problem) {
  const std::size_t rank = problem.input_shape.size() - 2;
  for (Dims* list : {&problem.stride, &problem.dilation}) list->resize(rank, 1);
  for (Dims* list : {&problem.padding, &problem.output_padding}) list->resize(rank, 0);
  if (problem.padding_after.empty()) problem.padding_after = problem.padding;
  if (problem.input_strides.empty()) problem.input_strides = strides_for(problem.input_shape, Layout::kChannelsFirst);
  if (problem.weight_strides.empty())
    problem.weight_strides = strides_for(problem.weight_shape, Layout::kChannelsFirst);
  return problem;
}

std::string describe(const Problem& problem) {
  std::ostringstream text;
  const auto list = [&](const char* name, const Dims& values) {
    text << ' ' << name;
    for (std::size_t i = 0; i < values.size(); ++i) text << (i == 0 ? '=' : ',') << values[i];
  };
  text << (problem.transposed ? "transposed" : "convolution") << " groups=" << problem.groups;
  list("input", problem.input_shape);
  list("weight", problem.weight_shape);
  list("stride", problem.stride);
  list("padding", problem.padding);
  list("after", problem.padding_after);
  list("dilation", problem.dilation);
  list("output_padding", problem.output_padding);
  list("input_strides", problem.input_strides);
  list("weight_strides", problem.weight_strides);
  for (const Step& step : problem.epilogue)
    list(("op" + std::to_string(static_cast<int>(step.op))).c_str(), step.strides);
  for (const Type type : {problem.input_type, problem.weight_type, problem.bias_type, problem.output_type})
    text << ' ' << name_of(type);
  text << (problem.reduction ? " reduced" : "")
       << (problem.output_layout == Layout::kChannelsLast ? " channels_last" : "");
  return text.str();
}

std::vector<Op> pointwise_ops() {
  std::vector<Op> ops;
  for (std::size_t value = 0; value < kOpCount; ++value) {
    if (static_cast<Op>(value) != Op::kNormalize) ops.push_back(static_cast<Op>(value));
  }
  return ops;
}

std::string refusal(const std::function<void()>& call) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

bool is_steep(Op op) {
  return op == Op::kExp || op == Op::kLog || op == Op::kSqrt || op == Op::kRsqrt || op == Op::kReciprocal ||
         op == Op::kSquare || op == Op::kPower;
}

Trial::Trial(const Problem& problem, unsigned seed)
    : problem_(completed(problem)), random_(seed), guard_front_(seed % 4 == 3) {
  const Dims shape = convolution_shape(problem_);
  input = random_tensor(problem_.input_shape, problem_.input_strides, problem_.input_type, 0.2F, 1);
  weight = random_tensor(problem_.weight_shape, problem_.weight_strides, problem_.weight_type, 0, weight_spread());
  bias = random_tensor({shape[1]}, {1}, problem_.bias_type, 0, 0.3F);
  for (const Step& step : problem_.epilogue) {
    const bool positive = step.op == Op::kDivide || step.op == Op::kDivideByDeviation || step.op == Op::kMinimum;
    const bool scalar = step.strides.empty();
    const std::span<float> values = random_tensor(scalar ? Dims{1} : shape, scalar ? Dims{1} : step.strides, step.type,
                                                  positive ? 1.2F : 0, positive ? 0.3F : 0.7F);
    operands.push_back({.data = scalar ? nullptr : values.data(), .scalar = values[0]});
    operand_values_.push_back(values);
  }
}

std::span<float> Trial::random_tensor(const Dims& shape, const Dims& strides, Type type, float mean, float spread) {
  Dims last = shape;
  for (std::int64_t& size : last) --size;
  const std::span<float> values = tensors_.emplace_back(offset_of(last, strides) + 1, guard_front_).span();
  std::uniform_real_distribution<float> uniform(mean - 1.732F * spread, mean + 1.732F * spread);
  for_each_index(shape,
                 [&](const Dims& index) { values[offset_of(index, strides)] = rounded(uniform(random_), type); });
  return values;
}

float Trial::weight_spread() const {
  const auto filters = static_cast<float>(convolution_shape(problem_)[1]);
  return 1 / std::sqrt(static_cast<float>(count_of(problem_.weight_shape)) / filters);
}

Arguments Trial::arguments() const {
  return {.input = input.data(), .weight = weight.data(), .bias = bias.data(), .operands = operands};
}

std::vector<float> Trial::run(const Options& options, const Context& context) const {
  const Plan plan(problem_, options);
  const Dims& shape = plan.output_shape();
  const GuardedTensor output(count_of(shape), problem_.output_type, guard_front_);
  const Guarded<std::byte> workspace(plan.workspace_bytes(), false);
  const Guarded<std::byte> packed(plan.packed_bytes(), true);
  std::deque<GuardedTensor> halves;
  const auto in_type = [&](std::span<float> values, Type type) {
    return type == Type::kFloat32 ? values.data() : halves.emplace_back(values, type, guard_front_).data();
  };
  std::vector<Operand> typed = operands;
  for (std::size_t i = 0; i < typed.size(); ++i) {
    const Type type = problem_.epilogue[i].type;
    if (type != Type::kFloat32) typed[i].data = in_type(operand_values_[i], type);
  }
  const Arguments all{.input = in_type(input, problem_.input_type),
                      .weight = in_type(weight, problem_.weight_type),
                      .bias = in_type(bias, problem_.bias_type),
                      .operands = typed,
                      .output = output.data(),
                      .workspace = workspace.data(),
                      .packed = packed.data()};
  plan.pack(all.weight, packed.data(), context);
  plan.run(all, context);
  std::vector<float> stored = output.values();
  if (problem_.reduction || problem_.output_layout == Layout::kChannelsFirst) return stored;
  std::vector<float> values;
  const Dims strides = strides_for(shape, Layout::kChannelsLast);
  for_each_index(shape, [&](const Dims& index) { values.push_back(stored[offset_of(index, strides)]); });
  return values;
}

// What each output's error is measured against, beside its own value.
std::vector<double> Trial::typical_sizes() const {
  if (!local) {
    double squares = 0;
    for (const double value : exact_) squares += std::isfinite(value) ? value * value : 0;
    const auto count = static_cast<double>(exact_.size());
    const bool sums = problem_.reduction && !problem_.reduction->mean;
    const double terms = sums ? static_cast<double>(count_of(convolution_shape(problem_))) / count : 1;
    std::vector<double> sizes(exact_.size(), std::sqrt(squares / count) + floor * terms);
    return sizes;
  }
  // The size that an output's inputs would give it with random weights.
  std::vector<double> sizes = reference_energy(problem_, arguments());
  const double spread = weight_spread();
  for (double& size : sizes) size = std::sqrt(size) * spread;
  return sizes;
}

std::string Trial::check(const Options& options, const Context& context) {
  if (exact_.empty()) {
    exact_ = reference(problem_, arguments());
    typical_ = typical_sizes();
  }
  const std::vector<float> result = run(options, context);
  if (result.size() != exact_.size()) return "the size is wrong: " + describe(problem_);
  for (std::size_t i = 0; i < result.size(); ++i) {
    const double exact = exact_[i];
    const double bound = tolerance * (std::abs(exact) + typical_[i]);
    const bool close =
        std::isfinite(exact) &&
        std::abs(result[i] - exact) <= bound + rounding_error(std::abs(exact) + bound, problem_.output_type);
    if (close || result[i] == rounded(exact, problem_.output_type) || (std::isnan(exact) && std::isnan(result[i])))
      continue;
    std::ostringstream text;
    text.precision(9);
    text << options.algorithm << " on " << options.instruction_set << ": element " << i << " is " << result[i]
         << ", not " << exact << ": " << describe(problem_);
    return text.str();
  }
  return {};
}

std::string Trial::check_all(Options options) {
  for (const std::string& instruction_set : instruction_sets()) {
    options.instruction_set = instruction_set;
    for (const Candidate& candidate : candidates(problem_, options)) {
      if (!candidate.refusal.empty()) continue;
      options.algorithm = candidate.name;
      if (std::string fault = check(options); !fault.empty()) return fault;
    }
  }
  return {};
}

}  // namespace convfuse::testing

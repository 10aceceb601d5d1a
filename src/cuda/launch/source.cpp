#include "cuda/launch/source.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "cuda/launch/followers.h"

namespace convfuse::cuda {
namespace {

using std::to_string;

// The structs of device/operations.cuh, in the order of Op.
constexpr std::array kOperations = {
    "Add",  "Subtract", "Multiply", "Divide", "Minimum", "Maximum", "LeakyRelu", "Elu",       "DivideByDeviation",
    "Relu", "Gelu",     "GeluTanh", "Silu",   "Sigmoid", "Tanh",    "Mish",      "Hardswish", "Hardsigmoid"};
static_assert(kOperations.size() == static_cast<std::size_t>(Op::kNormalize));

constexpr std::array kOperandKinds = {"kNone", "kScalar", "kChannel"};

// Whether an operand's value for each output has the offset that the output has, or would have if it were stored.
bool is_like_output(const Lowered& problem, const Strides& strides) {
  const Strides& output = problem.output;
  const auto same = [](Index size, Index a, Index b) { return size == 1 || a == b; };
  bool like = same(problem.batch, strides.batch, output.batch) &&
              same(problem.all_out_channels(), strides.channel, output.channel);
  for (int axis = 0; axis < 3; ++axis) {
    like = like && same(problem.axes[axis].output_size, strides.spatial[axis], output.spatial[axis]);
  }
  return like && (stores_channels_last(problem) || output.spatial[2] == 1);
}

std::string step_type(const Lowered& problem, const Pointwise& step, std::size_t index) {
  const std::string operation = kOperations.at(static_cast<std::size_t>(step.op));
  if (step.kind == OperandKind::kTensor) {
    return "TensorStep<" + operation + (is_like_output(problem, step.strides) ? ", true, " : ", false, ") +
           to_string(index) + ">";
  }
  return "Step<" + operation + ", Operand::" + kOperandKinds.at(static_cast<std::size_t>(step.kind)) + ", " +
         to_string(index) + ">";
}

std::string chain(const Lowered& problem, const std::vector<Pointwise>& steps, std::size_t first_index) {
  std::string text;
  for (const StepRun& run : fold(steps)) {
    std::string types;
    for (std::size_t i = run.begin; i < run.end; ++i) {
      types += (types.empty() ? "" : ", ") + step_type(problem, steps[i], first_index + i);
    }
    if (!text.empty()) text += ", ";
    if (run.whole) {
      text += "Folded<" + step_type(problem, *run.whole, first_index + run.begin);
      text += (run.whole->op == Op::kAdd ? ", 0, Chain<" : ", 1, Chain<") + types + ">>";
    } else {
      text += types;
    }
  }
  return "Chain<" + text + ">";
}

// kAdd for a shift and kMultiply for a scale. A scalar divisor becomes its reciprocal, as in PyTorch's CUDA kernels.
std::optional<Op> folds_into(const Pointwise& step) {
  if (!step.affine() || (step.op == Op::kDivide && step.kind != OperandKind::kScalar)) return {};
  return step.op == Op::kAdd || step.op == Op::kSubtract ? Op::kAdd : Op::kMultiply;
}

std::string entry_point(const std::string& name, const std::string& bounds, const char* more_parameters,
                        const std::string& body) {
  return "extern \"C\" __global__ void __launch_bounds__(" + bounds + ") " + name +
         "(const __grid_constant__ Arguments args" + more_parameters + ") {\n  " + body + ";\n}\n";
}

}  // namespace

std::vector<StepRun> fold(const std::vector<Pointwise>& steps) {
  std::vector<StepRun> runs;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const std::optional<Op> op = folds_into(steps[i]);
    if (!op || runs.empty() || !runs.back().whole || runs.back().whole->op != op) {
      runs.push_back({i, i, op ? std::optional(Pointwise{*op, OperandKind::kScalar, {}}) : std::nullopt});
    }
    StepRun& run = runs.back();
    ++run.end;
    if (run.whole && steps[i].kind == OperandKind::kChannel) run.whole->kind = OperandKind::kChannel;
  }
  return runs;
}

bool stores_channels_last(const Lowered& problem) {
  return !problem.epilogue.reduction && problem.output.spatial[2] != 1;
}

std::string braced(std::initializer_list<Index> values) {
  std::string text;
  for (const Index value : values) text += (text.empty() ? "" : ", ") + to_string(value);
  return "{" + text + "}";
}

Source::Source(const Lowered& problem, const char* header, double largest_count)
    : convolves_twice_(problem.epilogue.schedule() == Schedule::kRecomputeReduce),
      includes_(std::string("#include \"") + header + "\"\n#include \"statistics.cuh\"\n") {
  const Epilogue& epilogue = problem.epilogue;
  const double padded_outputs = static_cast<double>(problem.batch * problem.all_out_channels()) *
                                static_cast<double>(problem.output_pixels() + 256);
  alias("Count", std::max(largest_count, padded_outputs) < 0x1p31 ? "unsigned" : "unsigned long long");
  number("kInChannels", problem.in_channels, "Offset");
  number("kOutChannels", problem.out_channels, "Offset");
  number("kAllChannels", problem.all_out_channels(), "Offset");
  number("kGroupStride", problem.weight.group, "Offset");
  number("kOutStride", problem.weight.out_channel, "Offset");
  number("kInStride", problem.weight.in_channel, "Offset");
  flag("kChannelsLast", stores_channels_last(problem));
  alias("Before", chain(problem, epilogue.before, 0));
  alias("After", chain(problem, epilogue.after, epilogue.before.size()));
  number("kNormGroups", epilogue.normalization ? epilogue.normalization->groups : 0, "Offset");
  flag("kReduces", epilogue.reduction.has_value());

  flag("kMean", epilogue.reduction && epilogue.reduction->mean);
  flag("kOverChannels", epilogue.reduction && epilogue.reduction->over_channels);
  flag("kNormalizesMeans", epilogue.normalization && !convolves_twice_);
  for (const Follower& each : followers(problem)) helper(each.name, each.shape.threads, each.call);
}

void Source::alias(const char* name, const std::string& type) {
  members_ += std::string("  using ") + name + " = " + type + ";\n";
}

void Source::constant(const char* name, const std::string& type, const std::string& value) {
  members_ += "  static constexpr " + type + " " + name + " = " + value + ";\n";
}

void Source::flag(const char* name, bool value) { constant(name, "bool", value ? "true" : "false"); }

void Source::number(const char* name, Index value, const char* type) { constant(name, type, to_string(value)); }

void Source::table(const char* name, const char* type, const std::vector<std::string>& entries) {
  std::string list;
  for (const std::string& entry : entries) list += entry + ", ";
  constant(name, std::string("Table<") + type + ", " + to_string(entries.size()) + ">", "{{" + list + "}}");
}

void Source::helper(const std::string& name, int threads, const std::string& call) {
  helpers_ += entry_point(name, to_string(threads), "", "convfuse::device::" + call);
}

std::string Source::finish(int threads, int blocks_per_multiprocessor, const std::string& call,
                           const char* more_parameters) const {
  const auto convolution = [&](const char* name, const char* arguments) {
    return entry_point(name, to_string(threads) + ", " + to_string(blocks_per_multiprocessor), more_parameters,
                       std::string(call).replace(call.find('$'), 1, arguments));
  };
  return includes_ + "using namespace convfuse::device;\n\nstruct Config {\n" + members_ + "};\n\n" +
         convolution("convolve", "Config, Pass::kFirst") +
         (convolves_twice_ ? convolution("convolve_again", "Config, Pass::kSecond") : "") + helpers_;
}

}  // namespace convfuse::cuda

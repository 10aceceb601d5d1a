#include "cuda/launch/source.h"

#include <array>
#include <string_view>

namespace convfuse::cuda {
namespace {

using std::to_string;

// The structs of device/operations.cuh, in the order of Op.
constexpr std::array kOperations = {
    "Add",  "Subtract", "Multiply", "Divide", "Minimum", "Maximum", "LeakyRelu", "Elu",       "DivideByDeviation",
    "Relu", "Gelu",     "GeluTanh", "Silu",   "Sigmoid", "Tanh",    "Mish",      "Hardswish", "Hardsigmoid"};
static_assert(kOperations.size() == static_cast<std::size_t>(Op::kNormalize));

constexpr std::array kOperandKinds = {"kNone", "kScalar", "kChannel", "kTensor"};

std::string chain(const std::vector<Pointwise>& steps, std::size_t first_index) {
  std::string text;
  for (const Pointwise& step : steps) {
    text += text.empty() ? "Step<" : ", Step<";
    text += kOperations.at(static_cast<std::size_t>(step.op));
    text += ", Operand::";
    text += kOperandKinds.at(static_cast<std::size_t>(step.kind));
    text += ", " + to_string(first_index++) + ">";
  }
  return "Chain<" + text + ">";
}

std::string entry_point(const std::string& name, const std::string& bounds, const char* more_parameters,
                        const std::string& body) {
  return "extern \"C\" __global__ void __launch_bounds__(" + bounds + ") " + name +
         "(const __grid_constant__ Arguments args" + more_parameters + ") {\n  " + body + ";\n}\n";
}

}  // namespace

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
  alias("Before", chain(epilogue.before, 0));
  alias("After", chain(epilogue.after, epilogue.before.size()));
  number("kNormGroups", epilogue.normalization ? epilogue.normalization->groups : 0, "Offset");
  flag("kReduces", epilogue.reduction.has_value());

  if (epilogue.schedule() != Schedule::kStore) helper("channel_moments");
  if (epilogue.normalization) helper("group_moments");
  if (epilogue.schedule() == Schedule::kStoreNormalize) helper("normalize");
  if (epilogue.reduction) {
    flag("kMean", epilogue.reduction->mean);
    flag("kOverChannels", epilogue.reduction->over_channels);
    flag("kNormalizesMeans", epilogue.normalization && !convolves_twice_);
    helper("conclude");
  }
}

void Source::alias(const char* name, const std::string& type) {
  members_ += std::string("  using ") + name + " = " + type + ";\n";
}

void Source::flag(const char* name, bool value) {
  members_ += std::string("  static constexpr bool ") + name + (value ? " = true;\n" : " = false;\n");
}

void Source::number(const char* name, Index value, const char* type) {
  members_ += std::string("  static constexpr ") + type + " " + name + " = " + to_string(value) + ";\n";
}

void Source::table(const char* name, const char* type, const std::vector<std::string>& entries) {
  members_ += std::string("  static constexpr ") + type + " " + name + "[] = {";
  for (const std::string& entry : entries) members_ += entry + ", ";
  members_ += "};\n";
}

void Source::helper(const char* name) {
  helpers_ +=
      entry_point(name, to_string(kHelperThreads), "", std::string("convfuse::device::") + name + "<Config>(args)");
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

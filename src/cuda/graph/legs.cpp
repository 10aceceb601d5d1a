#include "cuda/graph/legs.h"

#include <map>
#include <utility>

#include "cuda/launch/costs.h"

namespace convfuse::cuda {
namespace {

using std::to_string;

constexpr std::size_t kModuleKernels = 6;

// With `$` in place of its name.
std::string kernel_text(const JobLeg& leg) {
  std::string text;
  std::string parameters;
  std::string names;
  for (std::size_t index = 0; index < leg.jobs.size(); ++index) {
    const Job& job = leg.jobs[index];
    const std::string name = "job" + to_string(index);
    const char* separator = index == 0 ? "" : ", ";
    text += "struct $_" + name + " {\n" + job.members + "\n" + job.code + "};\n";
    text += "static_assert(sizeof($_" + name + ") == " + to_string(job.arguments.size()) + ");\n\n";
    parameters.append(separator).append("const __grid_constant__ $_").append(name).append(" ").append(name);
    names += separator + name;
  }
  // With one block as the least, ptxas does not spill to make room for more.
  return text + "extern \"C\" __global__ void __launch_bounds__(kJobThreads, 1) $(" + parameters + ") {\n  run_jobs(" +
         names + ");\n}\n\n";
}

Code module_code(const std::string& kernels, bool aligned) {
  return {std::string("#include \"graph/jobs.cuh\"\n#include \"graph/statistics.cuh\"\n") +
          "using namespace convfuse::device;\n\n[[maybe_unused]] constexpr bool kAligned = " +
          (aligned ? "true" : "false") + ";\n\n" + kernels};
}

}  // namespace

std::vector<Home> homes_of(const Leg& leg) {
  std::vector<Home> homes;
  if (const auto* layer = std::get_if<LayerLeg>(&leg)) {
    homes = layer->operands;
    homes.insert(homes.end(), {layer->input, layer->weight, layer->output, layer->scratch});
    return homes;
  }
  for (const Job& job : std::get<JobLeg>(leg).jobs) {
    for (const Binding& binding : job.bindings) homes.push_back(binding.home);
  }
  return homes;
}

double estimated_seconds(const Leg& leg) {
  if (const auto* layer = std::get_if<LayerLeg>(&leg)) {
    return layer->seconds + (layer->design.pack && !layer->prepacked ? launch_seconds(0) : 0);
  }
  double cycles = 0;
  for (const Job& job : std::get<JobLeg>(leg).jobs) cycles += job.cycles;
  return launch_seconds(cycles);
}

std::string describe(const Leg& leg) {
  std::string text;
  if (const auto* each = std::get_if<LayerLeg>(&leg)) {
    const Layer& layer = each->layer;
    text = each->choice.algorithm;
    if (layer.pooling() != nullptr) text += " pooling";
    if (layer.across() != nullptr) text += " across";
    if (sums_convolution(layer)) text += stores_convolution(layer) ? " summing" : " only summing";
    return text;
  }
  for (const Job& job : std::get<JobLeg>(leg).jobs) text += (text.empty() ? "" : " + ") + job.kind;
  return text;
}

std::vector<Module> write_modules(std::vector<Leg>& legs) {
  std::vector<std::string> texts;
  std::map<std::string, const JobLeg*> written;  // by their kernels
  for (Leg& each : legs) {
    auto* leg = std::get_if<JobLeg>(&each);
    if (leg == nullptr) continue;
    const std::size_t number = written.size();
    const auto [entry, is_new] = written.try_emplace(kernel_text(*leg), leg);
    leg->module = is_new ? number / kModuleKernels : entry->second->module;
    leg->entry = is_new ? leg->jobs.front().kind + "_" + to_string(number % kModuleKernels) : entry->second->entry;
    if (!is_new) continue;
    texts.resize(leg->module + 1);
    for (const char letter : entry->first) texts.back() += letter == '$' ? leg->entry : std::string(1, letter);
  }
  std::vector<Module> modules;
  modules.reserve(texts.size());
  for (const std::string& text : texts) modules.push_back({module_code(text, true), module_code(text, false)});
  return modules;
}

}  // namespace convfuse::cuda

#include "cuda/launch/source.h"

#include <algorithm>

#include "cuda/launch/passes.h"

namespace convfuse::cuda {
namespace {

using std::to_string;

std::string kernel_text(const std::string& name, const std::string& bounds, const char* more_parameters,
                        const std::string& body) {
  return "extern \"C\" __global__ void __launch_bounds__(" + bounds + ") " + name +
         "(const __grid_constant__ Arguments args" + more_parameters + ") {\n  convfuse::device::" + body + ";\n}\n\n";
}

}  // namespace

Members common_config(const Layer& problem, double largest_count) {
  const double padded_outputs = static_cast<double>(problem.batch * problem.all_out_channels()) *
                                static_cast<double>(problem.output_pixels() + 256);
  Members config;
  config.alias("Count", std::max(largest_count, padded_outputs) < 0x1p31 ? "unsigned" : "unsigned long long");
  config.alias("Input", type_name(problem.input_type));
  config.alias("Weight", type_name(problem.weight_type));
  config.alias("Output", type_name(stored_type(problem)));
  config.number("kInChannels", problem.in_channels, "Offset");
  config.number("kOutChannels", problem.out_channels, "Offset");
  config.number("kAllChannels", problem.all_out_channels(), "Offset");
  config.number("kGroupStride", problem.weight.group, "Offset");
  config.number("kOutStride", problem.weight.out_channel, "Offset");
  config.number("kInStride", problem.weight.in_channel, "Offset");
  config.flag("kChannelsLast", stores_channels_last(problem));
  config.number("kPixelStride", stores_channels_last(problem) ? problem.output.spatial[2] : 1, "Offset");
  return config;
}

std::string module_source(const Layer& problem, const Members& config, const EntryPoint& convolution) {
  std::string text = std::string("#include \"") + convolution.header + "\"\n";
  if (problem.tail) text += "#include \"formula.cuh\"\n";
  text += "#include \"revisit.cuh\"\n#include \"summarize.cuh\"\nusing namespace convfuse::device;\n\n";
  text += config.definition("Config");
  if (problem.tail) text += problem.tail->formulas;
  for (const PassKernel& kernel : pass_kernels(problem)) {
    const std::string arguments = "Config, " + kernel.entry + "_config";
    text += kernel.config;
    if (kernel.function.empty()) {
      std::string call = convolution.call;
      text += kernel_text(kernel.entry,
                          to_string(convolution.threads) + ", " + to_string(convolution.blocks_per_multiprocessor),
                          convolution.more_parameters, call.replace(call.find('$'), 1, arguments));
    } else {
      text +=
          kernel_text(kernel.entry, to_string(kernel.shape.threads), "", kernel.function + "<" + arguments + ">(args)");
    }
  }
  if (convolution.packs)
    text += kernel_text("pack_weights", to_string(kHelperThreads), "", "pack_weights<Config>(args)");
  return text;
}

}  // namespace convfuse::cuda

#include "cuda/launch/kernel.h"

#include <array>
#include <cstdint>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

#include "cuda/launch/followers.h"

namespace convfuse::cuda {
namespace {

static_assert(device::kMaxOperands == kMaxSteps + 1);

constexpr int kRegistersPerMultiprocessor = 65536;

device::View view(const Strides& strides) {
  return {strides.batch, strides.channel, {strides.spatial[0], strides.spatial[1], strides.spatial[2]}};
}

// Everything but the pointers, the scalars and the grid.
device::Arguments fixed_arguments(const Lowered& problem, const Design& design) {
  device::Arguments arguments = {};
  arguments.batch = problem.batch;
  arguments.parts = design.parts;
  for (int axis = 0; axis < 3; ++axis) {
    arguments.input_size[axis] = problem.axes[axis].input_size;
    arguments.output_size[axis] = problem.axes[axis].output_size;
  }
  arguments.input_strides = view(problem.input);
  arguments.output_strides = view(problem.output);
  if (problem.epilogue.normalization) arguments.epsilon = problem.epilogue.normalization->epsilon;
  return arguments;
}

// A Hopper block shares all of a multiprocessor's registers out among its warps, and `setmaxnreg.inc` waits for ever
// for those that the block did not start with.
void require_all_registers(FunctionHandle* function, int threads) {
  const int needed = kRegistersPerMultiprocessor / threads / 8 * 8;
  if (const int count = starting_registers(function); count < needed) {
    throw std::runtime_error("a wgmma kernel starts with " + std::to_string(count) + " registers, but must have " +
                             std::to_string(needed) + ", or it would hang");
  }
}

// A kernel other than the convolution.
struct Helper {
  FunctionHandle* function = nullptr;
  LaunchShape shape;

  void launch(device::Arguments& arguments, void* stream) const {
    void* parameter = &arguments;
    if (function != nullptr) cuda::launch(function, shape, &parameter, stream);
  }
};

class GpuKernel final : public Kernel {
 public:
  GpuKernel(const Lowered& problem, Gpu gpu, Design design, bool prepacked)
      : gpu_(std::move(gpu)),
        design_(std::move(design)),
        context_(primary_context(gpu_.ordinal)),
        passes_(problem.epilogue.schedule() == Schedule::kRecomputeReduce ? 2 : 1),
        fixed_(fixed_arguments(problem, design_)) {
    const Epilogue& epilogue = problem.epilogue;
    for (const auto* steps : {&epilogue.before, &epilogue.after}) {
      for (const Pointwise& step : *steps) {
        fixed_.operands[slots_.size()] = {nullptr, view(step.strides), 0, static_cast<float>(step.epsilon)};
        slots_.push_back(step.slot);
      }
    }
    const ContextScope scope(context_);
    aligned_ = load(&Sweep::program);
    load_helpers(problem);

    const Index channels = epilogue.schedule() == Schedule::kStore ? 0 : problem.batch * problem.all_out_channels();
    const auto reserve = [this](Index count, Index size) {
      const Index bytes = round_up(checked_product({count, size}, "the workspace"), kWorkspaceAlignment);
      return std::exchange(workspace_bytes_, workspace_bytes_ + bytes);
    };
    reserve(prepacked ? 0 : design_.packed_bytes, 1);
    partials_ = reserve(channels, design_.parts * Index{sizeof(device::Partial)});
    channel_moments_ = reserve(channels, sizeof(device::ChannelMoments));
    group_moments_ = reserve(channels, sizeof(device::GroupMoments));
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return workspace_bytes_; }
  [[nodiscard]] std::size_t packed_bytes() const override { return design_.packed_bytes; }
  [[nodiscard]] std::string packed_format() const override { return design_.packed_format; }

  void pack(const float* weight, std::byte* packed, const Context& context) const override {
    device::Arguments arguments = fixed_;
    arguments.weight = weight;
    arguments.packed = reinterpret_cast<float*>(packed);
    const ContextScope scope(context_);
    pack_.launch(arguments, context.stream);
  }

  void run(const Call& call, const Context& context) const override {
    device::Arguments arguments = arguments_for(call);
    const ContextScope scope(context_);
    const bool aligned =
        (reinterpret_cast<std::uintptr_t>(call.input) | reinterpret_cast<std::uintptr_t>(call.output)) % 16 == 0;
    const Functions& functions = aligned ? aligned_ : unaligned();
    if (call.packed == nullptr) pack_.launch(arguments, context.stream);
    for (int pass = 0; pass < passes_; ++pass) {
      for (std::size_t i = 0; i < design_.sweeps.size(); ++i) {
        const Sweep& sweep = design_.sweeps[i];
        device::TensorMap map =
            aligned && sweep.tensor ? encode_tensor_map(call.input, *sweep.tensor) : device::TensorMap{};
        arguments.grid = sweep.grid;
        std::array<void*, 2> parameters = {&arguments, &map};
        launch(functions[i][pass], sweep.shape, parameters.data(), context.stream);
      }
      for (const Helper& follower : followers_[pass]) follower.launch(arguments, context.stream);
    }
  }

 private:
  using Functions = std::vector<std::array<FunctionHandle*, 2>>;  // by sweep and pass

  [[nodiscard]] Functions load(Program Sweep::* program) const {
    Functions functions;
    for (const Sweep& sweep : design_.sweeps) {
      ModuleHandle* module = module_for(gpu_, sweep.*program);
      const auto convolution = [&](const char* name) {
        FunctionHandle* function = find_function(module, name, sweep.shape.shared_bytes);
        if ((sweep.*program).hopper) require_all_registers(function, sweep.shape.threads);
        return function;
      };
      functions.push_back({convolution("convolve"), passes_ == 2 ? convolution("convolve_again") : nullptr});
    }
    return functions;
  }

  [[nodiscard]] const Functions& unaligned() const {
    const std::scoped_lock lock(unaligned_mutex_);
    if (unaligned_.empty()) unaligned_ = load(&Sweep::unaligned_program);
    return unaligned_;
  }

  void load_helpers(const Lowered& problem) {
    ModuleHandle* module = module_for(gpu_, design_.sweeps.front().program);
    if (design_.packed_bytes > 0) {
      pack_ = {find_function(module, "pack_weights", 0),
               {ceil_div(design_.pack_threads, kHelperThreads), kHelperThreads}};
    }
    for (const Follower& each : followers(problem)) {
      followers_[each.pass].push_back({find_function(module, each.name.c_str(), 0), each.shape});
    }
  }

  [[nodiscard]] device::Arguments arguments_for(const Call& call) const {
    device::Arguments arguments = fixed_;
    arguments.input = call.input;
    arguments.weight = call.weight;
    arguments.packed =
        reinterpret_cast<float*>(call.packed != nullptr ? const_cast<std::byte*>(call.packed) : call.workspace);
    arguments.output = call.output;
    arguments.partials = reinterpret_cast<device::Partial*>(call.workspace + partials_);
    arguments.channel_moments = reinterpret_cast<device::ChannelMoments*>(call.workspace + channel_moments_);
    arguments.group_moments = reinterpret_cast<device::GroupMoments*>(call.workspace + group_moments_);
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      arguments.operands[i].data = call.operands[slots_[i]].data;
      arguments.operands[i].scalar = call.operands[slots_[i]].scalar;
    }
    return arguments;
  }

  Gpu gpu_;
  Design design_;
  ContextHandle* context_;
  int passes_;
  device::Arguments fixed_;
  std::vector<int> slots_;  // in Call::operands, for each of Arguments::operands

  // The workspace begins with the packed weights, unless the caller keeps those.
  Index workspace_bytes_ = 0;
  Index partials_ = 0;
  Index channel_moments_ = 0;
  Index group_moments_ = 0;

  Helper pack_;                                   // without a function if the weights are read in place
  std::array<std::vector<Helper>, 2> followers_;  // by pass
  Functions aligned_;
  mutable Functions unaligned_;  // compiled when first needed
  mutable std::mutex unaligned_mutex_;
};

}  // namespace

std::unique_ptr<Kernel> make_kernel(const Lowered& problem, const Gpu& gpu, Design design, bool prepacked) {
  return std::make_unique<GpuKernel>(problem, gpu, std::move(design), prepacked);
}

}  // namespace convfuse::cuda

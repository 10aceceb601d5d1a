// The CUDA driver of a design: loads its modules, and enqueues its launches.
#include "cuda/launch/kernel.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

#include "cuda/launch/passes.h"

namespace convfuse::cuda {
namespace {

static_assert(device::kMaxOperands == kMaxSteps + 1);

device::View view(const Strides& strides) {
  return {strides.batch, strides.channel, {strides.spatial[0], strides.spatial[1], strides.spatial[2]}};
}

// Everything but the pointers, the scalars and the grid.
device::Arguments fixed_arguments(const Layer& problem, const Design& design) {
  device::Arguments arguments = {};
  arguments.batch = problem.batch;
  arguments.parts = design.parts;
  for (int axis = 0; axis < 3; ++axis) {
    arguments.input_size[axis] = problem.axes[axis].input_size;
    arguments.output_size[axis] = problem.axes[axis].output_size;
  }
  arguments.input_strides = view(problem.input);
  arguments.output_strides = view(problem.output);
  for (const Pass& pass : problem.passes) {
    if (pass.statistics) arguments.epsilon = pass.statistics->epsilon;
    for (const Pointwise& step : pass.steps) {
      if (step.kind == OperandKind::kNone) continue;
      arguments.operands[step.slot].strides = view(step.strides);
      arguments.operands[step.slot].epsilon = static_cast<float>(step.epsilon);
    }
  }
  return arguments;
}

class GpuKernel final : public Kernel {
 public:
  GpuKernel(const Layer& problem, Gpu gpu, Design design, bool prepacked)
      : gpu_(std::move(gpu)),
        design_(std::move(design)),
        context_(primary_context(gpu_.ordinal)),
        fixed_(fixed_arguments(problem, design_)),
        scratch_(problem, design_, prepacked) {
    const ContextScope scope(context_);
    aligned_ = load_all(&Module::aligned);
    if (design_.pack) pack_ = load(*design_.pack, &Module::aligned);
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return scratch_.bytes; }
  [[nodiscard]] std::size_t packed_bytes() const override { return design_.packed_bytes; }
  [[nodiscard]] std::string packed_format() const override { return design_.packed_format; }

  void pack(const void* weight, std::byte* packed, const Context& context) const override {
    device::Arguments arguments = fixed_;
    arguments.weight = weight;
    arguments.packed = packed;
    const ContextScope scope(context_);
    if (design_.pack) enqueue(*design_.pack, pack_, arguments, context);
  }

  void run(const Call& call, const Context& context) const override {
    device::Arguments arguments = arguments_for(call);
    const ContextScope scope(context_);
    const bool aligned =
        (reinterpret_cast<std::uintptr_t>(call.input) | reinterpret_cast<std::uintptr_t>(call.output)) % 16 == 0;
    const Functions& functions = aligned ? aligned_ : unaligned();
    if (design_.pack && call.packed == nullptr) enqueue(*design_.pack, pack_, arguments, context);
    void* const stored = scratch_.unrounded ? call.workspace + *scratch_.unrounded : call.output;
    for (std::size_t i = 0; i < functions.size(); ++i) {
      const Launch& each = design_.launches[i];
      arguments.input = each.revisits ? stored : call.input;
      arguments.output = each.revisits ? call.output : stored;
      enqueue(each, functions[i], arguments, context,
              aligned && each.tensor ? encode_tensor_map(tensor_at(call.input), *each.tensor) : device::TensorMap{});
    }
  }

 private:
  using Functions = std::vector<FunctionHandle*>;  // by launch

  static void enqueue(const Launch& what, FunctionHandle* function, device::Arguments& arguments,
                      const Context& context, const device::TensorMap& tensor = {}) {
    arguments.grid = what.grid;
    device::TensorMap map = tensor;
    std::array<void*, 2> parameters = {&arguments, &map};
    launch(function, what.shape, parameters.data(), context.stream);
  }

  [[nodiscard]] FunctionHandle* load(const Launch& what, Code Module::* code) const {
    ModuleHandle* module = module_for(gpu_, design_.modules[what.module].*code);
    FunctionHandle* function = find_function(module, what.entry.c_str(), what.shape.shared_bytes);
    if (const int count = what.registers > 0 ? starting_registers(function) : 0; count < what.registers) {
      throw std::runtime_error("a wgmma kernel starts with " + std::to_string(count) + " registers, but must have " +
                               std::to_string(what.registers) + ", or it would hang");
    }
    return function;
  }

  [[nodiscard]] Functions load_all(Code Module::* code) const {
    Functions functions;
    for (const Launch& each : design_.launches) functions.push_back(load(each, code));
    return functions;
  }

  [[nodiscard]] const Functions& unaligned() const {
    const std::scoped_lock lock(unaligned_mutex_);
    if (unaligned_.empty()) unaligned_ = load_all(&Module::unaligned);
    return unaligned_;
  }

  [[nodiscard]] device::Arguments arguments_for(const Call& call) const {
    device::Arguments arguments = fixed_;
    arguments.weight = call.weight;
    arguments.packed = call.packed != nullptr ? const_cast<std::byte*>(call.packed) : call.workspace;
    arguments.partials = reinterpret_cast<device::Partial*>(call.workspace + scratch_.partials);
    arguments.split_sums = reinterpret_cast<float*>(call.workspace + scratch_.split_sums);
    arguments.channel_moments = reinterpret_cast<device::ChannelMoments*>(call.workspace + scratch_.channel_moments);
    arguments.group_moments = reinterpret_cast<device::GroupMoments*>(call.workspace + scratch_.group_moments);
    for (std::size_t slot = 0; slot < call.operands.size(); ++slot) {
      arguments.operands[slot].data = call.operands[slot].data;
      arguments.operands[slot].scalar = call.operands[slot].scalar;
    }
    return arguments;
  }

  Gpu gpu_;
  Design design_;
  ContextHandle* context_;
  device::Arguments fixed_;
  Scratch scratch_;

  FunctionHandle* pack_ = nullptr;
  Functions aligned_;
  mutable Functions unaligned_;  // compiled when first needed
  mutable std::mutex unaligned_mutex_;
};

}  // namespace

Scratch::Scratch(const Layer& problem, const Design& design, bool prepacked) {
  const bool sums = std::ranges::any_of(problem.passes, &Pass::sums);
  const Index channels = sums ? problem.batch * problem.all_out_channels() : 0;
  const auto reserve = [this](Index count, Index size) {
    return std::exchange(bytes, bytes + round_up(checked_product({count, size}, "the workspace"), kWorkspaceAlignment));
  };
  reserve(prepacked ? 0 : design.packed_bytes, 1);
  partials = reserve(channels, design.parts * Index{sizeof(device::Partial)});
  split_sums = reserve(design.split_bytes, 1);
  channel_moments = reserve(problem.tail ? 0 : channels, sizeof(device::ChannelMoments));
  group_moments = reserve(problem.tail ? 0 : channels, sizeof(device::GroupMoments));
  if (stored_type(problem) != problem.output_type) {
    unrounded = reserve(problem.batch * problem.all_out_channels() * problem.output_pixels(), sizeof(float));
  }
}

std::unique_ptr<Kernel> make_kernel(const Layer& problem, const Gpu& gpu, Design design, bool prepacked) {
  return std::make_unique<GpuKernel>(problem, gpu, std::move(design), prepacked);
}

}  // namespace convfuse::cuda

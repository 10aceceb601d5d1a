#include "cuda/graph/schedule.h"

#include <array>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <set>
#include <utility>

#include "cuda/graph/itinerary.h"
#include "cuda/launch/kernel.h"

namespace convfuse::cuda {
namespace {

class GpuSchedule final : public graph::Schedule {
 public:
  GpuSchedule(const Nodes& nodes, const Options& options)
      : gpu_(describe_gpu(options.device_index)),
        itinerary_(make_itinerary(nodes, gpu_, options)),
        context_(primary_context(gpu_.ordinal)),
        loaded_(itinerary_.legs.size()) {
    precompile_all(gpu_, itinerary_.codes(true));
    const ContextScope scope(context_);
    for (std::size_t index = 0; index < loaded_.size(); ++index) {
      const auto* leg = std::get_if<LayerLeg>(&itinerary_.legs[index]);
      Loaded& loaded = loaded_[index];
      if (leg == nullptr) {
        loaded.aligned = load(std::get<JobLeg>(itinerary_.legs[index]), &Module::aligned);
        continue;
      }
      loaded.kernel = make_kernel(leg->layer, gpu_, leg->design, leg->prepacked);
      if (!leg->prepacked) continue;
      loaded.packed = packers_.size();
      packers_.push_back(loaded.kernel.get());
      packed_weights_.push_back({.input = leg->weight.index,
                                 .convolution = leg->choice.convolution,
                                 .bytes = loaded.kernel->packed_bytes(),
                                 .format = loaded.kernel->packed_format()});
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return itinerary_.arena.bytes; }
  [[nodiscard]] std::vector<PackedWeight> packed_weights() const override { return packed_weights_; }

  [[nodiscard]] std::vector<Choice> choices(bool with_candidates) const override {
    std::vector<Choice> all;
    std::set<int> listed;  // a convolution may run twice
    for (const Leg& each : itinerary_.legs) {
      const auto* leg = std::get_if<LayerLeg>(&each);
      if (leg == nullptr || !listed.insert(leg->choice.convolution.index).second) continue;
      all.push_back(with_candidates ? leg->choice : Choice{leg->choice.convolution, leg->choice.algorithm});
    }
    return all;
  }

  void pack(std::size_t which, const void* weight, std::byte* packed, const Context& context) const override {
    packers_.at(which)->pack(weight, packed, context);
  }

  void run(const graph::Call& call, const Context& context) const override {
    const ContextScope scope(context_);
    for (std::size_t index = 0; index < loaded_.size(); ++index) {
      std::visit([&](const auto& leg) { enqueue(leg, loaded_[index], call, context); }, itinerary_.legs[index]);
    }
  }

 private:
  // A leg's code.
  struct Loaded {
    std::unique_ptr<Kernel> kernel;
    std::size_t packed = 0;  // its place among the packed weights
    FunctionHandle* aligned = nullptr;
    mutable FunctionHandle* unaligned = nullptr;  // compiled when first needed
  };

  [[nodiscard]] FunctionHandle* load(const JobLeg& leg, Code Module::* code) const {
    return find_function(module_for(gpu_, itinerary_.modules[leg.module].*code), leg.entry.c_str(), 0);
  }

  [[nodiscard]] void* address(const Home& home, const graph::Call& call) const {
    switch (home.space) {
      case Home::Space::kInput:
        return advanced(const_cast<float*>(call.inputs[home.index].data), home.offset, home.type);
      case Home::Space::kOutput:
        return advanced(call.outputs[home.index], home.offset, home.type);
      case Home::Space::kBuffer:
        return advanced(call.workspace + itinerary_.arena.offsets[home.index], home.offset, home.type);
      default:
        return nullptr;
    }
  }

  static float number(const Home& home, const graph::Call& call) {
    return home.space == Home::Space::kInput ? call.inputs[home.index].scalar : home.constant;
  }

  void enqueue(const LayerLeg& leg, const Loaded& loaded, const graph::Call& call, const Context& context) const {
    Call own{.input = address(leg.input, call),
             .weight = address(leg.weight, call),
             .packed = leg.prepacked ? static_cast<const std::byte*>(call.packed[loaded.packed]) : nullptr,
             .operands = {},
             .output = address(leg.output, call),
             .workspace = static_cast<std::byte*>(address(leg.scratch, call))};
    for (std::size_t slot = 0; slot < leg.operands.size(); ++slot) {
      own.operands[slot] = {tensor_at(address(leg.operands[slot], call)), number(leg.operands[slot], call)};
    }
    loaded.kernel->run(own, context);
  }

  void enqueue(const JobLeg& leg, const Loaded& loaded, const graph::Call& call, const Context& context) const {
    alignas(8) std::array<std::byte, kMaxArgumentBytes> bytes;
    std::array<void*, kMaxJobs> parameters = {};
    std::byte* next = bytes.data();
    LaunchShape shape{.threads = device::kJobThreads};
    bool aligned = true;
    for (std::size_t index = 0; index < leg.jobs.size(); ++index) {
      const Job& job = leg.jobs[index];
      const auto put = [next](std::size_t at, const auto& value) { std::memcpy(next + at, &value, sizeof(value)); };
      std::memcpy(next, job.arguments.data(), job.arguments.size());
      put(0, device::Share{static_cast<unsigned>(shape.blocks), static_cast<unsigned>(job.blocks)});
      for (const Binding& binding : job.bindings) {
        if (binding.use == Binding::Use::kNumber) {
          put(binding.at, number(binding.home, call));
        } else {
          const auto data = reinterpret_cast<std::uintptr_t>(address(binding.home, call));
          put(binding.at, data);
          aligned &= !binding.wide || data % 16 == 0;
        }
      }
      parameters[index] = std::exchange(next, next + job.arguments.size());
      shape.blocks += job.blocks;
    }
    launch(aligned ? loaded.aligned : unaligned(leg, loaded), shape, parameters.data(), context.stream);
  }

  [[nodiscard]] FunctionHandle* unaligned(const JobLeg& leg, const Loaded& loaded) const {
    const std::scoped_lock lock(unaligned_mutex_);
    if (loaded.unaligned == nullptr) loaded.unaligned = load(leg, &Module::unaligned);
    return loaded.unaligned;
  }

  Gpu gpu_;
  Itinerary itinerary_;
  ContextHandle* context_;
  std::vector<Loaded> loaded_;  // by leg
  std::vector<const Kernel*> packers_;
  std::vector<PackedWeight> packed_weights_;
  mutable std::mutex unaligned_mutex_;
};

}  // namespace

std::unique_ptr<graph::Schedule> schedule(const graph::Nodes& nodes, const Options& options) {
  return std::make_unique<GpuSchedule>(nodes, options);
}

}  // namespace convfuse::cuda

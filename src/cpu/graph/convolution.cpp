#include "cpu/graph/convolution.h"

#include "core/graph/layers.h"
#include "cpu/graph/layers.h"

namespace convfuse::cpu {

using graph::Convolve;

ConvolutionTask::ConvolutionTask(const Part& part, int slot, Options options, Residences residences)
    : part_(part), slot_(slot), options_(std::move(options)), residences_(residences) {}

void ConvolutionTask::add_kind(Index kind, std::span<const View> views) {
  const Box& box = views[slot_].box;
  if (views[slot_].empty()) return;
  std::vector<Extents> strides;
  for (const int operand : part_.slot(slot_).operands) strides.push_back(views[operand].strides);
  strides.push_back(views[slot_].strides);

  const Range channels = box[kChannel];
  Recipe recipe{.kernel = &kernel_for(box, strides, views[slot_].type),
                .weight = channels.begin * strides[1][0] * bytes_of(views[part_.slot(slot_).operands[1]].type)};
  if (const auto bytes = static_cast<Index>(recipe.kernel->packed_bytes()); options_.prepacked && bytes > 0) {
    std::string name = recipe.kernel->packed_format();
    if (channels.size() < node().shape[kChannel]) {
      name.append("@").append(std::to_string(channels.begin)).append("+").append(std::to_string(channels.size()));
    }
    recipe.packed = round_up(packed_bytes_, kLineFloats * Index{sizeof(float)});
    const auto [entry, fresh] = packings_.try_emplace(name, recipe);
    recipe.packed = entry->second.packed;
    if (fresh) {
      packed_bytes_ = recipe.packed + bytes;
      packing_jobs_ += recipe.kernel->packing_jobs();
    }
  }
  recipes_.resize(std::max(recipes_.size(), static_cast<std::size_t>(kind) + 1));
  recipes_[kind] = recipe;
}

const CpuKernel& ConvolutionTask::kernel_for(const Box& box, std::span<const Extents> strides, Type type) {
  std::vector<Index> key = {box[kBatch].size(), box[kChannel].size()};
  for (const Extents& each : strides) key.insert(key.end(), each.begin(), each.end());
  for (int axis = kDepth; axis < kAxes; ++axis) {
    const Convolve::Axis rule = narrowed(part_.nodes(), node(), axis, box[axis]);
    key.insert(key.end(), {box[axis].size(), rule.padding, rule.padding_after, rule.output_padding});
  }
  std::unique_ptr<Kernel>& kernel = kernels_[key];
  if (!kernel) {
    Lowered problem = lower_box(part_.nodes(), node(), box, strides, type);
    problem.input_residence = residences_.input;
    problem.output_residence = residences_.output;
    Options options = options_;
    if (options.algorithm.empty()) options.algorithm = algorithm_;
    const Offer offer = graph::best_offer(problem, options);
    kernel = offer.build();
    scratch_bytes_ = std::max(scratch_bytes_, static_cast<Index>(kernel->workspace_bytes()));
    if (algorithm_.empty()) {
      algorithm_ = offer.candidate.name;
      usual_ = std::move(problem);
    }
  }
  return static_cast<const CpuKernel&>(*kernel);
}

// With one part for all channels, it is that of a Plan.
std::string ConvolutionTask::packed_format() const {
  std::string format;
  for (const auto& [name, recipe] : packings_) {
    format += name;
    if (packings_.size() > 1) format.append(":").append(std::to_string(recipe.packed)).append(";");
  }
  return format;
}

void ConvolutionTask::pack(const void* weight, std::byte* packed, const Context& context) const {
  for (const auto& [name, recipe] : packings_)
    recipe.kernel->pack(recipe.filters(weight), packed + recipe.packed, context);
}

void ConvolutionTask::pack_job(const void* weight, Index job, std::byte* packed, std::byte* scratch) const {
  auto packing = packings_.begin();
  for (; job >= packing->second.kernel->packing_jobs(); ++packing) job -= packing->second.kernel->packing_jobs();
  const Recipe& recipe = packing->second;
  recipe.kernel->pack_job(recipe.filters(weight), job, reinterpret_cast<float*>(packed + recipe.packed), scratch);
}

Choice ConvolutionTask::choice(bool with_candidates) const {
  Choice made{.convolution = node().as<Convolve>()->origin, .algorithm = algorithm_};
  if (with_candidates) made.candidates = graph::ranked_candidates(usual_, options_);
  return made;
}

void ConvolutionTask::run(const Band& band) const {
  const Recipe& recipe = recipes_[band.kind];
  const std::vector<int>& operands = part_.slot(slot_).operands;
  const View& result = band.views[slot_];
  Call call{.input = band.views[operands[0]].at(operand_box(part_.nodes(), node(), 0, result.box)),
            .weight = recipe.filters(band.views[operands[1]].data),
            .operands = {},
            .output = result.data,
            .workspace = band.scratch};
  if (recipe.packed >= 0) {
    call.packed = recipe.packed + (frozen_ >= 0 ? static_cast<const std::byte*>(band.call->packed[frozen_])
                                                : band.shared + shared_offset_);
  }
  const std::vector<Convolve::Step>& steps = node().as<Convolve>()->epilogue;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].operand < 0) continue;
    const int operand = operands[steps[i].operand];
    const float* data = band.views[operand].at(result.box);
    call.operands[i] = part_.node(operand).is<graph::Number>() ? Operand{.scalar = *data} : Operand{.data = data};
  }
  recipe.kernel->run(call, *band.context);
}

}  // namespace convfuse::cpu

#include "cpu/graph/convolution.h"

#include "core/graph/layers.h"
#include "cpu/graph/layers.h"

namespace convfuse::cpu {

ConvolutionTask::ConvolutionTask(const Part& part, int slot, Options options, Residences residences,
                                 std::vector<Packing>& frozen)
    : part_(part),
      node_(part.node(slot)),
      slot_(slot),
      options_(std::move(options)),
      residences_(residences),
      frozen_(has_frozen_weight(part.nodes(), node_) ? &frozen : nullptr) {}

void ConvolutionTask::add_kind(Index kind, std::span<const View> views, BufferMap& shared) {
  const Box& box = views[slot_].box;
  if (views[slot_].empty()) return;
  std::vector<Extents> strides;
  for (const int operand : part_.slot(slot_).operands) strides.push_back(views[operand].strides);
  strides.push_back(views[slot_].strides);

  std::vector<Index> key = {box[kBatch].size()};
  for (const Extents& each : strides) key.insert(key.end(), each.begin(), each.end());
  for (int axis = kDepth; axis < kAxes; ++axis) {
    const graph::Convolve::Axis rule = narrowed(part_.nodes(), node_, axis, box[axis]);
    key.insert(key.end(), {box[axis].size(), rule.padding, rule.padding_after, rule.output_padding});
  }
  const auto [entry, fresh] = known_.try_emplace(std::move(key), variants_.size());
  variant_of_.resize(std::max(variant_of_.size(), static_cast<std::size_t>(kind) + 1));
  variant_of_[kind] = entry->second;
  if (!fresh) return;

  Lowered problem = lower_box(part_.nodes(), node_, box, strides);
  problem.input_residence = residences_.input;
  problem.output_residence = residences_.output;
  Options options = options_;
  if (options.algorithm.empty()) options.algorithm = algorithm_;
  const Offer offer = graph::best_offer(problem, options);
  Variant& variant = variants_.emplace_back(Variant{.kernel = offer.build()});
  scratch_bytes_ = std::max(scratch_bytes_, static_cast<Index>(variant.kernel->workspace_bytes()));
  if (options.prepacked && variant.kernel->packed_bytes() > 0) {
    variant.packed = find_packing(static_cast<const CpuKernel&>(*variant.kernel), shared);
  }
  if (algorithm_.empty()) {
    algorithm_ = offer.candidate.name;
    usual_ = problem;
  }
}

Index ConvolutionTask::find_packing(const CpuKernel& kernel, BufferMap& shared) {
  const auto [entry, fresh] = formats_.try_emplace(kernel.packed_format());
  if (!fresh) return entry->second;
  Packing packing{.kernel = &kernel, .convolution = part_.slot(slot_).id};
  if (frozen_ != nullptr) {
    frozen_->push_back(packing);
    return entry->second = std::ssize(*frozen_) - 1;
  }
  packing.offset = static_cast<Index>(shared.reserve<std::byte>(static_cast<Index>(kernel.packed_bytes())).offset);
  packings_.push_back(packing);
  return entry->second = packing.offset;
}

Choice ConvolutionTask::choice(bool with_candidates) const {
  Choice made{.convolution = node_.as<graph::Convolve>()->origin, .algorithm = algorithm_};
  if (with_candidates) made.candidates = graph::ranked_candidates(usual_, options_);
  return made;
}

void ConvolutionTask::run(const Band& band) const {
  const Variant& variant = variants_[variant_of_[band.kind]];
  const std::vector<int>& operands = part_.slot(slot_).operands;
  const View& result = band.views[slot_];
  Call call{.input = band.views[operands[0]].at(operand_box(part_.nodes(), node_, 0, result.box)),
            .weight = band.views[operands[1]].at({}),
            .operands = {},
            .output = result.data,
            .workspace = band.scratch};
  if (variant.packed >= 0) {
    call.packed = frozen_ != nullptr ? static_cast<const std::byte*>(band.call->packed[variant.packed])
                                     : band.shared + variant.packed;
  }
  const auto& steps = node_.as<graph::Convolve>()->epilogue;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].operand < 0) continue;
    const int operand = operands[steps[i].operand];
    const float* data = band.views[operand].at(result.box);
    call.operands[i] = part_.node(operand).is<graph::Number>() ? Operand{.scalar = *data} : Operand{.data = data};
  }
  variant.kernel->run(call, *band.context);
}

}  // namespace convfuse::cpu

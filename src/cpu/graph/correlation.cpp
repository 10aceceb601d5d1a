#include "cpu/graph/correlation.h"

#include "cpu/graph/layers.h"
#include "cpu/graph/moves.h"

namespace convfuse::cpu {

CorrelationTask::CorrelationTask(const Part& part, int slot, const Bands& bands, Options options, BufferMap& shared)
    : part_(part),
      slot_(slot),
      options_(std::move(options)),
      bands_(bands.count()),
      pitch_(odd_lines(graph::volume(part.node(slot).shape))),
      partials_(shared.reserve<float>(bands_ > 1 ? (bands_ + 1) * pitch_ : 0)),
      choice_{part.node(slot).as<graph::WeightGradient>()->convolution.origin, "weight gradient: empty"} {}

void CorrelationTask::add_kind(Index kind, std::span<const View> views) {
  const graph::Node& node = part_.node(slot_);
  const std::vector<int>& operands = part_.slot(slot_).operands;
  const Box& box = views[slot_].box;
  if (views[slot_].empty() || graph::volume(sizes(operand_box(part_.nodes(), node, 0, box))) == 0) return;
  const std::array strides = {views[operands[0]].strides, views[operands[1]].strides,
                              bands_ > 1 ? partial_strides(node.shape) : views[slot_].strides};
  const weight_gradient::Offer offer = correlation_offer(part_.nodes(), node, box, strides, options_);
  if (kernels_.empty()) choice_.algorithm = "weight gradient: " + offer.candidate.name;
  const auto& kernel = kernels_[kind] = offer.build();
  scratch_bytes_ = std::max(scratch_bytes_, static_cast<Index>(kernel->workspace_bytes()));
}

void CorrelationTask::run(const Band& band) const {
  const graph::Node& node = part_.node(slot_);
  const std::vector<int>& operands = part_.slot(slot_).operands;
  const View& own = band.views[slot_];
  float* const result = bands_ > 1 ? partials_.in(band.shared) + band.number * pitch_ : own.data;
  const auto kernel = kernels_.find(band.kind);
  if (kernel == kernels_.end()) {
    std::fill_n(result, graph::volume(node.shape), 0.0F);
    return;
  }
  kernel->second->run({.input = band.views[operands[0]].at(operand_box(part_.nodes(), node, 0, own.box)),
                       .gradient = band.views[operands[1]].at(own.box),
                       .weight = result,
                       .workspace = band.scratch},
                      *band.context);
}

void CorrelationTask::finish(const Kernels& kernels, std::byte* shared, const View& result) const {
  if (bands_ == 1) return;
  const Extents& shape = part_.node(slot_).shape;
  const View sum{.box = result.box,
                 .data = partials_.in(shared) + bands_ * pitch_,
                 .strides = without_idle_strides(shape, partial_strides(shape))};
  kernels.bands->sum.taps({.from = partials_.in(shared),
                           .to = sum.data,
                           .columns = graph::volume(shape),
                           .inner = {.count = bands_, .step = pitch_}});
  copy_box(kernels, sum, result, result.box, false);
}

}  // namespace convfuse::cpu

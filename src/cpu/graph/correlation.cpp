#include "cpu/graph/correlation.h"

#include "core/graph/layers.h"
#include "cpu/graph/layers.h"

namespace convfuse::cpu {

CorrelationTask::CorrelationTask(const Part& part, int slot, std::span<const View> views, Options options)
    : input_(part.slot(slot).operands[0]), gradient_(part.slot(slot).operands[1]), slot_(slot) {
  const graph::WeightGradient& node = *part.node(slot).as<graph::WeightGradient>();
  const auto placed = [&](int which) {
    const Extents& shape = part.node(which).shape;
    return graph::Placed{shape, natural_strides(shape, views[which].strides)};
  };
  WeightGradient problem{graph::problem_of(node.convolution, std::array{placed(input_), placed(slot)}, {})};
  problem.convolution.factor_type = Type::kFloat32;
  const Extents strides = placed(gradient_).strides;
  problem.gradient_strides = {strides[kBatch], strides[kChannel]};
  problem.gradient_strides.insert(problem.gradient_strides.end(),
                                  strides.end() - std::ssize(problem.convolution.stride), strides.end());
  options.algorithm.clear();  // it names a convolution's
  const weight_gradient::Offer offer = weight_gradient::choose(problem, options);
  kernel_ = offer.build();
  choice_ = {node.convolution.origin, "weight gradient: " + offer.candidate.name};
}

void CorrelationTask::run(const Band& band) const {
  kernel_->run({.input = band.views[input_].data,
                .gradient = band.views[gradient_].data,
                .weight = band.views[slot_].data,
                .workspace = band.scratch},
               *band.context);
}

}  // namespace convfuse::cpu

// The rewrites of a graph. Each is a Rule.
//
// None changes a border, or which results a NaN or an infinity in a tensor reaches. Those that regroup a sum may turn
// one of the two into the other, where infinities of both signs meet. docs/numerics.md says what they may round.
#pragma once

#include "core/graph/rewrites/rewriter.h"

namespace convfuse::graph {

// Slices, pads and joins (moves.cpp).
std::optional<Id> pad_into_convolution(Rewriter& graph, const Node& node);
std::optional<Id> crop_into_convolution(Rewriter& graph, const Node& node);
std::optional<Id> slice_into_remap(Rewriter& graph, const Node& node);
std::optional<Id> slice_before_join(Rewriter& graph, const Node& node);
// Opens nested joins, and mends neighbouring slices of one tensor.
std::optional<Id> flatten_join(Rewriter& graph, const Node& node);
// The joins of a dense block then share their parts' statistics.
std::optional<Id> statistic_before_join(Rewriter& graph, const Node& node);
// Where there are then fewer values, or a convolution can take the step.
std::optional<Id> step_before_move(Rewriter& graph, const Node& node);

// Nearest upsampling (upsampling.cpp).
std::optional<Id> pad_into_upsampling(Rewriter& graph, const Node& node);
std::optional<Id> statistic_before_upsampling(Rewriter& graph, const Node& node);
std::optional<Id> upsampling_into_convolution(Rewriter& graph, const Node& node);
// The upsampled part of a join gets a convolution of its own, for the rule above.
std::optional<Id> convolve_upsampled_part(Rewriter& graph, const Node& node);

// Scales and shifts (affine.cpp).
std::optional<Id> merge_scales_and_shifts(Rewriter& graph, const Node& node);
std::optional<Id> sum_before_scale_or_shift(Rewriter& graph, const Node& node);
std::optional<Id> statistic_before_scale_or_shift(Rewriter& graph, const Node& node);

// Pools (pools.cpp).
std::optional<Id> merge_pools(Rewriter& graph, const Node& node);
std::optional<Id> whole_pool_as_statistic(Rewriter& graph, const Node& node);
// The largest of some values' tanh or sigmoid is that of the largest.
std::optional<Id> extreme_before_rising_steps(Rewriter& graph, const Node& node);
// The sign of a normalisation's scale is not known in time, so it keeps both ends of each window. The image then need
// not be stored until its statistics are there.
std::optional<Id> pool_before_normalization(Rewriter& graph, const Node& node);

// Averages of a convolution, where it clearly saves work to average first (averages.cpp).
std::optional<Id> pool_before_convolution(Rewriter& graph, const Node& node);
std::optional<Id> sum_before_convolution(Rewriter& graph, const Node& node);

}  // namespace convfuse::graph

// A box of a graph's convolution, or of its weight's gradient, as a problem for the algorithms.
#pragma once

#include <span>

#include "core/lowering.h"
#include "core/weight_gradient/backend.h"
#include "cpu/graph/layouts.h"

namespace convfuse::cpu {

// What a box of a convolution reads of one of its operands.
Box operand_box(const graph::Nodes& nodes, const graph::Node& node, std::size_t operand, const Box& box);

// The algorithms tell a layout by its strides, so axes of one element get those that a dense tensor would have.
Extents natural_strides(const Extents& shape, Extents strides);

// Whether an algorithm can write a box that has these strides.
bool is_writable(const Extents& box, const Extents& strides);

// `strides` has those of each operand, and last the result's.
Lowered lower_box(const graph::Nodes& nodes, const graph::Node& node, const Box& box, std::span<const Extents> strides,
                  Type result);

// The time of the cheapest algorithm, with all of `options.threads`, if the result has this layout.
double convolution_cycles(const Arranged& graph, const graph::Node& node, const Box& box, Layout layout,
                          Options options, bool prepacked);

// The cheapest algorithm for what a box of the output adds to a weight's gradient. It must read some of the input.
// `strides` has those of the two operands and of the result.
weight_gradient::Offer correlation_offer(const graph::Nodes& nodes, const graph::Node& node, const Box& box,
                                         const std::array<Extents, 3>& strides, Options options);
// Of one band's result. They are dense, and have the channels innermost that the algorithms have in their lanes.
Extents partial_strides(const Extents& weight);
double correlation_cycles(const Arranged& graph, Id id, const Box& box, const Options& options);

// For a vector, beyond loading and storing it.
double formula_cycles(Op op);

bool has_frozen_weight(const graph::Nodes& nodes, const graph::Node& convolution);

}  // namespace convfuse::cpu

// A convolution of a graph as a Problem, for the algorithms that serve a Plan.
#pragma once

#include <span>

#include "core/backend.h"
#include "core/graph/nodes.h"

namespace convfuse::graph {

// Moves into each convolution the chain of Maps behind it, as far as each is the only reader of the value before it,
// keeps its shape, and can take it as `y`. An output ends a chain. The convolution takes the place of the last.
Nodes with_epilogues(const Nodes& nodes);

// A tensor that a convolution reads. A number has no shape.
struct Placed {
  Extents shape = {};
  Extents strides = {};
  Type type = Type::kFloat32;
};

// `operands` follow the node's. Step i of the result is the epilogue's step i. Leading axes that do nothing are
// dropped.
Problem problem_of(const Convolve& convolve, std::span<const Placed> operands, Layout output,
                   Type output_type = Type::kFloat32);

// The offer that a Plan would build. If `options.algorithm` does not apply to this problem, the cheapest.
// `problem` and `options` must outlive it.
Offer best_offer(const Lowered& problem, const Options& options);

// Orders a problem's candidates as `convfuse::candidates` does.
std::vector<Candidate> ranked_candidates(const Lowered& problem, const Options& options);

}  // namespace convfuse::graph

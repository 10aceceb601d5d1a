// Broadcasts and their opposites, as nodes. A gradient stays small along the axes on which it is constant, for as long
// as it can: it then stands for its broadcast to the shape of the value that it belongs to.
#pragma once

#include "core/graph/builder.h"

namespace convfuse::graph {

Id scaled(Builder& builder, Id value, double factor);
Id expanded(Builder& builder, Id value, const Extents& shape);
// Sums a value that stands for the shape `from` along the axes on which `to` has one element.
Id summed(Builder& builder, Id value, const Extents& from, const Extents& to);
// Adds the smallest terms first.
Id sum_of(Builder& builder, std::vector<Id> terms);

}  // namespace convfuse::graph

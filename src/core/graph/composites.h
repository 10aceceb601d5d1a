// Reductions over any axes, softmax and normalisation, as nodes of the few kinds that there are.
#pragma once

#include <array>
#include <optional>

#include "core/graph/builder.h"

namespace convfuse::graph {

// What one result of a reduction covers.
struct Scope {
  std::array<bool, kAxes> axes = {};
  Index groups = 1;

  // An axis of one element is covered in any case.
  [[nodiscard]] bool covers_space(const Extents& shape) const;
};

Id reduce(Builder& builder, Fold fold, Id input, const Scope& scope);
Id softmax(Builder& builder, Id input, const Scope& scope);
Id log_softmax(Builder& builder, Id input, const Scope& scope);

struct Norm {
  std::optional<Id> mean;
  Id variance = 0;
  double epsilon = 0;
  std::optional<Id> weight;
  std::optional<Id> bias;
};

Id normalize(Builder& builder, Id input, Norm norm);

}  // namespace convfuse::graph

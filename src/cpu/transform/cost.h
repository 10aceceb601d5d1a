// The cost model of the transform algorithms.
#pragma once

#include <optional>

#include "cpu/transform/plan.h"

namespace convfuse::cpu {

// Holds what follows from a plan's transforms, so that each choice of blocks for them is quick to cost.
class TransformCost {
 public:
  TransformCost(const Lowered& problem, const Target& target, const TransformPlan& plan);

  // A rough figure to rank transforms by.
  [[nodiscard]] double arithmetic_cycles() const;
  // No choice of blocks costs less. This needs the plan's chunks.
  [[nodiscard]] double least_cycles(const TransformPlan& plan) const;
  // Nothing if the plan's blocks need too much memory.
  [[nodiscard]] std::optional<double> cycles(const TransformPlan& plan) const;

 private:
  // Weights are those of one group.
  struct Sizes {
    double points;
    double phases;
    double segments;
    double depth;
    double in_vectors;
    double out_vectors;
    double tile_floats;  // that a tile adds to each point of the transformed inputs
    double tile_vectors;
    double tiles;
    double weight_vectors;

    Sizes(const Lowered& problem, const Target& target, const TransformPlan& plan);
  };

  // Cycles of arithmetic: for all tiles, and for one group's weights.
  struct Arithmetic {
    double products;
    double inputs;
    double results;
    double weights;

    Arithmetic(const Lowered& problem, const TransformPlan& plan, const Sizes& n);
  };

  struct Blocking;
  struct Footprint;

  [[nodiscard]] double output_vectors() const;
  [[nodiscard]] double cycles_in_cache(const TransformPlan& plan, const Blocking& blocking) const;
  [[nodiscard]] double cycles_of_misses(const TransformPlan& plan, const Blocking& blocking,
                                        const Footprint& bytes) const;
  [[nodiscard]] double cycles_of_waiting(const TransformPlan& plan, const Blocking& blocking,
                                         const Footprint& bytes) const;

  const Lowered& problem_;
  const Target& target_;
  Panels panels_;
  Sizes sizes_;
  Arithmetic work_;
};

}  // namespace convfuse::cpu

// Chooses how to cut a stage into bands, and estimates its time.
#pragma once

#include <map>

#include "cpu/graph/layouts.h"

namespace convfuse::cpu {

struct Banding {
  Bands bands;
  bool lone = false;  // one band and one convolution or weight gradient, which shares itself out among the threads
  double work = 0;    // cycles of one core
  double cycles = 0;  // until the last thread is done
};

Index workers_worth_waking(double cycles, Index most);

// Whether a stage reads a member where its operand lies, without computing it.
bool is_view(const Arranged& graph, const Part& part, int slot);

class CostModel {
 public:
  CostModel(const Arranged& graph, const Options& options, const Target& target)
      : graph_(graph), options_(options), target_(target) {}

  Banding cheapest(const Part& part);

  // Of one core, to write or read a float of a stored node.
  [[nodiscard]] double move_cycles(Id id) const;
  // Of all threads together.
  double whole_convolution_cycles(Id id);

 private:
  struct Estimate {
    Banding banding;
    double peak = 0;  // the most floats that a band has in use at once
  };

  Banding lone(const Part& part, int convolution);
  std::vector<Estimate> shortlist(const Part& part);
  void descend(const Part& part, Bands bands, std::span<const int> axes, std::vector<Estimate>& found);
  // Without `exact`, convolutions are not planned, and count by the inputs that they read.
  Estimate estimate(const Part& part, const Bands& bands, bool exact);
  double node_cycles(const Part& part, int slot, bool exact);
  [[nodiscard]] double traffic_cycles(Id id, const Box& box, double bands) const;
  [[nodiscard]] double fetching_cycles(const graph::Node& convolution, const Box& box) const;
  [[nodiscard]] double packing_cycles(const Part& part) const;
  [[nodiscard]] double cache_floats() const;
  [[nodiscard]] Options alone() const;  // for one thread

  const Arranged& graph_;
  const Options& options_;
  const Target& target_;
  // Of the stage that is being estimated.
  std::vector<Box> boxes_;
  Extents steps_ = {};         // that the boxes are for
  std::vector<bool> weights_;  // by slot; a convolution's own estimate includes reading them

  std::map<std::pair<Id, Extents>, double> planned_;  // convolutions, by their box; a whole one by no box
};

}  // namespace convfuse::cpu

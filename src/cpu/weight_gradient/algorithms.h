// The CPU's algorithms for a weight gradient. Each adds at least one proposal, which may be a refusal.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/backend.h"
#include "core/weight_gradient/lowering.h"
#include "cpu/machine/target.h"
#include "cpu/weight_gradient/loops.h"

namespace convfuse::cpu::gradient {

using weight_gradient::Correlation;
using weight_gradient::dot;
using weight_gradient::Factor;
using weight_gradient::index_of;
using weight_gradient::kAxes;
using weight_gradient::PerAxis;
using weight_gradient::volume;

struct Machine : Target {
  const Loops* loops = nullptr;
};

struct Tensors {
  const float* plain = nullptr;
  const float* shifted = nullptr;
  float* result = nullptr;
};

// One algorithm, set up for one correlation that is not empty.
class Correlator {
 public:
  virtual ~Correlator() = default;
  [[nodiscard]] virtual Index workspace_bytes() const = 0;
  virtual void run(const Tensors& tensors, std::byte* workspace, const Context& context) const = 0;
};

struct Proposal {
  std::string name;
  std::string refusal = {};
  double cycles = 0;
  std::function<std::unique_ptr<Correlator>()> build = {};
};

// The plain factor's channels in the lanes. It covers every problem.
Proposal propose_direct(const Correlation& problem, const Machine& machine);
// The shifted factor's channels in the lanes.
Proposal propose_exchanged(const Correlation& problem, const Machine& machine);
// Groups in the lanes.
Proposal propose_depthwise(const Correlation& problem, const Machine& machine);
void propose_transforms(const Correlation& problem, const Machine& machine, Listing listing,
                        std::vector<Proposal>& proposals);

// Calls `body` with the offset of each element of the result.
template <typename Body>
void for_each_result(const Correlation& problem, Body body) {
  for (Index tap = 0; tap < volume(problem.taps); ++tap) {
    const Index origin = problem.result_origin + dot(index_of(tap, problem.taps), problem.result_taps);
    for (Index group = 0; group < problem.groups; ++group) {
      for (Index a = 0; a < problem.plain.channels; ++a) {
        const Index row = origin + group * problem.result_group + a * problem.plain.result_step;
        for (Index b = 0; b < problem.shifted.channels; ++b) body(row + b * problem.shifted.result_step);
      }
    }
  }
}

}  // namespace convfuse::cpu::gradient

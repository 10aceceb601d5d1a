// All that the planner of weight gradients knows of a back end: a list of offers, each of which can build a kernel.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "convfuse/weight_gradient.h"
#include "core/backend.h"

namespace convfuse::weight_gradient {

struct Correlation;  // in lowering.h

// One algorithm, set up for one problem.
class Kernel {
 public:
  virtual ~Kernel() = default;
  [[nodiscard]] virtual std::size_t workspace_bytes() const = 0;
  // The arguments are not checked, and the workspace is aligned to 64 bytes. Either result may be null.
  virtual void run(const WeightGradientArguments& arguments, const Context& context) const = 0;
};

struct Offer {
  Candidate candidate;                             // whose estimate is for the weight's gradient alone
  std::function<std::unique_ptr<Kernel>()> build;  // empty if refused; it owns all that it needs
};

// Lists the algorithms of a back end, in any order.
using Backend = std::vector<Offer> (*)(const Correlation& problem, const Options& options, Listing listing);

// Defined in src/backends.cpp. Null if the device has no weight gradients.
Backend backend_for(Device device);

// The cheapest offer that `options.algorithm` admits. Throws std::invalid_argument if there is none, or if the problem
// is invalid.
Offer choose(const WeightGradient& problem, const Options& options);

}  // namespace convfuse::weight_gradient

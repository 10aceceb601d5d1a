// The host side of device/graph/jobs.cuh and statistics.cuh.
#pragma once

#include <vector>

#include "cuda/graph/job.h"
#include "cuda/runtime/driver.h"

namespace convfuse::cuda {

// The device::Partials of a tensor.
struct Partials {
  Home home;
  Index parts = 0;  // of each channel of each sample
};

class JobMaker {
 public:
  JobMaker(const Nodes& nodes, Homes& homes, const Gpu& gpu) : nodes_(nodes), homes_(homes), gpu_(gpu) {}

  [[nodiscard]] Job store(const Expression& expression, const Home& target) const;

  // Makes `partials`, in a new buffer. With a variance for `fold` they serve sums and means too.
  [[nodiscard]] Job measure(const Expression& expression, Fold fold, Partials& partials) const;

  // Stores Statistics that differ at most in being a sum, a mean or a variance.
  [[nodiscard]] Job conclude(const Partials& partials, const std::vector<Id>& statistics) const;

 private:
  [[nodiscard]] double cycles(const Expression& expression, Index stored_bytes, Index values, Index vector) const;

  const Nodes& nodes_;
  Homes& homes_;
  const Gpu& gpu_;
};

}  // namespace convfuse::cuda

// The one reader of a run's input. Its values reach an algorithm through `read`, or in place.
// Stager and PlaneStager arrange what it reads into blocks with a border of zeros.
#pragma once

#include "core/backend.h"
#include "cpu/driver/channels.h"
#include "cpu/driver/prefetch.h"
#include "cpu/machine/target.h"

namespace convfuse::cpu {

using Triple = std::array<Index, 3>;  // depth, height, width

// A `pixel` is an offset within a channel, by the input's spatial strides.
class Input {
 public:
  Input(const Lowered& problem, const Kernels& kernels, const Call& call)
      : data_(tensor_at(call.input)), strides_(problem.input), kernels_(&kernels) {}

  // These run a job that lacks only its `from`.
  void read(const Channels& channels, Index pixel, Copy job) const {
    job.from = in_place(channels, pixel);
    kernels_->copy(job);
  }
  void read_strips(const Channels& channels, Index pixel, StripCopy job) const {
    job.from = in_place(channels, pixel);
    kernels_->copy_strips(job);
  }

  // Queues a run of pixels of all the channels.
  void expect(const Channels& channels, Index pixel, Prefetcher::Side run, Prefetcher& prefetcher) const {
    prefetcher.add(in_place(channels, pixel), {.count = channels.count, .step = strides_.channel}, run);
  }

  // For a product that reads a plain input without staging it, and for prefetches.
  [[nodiscard]] const float* in_place(const Channels& channels, Index pixel) const {
    return data_ + channels.offset(strides_) + pixel;
  }

 private:
  const float* data_;
  Strides strides_;
  const Kernels* kernels_;
};

// Whether the input is too large to be in the cores' caches.
inline bool input_needs_prefetch(const Lowered& problem, const Target& target) {
  if (problem.input_residence != Residence::kBySize) return problem.input_residence != Residence::kNear;
  return problem.batch * problem.groups * problem.in_channels * problem.input_pixels() > target.core_cache / kFloat;
}

}  // namespace convfuse::cpu

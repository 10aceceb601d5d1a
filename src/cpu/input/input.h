// The one reader of a run's input. Its values reach an algorithm as floats: through `read`, or in place.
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
      : data_(call.input), type_(problem.input_type), strides_(problem.input), kernels_(&kernels) {}

  // These run a job that lacks only its `from`.
  void read(const Channels& channels, Index pixel, const Copy& job) const {
    kernels_->read(type_, address(channels, pixel), job);
  }
  void read_strips(const Channels& channels, Index pixel, StripCopy job) const {
    if (type_ != Type::kFloat32) return kernels_->half(type_).read_strips(address(channels, pixel), job);
    job.from = in_place(channels, pixel);
    kernels_->copy_strips(job);
  }

  // Queues a run of pixels of all the channels.
  void expect(const Channels& channels, Index pixel, Prefetcher::Side run, Prefetcher& prefetcher) const {
    expect(channels, pixel, {.count = channels.count, .step = strides_.channel}, run, prefetcher);
  }
  // Queues a rectangle that begins in the first of them.
  void expect(const Channels& channels, Index pixel, Prefetcher::Side rows, Prefetcher::Side columns,
              Prefetcher& prefetcher) const {
    prefetcher.add(type_, address(channels, pixel), rows, columns);
  }

  // For a product that reads an fp32 input without staging it.
  [[nodiscard]] const float* in_place(const Channels& channels, Index pixel) const {
    return static_cast<const float*>(data_) + channels.offset(strides_) + pixel;
  }

 private:
  [[nodiscard]] const void* address(const Channels& channels, Index pixel) const {
    return advanced(data_, channels.offset(strides_) + pixel, type_);
  }

  const void* data_;
  Type type_;
  Strides strides_;
  const Kernels* kernels_;
};

// Whether the input is too large to be in the cores' caches.
inline bool input_needs_prefetch(const Lowered& problem, const Target& target) {
  if (problem.input_residence != Residence::kBySize) return problem.input_residence != Residence::kNear;
  return problem.batch * problem.groups * problem.in_channels * problem.input_pixels() >
         target.core_cache / bytes_of(problem.input_type);
}

}  // namespace convfuse::cpu

// Reads a panel of weights into [tap][input channel][output channel], from any strides and type.
#pragma once

#include <vector>

#include "cpu/input/staging.h"
#include "cpu/machine/panels.h"

namespace convfuse::cpu {

// Along an axis, taps are numbered phase after phase. Returns the number of each phase's first.
std::vector<Index> first_taps(const Axis& axis);

// Some output and input channels of one group.
struct WeightSlice {
  Index group = 0;
  Index first_output = 0;
  Index outputs = 0;
  Index first_input = 0;
  Index inputs = 0;
};

class WeightReader {
 public:
  // The result has room for `inputs` input channels in each tap.
  WeightReader(const Lowered& problem, const Kernels& kernels, const Panels& panels, Index inputs);

  // A row has the whole vectors that the slice's outputs need; lanes past the last output are zero or repeat one.
  void read(const void* weight, const WeightSlice& slice, float* to) const;
  // Queues the memory that `read` would read.
  void expect(const void* weight, const WeightSlice& slice, Prefetcher& prefetcher) const;

 private:
  [[nodiscard]] const void* first_of(const void* weight, const WeightSlice& slice) const;

  const Kernels& kernels_;
  WeightStrides strides_;
  Type type_;
  Index inputs_;
  std::vector<Index> offsets_;  // of each kernel entry, in the order of memory
  std::vector<Index> taps_;     // the number of each
  bool dense_taps_ = true;      // offsets_ is 0, 1, 2, ...
  Index channels_at_once_ = 1;
  Index full_vectors_;
  std::array<std::vector<Index>, 2> places_;  // [channel][entry], for a full panel and for the last
};

}  // namespace convfuse::cpu

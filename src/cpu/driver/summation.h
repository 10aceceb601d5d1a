// Feeds the terms of a direct sum to a product, in runs that are as long as may be, and in sums of bounded length.
#pragma once

#include "cpu/kernels/kernels.h"

namespace convfuse::cpu {

// The longest sum of one product: its weights stay in cache, and its rounding error stays small.
inline constexpr Index kLongestSum = 768;

class Summation {
 public:
  // `terms` has room for kLongestSum.
  Summation(const Kernels& kernels, bool depthwise, const PixelProduct& job, Terms* terms)
      : multiply_(depthwise ? kernels.multiply_depthwise : kernels.multiply),
        joins_(!depthwise),
        job_(job),
        terms_(terms) {
    job_.terms = terms;
  }

  // At most kLongestSum at a time.
  void add(const Terms& more) {
    if (length_ + more.length > kLongestSum) flush();
    length_ += more.length;
    Terms* last = job_.term_count > 0 && joins_ ? terms_ + job_.term_count - 1 : nullptr;
    if (last != nullptr && last->input + last->length == more.input && last->weight + last->length == more.weight) {
      last->length += more.length;
    } else {
      terms_[job_.term_count++] = more;
    }
  }

  // Multiplies the terms that are waiting. A sum of none is zero.
  void flush() {
    multiply_(job_);
    job_.accumulate = true;
    job_.term_count = length_ = 0;
  }

 private:
  void (*multiply_)(const PixelProduct&);
  bool joins_;
  PixelProduct job_;
  Terms* terms_;
  Index length_ = 0;
};

}  // namespace convfuse::cpu

// Hands out the numbers below a count, each once, to workers that never wait for each other.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>

#include "cpu/machine/rehearsal.h"

namespace convfuse::cpu {

// Each worker has a range of its own, and turns to the others' when that is done. So from one layer to the next a
// worker keeps to the same part of an image, which is in its own cache, and no counter is drawn from by all.
class Tickets {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): a cache line is touched only for the ranges in use
  explicit Tickets(Index count, Index workers = 1) : workers_(workers), count_(std::min(workers, kMostRanges)) {
    for (Index i = 0; i < count_; ++i) ranges_[i] = {count * i / count_, count * (i + 1) / count_};
  }

  bool take(Index& ticket, Index worker = 0) {
    if (Rehearsal::current == nullptr) return draw(ticket, worker);
    return Rehearsal::current->admit(this, [&] { return draw(ticket, worker); });
  }

 private:
  static constexpr Index kMostRanges = 64;
  struct alignas(64) Range {
    Index next;
    Index end;
  };

  bool draw(Index& ticket, Index worker) {
    const Index own = worker * count_ / workers_;
    for (Index i = own; i < own + count_; ++i) {
      Range& range = ranges_[i < count_ ? i : i - count_];
      const std::atomic_ref next(range.next);
      if (next.load(std::memory_order_relaxed) >= range.end) continue;
      ticket = next.fetch_add(1, std::memory_order_relaxed);
      if (ticket < range.end) return true;
    }
    return false;
  }

  Index workers_;
  Index count_;  // of ranges
  std::array<Range, kMostRanges> ranges_;
};

}  // namespace convfuse::cpu

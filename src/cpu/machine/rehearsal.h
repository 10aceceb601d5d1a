// Times each unit of a call's parallel work on one core, and computes how long the call would take on many.
// docs/threads.md has the method and its limits.
#pragma once

#include <functional>
#include <vector>

#include "core/arithmetic.h"

namespace convfuse::cpu {

// The work of one `run_workers`, in seconds.
struct RegionTimes {
  double before = 0;  // serial work since the last region
  Index workers = 0;
  std::vector<double> units;  // in the order of their tickets
  double idle = 0;            // for a worker to find that none is left

  // When the last worker ends, if each takes the next unit as soon as it is free.
  [[nodiscard]] double span() const;
};

struct CallTimes {
  std::vector<RegionTimes> regions;
  double after = 0;  // serial work after the last region

  // Keeps the lesser of each time. Throws std::runtime_error unless both calls had the same units.
  void keep_least(const CallTimes& other);
};

// While it records, `run_workers` on its thread wakes no other thread. It calls the task again and again instead, and
// lets it take one ticket each time, so that no unit gains by following another on the same worker. A lone worker
// is not interrupted, but its time is cut at each ticket too.
class Rehearsal {
 public:
  static inline thread_local Rehearsal* current = nullptr;

  static CallTimes record(const std::function<void()>& call);

  void run(Index workers, const std::function<void()>& task);
  // Calls `draw` to take one of some tickets, if the task may. Only the first tickets that a region asks for count.
  bool admit(const void* tickets, const std::function<bool()>& draw);

 private:
  double lap();

  CallTimes times_;
  double last_ = 0;
  bool in_region_ = false;
  const void* tickets_ = nullptr;
  bool took_ = false;
};

}  // namespace convfuse::cpu

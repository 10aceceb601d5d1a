// Runs a function on several workers: the caller's Executor if there is one, and OpenMP if not.
#pragma once

#include "convfuse/plan.h"
#include "core/arithmetic.h"
#include "cpu/machine/tickets.h"

// Declared here because one compiler cannot read another's omp.h, which would stop clang-tidy.
extern "C" int omp_get_max_threads() noexcept;
extern "C" int omp_get_thread_num() noexcept;

namespace convfuse::cpu {

// Calls `task(worker)` for some or all workers below `workers`, so tasks must share their work through Tickets.
template <typename Task>
void run_workers(const Context& context, Index threads, Index workers, Task task) {
  if (Rehearsal::current != nullptr) {
    Rehearsal::current->run(workers, [&] { task(0); });
  } else if (workers <= 1) {
    task(0);  // without touching OpenMP, whose threads do not survive a fork
  } else if (context.executor != nullptr) {
    const auto call = [](void* state, int worker) { (*static_cast<Task*>(state))(worker); };
    context.executor->run(static_cast<int>(workers), call, &task);
  } else {
    // Always the whole team: OpenMP ends and restarts threads when the size changes.
#pragma omp parallel num_threads(static_cast<int>(threads))
    if (omp_get_thread_num() < workers) task(omp_get_thread_num());
  }
}

}  // namespace convfuse::cpu

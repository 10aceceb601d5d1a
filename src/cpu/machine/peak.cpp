#include "cpu/machine/peak.h"

#include <algorithm>
#include <chrono>

#include "cpu/kernels/kernels.h"
#include "cpu/machine/parallel.h"

namespace convfuse::cpu {

double peak_flops(int threads) {
  constexpr Index kRounds = 1 << 18;
  constexpr Index kJobsPerThread = 32;
  constexpr int kTrials = 20;
  const Kernels& kernels = kernels_for({});
  const Index workers = std::max(threads, 1);
  const auto operations = static_cast<double>(workers * kJobsPerThread * kRounds * kSpinChains * kernels.lanes * 2);
  double best = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    Tickets tickets(workers * kJobsPerThread);
    const auto start = std::chrono::steady_clock::now();
    run_workers({}, workers, workers, [&](Index) {
      for (Index job = 0; tickets.take(job);) kernels.spin(kRounds);
    });
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    best = std::max(best, operations / elapsed.count());
  }
  return best;
}

}  // namespace convfuse::cpu

#include "cpu/driver/plan.h"

#include <algorithm>
#include <numeric>

#include "cpu/machine/rates.h"

namespace convfuse::cpu {
namespace {

Index workers_for(double cycles, Index most) {
  return static_cast<Index>(std::clamp(cycles / rates().least_cycles_per_worker, 1.0, real(most)));
}

}  // namespace

Index Partition::workers(Index batch, Index threads) const {
  return workers_for(cycles, std::min(threads, all_blocks(batch) * parts));
}

void Partition::share_out(Index batch, Index items, Index threads) {
  const Index all = all_blocks(batch);
  const bool balanced = all % threads == 0 || all >= 8 * threads;
  parts = balanced ? 1 : std::min(items, std::min(threads / std::gcd(all, threads), ceil_div(8 * threads, all)));
}

double Partition::seconds(Index batch, Index threads) const {
  const Index units = all_blocks(batch) * parts;
  const double share = real(ceil_div(units, workers(batch, threads))) / real(units);
  return cycles * share / rates().cycles_per_second;
}

double least_seconds(double cycles, Index threads) {
  return std::max(cycles / real(threads), std::min(cycles, rates().least_cycles_per_worker)) /
         rates().cycles_per_second;
}

Index packing_workers(Index packed_floats, Index most) { return workers_for(real(packed_floats) / 2, most); }

}  // namespace convfuse::cpu

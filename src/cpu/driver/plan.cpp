#include "cpu/driver/plan.h"

#include <algorithm>
#include <numeric>

#include "cpu/machine/rates.h"

namespace convfuse::cpu {
namespace {

Index workers_for(double work, double least_each, Index most) {
  return static_cast<Index>(std::clamp(work / least_each, 1.0, real(most)));
}

}  // namespace

Index Partition::workers(Index batch, Index threads) const {
  return workers_for(cycles, rates().least_cycles_per_worker, std::min(threads, all_blocks(batch) * parts));
}

void Partition::share_out(Index batch, Index items, Index threads) {
  const Index all = all_blocks(batch);
  const Index plenty = 8 * threads;  // so many that an uneven last round matters little
  const bool balanced = all % threads == 0 || all >= plenty;
  parts = balanced ? 1 : std::min(items, std::min(threads / std::gcd(all, threads), ceil_div(plenty, all)));
}

double Partition::seconds(Index batch, Index threads) const {
  const Index units = all_blocks(batch) * parts;
  const Index count = workers(batch, threads);
  const double share = (real(ceil_div(units, count)) + (count > 1 ? largest - 1 : 0)) / real(units);
  return cycles * share / rates().cycles_per_second;
}

double least_seconds(double cycles, Index threads) {
  return std::max(cycles / real(threads), std::min(cycles, rates().least_cycles_per_worker)) /
         rates().cycles_per_second;
}

Index packing_workers(Index packed_floats, Index most) {
  return workers_for(real(packed_floats), rates().least_packed_floats_per_worker, most);
}

}  // namespace convfuse::cpu

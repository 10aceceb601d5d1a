#include "cpu/weight_gradient/blocking.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "cpu/machine/buffers.h"
#include "cpu/machine/rates.h"
#include "cpu/machine/shares.h"
#include "cpu/weight_gradient/rates.h"

namespace convfuse::cpu::gradient {
namespace {

// Of three vectors where that leaves no panel of one, which is slow, and two would.
Index panel_vectors(Index channels, const Machine& machine) {
  const Index vectors = ceil_div(channels, machine.lanes());
  if (vectors <= kMaxPanelVectors) return vectors;
  return vectors % 2 == 1 && vectors % 3 != 1 ? 3 : 2;
}

// Calls `body` with `total`, and then with ever smaller multiples of `unit` that cut it evenly, until it returns false.
template <typename Body>
void for_sizes(Index total, Index unit, Body body) {
  const Index units = ceil_div(total, unit);
  Index last = 0;
  for (Index parts = 1; last != 1; parts += static_cast<Index>(std::bit_floor<std::size_t>(parts) + 1) / 2) {
    const Index size = ceil_div(units, parts);
    if (size != last && !body(std::min(size * unit, total))) return;
    last = size;
  }
}

class Search {
 public:
  Search(const Correlation& problem, const Work& work, const Machine& machine)
      : problem_(problem),
        work_(work),
        machine_(machine),
        vectors_(panel_vectors(problem.plain.channels, machine)),
        worker_bytes_(std::clamp(real(machine.shared_cache / machine.threads), 2 * real(machine.core_cache),
                                 std::max(rate_.worker_bytes, 2 * real(machine.core_cache)))) {
    best_.cycles = std::numeric_limits<double>::infinity();
  }

  Blocking run() {
    const Index lanes = problem_.plain.channels;
    const Index channels = problem_.shifted.channels;
    if (problem_.groups > 1 && !work_.lanewise) {
      for_sizes(problem_.groups, 1, [&](Index groups) { return consider(groups, lanes, channels); });
    }
    for_sizes(lanes, vectors_ * machine_.lanes(), [&](Index some_lanes) {
      bool first = true;
      bool go_on = true;
      const Index unit = work_.pieces > 64 && work_.points == 1 ? 1 : std::max<Index>(machine_.lanes(), 8);
      for_sizes(channels, unit, [&](Index some_channels) {
        const bool smaller = consider(1, some_lanes, some_channels);
        if (std::exchange(first, false)) go_on = smaller;
        return smaller;
      });
      return go_on;
    });
    return best_;
  }

 private:
  // For one term of a sum, over a block's lanes and rows.
  [[nodiscard]] double term_cycles(Index vectors, Index rows) const {
    const auto panel = [&](Index width) {
      const double factor = work_.lanewise ? rate_.lanewise_product_factor
                            : width == 1   ? rate_.narrow_product_factor
                                           : rate_.product_factor;
      return std::max(real(rows * width) * common_.multiply_cycles * factor, rate_.chain_cycles);
    };
    return real(vectors / vectors_) * panel(vectors_) + (vectors % vectors_ == 0 ? 0 : panel(vectors % vectors_));
  }

  // Returns whether smaller blocks could be better.
  bool consider(Index groups, Index lanes, Index channels) {
    const Index width = machine_.lanes();
    const Index blocks = ceil_div(problem_.groups, groups) * ceil_div(problem_.plain.channels, lanes) *
                         ceil_div(problem_.shifted.channels, channels);
    const Index vectors = ceil_div(lanes, width);
    const Index rows = channels * work_.pieces;
    const double plain = real(groups * lanes);
    const double shifted = work_.lanewise ? plain : real(groups * channels);
    const double chunk_floats = real(work_.chunk_items) * (plain * work_.plain.floats + shifted * work_.shifted.floats);
    const double chunk_bytes = chunk_floats * kFloat;
    const double sums = real(groups * vectors * rows) * real(work_.points);  // in vectors
    const double sum_bytes = sums * real(width * kFloat);
    const bool far = chunk_bytes + sum_bytes > real(machine_.core_cache);

    const double item = work_.item_cycles +
                        (plain * work_.plain.cycles + shifted * work_.shifted.cycles) / real(width) +
                        work_.item_terms * real(work_.points * groups) * term_cycles(vectors, rows);
    const double chunk = rate_.chunk_cycles + sums * (rate_.sum_cycles + (far ? rate_.far_sum_cycles : 0)) +
                         real(work_.points * groups * ceil_div(vectors, vectors_)) * rate_.panel_cycles +
                         (far ? work_.far_cycles * chunk_floats / real(width) : 0);
    const double finish = real(groups * vectors * rows) * work_.finish_cycles;

    const double all = real(blocks) * (real(work_.items) * item + finish);
    const Index threads =
        static_cast<Index>(std::clamp(all / common_.least_cycles_per_worker, 1.0, real(machine_.threads)));
    const double region = real(std::bit_width<std::size_t>(threads - 1)) * common_.region_end_cycles;
    bool fits = false;
    const auto try_parts = [&](Index parts) {
      if (parts > work_.items) return;
      const Index items = ceil_div(work_.items, parts);
      const Index chunks = ceil_div(items, work_.chunk_items);
      const double rounds = real(ceil_div(blocks * parts, threads));
      double cycles = rounds * (real(items) * item + real(chunks) * chunk + (parts == 1 ? finish : 0)) + region;
      if (parts > 1)
        cycles += real(blocks) * (finish + real(parts) * sums * rate_.part_cycles) / real(threads) + region;
      // A lone chunk's sums are finished panel by panel.
      const double kept = parts > 1 ? rounds * sum_bytes : sum_bytes / (chunks > 1 ? 1 : real(groups * vectors));
      const double excess = std::max(chunk_bytes / work_.most_chunk_bytes, (chunk_bytes + kept) / worker_bytes_);
      fits = fits || excess <= 1;
      const double score = excess <= 1 ? cycles : cycles * (1 + excess) * excess;
      if (score >= score_) return;
      score_ = score;
      best_ = {vectors_, groups, lanes, channels, parts, chunks, std::min(threads, blocks * parts), cycles};
    };
    try_parts(1);
    const Index even = threads / std::gcd(threads, blocks);
    if (even > 1) try_parts(std::min(even, work_.items));
    if (const Index enough = threads / blocks; enough > 1 && enough != even) try_parts(enough);
    return !fits || blocks < 4 * threads || (far && work_.far_cycles > 0);
  }

  const Rates& rate_ = rates();
  const cpu::Rates& common_ = cpu::rates();
  const Correlation& problem_;
  const Work& work_;
  const Machine& machine_;
  Index vectors_;
  double worker_bytes_;
  Blocking best_;
  double score_ = std::numeric_limits<double>::infinity();
};

}  // namespace

Blocking choose_blocking(const Correlation& problem, const Work& work, const Machine& machine) {
  return Search(problem, work, machine).run();
}

double result_cycles(const Correlation& problem, double entries) {
  return entries * (problem.plain.result_step == 1 ? rates().store_cycles : rates().scatter_cycles);
}

}  // namespace convfuse::cpu::gradient

// Seeded random graphs against float64, on every instruction set and however the scheduler cuts them.
#include <gtest/gtest.h>

#include "cpu/machine/rates.h"
#include "graph/grower.h"

namespace convfuse::testing {
namespace {

// While it lives, small graphs are scheduled as large ones would be.
class DrawnRates {
 public:
  explicit DrawnRates(Draw& draw) {
    for (const Rate& rate : rates_.entries()) saved_.push_back(*rate.value);
    if (!draw.one_in(3)) rates_.band_cache_share = draw.one_in(2) ? 1e-4 : 3e-3;
    if (!draw.one_in(3)) rates_.near_move_cycles = rates_.far_move_cycles = draw.one_in(3) ? 0 : 1e4;
    if (!draw.one_in(3)) rates_.least_cycles_per_worker = 1;
  }
  DrawnRates(const DrawnRates&) = delete;
  DrawnRates& operator=(const DrawnRates&) = delete;
  ~DrawnRates() {
    for (std::size_t i = 0; i < saved_.size(); ++i) *rates_.entries()[i].value = saved_[i];
  }

 private:
  cpu::Rates& rates_ = static_cast<cpu::Rates&>(rates_of(Device::kCpu));
  std::vector<double> saved_;
};

// Returns how sharp the references were.
double check_graphs(unsigned first_seed, unsigned count, bool strays) {
  double sharpness = 0;
  for (unsigned seed = first_seed; seed < first_seed + count; ++seed) {
    Draw draw(seed);
    Twin twin(seed);
    Grower(twin, draw, strays).grow();
    const DrawnRates rates(draw);
    Options options{.threads = static_cast<int>(draw.between(1, 3))};
    if (draw.one_in(3)) options.algorithm = draw.one_in(2) ? "winograd" : "fft";
    EXPECT_EQ(twin.check_all(options), "") << "seed " << seed;
    sharpness += twin.sharpness() / count;
  }
  return sharpness;
}

TEST(RandomGraphs, AreRight) { EXPECT_GT(check_graphs(0, 2 * problem_count(), false), 0.8); }

TEST(RandomGraphs, CarryNanAndInfinityAsPyTorchDoes) { EXPECT_GT(check_graphs(1'000'000, problem_count(), true), 0.7); }

}  // namespace
}  // namespace convfuse::testing

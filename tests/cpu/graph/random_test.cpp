// Seeded random graphs against float64, on every instruction set and however the scheduler cuts them.
#include <gtest/gtest.h>

#include "graph/drawn_rates.h"
#include "graph/grower.h"

namespace convfuse::testing {
namespace {

// Returns how sharp the references were.
double check_graphs(unsigned first_seed, unsigned count, bool strays, bool types = false) {
  double sharpness = 0;
  for (unsigned seed = first_seed; seed < first_seed + count; ++seed) {
    Draw draw(seed);
    Twin twin(seed);
    if (types) twin.mix_types();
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

TEST(Graphs, APoolsOnlyWindowOfOneElementCropsAConvolution) {
  for (const bool transposed : {false, true}) {
    Twin twin;
    const Value y =
        twin.convolve(twin.input({3, 32, 3}), twin.weight({32, 32, 3}), {.transposed = transposed, .padding = {1}});
    twin.output(twin.pool(y, {.maximum = false, .window = {1}, .stride = {3}}));
    EXPECT_EQ(twin.check_all({}), "");
  }
}

TEST(RandomGraphs, ReadAndWriteEveryType) { EXPECT_GT(check_graphs(3'000'000, problem_count(), false, true), 0.8); }

}  // namespace
}  // namespace convfuse::testing

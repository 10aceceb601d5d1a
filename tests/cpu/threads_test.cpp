// The sharing of work among threads, and the rehearsal from which schedules are computed.
#include <gtest/gtest.h>

#include "cpu/machine/tickets.h"
#include "trial.h"

namespace convfuse::testing {
namespace {

using cpu::CallTimes;
using cpu::RegionTimes;
using cpu::Rehearsal;
using cpu::Tickets;

TEST(Tickets, AnyWorkerAloneGetsEachOnce) {
  for (const Index workers : {1, 3, 64, 200}) {
    for (const Index count : {0, 2, 64, 1001}) {
      Tickets tickets(count, workers);
      std::vector<int> taken(count);
      for (Index ticket = 0; tickets.take(ticket, workers - 1);) ++taken.at(ticket);
      EXPECT_EQ(taken, std::vector<int>(count, 1)) << workers << " workers";
    }
  }
}

TEST(Tickets, AWorkerBeginsInItsOwnRange) {
  Tickets tickets(12, 3);
  Index ticket = 0;
  ASSERT_TRUE(tickets.take(ticket, 2));
  EXPECT_EQ(ticket, 8);
}

TEST(Rehearsal, ASpanEndsWithTheLastWorker) {
  EXPECT_EQ((RegionTimes{.workers = 2, .units = {1, 1, 1}}.span()), 2);
  EXPECT_EQ((RegionTimes{.workers = 2, .units = {5, 1, 1, 1}}.span()), 5);
  EXPECT_EQ((RegionTimes{.workers = 2, .units = {1, 1, 1, 5}}.span()), 6);
  EXPECT_EQ((RegionTimes{.workers = 8, .units = {1, 2}, .idle = 3}.span()), 3);
}

TEST(Rehearsal, KeepsTheLeastOfLikeCallsOnly) {
  CallTimes times{.regions = {{.before = 2, .workers = 2, .units = {1, 5}}}, .after = 1};
  times.keep_least({.regions = {{.before = 1, .workers = 2, .units = {2, 3}}}, .after = 4});
  EXPECT_EQ(times.regions[0].units, (std::vector<double>{1, 3}));
  EXPECT_EQ(times.regions[0].before, 1);
  EXPECT_EQ(times.after, 1);
  EXPECT_THROW(times.keep_least({.regions = {{.workers = 2, .units = {1}}}}), std::runtime_error);
}

TEST(Rehearsal, DoesAllTheWorkInUnits) {
  const Trial trial(
      {.input_shape = {8, 16, 40, 40}, .weight_shape = {32, 16, 3, 3}, .epilogue = {{.op = Op::kNormalize}}}, 1);
  const Options options{.threads = 4};
  std::vector<float> rehearsed;
  const CallTimes times = Rehearsal::record([&] { rehearsed = trial.run(options); });
  EXPECT_EQ(Rehearsal::current, nullptr);
  EXPECT_EQ(rehearsed, trial.run(options));
  const auto is_shared = [](const RegionTimes& region) { return region.workers == 4 && region.units.size() >= 4; };
  EXPECT_EQ(std::ranges::count_if(times.regions, is_shared), 2);  // it convolves, and then normalises
}

}  // namespace
}  // namespace convfuse::testing

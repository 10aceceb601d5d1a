// The public API: what it refuses, and what it promises about memory, threads and bits.
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>
#include <thread>

#include "trial.h"

namespace convfuse::testing {
namespace {

constexpr std::int64_t kHuge = std::int64_t{1} << 40;

Problem usual() { return {.input_shape = {2, 8, 20, 22}, .weight_shape = {16, 8, 3, 3}, .bias = true}; }

TEST(Refusals, NameTheFieldOfABadProblem) {
  const std::vector<std::pair<std::string, std::function<void(Problem&)>>> cases = {
      {"input shape", [](Problem& p) { p.input_shape = {2, 8}; }},
      {"input shape", [](Problem& p) { p.input_shape[2] = -1; }},
      {"weight shape", [](Problem& p) { p.weight_shape.pop_back(); }},
      {"weight shape", [](Problem& p) { p.weight_shape[1] = 7; }},
      {"stride[1]", [](Problem& p) { p.stride = {1, 0}; }},
      {"stride", [](Problem& p) { p.stride = {1, 1, 1}; }},
      {"padding[0]", [](Problem& p) { p.padding = {-1, 0}; }},
      {"dilation[0]", [](Problem& p) { p.dilation = {0, 1}; }},
      {"kernel", [](Problem& p) { p.dilation = {10, 1}; }},
      {"output_padding", [](Problem& p) { p.output_padding = {1, 0}; }},
      {"groups", [](Problem& p) { p.groups = 3; }},
      {"input_strides", [](Problem& p) { p.input_strides = {1, 1, 1, -1}; }},
      {"groups", [](Problem& p) { p.epilogue = {{.op = Op::kNormalize, .groups = 5}}; }},
      {"epilogue", [](Problem& p) { p.epilogue.assign(2, {.op = Op::kNormalize}); }},
      {"epilogue", [](Problem& p) { p.epilogue.assign(kMaxSteps + 1, {.op = Op::kRelu}); }},
      {"strides", [](Problem& p) { p.epilogue = {{.op = Op::kAdd, .strides = {0, 1}}}; }},
      {"overflow", [](Problem& p) { p.input_shape = {kHuge, 8, kHuge, 22}; }},
      {"overflow", [](Problem& p) { p.padding = {kHuge, kHuge}; }},
  };
  for (const auto& [word, spoil] : cases) {
    Problem problem = usual();
    spoil(problem);
    const std::string message = refusal([&] { const Plan plan(problem); });
    EXPECT_NE(message.find(word), std::string::npos) << word << " is not in: " << message;
  }
}

TEST(Refusals, NameABadOption) {
  EXPECT_TRUE(refusal([] { Plan(usual(), {.threads = -1}); }).starts_with("threads is -1"));
  EXPECT_TRUE(refusal([] { Plan(usual(), {.algorithm = "magic"}); }).starts_with("algorithm is 'magic'"));
  EXPECT_TRUE(refusal([] { Plan(usual(), {.algorithm = "depthwise"}); }).starts_with("algorithm depthwise does not"));
  EXPECT_TRUE(refusal([] { Plan(usual(), {.instruction_set = "mmx"}); }).starts_with("instruction_set is 'mmx'"));
}

TEST(Refusals, LeaveTheOutputAlone) {
  const Plan plan(usual());
  const std::vector<float> data(count_of(usual().input_shape));
  std::vector<float> output(count_of(plan.output_shape()), 7);
  std::vector<std::byte> workspace(plan.workspace_bytes());
  const Arguments without_bias{
      .input = data.data(), .weight = data.data(), .output = output.data(), .workspace = workspace.data()};
  EXPECT_TRUE(refusal([&] { plan.run(without_bias); }).starts_with("bias is null"));
  EXPECT_EQ(std::ranges::count(output, 7.0F), std::ssize(output));
}

TEST(Plans, AnEmptyBatchNeedsNoMemory) {
  Problem problem = usual();
  problem.input_shape[0] = 0;
  const Plan plan(problem);
  EXPECT_EQ(plan.output_shape(), (Dims{0, 16, 18, 20}));
  EXPECT_EQ(plan.workspace_bytes(), 0);
  EXPECT_NO_THROW(plan.run({}));
}

TEST(Plans, DirectOnlyRefusesEveryTransform) {
  const Problem problem{.input_shape = {1, 64, 64, 64}, .weight_shape = {64, 64, 7, 7}};
  EXPECT_NE(Plan(problem).algorithm(), "direct");
  EXPECT_EQ(Plan(problem, {.direct_only = true}).algorithm(), "direct");
}

// The five workloads, and the first at ten times the batch and ten times the area.
TEST(Plans, WorkingMemoryDoesNotGrowWithTheJob) {
  const std::vector<Problem> problems = {
      {.input_shape = {8, 64, 1024, 1024}, .weight_shape = {64, 64, 3, 3}, .transposed = true},
      {.input_shape = {80, 64, 1024, 1024}, .weight_shape = {64, 64, 3, 3}, .transposed = true},
      {.input_shape = {8, 64, 3240, 3240}, .weight_shape = {64, 64, 3, 3}, .transposed = true},
      {.input_shape = {16, 32, 64, 128},
       .weight_shape = {32, 64, 3, 3},
       .transposed = true,
       .stride = {5, 5},
       .padding = {1, 1},
       .dilation = {2, 2}},
      {.input_shape = {128, 64, 64, 64}, .weight_shape = {64, 128, 4, 4}, .transposed = true, .stride = {2, 2}},
      {.input_shape = {8, 32, 512, 512}, .weight_shape = {64, 32, 5, 9}, .padding = {2, 4}, .dilation = {2, 3}},
      {.input_shape = {128, 3, 24, 32, 32},
       .weight_shape = {24, 3, 3, 3, 3},
       .epilogue = {{.op = Op::kNormalize, .groups = 8}},
       .reduction = Reduction{.over_channels = true}},
  };
  for (const std::string& instruction_set : instruction_sets()) {
    for (const Problem& problem : problems) {
      EXPECT_LT(Plan(problem, {.threads = 2, .instruction_set = instruction_set}).workspace_bytes(), 64'000'000)
          << describe(problem);
    }
  }
}

TEST(Plans, EqualFormatsSharePackedWeights) {
  std::map<std::string, std::vector<std::byte>> by_format;
  int shared = 0;
  Problem problem = usual();
  const Trial trial(problem, 0);
  for (const std::int64_t size : {20, 33, 64, 200}) {
    problem.input_shape = {size / 10, 8, size, size};
    for (const Candidate& candidate : candidates(problem, {.prepacked = true})) {
      if (!candidate.refusal.empty()) continue;
      const Plan plan(problem, {.prepacked = true, .algorithm = candidate.name});
      const Guarded<std::byte> packed(plan.packed_bytes(), true);
      plan.pack(trial.weight.data(), packed.data());
      const auto [first, is_new] =
          by_format.try_emplace(plan.packed_format(), packed.span().begin(), packed.span().end());
      EXPECT_TRUE(std::ranges::equal(first->second, packed.span())) << candidate.name;
      shared += !is_new && plan.packed_bytes() > 0 ? 1 : 0;
    }
  }
  EXPECT_GE(shared, 3);
}

// Starts the workers last to first, on one thread each or all on the caller's.
class Backwards : public Executor {
 public:
  explicit Backwards(bool on_threads) : on_threads_(on_threads) {}
  void run(int workers, void (*task)(void*, int), void* state) override {
    most_workers = std::max(most_workers, workers);
    std::vector<std::jthread> threads;
    for (int worker = workers - 1; worker >= 0; --worker) {
      on_threads_ ? static_cast<void>(threads.emplace_back(task, state, worker)) : task(state, worker);
    }
  }
  int most_workers = 0;

 private:
  bool on_threads_;
};

TEST(Threads, BitsDoNotDependOnWhoDoesTheWork) {
  Problem problem{.input_shape = {2, 8, 70, 90},
                  .weight_shape = {16, 8, 3, 3},
                  .epilogue = {{.op = Op::kNormalize, .groups = 2}, {.op = Op::kSilu}}};
  for (const bool reduces : {false, true}) {
    if (reduces) problem.reduction = Reduction{};
    const Trial trial(problem, 1);
    for (const char* algorithm : {"direct", "winograd"}) {
      const Options options{.threads = 5, .algorithm = algorithm};
      const std::vector<float> expected = trial.run(options);
      for (const bool on_threads : {false, true}) {
        Backwards executor(on_threads);
        EXPECT_EQ(trial.run(options, {.executor = &executor}), expected);
        EXPECT_GT(executor.most_workers, 1);
      }
    }
  }
}

TEST(Threads, OneImageKeepsSixtyFourBusy) {
  const Problem problem{.input_shape = {1, 64, 256, 256}, .weight_shape = {64, 64, 3, 3}, .padding = {1, 1}};
  EXPECT_LT(candidates(problem, {.threads = 64}).front().seconds,
            candidates(problem, {.threads = 1}).front().seconds / 40);
  Trial trial({.input_shape = {1, 8, 200, 200}, .weight_shape = {16, 8, 3, 3}}, 2);
  Backwards executor(false);
  EXPECT_EQ(trial.check({.threads = 64}, {.executor = &executor}), "");
  EXPECT_GE(executor.most_workers, 32);
}

}  // namespace
}  // namespace convfuse::testing

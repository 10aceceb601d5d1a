// A weight gradient with random data, which runs it under guard and compares each element with float64 sums.
#pragma once

#include <deque>
#include <random>
#include <string>
#include <vector>

#include "trial.h"

namespace convfuse::testing {

class GradientTrial {
 public:
  GradientTrial(const WeightGradient& problem, unsigned seed);

  // The gaps of a strided tensor hold NaN. Tests may change the data before the first `check`.
  std::span<float> input;
  std::span<float> gradient;
  double tolerance = 1e-4;
  bool exact_zeros = false;  // where float64 gives zero, so must we

  [[nodiscard]] const WeightGradient& problem() const { return problem_; }
  // The weight's gradient in row-major order, and then the bias's.
  std::vector<float> run(const Options& options, const Context& context = {}) const;
  // Empty if the results are right, and otherwise what is wrong.
  std::string check(const Options& options, const Context& context = {});
  // The same for at most so many algorithms that apply, on every instruction set.
  std::string check_all(Options options = {}, std::size_t most = 100);

 private:
  std::span<float> random_tensor(const Dims& shape, const Dims& strides);
  void find_exact();

  WeightGradient problem_;
  Dims output_shape_;
  std::mt19937 random_;
  bool guard_front_;
  std::deque<Guarded<float>> tensors_;
  std::vector<double> exact_;
};

}  // namespace convfuse::testing

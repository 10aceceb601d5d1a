// A problem with random data, which runs it under guard and compares each element with the reference.
#pragma once

#include <deque>
#include <random>
#include <string>

#include "halves.h"
#include "reference.h"

namespace convfuse::testing {

// Fills in the lists that a Problem may leave empty.
Problem completed(Problem problem);
Dims strides_for(const Dims& shape, Layout layout);
std::string describe(const Problem& problem);
// Every Op but the normalisation.
std::vector<Op> pointwise_ops();

// Whether its slope has no bound, so that it would magnify the rounding of the steps before it.
bool is_steep(Op op);

// The message of the std::invalid_argument that a call throws.
std::string refusal(const std::function<void()>& call);

class Trial {
 public:
  Trial(const Problem& problem, unsigned seed);

  // The gaps of a strided tensor hold NaN. Tests may change the data before the first `check`, to values that
  // the tensor's type has.
  std::span<float> input;
  std::span<float> weight;
  std::span<float> bias;
  std::vector<Operand> operands;
  double tolerance = 1e-4;
  double floor = 0.02;  // the convolution's values are near 1, and an epilogue may leave little of them
  // Holds each output to the size of its own inputs, and not to that of all outputs. Only for a bare convolution.
  bool local = false;

  [[nodiscard]] const Problem& problem() const { return problem_; }
  // The output, in row-major order.
  std::vector<float> run(const Options& options, const Context& context = {}) const;
  // Empty if the result is right, and otherwise what is wrong.
  std::string check(const Options& options, const Context& context = {});
  // The same for every algorithm that applies, on every instruction set.
  std::string check_all(Options options = {});

 private:
  std::span<float> random_tensor(const Dims& shape, const Dims& strides, Type type, float mean, float spread);
  [[nodiscard]] float weight_spread() const;
  [[nodiscard]] Arguments arguments() const;
  [[nodiscard]] std::vector<double> typical_sizes() const;

  Problem problem_;
  std::mt19937 random_;
  bool guard_front_;
  std::deque<Guarded<float>> tensors_;
  std::vector<std::span<float>> operand_values_;
  std::vector<double> exact_;
  std::vector<double> typical_;
};

}  // namespace convfuse::testing

// Builds a Graph on random data together with its float64 reference, runs it under guard, and compares each element.
#pragma once

#include <cmath>
#include <deque>
#include <map>
#include <random>
#include <string>

#include "core/graph/nodes.h"
#include "graph/exact.h"
#include "halves.h"

namespace convfuse::testing {

struct Data {
  Dims strides = {};  // its gaps hold NaN
  bool frozen = false;
  float mean = 0.2F;
  float spread = 1;
  std::vector<float> strays = {};  // each replaces some element
  std::vector<float> values = {};  // the first elements, in row-major order
};

// Moves the reference's inputs a little, so that differences give its derivative.
struct Nudge {
  double step = 0;
  std::uint32_t inputs = 0;  // input i moves if bit i % 32 is set

  [[nodiscard]] bool moves(std::size_t input) const { return (inputs >> input % 32 & 1U) != 0; }
  // Between -1 and 1, and as good as random.
  static float direction(std::size_t tensor, std::size_t element) {
    return static_cast<float>(std::sin(static_cast<double>((element + 1) * (element + 7 * tensor + 3))));
  }
};

// The calls that it shares with Graph mean the same.
class Twin {
 public:
  explicit Twin(unsigned seed = 0, Nudge nudge = {}) : random_(seed), guard_front_(seed % 4 == 3), nudge_(nudge) {}

  // From now on, each input and output has a type that is drawn at random.
  void mix_types() { mixes_types_ = true; }

  Value input(const Dims& shape, const Data& data = {});
  Value weight(const Dims& shape, Data data = {});
  // One value for each channel of a tensor.
  Value by_channel(Value like, const Data& data = {});
  Value number(float value);
  Value constant(float value);
  Value convolve(Value input, Value weight, const Convolution& convolution = {});
  Value apply(Op op, Value y);
  Value apply(Op op, Value y, Value operand, double epsilon = 0);
  Value pool(Value input, const Pool& pool);
  Value reduce(Fold fold, Value input, const Dims& axes, std::int64_t groups = 1);
  Value softmax(Value input, const Dims& axes);
  Value log_softmax(Value input, const Dims& axes);
  Value normalize(Value input, Value mean, Value variance, double epsilon, Value weight = {}, Value bias = {});
  Value join(const std::vector<Value>& parts);
  Value slice(Value input, int axis, std::int64_t first, std::int64_t count, std::int64_t step = 1);
  Value pad(Value input, const Dims& before, const Dims& after, Border border = Border::kZeros);
  Value upsample(Value input, const Dims& factors);
  Value shuffle(Value input, const Dims& factors);
  Value blend(Value input, int axis, const std::vector<Dims>& sources, const std::vector<std::vector<float>>& weights);
  void output(Value value, const Dims& strides = {});

  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] Dims shape(Value value) const { return exact_.at(value.index).shape; }
  [[nodiscard]] const std::vector<Operand>& inputs() const { return inputs_; }
  [[nodiscard]] const Exact& exact_output(std::size_t index) const { return of(outputs_[index].value); }
  [[nodiscard]] const std::string& calls() const { return calls_; }
  // What the back ends get.
  [[nodiscard]] graph::Nodes simplified() const;
  // The share of the outputs' elements that the reference pins down to two digits, or knows not to be finite.
  [[nodiscard]] double sharpness() const;
  // Whether any value, output or not, is unknown or not finite.
  [[nodiscard]] bool has_unusual_values() const;

  // Each output, in row-major order. Throws if a second run gives other bits, or a gap of an output is written.
  [[nodiscard]] std::vector<std::vector<float>> run(const Options& options = {}, const Context& context = {}) const;
  // Empty if the results are right, and otherwise what is wrong.
  [[nodiscard]] std::string check(const Options& options = {}, const Context& context = {}) const;
  // The same on every instruction set.
  [[nodiscard]] std::string check_all(Options options = {}) const;

 private:
  struct Output {
    Value value;
    Dims strides;
    Type type;
  };

  Type next_type();
  Value record(Value value, Exact exact, const std::string& call);
  [[nodiscard]] const Exact& of(Value value) const { return exact_.at(value.index); }

  Graph graph_;
  std::mt19937 random_;
  bool guard_front_;
  Nudge nudge_;
  bool mixes_types_ = false;
  std::deque<GuardedTensor> tensors_;
  std::vector<Operand> inputs_;
  std::vector<Output> outputs_;
  std::map<int, Exact> exact_;
  std::string calls_;  // for a failure's message
};

}  // namespace convfuse::testing

#include "weight_gradient_trial.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace convfuse::testing {
namespace {

using std::int64_t;

int64_t extent_of(const Dims& shape, const Dims& strides) {
  int64_t extent = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) extent += (shape[axis] - 1) * strides[axis];
  return count_of(shape) == 0 ? 0 : extent;
}

// The first element that is out of bounds, or the size.
std::size_t first_wrong(std::span<const float> found, std::span<const double> exact, double tolerance, bool zeros) {
  double squares = 0;
  for (const double value : exact) squares += std::isfinite(value) ? value * value : 0;
  const double rms = std::sqrt(squares / static_cast<double>(exact.size()));
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const bool right = std::isnan(exact[i]) ? std::isnan(found[i])
                       : std::isinf(exact[i]) || (zeros && exact[i] == 0)
                           ? found[i] == exact[i]
                           : std::abs(found[i] - exact[i]) <= tolerance * (std::abs(exact[i]) + rms);
    if (!right) return i;
  }
  return exact.size();
}

}  // namespace

GradientTrial::GradientTrial(const WeightGradient& problem, unsigned seed)
    : problem_{completed(problem.convolution), problem.gradient_strides},
      output_shape_(convolution_shape(problem_.convolution)),
      random_(seed),
      guard_front_(seed % 2 == 0) {
  if (problem_.gradient_strides.empty())
    problem_.gradient_strides = strides_for(output_shape_, problem.convolution.output_layout);
  input = random_tensor(problem_.convolution.input_shape, problem_.convolution.input_strides);
  gradient = random_tensor(output_shape_, problem_.gradient_strides);
}

std::span<float> GradientTrial::random_tensor(const Dims& shape, const Dims& strides) {
  const std::span<float> data = tensors_.emplace_back(extent_of(shape, strides), guard_front_).span();
  std::uniform_real_distribution<float> uniform(-1, 1);
  for_each_index(shape, [&](const Dims& index) { data[offset_of(index, strides)] = uniform(random_); });
  return data;
}

void GradientTrial::find_exact() {
  Problem layer = problem_.convolution;
  layer.weight_strides = strides_for(layer.weight_shape, Layout::kChannelsFirst);
  const int64_t weights = count_of(layer.weight_shape);
  exact_.assign(weights + output_shape_[1], 0);
  std::vector<double> dense;
  for_each_index(output_shape_, [&](const Dims& index) {
    dense.push_back(gradient[offset_of(index, problem_.gradient_strides)]);
    exact_[weights + index[1]] += dense.back();
  });
  const std::vector<Link> links = links_of(layer);
  for (const Link& pair : channel_pairs(layer)) {
    const float* x = input.data() + pair.input;
    const double* y = dense.data() + pair.output;
    double* w = exact_.data() + pair.weight;
    for (const Link& link : links) w[link.weight] += x[link.input] * y[link.output];
  }
}

std::vector<float> GradientTrial::run(const Options& options, const Context& context) const {
  const Problem& layer = problem_.convolution;
  const WeightGradientPlan plan(problem_, options);
  const Guarded<float> weight(extent_of(layer.weight_shape, layer.weight_strides), guard_front_);
  const Guarded<float> bias(output_shape_[1], guard_front_);
  const Guarded<std::byte> workspace(plan.workspace_bytes(), guard_front_);
  plan.run({input.data(), gradient.data(), weight.data(), bias.data(), workspace.data()}, context);

  std::vector<float> found;
  for_each_index(layer.weight_shape, [&](const Dims& index) {
    found.push_back(std::exchange(weight.data()[offset_of(index, layer.weight_strides)], NAN));
  });
  EXPECT_TRUE(std::ranges::all_of(weight.span(), [](float value) { return std::isnan(value); })) << "wrote in a gap";
  found.insert(found.end(), bias.span().begin(), bias.span().end());
  return found;
}

std::string GradientTrial::check(const Options& options, const Context& context) {
  if (exact_.empty()) find_exact();
  const std::vector<float> found = run(options, context);
  const std::size_t weights = count_of(problem_.convolution.weight_shape);
  for (const auto& [first, count] : {std::pair(std::size_t{0}, weights), std::pair(weights, found.size() - weights)}) {
    const std::size_t wrong = first_wrong(std::span(found).subspan(first, count),
                                          std::span(exact_).subspan(first, count), tolerance, exact_zeros);
    if (wrong == count) continue;
    std::ostringstream text;
    text << (first == 0 ? "weight " : "bias ") << wrong << " is " << found[first + wrong] << ", not "
         << exact_[first + wrong] << ", with " << WeightGradientPlan(problem_, options).algorithm() << " on "
         << options.instruction_set << " and " << options.threads << " threads: " << describe(problem_.convolution)
         << " gradient_strides=" << ::testing::PrintToString(problem_.gradient_strides);
    return text.str();
  }
  return "";
}

std::string GradientTrial::check_all(Options options, std::size_t most) {
  for (const std::string& instruction_set : instruction_sets()) {
    options.instruction_set = instruction_set;
    options.algorithm.clear();
    std::vector<Candidate> all = weight_gradient_candidates(problem_, options);
    std::erase_if(all, [](const Candidate& candidate) { return !candidate.refusal.empty(); });
    // The cheapest and the direct ones, and then any.
    const auto transforms = std::stable_partition(all.begin() + 1, all.end(), [](const Candidate& candidate) {
      return candidate.name.find('/') == std::string::npos;
    });
    std::shuffle(transforms, all.end(), random_);
    all.resize(std::min(all.size(), most));
    for (const Candidate& candidate : all) {
      options.algorithm = candidate.name;
      if (std::string fault = check(options); !fault.empty()) return fault;
    }
  }
  return "";
}

}  // namespace convfuse::testing

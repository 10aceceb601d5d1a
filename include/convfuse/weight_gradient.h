// The gradients of a convolution's weight and bias, from its input and the gradient of its output. CPU and fp32 only.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "convfuse/plan.h"
#include "convfuse/problem.h"

namespace convfuse {

struct WeightGradient {
  /// Without an epilogue or a reduction. Its `weight_strides` are those of the weight's gradient, whose elements must
  /// not overlap. Its `bias` is ignored: each run says which gradients it wants.
  Problem convolution = {};
  /// Of the output's gradient; 0 is allowed. Empty means dense in the convolution's `output_layout`.
  Dims gradient_strides = {};
};

/// The memory of one run. The two results and `workspace` overlap nothing else. Results are overwritten, not added to.
struct WeightGradientArguments {
  const float* input = nullptr;     ///< Only the weight's gradient needs it
  const float* gradient = nullptr;  ///< Of the convolution's output
  float* weight = nullptr;          ///< The weight's gradient, or null if it is not wanted
  float* bias = nullptr;            ///< The bias's gradient, [out_channels] and contiguous, or null
  void* workspace = nullptr;        ///< WeightGradientPlan::workspace_bytes() of scratch, at any alignment
};

/// Every candidate for the problem: those that apply, cheapest first, and then those that do not.
std::vector<Candidate> weight_gradient_candidates(const WeightGradient& problem, const Options& options = {});

/// An immutable recipe for one problem. Copies are cheap, and threads may share one, each with its own workspace.
class WeightGradientPlan {
 public:
  /// Throws std::invalid_argument for an invalid problem or option, and for Device::kCuda.
  explicit WeightGradientPlan(const WeightGradient& problem, const Options& options = {});

  [[nodiscard]] const std::string& algorithm() const;
  [[nodiscard]] std::size_t workspace_bytes() const;

  /// Allocates nothing, and gives the same bits for the same arguments. An empty batch gives zeros.
  void run(const WeightGradientArguments& arguments, const Context& context = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace convfuse

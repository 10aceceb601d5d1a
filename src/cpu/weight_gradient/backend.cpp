#include "cpu/weight_gradient/backend.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "cpu/machine/rates.h"
#include "cpu/weight_gradient/algorithms.h"

namespace convfuse::cpu {

#ifdef __x86_64__
namespace avx512 {
extern const gradient::Loops kGradientLoops;
}
namespace avx2 {
extern const gradient::Loops kGradientLoops;
}
#elif defined(__aarch64__)
namespace neon {
extern const gradient::Loops kGradientLoops;
}
#endif
namespace baseline {
extern const gradient::Loops kGradientLoops;
}

namespace gradient {
namespace {

const Loops& loops_for([[maybe_unused]] std::string_view instruction_set) {
#ifdef __x86_64__
  if (instruction_set == "avx512") return avx512::kGradientLoops;
  if (instruction_set == "avx2") return avx2::kGradientLoops;
#elif defined(__aarch64__)
  if (instruction_set == "neon") return neon::kGradientLoops;
#endif
  return baseline::kGradientLoops;
}

class Zeros final : public Correlator {
 public:
  explicit Zeros(const Correlation& problem) : problem_(problem) {}

  [[nodiscard]] Index workspace_bytes() const override { return 0; }
  void run(const Tensors& tensors, std::byte* /*workspace*/, const Context& /*context*/) const override {
    for_each_result(problem_, [&](Index offset) { tensors.result[offset] = 0; });
  }

 private:
  Correlation problem_;
};

std::unique_ptr<Correlator> bias_correlator(const Correlation& problem, const Machine& machine) {
  const Correlation bias = weight_gradient::bias_of(problem);
  if (bias.empty()) return std::make_unique<Zeros>(bias);
  const Proposal direct = propose_direct(bias, machine);
  const Proposal exchanged = propose_exchanged(bias, machine);
  return (direct.cycles <= exchanged.cycles ? direct : exchanged).build();
}

class Gradients final : public weight_gradient::Kernel {
 public:
  Gradients(const Correlation& problem, const Machine& machine, std::unique_ptr<Correlator> weight)
      : input_is_plain_(problem.input_is_plain), weight_(std::move(weight)), bias_(bias_correlator(problem, machine)) {}

  [[nodiscard]] std::size_t workspace_bytes() const override {
    return std::max(weight_->workspace_bytes(), bias_->workspace_bytes());
  }

  void run(const WeightGradientArguments& arguments, const Context& context) const override {
    static constexpr float kOne = 1;
    auto* workspace = static_cast<std::byte*>(arguments.workspace);
    if (arguments.bias != nullptr) bias_->run({arguments.gradient, &kOne, arguments.bias}, workspace, context);
    if (arguments.weight == nullptr) return;
    Tensors tensors{arguments.gradient, arguments.input, arguments.weight};
    if (input_is_plain_) std::swap(tensors.plain, tensors.shifted);
    weight_->run(tensors, workspace, context);
  }

 private:
  bool input_is_plain_;
  std::unique_ptr<Correlator> weight_;
  std::unique_ptr<Correlator> bias_;
};

std::vector<Proposal> proposals(const Correlation& problem, const Machine& machine, bool direct_only, Listing listing) {
  if (problem.empty()) return {{.name = "empty", .build = [problem] { return std::make_unique<Zeros>(problem); }}};
  std::vector<Proposal> all = {propose_direct(problem, machine), propose_exchanged(problem, machine),
                               propose_depthwise(problem, machine)};
  if (direct_only) {
    all.push_back({.name = "winograd", .refusal = "direct_only is set"});
  } else {
    propose_transforms(problem, machine, listing, all);
  }
  return all;
}

}  // namespace

std::vector<weight_gradient::Offer> offers(const Correlation& problem, const Options& options, Listing listing) {
  Machine machine{describe(options)};
  machine.loops = &loops_for(machine.kernels->name);
  std::vector<weight_gradient::Offer> all;
  for (Proposal& proposal : proposals(problem, machine, options.direct_only, listing)) {
    all.push_back({.candidate = {.name = std::move(proposal.name),
                                 .refusal = std::move(proposal.refusal),
                                 .seconds = proposal.cycles / cpu::rates().cycles_per_second},
                   .build = {}});
    if (!proposal.build) continue;
    all.back().build = [problem, machine, build = std::move(proposal.build)] {
      return std::make_unique<Gradients>(problem, machine, build());
    };
  }
  return all;
}

}  // namespace gradient
}  // namespace convfuse::cpu

// The planner: ranks a back end's offers, builds the cheapest, and checks the arguments of each run.
#include "convfuse/plan.h"

#include <stdexcept>
#include <utility>

#include "core/checks.h"
#include "core/offers.h"

namespace convfuse {
namespace {

const Offer& choose(const std::vector<Offer>& offers, const std::string& wanted) {
  std::string names;
  for (const Offer& offer : offers) {
    const Candidate& candidate = offer.candidate;
    if (is_wanted(candidate, wanted)) {
      if (candidate.refusal.empty()) return offer;
      throw std::invalid_argument("algorithm " + candidate.name + " does not apply: " + candidate.refusal);
    }
    names += (names.empty() ? "" : ", ") + candidate.name;
  }
  throw std::invalid_argument("algorithm is '" + wanted + "', but must be one of " + names);
}

}  // namespace

std::vector<Candidate> candidates(const Problem& problem, const Options& options) {
  return candidates_of(ranked_offers(lower(problem), options, Listing::kAll));
}

struct Plan::State {
  Dims output_shape;
  std::string algorithm;
  std::string packed_format;
  std::unique_ptr<Kernel> kernel;  // null for an empty batch
  std::size_t workspace_bytes = 0;
  std::size_t packed_bytes = 0;
  bool bias = false;
  std::vector<bool> tensor_operand;  // by step
};

Plan::Plan(const Problem& problem, const Options& options) {
  const Lowered lowered = lower(problem);
  const std::vector<Offer> offers = offers_to_choose_from(lowered, options);
  const Offer& offer = lowered.batch == 0 ? offers.front() : choose(offers, options.algorithm);
  auto state = std::make_shared<State>();
  state->output_shape = convfuse::output_shape(problem);
  state->algorithm = offer.candidate.name;
  state->bias = problem.bias;
  for (const Step& step : problem.epilogue) state->tensor_operand.push_back(!step.strides.empty());
  if (offer.build) {
    state->kernel = offer.build();
    state->workspace_bytes = with_room_to_align(state->kernel->workspace_bytes());
    if (options.prepacked) {
      state->packed_bytes = state->kernel->packed_bytes();
      state->packed_format = state->kernel->packed_format();
    }
  }
  state_ = std::move(state);
}

const Dims& Plan::output_shape() const { return state_->output_shape; }
const std::string& Plan::algorithm() const { return state_->algorithm; }
std::size_t Plan::workspace_bytes() const { return state_->workspace_bytes; }
std::size_t Plan::packed_bytes() const { return state_->packed_bytes; }
const std::string& Plan::packed_format() const { return state_->packed_format; }

void Plan::pack(const float* weight, void* packed, const Context& context) const {
  if (state_->packed_bytes == 0) return;
  require(weight, "weight");
  require_packed(packed);
  state_->kernel->pack(weight, static_cast<std::byte*>(packed), context);
}

void Plan::run(const Arguments& arguments, const Context& context) const {
  const State& state = *state_;
  if (arguments.operands.size() != state.tensor_operand.size()) {
    throw std::invalid_argument("operands has " + std::to_string(arguments.operands.size()) +
                                " entries, but must have one for each of the " +
                                std::to_string(state.tensor_operand.size()) + " steps");
  }
  if (!state.kernel) return;
  require(arguments.input, "input");
  require(arguments.weight, "weight");
  require(arguments.output, "output");
  if (state.bias) require(arguments.bias, "bias");
  if (state.workspace_bytes != 0) require(arguments.workspace, "workspace");

  Call call{.input = arguments.input, .weight = arguments.weight, .operands = {}, .output = arguments.output};
  if (state.packed_bytes != 0) {
    require_packed(arguments.packed);
    call.packed = static_cast<const std::byte*>(arguments.packed);
  }
  for (std::size_t step = 0; step < arguments.operands.size(); ++step) {
    if (state.tensor_operand[step]) require(arguments.operands[step].data, "the data of a tensor operand");
    call.operands[step] = arguments.operands[step];
  }
  call.operands[kBiasSlot].data = arguments.bias;
  call.workspace = aligned_workspace(arguments.workspace);
  state.kernel->run(call, context);
}

}  // namespace convfuse

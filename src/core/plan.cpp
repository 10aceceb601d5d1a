// The planner: ranks a back end's offers, builds the cheapest, and checks the arguments of each run.
#include "convfuse/plan.h"

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <utility>

#include "core/backend.h"

namespace convfuse {
namespace {

std::vector<Offer> ranked_offers(const Lowered& problem, const Options& options, Listing listing) {
  if (options.threads < 0) {
    throw std::invalid_argument("threads is " + std::to_string(options.threads) + ", but must not be negative");
  }
  if (problem.batch == 0) return {{.candidate = {.name = "empty", .refusal = {}}, .build = {}}};
  std::vector<Offer> offers = backend_for(options.device)(problem, options, listing);
  std::ranges::stable_sort(offers, {}, [](const Offer& offer) {
    return std::pair(!offer.candidate.refusal.empty(), offer.candidate.seconds);
  });
  return offers;
}

const Offer& choose(const std::vector<Offer>& offers, const std::string& wanted) {
  std::string names;
  for (const Offer& offer : offers) {
    const Candidate& candidate = offer.candidate;
    if (wanted.empty() || candidate.name == wanted || candidate.name.starts_with(wanted + "/")) {
      if (candidate.refusal.empty()) return offer;
      throw std::invalid_argument("algorithm " + candidate.name + " does not apply: " + candidate.refusal);
    }
    names += (names.empty() ? "" : ", ") + candidate.name;
  }
  throw std::invalid_argument("algorithm is '" + wanted + "', but must be one of " + names);
}

void require(const void* pointer, const char* name) {
  if (pointer == nullptr) throw std::invalid_argument(std::string(name) + " is null, but the plan needs it");
}

void require_packed(const void* packed) {
  require(packed, "packed");
  if (reinterpret_cast<std::uintptr_t>(packed) % 64 != 0) {
    throw std::invalid_argument("packed must be aligned to 64 bytes");
  }
}

}  // namespace

std::vector<Candidate> candidates(const Problem& problem, const Options& options) {
  const Lowered lowered = lower(problem);
  std::vector<Candidate> result;
  for (Offer& offer : ranked_offers(lowered, options, Listing::kAll)) result.push_back(std::move(offer.candidate));
  return result;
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
  const std::vector<Offer> offers =
      ranked_offers(lowered, options, options.algorithm.empty() ? Listing::kCheapest : Listing::kAll);
  const Offer& offer = lowered.batch == 0 ? offers.front() : choose(offers, options.algorithm);
  auto state = std::make_shared<State>();
  state->output_shape = convfuse::output_shape(problem);
  state->algorithm = offer.candidate.name;
  state->bias = problem.bias;
  for (const Step& step : problem.epilogue) state->tensor_operand.push_back(!step.strides.empty());
  if (offer.build) {
    state->kernel = offer.build();
    const std::size_t scratch = state->kernel->workspace_bytes();
    state->workspace_bytes = scratch == 0 ? 0 : scratch + kWorkspaceAlignment;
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
  const std::size_t misalignment = -reinterpret_cast<std::uintptr_t>(arguments.workspace) % kWorkspaceAlignment;
  call.workspace = static_cast<std::byte*>(arguments.workspace) + misalignment;
  state.kernel->run(call, context);
}

}  // namespace convfuse

#include "cpu/backend.h"

namespace convfuse {

std::vector<std::string> instruction_sets() { return {"baseline"}; }

std::vector<Offer> cpu::offers(const Lowered& /*problem*/, const Options& /*options*/) {
  return {{.candidate = {.name = "direct", .refusal = "this build has no CPU kernels"}, .build = {}}};
}

}  // namespace convfuse

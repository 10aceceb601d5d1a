// Finds the kernels that this machine can run.
#include <cstdlib>
#include <stdexcept>
#include <vector>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "convfuse/plan.h"
#include "cpu/kernels/kernels.h"

namespace convfuse {
namespace cpu {

#ifdef __x86_64__
namespace avx512 {
extern const Kernels kKernels;
}
namespace avx2 {
extern const Kernels kKernels;
}
#elif defined(__aarch64__)
namespace neon {
extern const Kernels kKernels;
}
#endif
namespace baseline {
extern const Kernels kKernels;
}

namespace {

#ifdef __x86_64__
// Not every compiler's __builtin_cpu_supports knows it.
bool has_f16c() {
  unsigned unused = 0;
  unsigned features = 0;
  return __get_cpuid(1, &unused, &unused, &features, &unused) != 0 && (features & bit_F16C) != 0;
}
#endif

const std::vector<const Kernels*>& available() {
  static const std::vector<const Kernels*> list = [] {
    std::vector<const Kernels*> found;
#ifdef __x86_64__
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && has_f16c();
    if (has_avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl")) {
      found.push_back(&avx512::kKernels);
    }
    if (has_avx2) found.push_back(&avx2::kKernels);
#elif defined(__aarch64__)
    found.push_back(&neon::kKernels);
#endif
    found.push_back(&baseline::kKernels);
    return found;
  }();
  return list;
}

}  // namespace

const Kernels& kernels_for(const std::string& instruction_set) {
  const char* variable = std::getenv("CONVFUSE_ISA");
  const std::string wanted = instruction_set.empty() && variable != nullptr ? variable : instruction_set;
  std::string names;
  for (const Kernels* kernels : available()) {
    if (wanted.empty() || wanted == kernels->name) return *kernels;
    names += (names.empty() ? "" : ", ") + std::string(kernels->name);
  }
  throw std::invalid_argument((instruction_set.empty() ? "CONVFUSE_ISA is '" : "instruction_set is '") + wanted +
                              "', but this machine has only " + names);
}

}  // namespace cpu

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const cpu::Kernels* kernels : cpu::available()) names.emplace_back(kernels->name);
  return names;
}

}  // namespace convfuse

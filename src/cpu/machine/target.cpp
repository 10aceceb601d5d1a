#include "cpu/machine/target.h"

#include <unistd.h>

#include <algorithm>

#include "cpu/machine/parallel.h"

namespace convfuse::cpu {

Target describe(const Options& options) {
  constexpr Index kKibibyte = 1024;
  Target target{.kernels = &kernels_for(options.instruction_set),
                .threads = options.threads > 0 ? options.threads : omp_get_max_threads(),
                .prepacked = options.prepacked,
                .core_cache = 512 * kKibibyte,
                .shared_cache = 16 * kKibibyte * kKibibyte};
#ifdef _SC_LEVEL2_CACHE_SIZE
  static const Index reported = sysconf(_SC_LEVEL2_CACHE_SIZE);  // slow in a virtual machine
  if (reported > 0) target.core_cache = std::clamp(reported, 256 * kKibibyte, 2048 * kKibibyte);
#endif
  return target;
}

}  // namespace convfuse::cpu

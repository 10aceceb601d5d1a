#include "cpu/machine/target.h"

#include "cpu/machine/caches.h"
#include "cpu/machine/parallel.h"

namespace convfuse::cpu {

Target describe(const Options& options) {
  const Index threads = options.threads > 0 ? options.threads : omp_get_max_threads();
  const Caches& caches = machine_caches();
  return {.kernels = &kernels_for(options.instruction_set),
          .threads = threads,
          .prepacked = options.prepacked,
          .core_cache = caches.core_bytes(),
          .shared_cache = caches.shared_bytes(threads)};
}

}  // namespace convfuse::cpu

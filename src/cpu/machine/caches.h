// The sizes of the machine's caches, and how much of them a run may count on.
#pragma once

#include <string>

#include "core/arithmetic.h"

namespace convfuse::cpu {

// As the system reports them, in bytes. 0 is unknown.
struct Caches {
  Index l2 = 0;  // one core's part, if a cluster shares it
  Index l3 = 0;
  Index l3_processors = 1;  // that share it

  [[nodiscard]] Index core_bytes() const;
  [[nodiscard]] Index shared_bytes(Index threads) const;
};

// Reads one processor's `cache` folder in Linux's sysfs. What is missing or malformed stays unknown.
Caches read_caches(const std::string& folder);

// Those of this machine's first processor, read once.
const Caches& machine_caches();

}  // namespace convfuse::cpu

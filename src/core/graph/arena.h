// Places the values that a schedule stores in one buffer, reusing the room of those that have been read for good.
#pragma once

#include <vector>

#include "core/arithmetic.h"

namespace convfuse::graph {

// Bytes that are in use from the start of one step of a schedule to the end of another.
struct Lease {
  Index bytes = 0;
  int first = 0;
  int last = 0;
};

struct Arena {
  std::vector<Index> offsets;  // of each lease, in multiples of kWorkspaceAlignment
  Index bytes = 0;
};

Arena place(const std::vector<Lease>& leases);

}  // namespace convfuse::graph

// What an instruction cost, summed over its executions. docs/simulator.md defines each figure.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpusim {

enum Counter : unsigned {
  kInstructions,
  kSharedWavefronts,
  kBankConflicts,
  kLoadSectors,
  kLoadBytes,
  kDistinctLoadSectors,
  kStoreSectors,
  kStoreBytes,
  kDistinctStoreSectors,
  kLocalAccesses,
  kTensorInstructions,
  kTensorFlops,
  kCounters
};

inline constexpr std::array<std::string_view, kCounters> kCounterNames = {
    "instructions",          "shared_wavefronts", "bank_conflicts", "load_sectors",           "load_bytes",
    "distinct_load_sectors", "store_sectors",     "store_bytes",    "distinct_store_sectors", "local_accesses",
    "tensor_instructions",   "tensor_flops"};

using Counts = std::array<std::uint64_t, kCounters>;

}  // namespace gpusim

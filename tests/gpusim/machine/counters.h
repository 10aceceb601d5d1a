// What an instruction cost, summed over its executions. docs/simulator.md defines each figure.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace gpusim {

enum Counter : unsigned {
  kInstructions,
  kSharedWavefronts,
  kBankConflicts,
  kLoadSectors,
  kLoadBytes,
  kDistinctLoadSectors,
  kL2LoadSectors,
  kL1Lines,
  kStoreSectors,
  kStoreBytes,
  kDistinctStoreSectors,
  kLocalAccesses,
  kTensorInstructions,
  kTensorFlops,
  kCounters
};

inline constexpr std::array<std::string_view, kCounters> kCounterNames = {
    "instructions",        "shared_wavefronts",     "bank_conflicts",         "load_sectors",
    "load_bytes",          "distinct_load_sectors", "l2_load_sectors",        "l1_lines",
    "store_sectors",       "store_bytes",           "distinct_store_sectors", "local_accesses",
    "tensor_instructions", "tensor_flops"};

using Counts = std::array<std::uint64_t, kCounters>;

/// The counters of every instruction of a kernel, and how often each warp of a block executed it.
struct Profile {
  Profile(std::size_t instructions, std::size_t warps)
      : counts(instructions), visits(warps, std::vector<std::uint64_t>(instructions)) {}

  void add(const Profile& other) {
    for (std::size_t pc = 0; pc < counts.size(); ++pc) {
      for (unsigned counter = 0; counter < kCounters; ++counter) counts[pc][counter] += other.counts[pc][counter];
      for (std::size_t warp = 0; warp < visits.size(); ++warp) visits[warp][pc] += other.visits[warp][pc];
    }
  }

  std::vector<Counts> counts;
  std::vector<std::vector<std::uint64_t>> visits;  ///< By warp and instruction
};

}  // namespace gpusim

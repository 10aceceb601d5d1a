// A thread block: its warps, what they share, and the seeded scheduler that interleaves them.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "machine/mbarrier.h"
#include "machine/memory.h"
#include "machine/shared_memory.h"
#include "machine/tensor_core.h"
#include "machine/warp.h"

namespace gpusim {

using Extents = std::array<unsigned, 3>;
constexpr std::uint64_t volume(const Extents& extents) { return std::uint64_t{extents[0]} * extents[1] * extents[2]; }

/// What all blocks of a launch have in common.
struct Launch {
  const Kernel& kernel;
  const GlobalMemory& memory;
  Extents grid;
  Extents threads;
  unsigned dynamic_shared_bytes;
  bool has_async_proxy;
  std::uint64_t seed;
  std::uint64_t instruction_limit;  ///< For one block; a kernel that passes it is taken to loop forever

  [[nodiscard]] unsigned warps() const { return round_up(volume(threads), kLanes) / kLanes; }
};

/// One of the 16 barriers of bar.sync.
struct NamedBarrier {
  static constexpr unsigned kWholeBlock = 0;

  unsigned expected_warps = kWholeBlock;
  Mask arrived_warps = 0;
  Mask waiting_warps = 0;
  std::uint64_t generation = 0;
  unsigned votes = 0, voters = 0;              ///< For bar.red
  unsigned final_votes = 0, final_voters = 0;  ///< Those of the generation that has just ended
  Clock clock;
};

/// The wgmma operations that some, but not all, of a warpgroup's four warps have issued.
struct Warpgroup {
  struct Operands {
    std::uint32_t position;
    std::uint64_t a, b;
    bool operator==(const Operands&) const = default;
  };
  struct Issue {
    Operands operands{};
    std::vector<RightFactor> b;
    Stamp read = 0;             ///< Under which B was read
    std::vector<Stamp> writes;  ///< That made B
  };
  std::deque<Issue> issues;
  unsigned retired = 0;
};

/// One object runs many blocks of a launch, one after another.
struct Block {
  explicit Block(const Launch& of);
  void run(std::uint64_t block);

  /// Wakes every sleeping path.
  void changed() {
    ++changes;
    idle_rounds_ = 0;
  }
  void lanes_exited(const Warp& warp);
  /// Ends the barrier's generation if everyone has come.
  void try_to_open(NamedBarrier& barrier);
  /// The live mbarrier at an address, whose initialisation the lane must have seen.
  Mbarrier& mbarrier(const Warp& warp, unsigned lane, std::uint32_t address);
  void initialize_mbarrier(const Warp& warp, unsigned lane, std::uint32_t address, unsigned count);
  /// Delivers a signal after a seeded delay.
  void signal_later(Mbarrier::Signal signal);

  const Launch& launch;
  std::uint64_t number = 0;
  Clock blank_clock;
  Profile profile;  ///< Summed over the blocks run
  SharedMemory shared;
  L1Cache l1;
  std::vector<Warp> warps;
  std::array<NamedBarrier, 16> barriers;
  std::vector<Warpgroup> warpgroups;
  unsigned free_registers = 0;  ///< Summed over warps, for each lane
  std::uint64_t changes = 0;

 private:
  struct Pending {
    std::uint64_t due;
    Mbarrier::Signal signal;
  };

  void start();
  void schedule();
  Warp* pick_warp();
  void deliver(std::size_t index);
  void check_exit() const;
  [[noreturn]] void refuse_deadlock() const;
  std::uint64_t random(std::uint64_t bound);

  std::vector<Row> rows_;
  std::deque<Mbarrier> mbarriers_;
  std::vector<Pending> pending_;
  std::vector<unsigned> priorities_;
  Mask live_warps_ = 0;
  std::uint64_t random_state_ = 0, time_ = 0, longest_delay_ = 0;
  bool by_priority_ = false;
  unsigned idle_rounds_ = 0;
};

}  // namespace gpusim

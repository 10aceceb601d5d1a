// A warp: its registers, and the paths that its lanes are on. An instruction runs for a whole path at once.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "machine/clock.h"
#include "machine/counters.h"
#include "machine/memory.h"
#include "machine/shared_memory.h"
#include "ptx/kernel.h"

namespace gpusim {

struct Block;

/// Finds registers that are touched while a wgmma has them, or that reach one without a wgmma.fence.
class WgmmaHazards {
 public:
  explicit WgmmaHazards(const Kernel& kernel) : uses_(kernel.has_wgmma ? kernel.rows : 0) {}

  void fence() { ++fences_; }
  void issue(std::span<const Register> accumulators, std::span<const Register> fragment);
  /// Checks an instruction that is not a wgmma.
  void touch(const Instruction& instruction);

  unsigned issued = 0;
  unsigned open_group = 1;  ///< The number of the group that the next commit ends
  unsigned complete_groups = 0;

 private:
  struct Use {
    unsigned accumulating_group = 0, reading_group = 0;
    unsigned read_after_fence = 0, written_after_fence = 0;
  };
  std::vector<Use> uses_;
  unsigned fences_ = 0;
};

struct Warp {
  Warp(Block& owner, unsigned number, Row* file, Mask threads);

  /// Runs about `budget` instructions, or fewer if no path can go on. Returns how many it ran.
  std::uint64_t run(std::uint64_t budget);
  [[nodiscard]] bool can_run() const;
  /// Where each path is waiting.
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] bool waits_for_own_lanes() const;

  // For handlers.
  [[nodiscard]] Mask truth(Register predicate) const;
  [[nodiscard]] std::uint64_t wide(Register row, unsigned lane) const {
    return rows[row][lane] | std::uint64_t{rows[row + 1][lane]} << 32;
  }
  /// The address that Decoder::add_address put at this position.
  [[nodiscard]] std::uint64_t address(const Instruction& instruction, unsigned position, unsigned lane) const {
    return wide(instruction.in[position], lane) + instruction.offset[position];
  }
  /// The same in shared memory, where a generic address has the same low half.
  [[nodiscard]] std::uint32_t shared_address(const Instruction& instruction, unsigned position, unsigned lane) const {
    return rows[instruction.in[position]][lane] + instruction.offset[position];
  }
  void assign(Register row, const Row& values, Mask lanes) {
    if (lanes == kAllLanes) {
      for (unsigned lane = 0; lane < kLanes; ++lane) rows[row][lane] = values[lane];
    } else {
      blend(row, values, lanes);
    }
  }
  [[nodiscard]] Accessor accessor(unsigned lane, Role role = kOrdinary) const {
    return {timeline, lane, timeline.now(lane, role)};
  }
  [[nodiscard]] GlobalRequest global_request(bool through_l1 = true) const;
  /// The counters of the instruction that is running.
  [[nodiscard]] Counts& counts() const { return counts_[pc_ - 1]; }
  [[nodiscard]] std::uint32_t position() const { return pc_ - 1; }

  void branch(Mask lanes, std::uint32_t target);
  void exit(Mask lanes);
  /// Pauses the path until something in the block has changed. It goes on after this instruction, or repeats it.
  void sleep() { stop_ = asleep_ = true; }
  void retry_later();
  /// Returns whether all live `members` are here. If not, the instruction is repeated when more have come.
  bool converge(Mask lanes, Mask members);
  /// The same for an instruction that takes data from all 32 lanes.
  bool converge_all(Mask lanes);

  Block& block;
  const unsigned index;
  Row* const rows;
  Mask live;
  Timeline timeline;
  LocalMemory local;
  WgmmaHazards wgmma;
  unsigned registers;                           ///< For each thread, as setmaxnreg leaves it
  std::uint64_t barrier_generation = 0;         ///< Of the named barrier, when the warp last arrived at one
  std::array<Stamp, kLanes> last_bulk_store{};  ///< Which the thread must wait for before the block ends

 private:
  static constexpr std::uint64_t kAwake = ~std::uint64_t{0};
  struct Path {
    std::uint32_t pc;
    Mask lanes;
    std::uint64_t asleep_at = kAwake;  // the block's count of changes when it fell asleep
    bool converging = false;
  };

  void blend(Register row, const Row& values, Mask lanes);
  bool resume_path();
  void suspend_path(const Path& path);
  std::uint64_t run_path();

  const Instruction* code_;
  Counts* counts_;
  std::uint64_t* visits_;
  std::vector<Path> paths_;  // all but the running one
  std::uint32_t pc_ = 0;     // the running path's next instruction
  Mask active_ = 0;
  bool stop_ = false, asleep_ = false, converging_ = false;
};

}  // namespace gpusim

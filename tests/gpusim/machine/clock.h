// Vector clocks: which accesses to shared memory are known to have happened before a warp's next instruction.
//
// Whatever touches shared memory on a timeline of its own is an agent: a thread, its cp.async copies, its bulk stores,
// a warpgroup's wgmma operations, and the bulk loads that signal one mbarrier. An access is stamped with its agent and
// that agent's epoch. Two accesses race unless the clock of the second has reached the stamp of the first, so a race
// is found whether or not the schedule lets it do harm.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "fault.h"
#include "ptx/kernel.h"

namespace gpusim {

template <class Function>
[[gnu::always_inline]] inline void for_lanes(Mask lanes, Function function) {
  for (; lanes != 0; lanes &= lanes - 1) function(static_cast<unsigned>(std::countr_zero(lanes)));
}

using Stamp = std::uint32_t;
inline constexpr unsigned kAgentBits = 12;
constexpr Stamp make_stamp(unsigned agent, unsigned epoch) { return epoch << kAgentBits | agent; }
constexpr unsigned agent_of(Stamp stamp) { return stamp & ((1U << kAgentBits) - 1); }

inline void advance(unsigned& epoch) {
  if (++epoch >> (32 - kAgentBits) != 0) fail(kUnsupported, "a block synchronises more than a million times");
}

/// A thread's three agents.
enum Role : unsigned { kOrdinary, kCopies, kBulkStores, kRoles };

// Agents are numbered in this order. The first two mark words that hold no data, and no clock ever reaches them.
inline constexpr Stamp kNeverWritten = make_stamp(0, 1);
inline constexpr Stamp kHoldsMbarrier = make_stamp(1, 1);
inline constexpr unsigned kFirstWarpgroupAgent = 2;
inline constexpr unsigned kFirstMbarrierAgent = kFirstWarpgroupAgent + 8;
inline constexpr unsigned kFirstThreadAgent = 160;
constexpr unsigned thread_agent(unsigned thread, Role role) { return kFirstThreadAgent + thread * kRoles + role; }

/// Whether a wgmma or a bulk copy made the access.
constexpr bool is_async_proxy(Stamp stamp) {
  return agent_of(stamp) < kFirstThreadAgent || (agent_of(stamp) - kFirstThreadAgent) % kRoles == kBulkStores;
}

struct Clock {
  std::vector<Stamp> seen;    ///< The latest stamp of each agent that has happened before
  std::vector<Stamp> fenced;  ///< The same, with a proxy fence since; empty in a kernel without an async proxy

  [[nodiscard]] bool has_seen(Stamp stamp) const { return seen[agent_of(stamp)] >= stamp; }
  void see(Stamp stamp) { raise(seen, stamp); }
  void join(const Clock& other) {
    raise(seen, other.seen);
    raise(fenced, other.fenced);
  }

  static void raise(std::vector<Stamp>& stamps, Stamp stamp) {
    stamps[agent_of(stamp)] = std::max(stamps[agent_of(stamp)], stamp);
  }
  static void raise(std::vector<Stamp>& stamps, const std::vector<Stamp>& others) {
    for (std::size_t i = 0, size = stamps.size(); i < size; ++i) stamps[i] = std::max(stamps[i], others[i]);
  }
};

/// A warp's place in the order. Its lanes share what they acquire, but each keeps its own accesses to itself until it
/// takes part in a synchronisation.
class Timeline {
 public:
  Timeline(unsigned first_thread, Clock blank) : clock(std::move(blank)), first_thread_(first_thread) {}

  [[nodiscard]] Stamp now(unsigned lane, Role role) const {
    return make_stamp(thread_agent(first_thread_ + lane, role), epoch_);
  }

  /// Whether the access with this stamp happened before the lane's next instruction.
  [[nodiscard]] bool follows(unsigned lane, Stamp stamp) const {
    if (clock.has_seen(stamp)) return true;
    const unsigned role = agent_of(stamp) - thread_agent(first_thread_ + lane, kOrdinary);
    return role == kOrdinary || (role < kRoles && groups_[role - 1][lane].complete >= stamp);
  }

  void release(Mask lanes, Clock& to) {
    to.join(clock);
    publish(lanes, to.seen);
  }
  void synchronize(Mask lanes) { publish(lanes, clock.seen); }
  void fence_proxies(Mask lanes) {
    Clock::raise(clock.fenced, clock.seen);
    publish(lanes, clock.fenced);
  }

  /// Ends the epoch, so that later accesses can be told from those made so far.
  void tick() { advance(epoch_); }

  static constexpr unsigned kMaxPendingGroups = 32;

  void commit_group(Mask lanes, Role role) {
    for_lanes(lanes, [&](unsigned lane) {
      Groups& groups = groups_[role - 1][lane];
      groups.ends[groups.count++ % kMaxPendingGroups] = now(lane, role);
    });
    tick();
  }

  void wait_for_groups(Mask lanes, Role role, unsigned pending) {
    for_lanes(lanes, [&](unsigned lane) {
      Groups& groups = groups_[role - 1][lane];
      if (groups.count <= pending) return;
      groups.complete = std::max(groups.complete, groups.ends[(groups.count - 1 - pending) % kMaxPendingGroups]);
    });
  }

  Clock clock;

 private:
  struct Groups {
    std::array<Stamp, kMaxPendingGroups> ends{};
    unsigned count = 0;
    Stamp complete = 0;
  };

  void publish(Mask lanes, std::vector<Stamp>& stamps) {
    for_lanes(lanes, [&](unsigned lane) {
      Clock::raise(stamps, now(lane, kOrdinary));
      for (const auto& groups : groups_) Clock::raise(stamps, groups[lane].complete);
    });
    tick();
  }

  unsigned first_thread_;
  unsigned epoch_ = 1;
  std::array<std::array<Groups, kLanes>, kRoles - 1> groups_{};
};

}  // namespace gpusim

#include "machine/block.h"

#include <algorithm>
#include <utility>

namespace gpusim {
namespace {

constexpr std::uint32_t kPoison = 0x7FDEAD00;  // what a register holds at first: a NaN, and a wild offset
// A failed test of an mbarrier puts a path to sleep, though it need not be in a loop. Before the block is declared
// dead, its paths are woken this many times.
constexpr unsigned kIdleRounds = 64;

Extents coordinates(std::uint64_t number, const Extents& extents) {
  return {static_cast<unsigned>(number % extents[0]), static_cast<unsigned>(number / extents[0] % extents[1]),
          static_cast<unsigned>(number / extents[0] / extents[1])};
}

}  // namespace

Block::Block(const Launch& of)
    : launch(of),
      profile(of.kernel.code.size(), of.warps()),
      shared(of.kernel.static_shared_bytes + of.dynamic_shared_bytes, of.kernel.has_narrow_accesses) {
  const Kernel& kernel = launch.kernel;
  const unsigned warp_count = launch.warps();
  blank_clock.seen.resize(thread_agent(warp_count * kLanes, kOrdinary));
  if (launch.has_async_proxy) blank_clock.fenced = blank_clock.seen;
  priorities_.resize(warp_count);
  Row poison;
  poison.fill(kPoison);
  rows_.assign(std::size_t{warp_count} * kernel.rows, poison);
  for (unsigned warp = 0; warp < warp_count; ++warp) {
    Row* rows = &rows_[std::size_t{warp} * kernel.rows];
    for (const auto& [row, bits] : kernel.constants) {
      rows[row].fill(bits);
      rows[row + 1].fill(bits >> 32);
    }
    rows[kWarp].fill(warp);
    rows[kDynamicBytes].fill(launch.dynamic_shared_bytes);
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      rows[kLane][lane] = lane;
      for (unsigned axis = 0; axis < 3; ++axis) {
        rows[kThread + axis][lane] = coordinates(warp * kLanes + lane, launch.threads)[axis];
        rows[kThreads + axis][lane] = launch.threads[axis];
        rows[kBlocks + axis][lane] = launch.grid[axis];
      }
    }
  }
}

// SplitMix64, so that a seed gives the same schedule with every standard library.
std::uint64_t Block::random(std::uint64_t bound) {
  std::uint64_t bits = random_state_ += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return (bits ^ bits >> 31) % bound;
}

void Block::start() {
  shared.reset();
  l1.clear();
  mbarriers_.clear();
  pending_.clear();
  warps.clear();
  warpgroups.assign((priorities_.size() + 3) / 4, {});
  barriers.fill({});
  free_registers = live_warps_ = time_ = 0;
  random_state_ = launch.seed << 32 ^ number;
  // Half of the blocks run their warps in a fixed order of priority, which drives them as far apart as they can get.
  by_priority_ = random(2) == 0;
  longest_delay_ = std::array<std::uint64_t, 3>{1, 1 << 12, 1 << 30}[random(3)];
  for (unsigned warp = 0; warp < priorities_.size(); ++warp) {
    Row* rows = &rows_[std::size_t{warp} * launch.kernel.rows];
    for (unsigned axis = 0; axis < 3; ++axis) rows[kBlock + axis].fill(coordinates(number, launch.grid)[axis]);
    const unsigned threads = std::min<std::uint64_t>(kLanes, volume(launch.threads) - warp * kLanes);
    warps.emplace_back(*this, warp, rows, kAllLanes >> (kLanes - threads));
    live_warps_ |= 1U << warp;
    priorities_[warp] = warp;
    std::swap(priorities_[warp], priorities_[random(warp + 1)]);
  }
}

void Block::run(std::uint64_t block) {
  number = block;
  start();
  try {
    schedule();
    check_exit();
  } catch (const Fault& fault) {
    throw Fault(text(fault.what(), "; block ", number, " of ", launch.kernel.name, ", seed ", launch.seed));
  }
}

Warp* Block::pick_warp() {
  // Now and then even a block with priorities picks at random, or a warp that spins would starve the rest.
  const std::size_t first = by_priority_ && random(64) != 0 ? 0 : random(warps.size());
  for (std::size_t i = 0; i < warps.size(); ++i) {
    Warp& warp = warps[priorities_[(first + i) % warps.size()]];
    if (warp.can_run()) return &warp;
  }
  return nullptr;
}

void Block::schedule() {
  while (live_warps_ != 0 || !pending_.empty()) {
    for (std::size_t i = pending_.size(); i-- > 0;) {
      if (pending_[i].due <= time_) deliver(i);
    }
    if (Warp* warp = pick_warp()) {
      time_ += warp->run(std::uint64_t{16} << random(10));
      if (time_ > launch.instruction_limit) {
        fail(kDeadlock, "the block has not ended after ", launch.instruction_limit, " instructions", warp->describe());
      }
    } else if (!pending_.empty()) {
      deliver(random(pending_.size()));
    } else if (live_warps_ != 0) {
      if (++idle_rounds_ > kIdleRounds) refuse_deadlock();
      ++changes;
    }
  }
}

void Block::signal_later(Mbarrier::Signal signal) {
  pending_.push_back({time_ + random(longest_delay_), std::move(signal)});
}

void Block::deliver(std::size_t index) {
  std::swap(pending_[index], pending_.back());
  const Mbarrier::Signal signal = std::move(pending_.back().signal);
  pending_.pop_back();
  if (!signal.barrier->valid) signal.barrier->refuse("was invalidated while a copy had yet to signal it");
  signal.barrier->receive(signal);
  if (signal.barrier->try_to_advance()) changed();
}

void Block::lanes_exited(const Warp& warp) {
  changed();
  if (warp.live != 0) return;
  live_warps_ &= ~(1U << warp.index);
  for (NamedBarrier& barrier : barriers) try_to_open(barrier);
}

void Block::try_to_open(NamedBarrier& barrier) {
  const bool full = barrier.expected_warps == NamedBarrier::kWholeBlock
                        ? (live_warps_ & ~barrier.arrived_warps) == 0
                        : std::cmp_equal(std::popcount(barrier.arrived_warps), barrier.expected_warps);
  if (barrier.arrived_warps == 0 || !full) return;
  for_lanes(barrier.waiting_warps, [&](unsigned warp) { warps[warp].timeline.clock.join(barrier.clock); });
  barrier.arrived_warps = barrier.waiting_warps = 0;
  barrier.final_votes = std::exchange(barrier.votes, 0);
  barrier.final_voters = std::exchange(barrier.voters, 0);
  ++barrier.generation;
  changed();
}

Mbarrier& Block::mbarrier(const Warp& warp, unsigned lane, std::uint32_t address) {
  shared.check_range(address, 8, 8);
  const auto found = std::ranges::find(mbarriers_, address, &Mbarrier::address);
  if (found == mbarriers_.end() || !found->valid) fail(kMbarrier, "no mbarrier has been initialised at ", address);
  if (!warp.timeline.follows(lane, found->initialization)) {
    found->refuse("is used with nothing to order that after its initialisation");
  }
  return *found;
}

void Block::initialize_mbarrier(const Warp& warp, unsigned lane, std::uint32_t address, unsigned count) {
  shared.check_range(address, 8, 8);
  if (count < 1 || count > Mbarrier::kMaxCount) fail(kMbarrier, "the count is ", count, ", but must be 1 to 2^20 - 1");
  shared.claim_for_mbarrier(warp.accessor(lane), address);
  auto found = std::ranges::find(mbarriers_, address, &Mbarrier::address);
  if (found == mbarriers_.end()) {
    found = mbarriers_.emplace(found);
    found->address = address;
    found->agent = kFirstMbarrierAgent + mbarriers_.size() - 1;
    if (found->agent >= kFirstThreadAgent) fail(kUnsupported, "a block has too many mbarriers");
  }
  found->valid = true;
  found->initialization = warp.timeline.now(lane, kOrdinary);
  found->expected = found->pending = count;
  found->bytes = found->phase = found->awaited_phases = found->loaded_phases = 0;
  found->gathering = found->released = blank_clock;
}

// The next block gets this one's shared memory, so no copy may still be using it.
void Block::check_exit() const {
  for (const Mbarrier& barrier : mbarriers_) barrier.check_idle();
  for (const Warp& warp : warps) {
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      if (warp.timeline.follows(lane, warp.last_bulk_store[lane])) continue;
      fail(kRace, "the block ends while ", describe_agent(warp.last_bulk_store[lane]), " may be reading its memory");
    }
  }
}

void Block::refuse_deadlock() const {
  std::string places;
  for (const Warp& warp : warps) {
    if (warp.waits_for_own_lanes())
      fail(kBarrier, "a warp's lanes wait for each other in different places", warp.describe());
    places += warp.describe();
  }
  for (const Mbarrier& barrier : mbarriers_) {
    if (barrier.valid && barrier.pending == 0) {
      fail(kMbarrier, barrier.describe(), " is stuck on a byte count that its loads did not match", places);
    }
    if (barrier.valid) places += "; " + barrier.describe();
  }
  fail(kDeadlock, "no warp can go on", places);
}

}  // namespace gpusim

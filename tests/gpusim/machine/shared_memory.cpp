#include "machine/shared_memory.h"

#include <algorithm>
#include <cstring>

namespace gpusim {
namespace {

// The most different addresses that fall in one bank, when each covers 2^shift bytes.
unsigned deepest_bank(const Row& addresses, Mask lanes, unsigned shift) {
  std::array<Row, kLanes> queues;
  std::array<std::uint8_t, kLanes> lengths{};
  for_lanes(lanes, [&](unsigned lane) {
    const std::uint32_t unit = addresses[lane] >> shift, bank = unit % (kLanes * 4 >> shift);
    const auto end = queues[bank].begin() + lengths[bank];
    if (std::find(queues[bank].begin(), end, unit) == end) queues[bank][lengths[bank]++] = unit;
  });
  return std::ranges::max(lengths);
}

[[noreturn]] void refuse_mbarrier_access(std::uint32_t address) {
  fail(kMbarrier, "the shared address ", address, " holds an mbarrier, which must be invalidated before another use");
}

}  // namespace

std::string describe_agent(Stamp stamp) {
  const unsigned agent = agent_of(stamp);
  if (agent < kFirstMbarrierAgent) return text("a wgmma of warpgroup ", agent - kFirstWarpgroupAgent);
  if (agent < kFirstThreadAgent) return "a bulk load";
  constexpr std::array kRoleNames = {"thread ", "a cp.async of thread ", "a bulk store of thread "};
  return text(kRoleNames[(agent - kFirstThreadAgent) % kRoles], (agent - kFirstThreadAgent) / kRoles);
}

SharedMemory::SharedMemory(unsigned bytes, bool narrow_cells)
    : narrow_(narrow_cells),
      end_(kSharedStart + bytes),
      data_(round_up(end_, 4)),
      writes_(data_.size() / cell_bytes()),
      reads_(kReaderGroups) {}

void SharedMemory::reset() {
  std::ranges::fill(writes_, kNeverWritten);
  for (std::vector<Stamp>& reads : reads_) reads.clear();
  active_reads_.clear();
}

Stamp* SharedMemory::reads_of(unsigned group) {
  if (reads_[group].empty()) {
    reads_[group].resize(writes_.size());
    active_reads_.push_back(reads_[group].data());
  }
  return reads_[group].data();
}

void SharedMemory::refuse_range(std::uint32_t address, unsigned bytes, unsigned alignment) const {
  if (address % alignment != 0) {
    fail(kMisaligned, "the shared address ", address, " must be a multiple of ", alignment);
  }
  fail(kOutOfBounds, bytes, " bytes at offset ", static_cast<std::int32_t>(address - kSharedStart), " of ",
       end_ - kSharedStart, " shared bytes");
}

void SharedMemory::check_pair(const Accessor& who, std::uint32_t address, Stamp earlier, const char* did,
                              const char* does, bool harmless) {
  const bool races = !harmless && !who.timeline.follows(who.lane, earlier);
  if (!races && (!who.async_proxy || is_fenced(who, earlier))) return;
  fail(races ? kRace : kProxyFence, describe_agent(who.stamp), does, "the shared address ", address, ", which ",
       describe_agent(earlier), did, races ? "with nothing to order the two" : "with no fence.proxy.async in between");
}

void SharedMemory::check_read(const Accessor& who, unsigned first, unsigned cells) const {
  for (unsigned cell = first; cell < first + cells; ++cell) {
    const std::uint32_t address = cell * cell_bytes();
    if (writes_[cell] == kHoldsMbarrier) refuse_mbarrier_access(address);
    if (writes_[cell] == kNeverWritten) {
      fail(kUnwritten, describe_agent(who.stamp), " reads the shared address ", address, ", which nothing has written");
    }
    check_pair(who, address, writes_[cell], " wrote, ", " reads ");
  }
}

void SharedMemory::check_overwrite(const Accessor& who, unsigned first, unsigned cells, bool harmless) const {
  for (unsigned cell = first; cell < first + cells; ++cell) {
    if (writes_[cell] == kHoldsMbarrier) refuse_mbarrier_access(cell * cell_bytes());
    if (writes_[cell] == kNeverWritten) continue;
    check_pair(who, cell * cell_bytes(), writes_[cell], " wrote, ", " writes ", harmless);
  }
}

void SharedMemory::check_readers(const Accessor& who, const Stamp* reads, unsigned first, unsigned cells) const {
  for (unsigned cell = first; cell < first + cells; ++cell) {
    check_pair(who, cell * cell_bytes(), reads[cell], " read, ", " writes ");
  }
}

void SharedMemory::mark_mbarrier(std::uint32_t address, Stamp stamp) {
  std::fill_n(&writes_[address / cell_bytes()], 8 / cell_bytes(), stamp);
}

void SharedMemory::claim_for_mbarrier(const Accessor& who, std::uint32_t address) {
  const std::uint64_t opaque = ~std::uint64_t{0};
  write(who, address, &opaque, sizeof opaque);
  mark_mbarrier(address, kHoldsMbarrier);
}

void SharedMemory::release_mbarrier(std::uint32_t address) { mark_mbarrier(address, kNeverWritten); }

// The hardware serves 32 lanes of 4 bytes, 16 of 8 or 8 of 16 at once. Lanes that name the same word share it.
void count_wavefronts(const Row& addresses, Mask lanes, unsigned bytes, Counts& counts) {
  const unsigned shift = std::countr_zero(std::max(bytes, 4U));
  const unsigned together = kLanes * 4 >> shift;
  for (unsigned first = 0; first < kLanes; first += together) {
    const Mask group = lanes & kAllLanes >> (kLanes - together) << first;
    if (group == 0) continue;
    // Each lane leaves its address at its bank. If all find theirs still there, none conflict.
    Row owners;
    std::uint32_t clashes = 0;
    const auto bank = [&](unsigned lane) { return addresses[lane] >> shift & (together - 1); };
    for_lanes(group, [&](unsigned lane) { owners[bank(lane)] = addresses[lane]; });
    for_lanes(group, [&](unsigned lane) { clashes |= owners[bank(lane)] ^ addresses[lane]; });
    const unsigned passes = clashes >> shift == 0 ? 1 : deepest_bank(addresses, group, shift);
    counts[kSharedWavefronts] += passes;
    counts[kBankConflicts] += passes - 1;
  }
}

}  // namespace gpusim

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

[[noreturn]] void refuse_pair(std::string_view kind, unsigned word, Stamp first, const char* did, Stamp second,
                              const char* does) {
  fail(kind, describe_agent(second), does, "the shared address ", word * 4, ", which ", describe_agent(first), did,
       kind == kRace ? "with nothing to order the two" : "with no fence.proxy.async in between");
}

[[noreturn]] void refuse_mbarrier_access(unsigned word) {
  fail(kMbarrier, "the shared address ", word * 4, " holds an mbarrier, which must be invalidated before another use");
}

}  // namespace

std::string describe_agent(Stamp stamp) {
  const unsigned agent = agent_of(stamp);
  if (agent < kFirstMbarrierAgent) return text("a wgmma of warpgroup ", agent - kFirstWarpgroupAgent);
  if (agent < kFirstThreadAgent) return "a bulk load";
  constexpr std::array kRoleNames = {"thread ", "a cp.async of thread ", "a bulk store of thread "};
  return text(kRoleNames[(agent - kFirstThreadAgent) % kRoles], (agent - kFirstThreadAgent) / kRoles);
}

SharedMemory::SharedMemory(unsigned bytes)
    : end_(kSharedStart + bytes), data_(round_up(end_, 4)), writes_(data_.size() / 4), reads_(kReaderGroups) {}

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

void SharedMemory::check_read(const Accessor& who, unsigned word) const {
  const Stamp write = writes_[word];
  if (write == kHoldsMbarrier) refuse_mbarrier_access(word);
  if (write == kNeverWritten) {
    fail(kUnwritten, describe_agent(who.stamp), " reads the shared address ", word * 4, ", which nothing has written");
  }
  if (!who.timeline.follows(who.lane, write)) refuse_pair(kRace, word, write, " wrote, ", who.stamp, " reads ");
  if (who.async_proxy && !is_fenced(who, write))
    refuse_pair(kProxyFence, word, write, " wrote, ", who.stamp, " reads ");
}

void SharedMemory::check_overwrite(const Accessor& who, unsigned word, bool harmless) const {
  const Stamp write = writes_[word];
  if (write == kHoldsMbarrier) refuse_mbarrier_access(word);
  if (!harmless && !who.timeline.follows(who.lane, write)) {
    refuse_pair(kRace, word, write, " wrote, ", who.stamp, " writes ");
  }
  if (who.async_proxy && !is_fenced(who, write)) {
    refuse_pair(kProxyFence, word, write, " wrote, ", who.stamp, " writes ");
  }
}

void SharedMemory::check_readers(const Accessor& who, unsigned word) const {
  for (const Stamp* reads : active_reads_) {
    if (!who.timeline.follows(who.lane, reads[word]))
      refuse_pair(kRace, word, reads[word], " read, ", who.stamp, " writes ");
    if (who.async_proxy && !is_fenced(who, reads[word]))
      refuse_pair(kProxyFence, word, reads[word], " read, ", who.stamp, " writes ");
  }
}

void SharedMemory::claim_for_mbarrier(const Accessor& who, std::uint32_t address) {
  const std::uint64_t opaque = ~std::uint64_t{0};
  write(who, address, &opaque, sizeof opaque);
  writes_[address / 4] = writes_[address / 4 + 1] = kHoldsMbarrier;
}

void SharedMemory::release_mbarrier(std::uint32_t address) {
  writes_[address / 4] = writes_[address / 4 + 1] = kNeverWritten;
}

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

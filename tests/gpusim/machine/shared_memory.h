// A block's shared memory, with the stamp of each word's last write and of its last read by each group of readers.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "machine/clock.h"
#include "machine/counters.h"

namespace gpusim {

/// Who makes an access.
struct Accessor {
  const Timeline& timeline;
  unsigned lane;
  Stamp stamp;
  bool async_proxy = false;
};

class SharedMemory {
 public:
  // Readers that keep one stamp per word between them: a warp's threads, its bulk stores, a warpgroup's wgmma.
  static constexpr unsigned kWarpReaders = 0, kBulkReaders = 32, kWgmmaReaders = 64, kReaderGroups = 72;

  explicit SharedMemory(unsigned bytes);
  /// Forgets all that an earlier block did.
  void reset();

  void check_range(std::uint32_t address, unsigned bytes, unsigned alignment) const {
    if (address < kSharedStart || std::uint64_t{address} + bytes > end_ || (address & (alignment - 1)) != 0) {
      refuse_range(address, bytes, alignment);
    }
  }

  /// The same for a whole warp, whose lanes each access `bytes`.
  void check_ranges(const Row& addresses, Mask lanes, unsigned bytes) const {
    std::uint32_t wrong = 0;
    for (const std::uint32_t address : addresses) {
      wrong |= (address & (bytes - 1)) | (address < kSharedStart) | (address > end_ - bytes);
    }
    if (wrong != 0) for_lanes(lanes, [&](unsigned lane) { check_range(addresses[lane], bytes, bytes); });
  }

  /// The stamps that `read` updates for one group of readers.
  Stamp* reads_of(unsigned group);

  /// Checks and records a read of bytes whose range has been checked.
  [[gnu::always_inline]] const std::uint8_t* read(const Accessor& who, Stamp* reads, std::uint32_t address,
                                                  unsigned bytes) {
    for (unsigned i = 0, word = address / 4; i < (bytes + 3) / 4; ++i, ++word) {
      if (!is_settled(who, writes_[word])) [[unlikely]]
        check_read(who, word);
      reads[word] = who.async_proxy ? std::max(reads[word], who.stamp) : who.stamp;
    }
    return &data_[address];
  }

  /// The same for the 16 bytes that a wgmma reads at a time, with the check of their range. Most were written
  /// under the same stamp as the ones before, which the caller keeps in `known_good`, starting from 0.
  const std::uint8_t* read_quad(const Accessor& who, Stamp* reads, std::uint32_t address, Stamp& known_good) {
    check_range(address, 16, 16);
    using Quad = Stamp __attribute__((vector_size(16)));
    Quad writes, latest;
    std::memcpy(&writes, &writes_[address / 4], sizeof writes);
    std::memcpy(&latest, &reads[address / 4], sizeof latest);
    const auto differences = std::bit_cast<std::array<std::uint64_t, 2>>(writes ^ known_good);
    if ((differences[0] | differences[1]) != 0) {
      known_good = writes[0];
      return read(who, reads, address, 16);
    }
    latest = latest > who.stamp ? latest : who.stamp;
    std::memcpy(&reads[address / 4], &latest, sizeof latest);
    return &data_[address];
  }

  /// Checks, records and makes a write of bytes whose range has been checked.
  [[gnu::always_inline]] void write(const Accessor& who, std::uint32_t address, const void* source, unsigned bytes) {
    const unsigned first = address / 4, words = (bytes + 3) / 4;
    bool unseen_readers = false;
    for (const Stamp* reads : active_reads_) {
      for (unsigned i = 0; i < words; ++i) unseen_readers |= !is_settled(who, reads[first + i]);
    }
    for (unsigned i = 0, word = first; i < words; ++i, ++word) {
      if (unseen_readers) check_readers(who, word);
      if (writes_[word] != kNeverWritten && !is_settled(who, writes_[word])) {
        // Threads may store the same value to one word, or each a part of it.
        check_overwrite(who, word, bytes < 4 || (!who.async_proxy && std::memcmp(&data_[address], source, bytes) == 0));
      }
      writes_[word] = who.stamp;
    }
    std::memcpy(&data_[address], source, bytes);
  }

  /// Makes eight bytes an mbarrier, which no load or store may touch, or makes them unwritten memory again.
  void claim_for_mbarrier(const Accessor& who, std::uint32_t address);
  void release_mbarrier(std::uint32_t address);

 private:
  static bool is_fenced(const Accessor& who, Stamp access) {
    return is_async_proxy(access) || who.timeline.clock.fenced[agent_of(access)] >= access;
  }
  /// Whether the whole warp's accesses are ordered after the one with this stamp.
  static bool is_settled(const Accessor& who, Stamp access) {
    return who.timeline.clock.has_seen(access) && (!who.async_proxy || is_fenced(who, access));
  }
  [[noreturn]] void refuse_range(std::uint32_t address, unsigned bytes, unsigned alignment) const;
  void check_read(const Accessor& who, unsigned word) const;
  void check_overwrite(const Accessor& who, unsigned word, bool harmless) const;
  void check_readers(const Accessor& who, unsigned word) const;

  std::uint32_t end_;
  std::vector<std::uint8_t> data_;
  std::vector<Stamp> writes_;
  std::vector<std::vector<Stamp>> reads_;  // by group of readers; empty until the group first reads
  std::vector<Stamp*> active_reads_;
};

/// Counts the passes through the 32 banks that a warp's access of `bytes` for each lane takes.
void count_wavefronts(const Row& addresses, Mask lanes, unsigned bytes, Counts& counts);

std::string describe_agent(Stamp stamp);

}  // namespace gpusim

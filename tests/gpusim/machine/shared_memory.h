// A block's shared memory, with the stamp of each cell's last write and of its last read by each group of readers.
//
// A cell is a word, or half of one in a kernel that loads or stores less than a word.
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
  // Readers that keep one stamp per cell between them: a warp's threads, its bulk stores, a warpgroup's wgmma.
  static constexpr unsigned kWarpReaders = 0, kBulkReaders = 32, kWgmmaReaders = 64, kReaderGroups = 72;

  SharedMemory(unsigned bytes, bool narrow_cells);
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
    narrow_ ? read_cells<2>(who, reads, address, bytes) : read_cells<4>(who, reads, address, bytes);
    return &data_[address];
  }

  /// Checks, records and makes a write of bytes whose range has been checked.
  [[gnu::always_inline]] void write(const Accessor& who, std::uint32_t address, const void* source, unsigned bytes) {
    narrow_ ? write_cells<2>(who, address, source, bytes) : write_cells<4>(who, address, source, bytes);
    std::memcpy(&data_[address], source, bytes);
  }

  /// Appends the stamps of the last writes to these bytes, leaving out repeats.
  [[gnu::always_inline]] void note_writes(std::uint32_t address, unsigned bytes, std::vector<Stamp>& stamps) const {
    const Stamp* writes = &writes_[narrow_ ? address / 2 : address / 4];
    const unsigned cells =
        narrow_ ? (are_alike(writes, bytes / 2) ? 1 : bytes / 2) : (are_alike(writes, bytes / 4) ? 1 : bytes / 4);
    for (unsigned i = 0; i < cells; ++i) {
      if (stamps.empty() || stamps.back() != writes[i]) stamps.push_back(writes[i]);
    }
  }

  /// Whether the whole warp's accesses are ordered after those with these stamps, of which there is at least one.
  [[gnu::always_inline]] static bool are_settled(const Accessor& who, const Stamp* stamps, std::size_t count) {
    if (are_alike(stamps, count)) return is_settled(who, stamps[0]);
    bool settled = true;
    for (std::size_t i = 0; i < count; ++i) settled &= is_settled(who, stamps[i]);
    return settled;
  }

  /// Makes eight bytes an mbarrier, which no load or store may touch, or makes them unwritten memory again.
  void claim_for_mbarrier(const Accessor& who, std::uint32_t address);
  void release_mbarrier(std::uint32_t address);

 private:
  static bool is_fenced(const Accessor& who, Stamp access) {
    return is_async_proxy(access) || who.timeline.clock.fenced[agent_of(access)] >= access;
  }
  static bool is_settled(const Accessor& who, Stamp access) {
    return who.timeline.clock.has_seen(access) && (!who.async_proxy || is_fenced(who, access));
  }
  [[gnu::always_inline]] static bool are_alike(const Stamp* stamps, std::size_t count) {
    if (count > 8) return std::memcmp(stamps, stamps + 1, (count - 1) * sizeof(Stamp)) == 0;
    Stamp differences = 0;
#pragma GCC unroll 8
    for (std::size_t i = 1; i < count; ++i) differences |= stamps[i] ^ stamps[0];
    return differences == 0;
  }

  template <unsigned kCellBytes>
  [[gnu::always_inline]] void read_cells(const Accessor& who, Stamp* reads, std::uint32_t address, unsigned bytes) {
    const std::size_t first = address / kCellBytes, cells = (bytes + kCellBytes - 1) / kCellBytes;
    if (!are_settled(who, &writes_[first], cells)) [[unlikely]]
      check_read(who, first, cells);
    const Stamp stamp = who.stamp;
    const bool keeps_latest = who.async_proxy;
    for (std::size_t i = 0; i < cells; ++i) reads[first + i] = keeps_latest ? std::max(reads[first + i], stamp) : stamp;
  }

  template <unsigned kCellBytes>
  [[gnu::always_inline]] void write_cells(const Accessor& who, std::uint32_t address, const void* source,
                                          unsigned bytes) {
    const std::size_t first = address / kCellBytes, cells = (bytes + kCellBytes - 1) / kCellBytes;
    for (const Stamp* reads : active_reads_) {
      if (!are_settled(who, &reads[first], cells)) [[unlikely]]
        check_readers(who, reads, first, cells);
    }
    Stamp* writes = &writes_[first];
    if (!(writes[0] == kNeverWritten && are_alike(writes, cells)) && !are_settled(who, writes, cells)) {
      // Threads may store the same value to one cell, or each a part of it.
      const bool same = !who.async_proxy && std::memcmp(&data_[address], source, bytes) == 0;
      check_overwrite(who, first, cells, same || bytes < kCellBytes);
    }
    std::fill_n(writes, cells, Stamp{who.stamp});
  }

  [[nodiscard]] unsigned cell_bytes() const { return narrow_ ? 2 : 4; }
  void mark_mbarrier(std::uint32_t address, Stamp stamp);
  [[noreturn]] void refuse_range(std::uint32_t address, unsigned bytes, unsigned alignment) const;
  // These take the cells from `first` on one by one, for the lane alone.
  void check_read(const Accessor& who, unsigned first, unsigned cells) const;
  void check_overwrite(const Accessor& who, unsigned first, unsigned cells, bool harmless) const;
  void check_readers(const Accessor& who, const Stamp* reads, unsigned first, unsigned cells) const;
  static void check_pair(const Accessor& who, std::uint32_t address, Stamp earlier, const char* did, const char* does,
                         bool harmless = false);

  bool narrow_;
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

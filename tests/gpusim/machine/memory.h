// Global memory: host memory that a test has lent to the simulator. Any other address is out of bounds.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "machine/counters.h"
#include "ptx/kernel.h"

namespace gpusim {

enum class Access : std::uint8_t { kLoad, kStore };

struct Allocation {
  std::string name;
  std::uint64_t start = 0;
  std::uint64_t bytes = 0;
  /// The owner's flag for each cell that has been written. Null for memory that kernels may only read.
  std::uint8_t* written = nullptr;
  unsigned cell_shift = 2;  ///< A cell has 2^cell_shift bytes
  /// For each 32-byte sector, a bit for each kind of Access in this launch. Null for parameters and constants.
  std::shared_ptr<std::uint8_t> touched = nullptr;
  /// For each kind of Access, how many sectors have that bit.
  std::shared_ptr<std::array<std::atomic<std::uint64_t>, 2>> sectors = nullptr;
  /// For each cell, the tag of the block that wrote it in this launch. Null if blocks may signal to each other.
  std::shared_ptr<std::uint32_t> writers = nullptr;

  [[nodiscard]] std::uint64_t cell(std::uint64_t address) const {
    return (address >> cell_shift) - (start >> cell_shift);
  }
  [[nodiscard]] bool holds(std::uint64_t address, std::uint64_t size) const {
    return address - start < bytes && size <= bytes - (address - start);
  }
};

class GlobalMemory {
 public:
  /// Starts a launch's record of who touches what.
  GlobalMemory(std::vector<Allocation> allocations, const Kernel* kernel, bool is_lenient = false);

  /// The allocation that holds all of these bytes.
  [[nodiscard]] const Allocation& find(std::uint64_t address, std::uint64_t bytes) const;
  [[nodiscard]] const std::vector<Allocation>& allocations() const { return allocations_; }

  const bool lenient;  ///< Whether what nothing has written may be read

 private:
  std::vector<Allocation> allocations_;
};

/// A block's share of L1, for the counters alone: it holds the sectors of the block's latest misses.
class L1Cache {
 public:
  static constexpr std::uint64_t kSectors = 2048;

  void clear() { misses_ += kSectors; }
  bool hits(std::uint64_t sector) {
    Entry& entry = entries_[sector * 0x9E3779B97F4A7C15 >> (64 - kIndexBits)];
    if (entry.sector == sector && misses_ - entry.miss < kSectors) return true;
    entry = {sector, ++misses_};
    return false;
  }

 private:
  static constexpr unsigned kIndexBits = 15;  // so many that few live entries meet
  struct Entry {
    std::uint64_t sector = 0, miss = 0;
  };
  std::vector<Entry> entries_ = std::vector<Entry>(1 << kIndexBits);
  std::uint64_t misses_ = 0;
};

/// One warp's request to global memory, or one bulk copy's. It checks each access and counts the sectors.
class GlobalRequest {
 public:
  /// Without a `cache`, loads go past L1.
  GlobalRequest(const GlobalMemory& memory, std::uint64_t block, Counts& counts, L1Cache* cache = nullptr)
      : memory_(memory), tag_(block + 1), counts_(counts), cache_(cache) {}

  /// Checks one lane's load, and returns its memory.
  const std::uint8_t* load(std::uint64_t address, unsigned bytes, unsigned alignment);
  void store(std::uint64_t address, const void* source, unsigned bytes);
  /// The same for a run of bytes that shares no sector with the rest of the request.
  const std::uint8_t* load_run(std::uint64_t address, std::uint64_t bytes);
  void store_run(std::uint64_t address, const void* source, std::uint64_t bytes);

 private:
  const Allocation& find(std::uint64_t address, std::uint64_t bytes, unsigned alignment);
  void check_load(std::uint64_t address, std::uint64_t bytes, unsigned alignment);
  void write(std::uint64_t address, const void* source, std::uint64_t bytes, unsigned alignment);
  void count_lane(Access access, std::uint64_t address);
  void count_run(Access access, std::uint64_t address, std::uint64_t bytes);
  void count_sector(Access access, std::uint64_t sector);

  const GlobalMemory& memory_;
  std::uint32_t tag_;
  Counts& counts_;
  L1Cache* cache_;
  const Allocation* allocation_ = nullptr;
  std::array<std::uint64_t, kLanes> sectors_;
  unsigned sector_count_ = 0;
  std::uint64_t highest_sector_ = 0;
};

/// The local memory of a warp's threads.
class LocalMemory {
 public:
  explicit LocalMemory(unsigned bytes) : bytes_(bytes), data_(bytes * kLanes), written_(bytes * kLanes) {}
  std::uint8_t* access(Access access, unsigned lane, std::uint64_t address, unsigned bytes);

 private:
  unsigned bytes_;
  std::vector<std::uint8_t> data_;
  std::vector<std::uint8_t> written_;
};

}  // namespace gpusim

// Global memory: host memory that a test has lent to the simulator. Any other address is out of bounds.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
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
  /// The owner's flag for each 4-byte word that has been written. Null for memory that kernels may only read.
  std::uint8_t* written = nullptr;
  /// For each 32-byte sector, a bit for each kind of Access in this launch. Null for parameters and constants.
  std::shared_ptr<std::uint8_t[]> touched = nullptr;

  [[nodiscard]] bool holds(std::uint64_t address, std::uint64_t size) const {
    return address - start < bytes && size <= bytes - (address - start);
  }
};

class GlobalMemory {
 public:
  /// Starts a launch's record of the sectors touched.
  GlobalMemory(std::vector<Allocation> allocations, const Kernel* kernel);

  /// The allocation that holds all of these bytes.
  [[nodiscard]] const Allocation& find(std::uint64_t address, std::uint64_t bytes) const;

 private:
  std::vector<Allocation> allocations_;
};

/// One warp's request to global memory, or one bulk copy's. It checks each access and counts the sectors.
class GlobalRequest {
 public:
  GlobalRequest(const GlobalMemory& memory, Access access, Counts& counts)
      : memory_(memory), access_(access), counts_(counts) {}

  /// Checks one lane's access, and returns its memory.
  std::uint8_t* lane(std::uint64_t address, unsigned bytes, unsigned alignment);
  /// The same for a run of bytes that shares no sector with the rest of the request.
  std::uint8_t* run(std::uint64_t address, std::uint64_t bytes);

 private:
  void check(std::uint64_t address, std::uint64_t bytes);
  void count_sector(std::uint64_t sector);

  const GlobalMemory& memory_;
  Access access_;
  Counts& counts_;
  const Allocation* allocation_ = nullptr;
  std::array<std::uint64_t, kLanes> sectors_{};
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

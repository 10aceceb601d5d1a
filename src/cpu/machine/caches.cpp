#include "cpu/machine/caches.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <string_view>

namespace convfuse::cpu {
namespace {

constexpr Index kKibibyte = 1024;
constexpr Index kMebibyte = 1024 * kKibibyte;
constexpr Index kUsualCoreBytes = 512 * kKibibyte;
constexpr Index kUsualSharedBytes = 16 * kMebibyte;
constexpr int kMostCaches = 8;

std::string first_word(const std::string& path) {
  std::string word;
  std::ifstream(path) >> word;
  return word;
}

// The file holds a size such as "512K".
Index read_size(const std::string& path) {
  int count = 0;
  char unit = 0;
  std::ifstream(path) >> count >> unit;
  if (count <= 0) return 0;
  return unit == 'K' ? count * kKibibyte : unit == 'M' ? count * kMebibyte : 0;
}

// The file holds a mask such as "00ff,000000ff".
Index count_processors(const std::string& path) {
  Index count = 0;
  for (const char digit : first_word(path)) {
    const std::size_t value = std::string_view("0123456789abcdef").find(digit);
    if (value != std::string_view::npos) count += std::popcount(value);
  }
  return std::max<Index>(count, 1);
}

}  // namespace

Index Caches::core_bytes() const { return l2 > 0 ? std::clamp(l2, 256 * kKibibyte, 2 * kMebibyte) : kUsualCoreBytes; }

// Half of L3 is left to everything else. A container or a virtual machine sees all of a cache that it shares with its
// neighbours, so only a run with many threads counts on more than the usual. Many Arm systems report no L3, but have
// one.
Index Caches::shared_bytes(Index threads) const {
  if (l3 == 0) return kUsualSharedBytes;
  const Index fair = std::max(kUsualSharedBytes, std::min(threads, l3_processors) * kMebibyte);
  return std::clamp(l3 / 2, 2 * kMebibyte, fair);
}

Caches read_caches(const std::string& folder) {
  Caches caches;
  Index threads_per_core = 1;  // those that share an L1, which is listed first
  for (int index = 0; index < kMostCaches; ++index) {
    const std::string cache = folder + "/index" + std::to_string(index) + "/";
    const std::string level = first_word(cache + "level");
    if (level.empty()) break;
    if (first_word(cache + "type") == "Instruction") continue;
    const Index processors = count_processors(cache + "shared_cpu_map");
    if (level == "1") {
      threads_per_core = processors;
    } else if (level == "2") {
      caches.l2 = read_size(cache + "size") / std::max<Index>(processors / threads_per_core, 1);
    } else if (level == "3") {
      caches.l3 = read_size(cache + "size");
      caches.l3_processors = processors;
    }
  }
  return caches;
}

const Caches& machine_caches() {
  static const Caches caches = [] {
    Caches found = read_caches("/sys/devices/system/cpu/cpu0/cache");
#ifdef _SC_LEVEL2_CACHE_SIZE
    // Not for L3: on AMD, sysconf may add up the caches of all chiplets.
    if (found.l2 == 0) found.l2 = std::max<Index>(sysconf(_SC_LEVEL2_CACHE_SIZE), 0);
#endif
    return found;
  }();
  return caches;
}

}  // namespace convfuse::cpu

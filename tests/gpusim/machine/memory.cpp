#include "machine/memory.h"

#include <algorithm>
#include <atomic>
#include <new>
#include <utility>

#include "fault.h"

namespace gpusim {
namespace {

constexpr std::uint64_t kSectorBytes = 32;

Allocation constant_space(const char* name, const std::vector<Row>& space) {
  return {.name = name, .start = reinterpret_cast<std::uint64_t>(space.data()), .bytes = space.size() * sizeof(Row)};
}

}  // namespace

GlobalMemory::GlobalMemory(std::vector<Allocation> allocations, const Kernel* kernel)
    : allocations_(std::move(allocations)) {
  for (Allocation& allocation : allocations_) {
    // calloc leaves pages unmapped until they are touched, so a few blocks of a huge problem cost little.
    allocation.touched.reset(static_cast<std::uint8_t*>(std::calloc(allocation.bytes / kSectorBytes + 2, 1)),
                             std::free);
    if (!allocation.touched) throw std::bad_alloc();
  }
  if (kernel == nullptr) return;
  allocations_.push_back(constant_space("the parameters", kernel->parameter_space));
  allocations_.push_back(constant_space("the module's variables", kernel->variable_space));
}

const Allocation& GlobalMemory::find(std::uint64_t address, std::uint64_t bytes) const {
  const Allocation* nearest = nullptr;
  const auto distance = [&](const Allocation& to) {
    return address < to.start ? to.start - address : address - std::min(address, to.start + to.bytes);
  };
  for (const Allocation& allocation : allocations_) {
    if (allocation.holds(address, bytes)) return allocation;
    if (nearest == nullptr || distance(allocation) < distance(*nearest)) nearest = &allocation;
  }
  if (nearest == nullptr || address == 0) fail(kOutOfBounds, bytes, " bytes at the global address ", address);
  fail(kOutOfBounds, bytes, " bytes at offset ", static_cast<std::int64_t>(address - nearest->start), " of ",
       nearest->name, ", which has ", nearest->bytes, " bytes");
}

inline void GlobalRequest::check(std::uint64_t address, std::uint64_t bytes) {
  if (allocation_ == nullptr || !allocation_->holds(address, bytes)) allocation_ = &memory_.find(address, bytes);
  const Allocation& at = *allocation_;
  if (at.touched) counts_[access_ == Access::kLoad ? kLoadBytes : kStoreBytes] += bytes;
  if (at.written == nullptr) {
    if (access_ == Access::kLoad) return;
    fail(kOutOfBounds, "a store to offset ", address - at.start, " of ", at.name, ", which is read-only");
  }
  for (std::uint64_t word = address / 4; word <= (address + bytes - 1) / 4; ++word) {
    const std::atomic_ref flag(at.written[word - at.start / 4]);
    if (access_ == Access::kStore) {
      flag.store(1, std::memory_order_relaxed);
    } else if (flag.load(std::memory_order_relaxed) == 0) {
      fail(kUnwritten, "a load from offset ", word * 4 - at.start, " of ", at.name, ", which nothing has written");
    }
  }
}

inline void GlobalRequest::count_sector(std::uint64_t sector) {
  if (!allocation_->touched) return;
  const bool load = access_ == Access::kLoad;
  const std::uint8_t bit = load ? 1 : 2;
  ++counts_[load ? kLoadSectors : kStoreSectors];
  const std::atomic_ref touched(allocation_->touched.get()[sector - allocation_->start / kSectorBytes]);
  if ((touched.load(std::memory_order_relaxed) & bit) == 0 && (touched.fetch_or(bit) & bit) == 0) {
    ++counts_[load ? kDistinctLoadSectors : kDistinctStoreSectors];
  }
}

std::uint8_t* GlobalRequest::lane(std::uint64_t address, unsigned bytes, unsigned alignment) {
  check(address, bytes);
  if ((address & (alignment - 1)) != 0) {
    fail(kMisaligned, alignment, " bytes at offset ", address - allocation_->start, " of ", allocation_->name);
  }
  const std::uint64_t sector = address / kSectorBytes;
  const auto end = sectors_.begin() + sector_count_;
  if (sector > highest_sector_ || (sector != highest_sector_ && std::find(sectors_.begin(), end, sector) == end)) {
    sectors_[sector_count_++] = sector;
    highest_sector_ = std::max(highest_sector_, sector);
    count_sector(sector);
  }
  return reinterpret_cast<std::uint8_t*>(address);
}

std::uint8_t* GlobalRequest::run(std::uint64_t address, std::uint64_t bytes) {
  check(address, bytes);
  for (auto sector = address / kSectorBytes; sector <= (address + bytes - 1) / kSectorBytes; ++sector) {
    count_sector(sector);
  }
  return reinterpret_cast<std::uint8_t*>(address);
}

std::uint8_t* LocalMemory::access(Access access, unsigned lane, std::uint64_t address, unsigned bytes) {
  if (address >= bytes_ || address + bytes > bytes_) {
    fail(kOutOfBounds, bytes, " bytes at offset ", static_cast<std::int64_t>(address), " of ", bytes_, " local bytes");
  }
  if (address % bytes != 0) fail(kMisaligned, bytes, " bytes at the local address ", address);
  std::uint8_t* written = &written_[lane * bytes_ + address];
  if (access == Access::kStore) std::fill_n(written, bytes, 1);
  // The compiler copies structures with their padding, so one written byte is enough.
  if (std::count(written, written + bytes, 1) == 0) fail(kUnwritten, "a load from the local address ", address);
  return &data_[lane * bytes_ + address];
}

}  // namespace gpusim

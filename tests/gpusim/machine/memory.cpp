#include "machine/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <new>
#include <utility>

#include "fault.h"

namespace gpusim {
namespace {

constexpr std::uint64_t kSectorBytes = 32;

Allocation constant_space(const char* name, const std::vector<Row>& space) {
  return {.name = name, .start = reinterpret_cast<std::uint64_t>(space.data()), .bytes = space.size() * sizeof(Row)};
}

// Pages take memory only when they are touched, so a few blocks of a huge problem cost little.
template <class T>
std::shared_ptr<T> lazy_zeros(std::size_t count) {
  const std::size_t bytes = count * sizeof(T);
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return {static_cast<T*>(pages), [bytes](T* start) { munmap(start, bytes); }};
}

template <class T>
T peek(T& shared) {
  return std::atomic_ref(shared).load(std::memory_order_relaxed);
}

template <class T>
void poke(T& shared, std::type_identity_t<T> value) {
  std::atomic_ref(shared).store(value, std::memory_order_relaxed);
}

}  // namespace

GlobalMemory::GlobalMemory(std::vector<Allocation> allocations, const Kernel* kernel, bool is_lenient)
    : lenient(is_lenient), allocations_(std::move(allocations)) {
  const bool independent_blocks = kernel != nullptr && !kernel->has_atomics;
  for (Allocation& at : allocations_) {
    at.touched = lazy_zeros<std::uint8_t>(at.bytes / kSectorBytes + 2);
    at.sectors = std::make_shared<std::array<std::atomic<std::uint64_t>, 2>>();
    if (at.written != nullptr && independent_blocks)
      at.writers = lazy_zeros<std::uint32_t>(at.cell(at.start + at.bytes) + 1);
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

inline const Allocation& GlobalRequest::find(std::uint64_t address, std::uint64_t bytes, unsigned alignment) {
  if (allocation_ == nullptr || !allocation_->holds(address, bytes)) allocation_ = &memory_.find(address, bytes);
  if ((address & (alignment - 1)) != 0) {
    fail(kMisaligned, alignment, " bytes at offset ", address - allocation_->start, " of ", allocation_->name);
  }
  return *allocation_;
}

inline void GlobalRequest::check_load(std::uint64_t address, std::uint64_t bytes, unsigned alignment) {
  const Allocation& at = find(address, bytes, alignment);
  if (at.touched) counts_[kLoadBytes] += bytes;
  if (at.written == nullptr || memory_.lenient) return;
  for (std::uint64_t index = at.cell(address), last = at.cell(address + bytes - 1); index <= last; ++index) {
    const std::uint64_t offset = index << at.cell_shift;
    if (peek(at.written[index]) == 0) {
      fail(kUnwritten, "a load from offset ", offset, " of ", at.name, ", which nothing has written");
    }
    const std::uint32_t writer = at.writers ? peek(at.writers.get()[index]) : 0;
    if (writer != 0 && writer != tag_) {
      fail(kRace, "a load from offset ", offset, " of ", at.name, ", which block ", writer - 1, " writes");
    }
  }
}

// Blocks may store the same value to one cell. Any other overlap would be hidden here by the order in which they run.
inline void GlobalRequest::write(std::uint64_t address, const void* source, std::uint64_t bytes, unsigned alignment) {
  const Allocation& at = find(address, bytes, alignment);
  if (at.written == nullptr) {
    fail(kOutOfBounds, "a store to offset ", address - at.start, " of ", at.name, ", which is read-only");
  }
  counts_[kStoreBytes] += bytes;
  const std::uint64_t first = at.cell(address), end = at.cell(address + bytes - 1) + 1, cell_bytes = 1 << at.cell_shift;
  for (std::uint64_t index = first; at.writers && bytes >= cell_bytes && index < end; ++index) {
    const std::uint32_t writer = std::atomic_ref(at.writers.get()[index]).load(std::memory_order_acquire);
    const std::uint64_t offset = (index - first) * cell_bytes;
    if (writer == 0 || writer == tag_) continue;
    if (std::memcmp(reinterpret_cast<void*>(address + offset), static_cast<const char*>(source) + offset, cell_bytes) !=
        0) {
      fail(kRace, "a store to offset ", address + offset - at.start, " of ", at.name, ", where block ", writer - 1,
           " stores another value");
    }
  }
  std::memcpy(reinterpret_cast<void*>(address), source, bytes);
  for (std::uint64_t index = first; index < end; ++index) {
    poke(at.written[index], 1);
    if (at.writers) std::atomic_ref(at.writers.get()[index]).store(tag_, std::memory_order_release);
  }
}

inline void GlobalRequest::count_sector(Access access, std::uint64_t sector) {
  if (!allocation_->touched) return;
  const bool load = access == Access::kLoad;
  const std::uint8_t bit = load ? 1 : 2;
  ++counts_[load ? kLoadSectors : kStoreSectors];
  counts_[kL2LoadSectors] += load && (cache_ == nullptr || !cache_->hits(sector));
  std::uint8_t& touched = allocation_->touched.get()[sector - allocation_->start / kSectorBytes];
  if ((peek(touched) & bit) == 0 && (std::atomic_ref(touched).fetch_or(bit) & bit) == 0) {
    ++counts_[load ? kDistinctLoadSectors : kDistinctStoreSectors];
    ++(*allocation_->sectors)[static_cast<unsigned>(access)];
  }
}

inline void GlobalRequest::count_lane(Access access, std::uint64_t address) {
  const std::uint64_t sector = address / kSectorBytes;
  const auto end = sectors_.begin() + sector_count_;
  if (sector > highest_sector_ || (sector != highest_sector_ && std::find(sectors_.begin(), end, sector) == end)) {
    const auto shares_line = [&](std::uint64_t other) { return other / 4 == sector / 4; };
    const bool known_line =
        sector > highest_sector_ ? shares_line(highest_sector_) : std::any_of(sectors_.begin(), end, shares_line);
    counts_[kL1Lines] += !known_line && cache_ != nullptr && allocation_->touched;
    sectors_[sector_count_++] = sector;
    highest_sector_ = std::max(highest_sector_, sector);
    count_sector(access, sector);
  }
}

void GlobalRequest::count_run(Access access, std::uint64_t address, std::uint64_t bytes) {
  for (auto sector = address / kSectorBytes; sector <= (address + bytes - 1) / kSectorBytes; ++sector) {
    count_sector(access, sector);
  }
}

const std::uint8_t* GlobalRequest::load(std::uint64_t address, unsigned bytes, unsigned alignment) {
  check_load(address, bytes, alignment);
  count_lane(Access::kLoad, address);
  return reinterpret_cast<const std::uint8_t*>(address);
}

void GlobalRequest::store(std::uint64_t address, const void* source, unsigned bytes) {
  write(address, source, bytes, bytes);
  count_lane(Access::kStore, address);
}

const std::uint8_t* GlobalRequest::load_run(std::uint64_t address, std::uint64_t bytes) {
  check_load(address, bytes, 1);
  count_run(Access::kLoad, address, bytes);
  return reinterpret_cast<const std::uint8_t*>(address);
}

void GlobalRequest::store_run(std::uint64_t address, const void* source, std::uint64_t bytes) {
  write(address, source, bytes, 1);
  count_run(Access::kStore, address, bytes);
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

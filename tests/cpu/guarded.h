// Memory that begins or ends at an unmapped page, so that one access past that end is a fault.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstring>
#include <new>
#include <span>

namespace convfuse::testing {

// Every byte starts as 0xFF, which makes every float a NaN.
template <typename T>
class Guarded {
 public:
  Guarded(std::size_t count, bool guard_front) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t bytes = count * sizeof(T);
    const std::size_t usable = (bytes + page - 1) / page * page;
    mapped_ = usable + 2 * page;
    base_ = mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base_ == MAP_FAILED) throw std::bad_alloc();
    std::byte* first = static_cast<std::byte*>(base_) + page;
    mprotect(first, usable, PROT_READ | PROT_WRITE);
    std::memset(first, 0xFF, usable);
    span_ = {reinterpret_cast<T*>(first + (guard_front ? 0 : usable - bytes)), count};
  }
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;
  ~Guarded() { munmap(base_, mapped_); }

  [[nodiscard]] T* data() const { return span_.data(); }
  [[nodiscard]] std::span<T> span() const { return span_; }

 private:
  void* base_;
  std::size_t mapped_;
  std::span<T> span_;
};

}  // namespace convfuse::testing

// What the Python package needs to notice, and to outlast, writes to CPU tensors that PyTorch does not record.
#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

#include "cpu/machine/parallel.h"
#include "native.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace convfuse {
namespace {

using Sizes = std::vector<std::size_t>;

constexpr std::size_t kLine = 64;   // bytes
constexpr std::size_t kAhead = 24;  // lines
constexpr std::uint64_t kGoldenFraction = 0x9E37'79B9'7F4A'7C15U;

template <typename Element = std::byte>
Element* memory_at(Address address) {
  if (address == 0) throw std::invalid_argument("a tensor has elements, but its memory has been freed");
  return pointer<Element>(address);
}

// Both halves of a product, so that every bit of each word reaches the whole state.
[[gnu::always_inline]] inline std::uint64_t mix(std::uint64_t state, std::uint64_t first, std::uint64_t second) {
  const auto product = static_cast<unsigned __int128>(first ^ kGoldenFraction) * (second ^ state);
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

[[gnu::always_inline]] inline std::uint64_t mix(std::uint64_t state, const std::byte* words) {
  std::uint64_t first = 0;
  std::uint64_t second = 0;
  std::memcpy(&first, words, sizeof first);
  std::memcpy(&second, words + sizeof first, sizeof second);
  return mix(state, first, second);
}

// Hashes `lines` whole lines of the `count` bytes at `data`, and the bytes after the last whole one of all.
// Four lanes hide the multiplier's latency.
template <typename Start>
std::uint64_t hash_lines(const std::byte* data, std::size_t count, std::size_t lines, Start start) {
  std::uint64_t a = kGoldenFraction * 3;
  std::uint64_t b = kGoldenFraction * 5;
  std::uint64_t c = kGoldenFraction * 7;
  std::uint64_t d = kGoldenFraction * 9;
  std::array<std::byte, kLine> rest{};
  std::copy_n(data + count / kLine * kLine, count % kLine, rest.begin());
  for (std::size_t index = 0; index <= lines; ++index) {
    if (index + kAhead < lines) __builtin_prefetch(data + start(index + kAhead));
    const std::byte* line = index < lines ? data + start(index) : rest.data();
    a = mix(a, line);
    b = mix(b, line + 16);
    c = mix(c, line + 32);
    d = mix(d, line + 48);
  }
  return mix(mix(kGoldenFraction, a, b), c, d);
}

// The bytes from a tensor's first element to its last.
std::size_t extent(const Sizes& shape, const Sizes& strides, std::size_t element_bytes) {
  if (shape.size() != strides.size()) throw std::invalid_argument("strides must have one entry for each axis");
  std::size_t last = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 0) return 0;
    last += (shape[axis] - 1) * strides[axis];
  }
  return (last + 1) * element_bytes;
}

// Cache lines of a tensor, which meet every index of each axis that has no more indices than there are lines.
class Sample {
 public:
  Sample(const Sizes& shape, const Sizes& strides, std::size_t lines, std::size_t element_bytes)
      : extent_(extent(shape, strides, element_bytes)), starts_(extent_ == 0 ? 0 : lines) {
    std::minstd_rand random;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      std::ranges::shuffle(starts_, random);  // so that the axes' indices are paired at random
      for (std::size_t line = 0; line < starts_.size(); ++line) {
        starts_[line] += line * shape[axis] / lines * strides[axis] * element_bytes;
      }
    }
    for (std::size_t& start : starts_) start -= start % kLine;
    std::erase_if(starts_, [&](std::size_t start) { return start + kLine > extent_; });  // always read
    std::ranges::sort(starts_);
    starts_.erase(std::ranges::unique(starts_).begin(), starts_.end());
  }

  [[nodiscard]] std::uint64_t hash(Address address) const {
    return hash_lines(memory_at(address), extent_, starts_.size(), [&](std::size_t line) { return starts_[line]; });
  }

 private:
  std::size_t extent_;
  Sizes starts_;
};

// Tells whether weights still have the values that they had at its construction. Callers hold the interpreter's lock.
// Small weights are read whole. Of large ones, each call reads a sample that meets every filter, input channel and
// tap, and one more piece, so that all are read in turn.
class Watch {
 public:
  Watch(Address address, const Sizes& shape, const Sizes& strides, bool whole, std::size_t element_bytes)
      : address_(address),
        extent_(extent(shape, strides, element_bytes)),
        piece_(whole || extent_ <= kSmall ? extent_ : kPiece),
        sample_(shape, strides, piece_ == extent_ ? 0 : std::max(kLeastLines, std::ranges::max(shape)), element_bytes),
        sampled_(sample_.hash(address)) {
    for (std::size_t start = 0; start < extent_; start += piece_) pieces_.push_back(hash_piece(start));
  }

  bool changed() {
    if (pieces_.empty()) return false;
    if (sample_.hash(address_) != sampled_ || hash_piece(next_ * piece_) != pieces_[next_]) return true;
    next_ = (next_ + 1) % pieces_.size();
    return false;
  }

  // About as many as `changed` reads.
  [[nodiscard]] std::size_t bytes_read() const { return std::min(extent_, 2 * piece_); }

 private:
  static constexpr std::size_t kSmall = 163840;  // bytes
  static constexpr std::size_t kPiece = 16384;
  static constexpr std::size_t kLeastLines = 256;

  [[nodiscard]] std::uint64_t hash_piece(std::size_t start) const {
    const std::size_t count = std::min(piece_, extent_ - start);
    return hash_lines(memory_at(address_) + start, count, count / kLine, [](std::size_t line) { return line * kLine; });
  }

  Address address_;
  std::size_t extent_;
  std::size_t piece_;
  Sample sample_;
  std::uint64_t sampled_;
  std::vector<std::uint64_t> pieces_;
  std::size_t next_ = 0;
};

// Watches all the weights of a graph, on several threads if that is worth waking them. Callers keep the watches alive.
class Watches {
 public:
  explicit Watches(std::vector<Watch*> watches) : watches_(std::move(watches)) {
    std::ranges::sort(watches_);
    watches_.erase(std::ranges::unique(watches_).begin(), watches_.end());
    for (const Watch* watch : watches_) bytes_ += watch->bytes_read();
  }

  bool changed(int threads) {
    constexpr std::size_t kBytesForAWorker = std::size_t{1} << 18;
    std::atomic<bool> found = false;
    cpu::Tickets tickets(std::ssize(watches_));
    const Index workers = std::min<Index>(threads, static_cast<Index>(bytes_ / kBytesForAWorker));
    cpu::run_workers({}, threads, workers, [&](Index /*worker*/) {
      for (Index ticket = 0; tickets.take(ticket);) {
        if (watches_[ticket]->changed()) found = true;
      }
    });
    return found;
  }

 private:
  std::vector<Watch*> watches_;
  std::size_t bytes_ = 0;
};

// Joins dense tensors, each given by its index among a call's addresses and its number of floats.
class Joiner {
 public:
  explicit Joiner(std::vector<std::pair<std::size_t, std::size_t>> parts) : parts_(std::move(parts)) {}

  void join(const nb::list& addresses, Address destination) const {
    auto* next = memory_at<float>(destination);
    for (const auto& [index, count] : parts_) {
      next = std::copy_n(memory_at<float>(nb::cast<Address>(addresses[index])), count, next);
    }
  }

 private:
  std::vector<std::pair<std::size_t, std::size_t>> parts_;
};

}  // namespace

void bind_weights(nb::module_& module) {
  nb::class_<Sample>(module, "Sample")
      .def(nb::init<const Sizes&, const Sizes&, std::size_t, std::size_t>(), "shape"_a, "strides"_a, "lines"_a,
           "element_bytes"_a = 4)
      .def("hash", &Sample::hash);
  nb::class_<Watch>(module, "Watch")
      .def(nb::init<Address, const Sizes&, const Sizes&, bool, std::size_t>(), "address"_a, "shape"_a, "strides"_a,
           "whole"_a, "element_bytes"_a = 4)
      .def("changed", &Watch::changed);
  nb::class_<Watches>(module, "Watches")
      .def(nb::init<std::vector<Watch*>>(), "watches"_a)
      .def("changed", &Watches::changed, "threads"_a);
  nb::class_<Joiner>(module, "Joiner")
      .def(nb::init<std::vector<std::pair<std::size_t, std::size_t>>>())
      .def("join", &Joiner::join);
}

}  // namespace convfuse

#include "core/checks.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>

#include "core/operations.h"
#include "core/types.h"

namespace convfuse {

using std::to_string;

void refuse(const std::string& message) { throw std::invalid_argument(message); }

std::string entry(const std::string& name, std::size_t index) { return name + "[" + to_string(index) + "]"; }

std::string listed(const Dims& dims) {
  std::string text;
  for (const Index value : dims) text += (text.empty() ? "" : ", ") + to_string(value);
  return "[" + text + "]";
}

void check_range(Index value, const std::string& name, Index least) {
  if (value >= least && value <= kMaxSize) return;
  const std::string rule = value < least ? "at least " + to_string(least) : "at most 2^56";
  refuse(name + " is " + to_string(value) + ", but must be " + rule);
}

void check_range(const Dims& dims, const std::string& name, Index least, std::size_t first) {
  for (std::size_t i = first; i < dims.size(); ++i) {
    if (dims[i] < least || dims[i] > kMaxSize) check_range(dims[i], entry(name, i), least);
  }
}

void check_length(const Dims& dims, const std::string& name, std::size_t length) {
  if (dims.size() != length) refuse(name + " is " + listed(dims) + ", but must have " + to_string(length) + " entries");
}

void check_rank(const Dims& shape, const std::string& name) {
  if (shape.size() >= 3 && shape.size() <= 5) return;
  refuse(name + " is " + listed(shape) + ", but must be [batch, channels] and one to three spatial sizes");
}

void fill_list(Dims& dims, const std::string& name, const Dims& fallback, Index least) {
  if (dims.empty()) dims = fallback;
  check_length(dims, name, fallback.size());
  check_range(dims, name, least);
}

// Messages are put together only for a refusal: they would take longer than all the checks.
void check_volume(const Dims& shape, const std::string& name) {
  Index volume = 1;
  for (const Index size : shape) {
    if (product_overflows(volume, size)) refuse_overflow("the size of " + name + " " + listed(shape));
    volume *= std::max<Index>(size, 1);
  }
}

void check_op(Op op, const std::string& name) {
  if (static_cast<std::size_t>(op) >= kOpCount) refuse(name + " must be one of the values of Op");
}

void check_type(Type type, const char* name) {
  if (static_cast<std::size_t>(type) >= kTypes.size()) refuse(std::string(name) + " must be one of the values of Type");
}

void check_epsilon(double epsilon, const std::string& name) {
  if (std::isfinite(epsilon) && epsilon >= 0) return;
  refuse(name + " is " + to_string(epsilon) + ", but must be finite and not negative");
}

void check_threads(int threads) {
  if (threads < 0) refuse("threads is " + to_string(threads) + ", but must not be negative");
}

void require(const void* pointer, const char* name) {
  if (pointer == nullptr) refuse(std::string(name) + " is null, but the plan needs it");
}

void require_packed(const void* packed) {
  require(packed, "packed");
  if (reinterpret_cast<std::uintptr_t>(packed) % 64 != 0) {
    refuse("packed must be aligned to 64 bytes");
  }
}

}  // namespace convfuse

// The numbers in a back end's cost models, by name, so that they can be listed and fitted again.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace convfuse {

enum class RateSource : std::uint8_t {
  kFitted,     // to timings of our kernels
  kCounted,    // in their machine code
  kPublished,  // by the maker, or measured by others
  kAssumed,
};

struct Rate {
  std::string_view name;
  double* value;
  RateSource source;
};

// A back end derives its one table from this, with a CONVFUSE_RATE for each member.
class RateTable {
 public:
  RateTable() = default;
  RateTable(const RateTable&) = delete;
  RateTable& operator=(const RateTable&) = delete;

  [[nodiscard]] std::span<const Rate> entries() const { return entries_; }

 protected:
  ~RateTable() = default;

  double enter(const Rate& rate, double value) {
    entries_.push_back(rate);
    return value;
  }

 private:
  std::vector<Rate> entries_;
};

#define CONVFUSE_RATE(name, value, source) double name = enter({#name, &(name), RateSource::source}, value)

}  // namespace convfuse

// The numbers in a back end's cost models, by name, so that they can be listed and fitted again.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "convfuse/plan.h"

namespace convfuse {

enum class RateSource : std::uint8_t {
  kFitted,     // to timings of our kernels
  kCounted,    // in their machine code
  kPublished,  // by the maker, or measured by others
  kAssumed,
  kPolicy,  // it steers a choice and predicts no time, so it is never fitted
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

// The back end's table, with the values of $CONVFUSE_RATES, which the first call that succeeds reads. Defined in
// src/backends.cpp.
RateTable& rates_of(Device device);

// The first line of a file of rates. docs/cost-models.md has the rest of the format.
inline constexpr const char* kRatesHeading = "convfuse-rates";
inline constexpr int kRatesFormat = 1;

struct NamedRates {
  std::string_view name;  // which comes before the dot in a file
  RateTable* rates;
};

// Sets the rates that the file names. If anything in it is wrong, sets none and throws std::runtime_error.
void load_rates(const std::string& path, std::span<const NamedRates> tables);

}  // namespace convfuse

// How every detector reports: by an exception whose text begins with the kind of fault.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace gpusim {

struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The kinds of fault. docs/simulator.md lists them, and tests match them.
inline constexpr std::string_view kOutOfBounds = "out of bounds";
inline constexpr std::string_view kMisaligned = "misaligned";
inline constexpr std::string_view kUnwritten = "unwritten";
inline constexpr std::string_view kRace = "race";
inline constexpr std::string_view kBarrier = "barrier";
inline constexpr std::string_view kMbarrier = "mbarrier";
inline constexpr std::string_view kProxyFence = "proxy fence";
inline constexpr std::string_view kWgmma = "wgmma";
inline constexpr std::string_view kSetmaxnreg = "setmaxnreg";
inline constexpr std::string_view kDeadlock = "deadlock";
inline constexpr std::string_view kTrap = "trap";
inline constexpr std::string_view kLaunch = "launch";
inline constexpr std::string_view kTensorMap = "tensor map";
inline constexpr std::string_view kUnsupported = "unsupported";

/// Joins strings and integers.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::string joined;
  const auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      joined += std::to_string(part);
    } else {
      joined += part;
    }
  };
  (append(parts), ...);
  return joined;
}

// The parts come by value, so that a hot caller can keep its variables in registers.
template <class... Parts>
// NOLINTNEXTLINE(performance-unnecessary-value-param)
[[noreturn, gnu::cold, gnu::noinline]] void fail(std::string_view kind, Parts... parts) {
  throw Fault(text(kind, ": ", parts...));
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) { return (value + step - 1) / step * step; }

}  // namespace gpusim

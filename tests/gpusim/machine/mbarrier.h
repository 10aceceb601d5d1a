// An mbarrier object, as the PTX ISA's section of that name defines it.
#pragma once

#include <cstdint>
#include <string>

#include "machine/clock.h"

namespace gpusim {

struct Mbarrier {
  static constexpr std::int64_t kMaxCount = (1 << 20) - 1;

  /// What an asynchronous copy does to an mbarrier when it completes.
  struct Signal {
    Mbarrier* barrier;
    unsigned phase;     ///< When the copy was issued
    unsigned arrivals;  ///< From cp.async.mbarrier.arrive
    unsigned bytes;     ///< From a bulk load
    std::vector<Stamp> copies = {};
  };

  void arrive(unsigned count) {
    if (awaited_phases != phase) refuse("gets an arrival before any wait has seen its last phase end");
    if (count > pending) refuse("gets more arrivals than it expects");
    pending -= count;
  }

  void expect_bytes(std::int64_t count) {
    bytes += count;
    if (bytes > kMaxCount || bytes < -kMaxCount) refuse("has a byte count beyond 2^20 - 1");
  }

  void receive(const Signal& signal) {
    if (signal.bytes != 0 && signal.phase != phase) {
      refuse("ended a phase before one of its bulk loads had landed: the expected byte count was too small");
    }
    for (const Stamp stamp : signal.copies) gathering.see(stamp);
    if (signal.arrivals != 0) arrive(signal.arrivals);
    expect_bytes(-std::int64_t{signal.bytes});
  }

  /// Returns whether the phase ended.
  bool try_to_advance() {
    if (pending != 0 || bytes != 0) return false;
    gathering.see(load_stamp());
    released = gathering;
    pending = expected;
    ++phase;
    advance(epoch);
    return true;
  }

  /// For the end of its life.
  void check_idle() const {
    if (loaded_phases > awaited_phases) refuse("has a bulk load that nobody waits for");
    if (bytes != 0) refuse("is left with a byte count that its loads did not match");
  }

  /// The stamp of the bulk loads of the current phase.
  [[nodiscard]] Stamp load_stamp() const { return make_stamp(agent, epoch); }

  [[nodiscard]] std::string describe() const {
    return text("the mbarrier at ", address, " (phase ", phase, ", ", pending, " of ", expected, " arrivals and ",
                bytes, " bytes pending)");
  }
  [[noreturn]] void refuse(const char* what) const { fail(kMbarrier, describe(), " ", what); }

  std::uint32_t address = 0;
  unsigned agent = 0;
  unsigned epoch = 1;  ///< Unlike the phase, it goes on counting when the address is initialised again
  bool valid = false;
  Stamp initialization = 0;
  unsigned expected = 0, pending = 0, phase = 0;
  std::int64_t bytes = 0;
  unsigned awaited_phases = 0;  ///< How many phases some wait has seen end
  unsigned loaded_phases = 0;   ///< How many must end before every bulk load so far has landed
  Clock gathering;              ///< What the arrivals so far have released
  Clock released;               ///< The same when the last phase ended
};

}  // namespace gpusim

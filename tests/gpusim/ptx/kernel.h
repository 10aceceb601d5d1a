// A kernel after decoding: all names are resolved, and each instruction points at the function that executes it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "ptx/parser.h"

namespace gpusim {

inline constexpr unsigned kLanes = 32;
using Mask = std::uint32_t;  ///< One bit for each lane
inline constexpr Mask kAllLanes = ~Mask{0};

/// The index of one row of a warp's register file. A 64-bit value has its high half in the next row, and a predicate
/// is 0 or 1. Literals and special registers have rows too, so that an instruction reads all operands alike.
using Register = std::uint32_t;
struct alignas(64) Row : std::array<std::uint32_t, kLanes> {};

/// The rows that every kernel has. The first two take results that nobody wants.
enum : Register { kSink = 0, kThread = 2, kThreads = 5, kBlock = 8, kBlocks = 11, kLane = 14, kWarp, kDynamicBytes };
inline constexpr Register kFirstFreeRow = kDynamicBytes + 1;

// Shared memory starts after the bytes that the system reserves. Generic addresses of shared and local memory lie in
// windows where no host address can.
inline constexpr std::uint32_t kSharedStart = 1024;
inline constexpr std::uint64_t kSharedWindow = std::uint64_t{0x5A} << 56;
inline constexpr std::uint64_t kLocalWindow = std::uint64_t{0x5B} << 56;

struct Warp;
struct Instruction;
/// Executes an instruction for the lanes that are active and pass its guard. There is at least one.
using Handler = void (*)(Warp& warp, const Instruction& instruction, Mask lanes);

struct Instruction {
  enum class Flow : std::uint8_t { kNext, kBranch, kExit };

  Handler run = nullptr;
  std::vector<Register> out;
  std::vector<Register> in;
  Register guard = kSink;  ///< kSink if it has none
  Mask guard_flip = 0;
  bool joins = false;    ///< Lanes that have diverged may meet again here
  bool watched = false;  ///< It names a register that some wgmma uses
  bool is_move = false;
  bool is_wgmma = false;
  Flow flow = Flow::kNext;
  std::uint32_t target = 0;
  std::uint32_t rank = 0;  ///< Of two diverged paths, the one at the lower rank runs first
  // What these mean is between the function that decodes an instruction and its handler.
  std::uint32_t mode = 0;
  std::uint32_t bytes = 0;
  std::array<std::uint64_t, 3> offset{};
  Handler inner = nullptr;
};

/// Where an instruction came from. One statement can become several instructions.
struct Origin {
  int line = 0;
  std::string opcode;
  int loop_depth = 0;
};

struct Kernel {
  struct Parameter {
    std::size_t offset;
    std::size_t bytes;
  };

  std::string name;
  ptx::Bounds bounds;
  std::vector<Instruction> code;
  std::vector<Origin> origins;
  Register rows = kFirstFreeRow;
  std::vector<std::pair<Register, std::uint64_t>> constants;
  std::vector<Parameter> parameters;
  std::vector<Row> parameter_space;       ///< Instructions hold addresses in this and the next, so neither may move
  std::vector<Row> variable_space;        ///< The module's .const and .global variables, which kernels can only read
  std::uint32_t static_shared_bytes = 0;  ///< With the padding that aligns the dynamic part
  std::uint32_t local_bytes = 0;
  bool has_wgmma = false;
  bool has_atomics = false;
  bool has_narrow_accesses = false;  ///< To fewer than 4 bytes of shared memory

  /// The registers for each thread that the launch bounds allow. Only ptxas knows how many the kernel needs.
  [[nodiscard]] unsigned register_limit() const {
    if (bounds.max_registers != 0) return bounds.max_registers;
    const unsigned warps = (bounds.max_threads + kLanes - 1) / kLanes * std::max(bounds.min_blocks, 1U);
    return warps == 0 ? 0 : std::min(255U, 512 / ((warps + 3) / 4) / 8 * 8);
  }
};

Kernel decode(const ptx::Module& module, const ptx::Entry& entry);

/// Sets each instruction's rank and loop depth, so that a loop's body comes before all that follows the loop.
void rank_instructions(Kernel& kernel);

/// Marks the instructions that must be checked against outstanding wgmma operations.
void watch_wgmma_registers(Kernel& kernel);

}  // namespace gpusim

// The products of a warpgroup. Its warp w has rows 16w to 16w + 15, and D repeats for each 8 columns.
#include <algorithm>
#include <cstring>

#include "machine/block.h"
#include "machine/tensor_core.h"
#include "machine/tensor_map.h"
#include "ptx/decoder.h"

namespace gpusim {
namespace {

// A factor in shared memory, as a descriptor lays it out. It is made of cores: 8 lines of 16 bytes, each line one of
// 8 rows of A or columns of B, or in an MN-major matrix one of 8 values of k.
class SharedMatrix {
 public:
  SharedMatrix(std::uint64_t descriptor, bool mn_major)
      : start_((descriptor & 0x3FFF) << 4),
        leading_((descriptor >> 16 & 0x3FFF) << 4),
        stride_((descriptor >> 32 & 0x3FFF) << 4),
        swizzle_(descriptor >> 62 == 0 ? 0 : 256 >> (descriptor >> 62)),
        mn_major_(mn_major) {
    if ((descriptor & ~0xC00E'3FFF'3FFF'3FFFULL) != 0) fail(kWgmma, "a matrix descriptor has a reserved bit set");
    if ((descriptor >> 49 & 7) != 0) fail(kUnsupported, "a matrix descriptor with a base offset is not simulated");
  }

  /// One half in depth of the nth 8 rows of A or columns of B, as a register would hold it.
  template <class ReadLine>
  [[nodiscard]] Row core(unsigned n, unsigned half, ReadLine read_line) const {
    const std::uint32_t first = start_ + core_offset(n, half);
    Row words;
    for (unsigned line = 0; line < 8; ++line) {
      std::memcpy(&words[4 * line], read_line(swizzled(first + line * std::max(swizzle_, 16U), swizzle_)), 16);
    }
    return mn_major_ ? transposed(words) : words;
  }

 private:
  [[nodiscard]] unsigned core_offset(unsigned n, unsigned half) const {
    if (swizzle_ == 0) return n * stride_ + half * leading_;
    if (!mn_major_) return n * stride_ + half * 16;
    return n * 16 % swizzle_ + n * 16 / swizzle_ * leading_ + half * stride_;
  }

  unsigned start_, leading_, stride_, swizzle_;
  bool mn_major_;
};

std::uint64_t uniform_descriptor(const Warp& warp, Register row) {
  std::uint32_t differences = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    differences |= (warp.rows[row][lane] ^ warp.rows[row][0]) | (warp.rows[row + 1][lane] ^ warp.rows[row + 1][0]);
  }
  if (differences != 0) fail(kWgmma, "the lanes give different matrix descriptors");
  return warp.wide(row, 0);
}

std::span<Warp> warpgroup_of(Warp& warp) {
  const unsigned first = warp.index / 4 * 4;
  if (first + 4 > warp.block.warps.size()) fail(kWgmma, "the warp is not in a whole warpgroup");
  return {&warp.block.warps[first], 4};
}

// The warpgroup's record of the wgmma that this warp is issuing.
Warpgroup::Issue& match_with_warpgroup(Warp& warp, const Warpgroup::Operands& operands) {
  Warpgroup& group = warp.block.warpgroups[warp.index / 4];
  if (std::ranges::all_of(warpgroup_of(warp), [&](const Warp& other) { return other.wgmma.issued > group.retired; })) {
    group.issues.pop_front();
    ++group.retired;
  }
  const std::size_t place = warp.wgmma.issued++ - group.retired;
  if (place == group.issues.size()) group.issues.emplace_back().operands = operands;
  Warpgroup::Issue& issue = group.issues[place];
  if (issue.operands != operands) fail(kWgmma, "the warps of a warpgroup differ in instruction or descriptors");
  return issue;
}

Stamp group_stamp(const Warp& warp, unsigned group) { return make_stamp(kFirstWarpgroupAgent + warp.index / 4, group); }

// An instruction's mode. Its `bytes` are its Factors.
enum WgmmaFlags : std::uint32_t { kNegate = 1, kMnMajorA = 2, kMnMajorB = 4 };

// Checks and records the reads of one wgmma, and notes whose writes they see.
auto line_reader(Warp& warp, const Accessor& who, std::vector<Stamp>& writes) {
  SharedMemory& shared = warp.block.shared;
  Stamp* reads = shared.reads_of(SharedMemory::kWgmmaReaders + warp.index / 4);
  return [&shared, &who, &writes, reads](std::uint32_t address) {
    shared.check_range(address, 16, 16);
    shared.note_writes(address, 16, writes);
    return shared.read(who, reads, address, 16);
  };
}

// The first warp to come reads B for all four. The others only make sure that they follow the same writes.
void read_b(Warp& warp, const Instruction& instruction, const Accessor& who, Warpgroup::Issue& issue) {
  if (issue.read == who.stamp && SharedMemory::are_settled(who, issue.writes.data(), issue.writes.size())) return;
  issue.read = who.stamp;
  issue.writes.clear();
  issue.b.clear();
  issue.b.reserve(instruction.out.size() / 4);
  const SharedMatrix b(issue.operands.b, (instruction.mode & kMnMajorB) != 0);
  const auto read_line = line_reader(warp, who, issue.writes);
  for (unsigned n = 0; n < instruction.out.size() / 4; ++n) {
    issue.b.emplace_back(static_cast<Factors>(instruction.bytes), b.core(n, 0, read_line), b.core(n, 1, read_line));
  }
}

// Inputs: scale-d, B's descriptor, and A's descriptor or four registers. The product is made at once; WgmmaHazards
// and the stamps on shared memory keep anyone from looking before it has been waited for.
void wgmma(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (!warp.converge_all(lanes)) return;
  const std::span<const Register> a_inputs = std::span(instruction.in).subspan(2);
  const bool a_in_registers = a_inputs.size() == 4;
  const auto factors = static_cast<Factors>(instruction.bytes);
  Warpgroup::Issue& issue =
      match_with_warpgroup(warp, {warp.position(), a_in_registers ? 0 : uniform_descriptor(warp, a_inputs[0]),
                                  uniform_descriptor(warp, instruction.in[1])});
  warp.wgmma.issue(instruction.out, a_inputs.first(a_in_registers ? 4 : 0));

  const Accessor who{warp.timeline, 0, group_stamp(warp, warp.wgmma.open_group), true};
  std::array<Row, 4> loaded;
  std::array<const Row*, 4> fragment{};
  std::vector<Stamp> writes;
  const SharedMatrix shared_a(issue.operands.a, (instruction.mode & kMnMajorA) != 0);
  for (unsigned part = 0; part < 4; ++part) {
    fragment[part] = a_in_registers ? &warp.rows[a_inputs[part]] : &loaded[part];
    if (a_in_registers) continue;
    loaded[part] = shared_a.core(warp.index % 4 * 2 + part % 2, part / 2, line_reader(warp, who, writes));
  }
  const LeftFactor a(factors, fragment, (instruction.mode & kNegate) != 0);
  read_b(warp, instruction, who, issue);
  const bool accumulate = warp.rows[instruction.in[0]][0] != 0;
  const Register* d = instruction.out.data();
  for (const RightFactor& b : issue.b) {
    multiply(a, b, warp.rows, d, accumulate ? d : nullptr);
    d += 4;
  }
  if (warp.index % 4 != 0) return;
  const unsigned columns = instruction.out.size() * 2;
  ++warp.counts()[kTensorInstructions];
  warp.counts()[kTensorFlops] += 2 * 64 * columns * 8 * planes_of(factors);
  warp.counts()[kSharedWavefronts] += (columns + (a_in_registers ? 0 : 64)) * 32 / 128;
}

void wgmma_fence(Warp& warp, const Instruction& /*instruction*/, Mask lanes) {
  if (warp.converge_all(lanes)) warp.wgmma.fence();
}

void wgmma_commit(Warp& warp, const Instruction& /*instruction*/, Mask lanes) {
  if (!warp.converge_all(lanes)) return;
  advance(warp.wgmma.open_group);
  warp.block.changed();
}

// A group belongs to the warpgroup, so it is complete only when all four warps have committed it.
void wgmma_wait(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (!warp.converge_all(lanes) || warp.wgmma.open_group <= instruction.bytes + 1) return;
  const unsigned group = warp.wgmma.open_group - 1 - instruction.bytes;
  for (const Warp& other : warpgroup_of(warp)) {
    if (other.wgmma.open_group <= group) return warp.retry_later();
  }
  warp.wgmma.complete_groups = std::max(warp.wgmma.complete_groups, group);
  warp.timeline.clock.see(group_stamp(warp, group));
}

void decode_product(Decoder& d) {
  const std::vector<Register> out = d.rows(0), a = d.rows(1);
  const Factors factors = take_factors(d);
  const std::size_t majors = factors == Factors::kTf32 ? 0 : a.size() == 1 ? 2 : 1;
  const bool has_shape = out.size() % 4 == 0 && d.take(text("m64n", out.size() * 2, "k", 8 * planes_of(factors)));
  if (!has_shape || (a.size() != 1 && a.size() != 4) || d.count() != 6 + majors) d.refuse();
  Instruction& instruction = d.emit(wgmma, out, {d.row(3), d.row(2)});
  instruction.in.insert(instruction.in.end(), a.begin(), a.end());
  if (d.literal(4) != d.literal(5)) instruction.mode |= kNegate;
  if (majors == 2 && d.literal(6) != 0) instruction.mode |= kMnMajorA;
  if (majors != 0 && d.literal(d.count() - 1) != 0) instruction.mode |= kMnMajorB;
  instruction.bytes = static_cast<std::uint32_t>(factors);
  instruction.is_wgmma = instruction.joins = true;
}

}  // namespace

bool decode_wgmma(Decoder& d) {
  if (d.opcode() != "wgmma") return false;
  d.require_hopper(true);
  d.ignore({"sync", "aligned"});
  const int action = d.choose({"fence", "commit_group", "wait_group", "mma_async"});
  if (action < 0) d.refuse();
  if (action == 3) {
    decode_product(d);
  } else {
    Instruction& instruction = d.emit(std::array{wgmma_fence, wgmma_commit, wgmma_wait}[action]);
    instruction.bytes = action == 2 ? d.literal(0) : 0;
    instruction.joins = true;
  }
  return true;
}

}  // namespace gpusim

// TF32 matrix products (mma.sync and wgmma), and the instructions that move their fragments.
//
// Lane 4g + t holds these elements, the same in both instructions:
//   A (16 x 8):  a0 = (g, t)   a1 = (g + 8, t)   a2 = (g, t + 4)   a3 = (g + 8, t + 4)
//   B (8 x 8):   b0 = (t, g)   b1 = (t + 4, g)                                            (mma.sync only)
//   D (16 x 8):  d0 = (g, 2t)  d1 = (g, 2t + 1)  d2 = (g + 8, 2t)  d3 = (g + 8, 2t + 1)
// In a wgmma, warp w of the warpgroup has rows 16w to 16w + 15, and D repeats for each 8 columns.
// Operands lose their low 13 bits. Sums are rounded to nearest in fp32; the ISA leaves the hardware's rounding open.
#include <algorithm>
#include <cstring>

#include "machine/block.h"
#include "machine/tensor_map.h"
#include "ptx/decoder.h"

namespace gpusim {
namespace {

using Floats = float __attribute__((vector_size(32)));  // eight lanes: two values of g
using Bits = std::uint32_t __attribute__((vector_size(32)));
constexpr unsigned kVectors = kLanes / 8;
constexpr unsigned kDepth = 8;

Floats load_floats(const void* from) {
  Floats values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

Floats load_operand(const void* from, bool negate = false) {
  return std::bit_cast<Floats>((std::bit_cast<Bits>(load_floats(from)) & 0xFFFFE000) ^ (negate ? 1U << 31 : 0));
}

// A's element (g + 8 * half, k), in every lane of group g.
struct SpreadA {
  SpreadA(const std::array<const Row*, 4>& fragment, bool negate) {
    for (unsigned part = 0; part < 4; ++part) {
      for (unsigned v = 0; v < kVectors; ++v) {
        const Floats a = load_operand(&(*fragment[part])[v * 8], negate);
        Floats* to = &values[part % 2][v][part / 2 * 4];
        to[0] = __builtin_shufflevector(a, a, 0, 0, 0, 0, 4, 4, 4, 4);
        to[1] = __builtin_shufflevector(a, a, 1, 1, 1, 1, 5, 5, 5, 5);
        to[2] = __builtin_shufflevector(a, a, 2, 2, 2, 2, 6, 6, 6, 6);
        to[3] = __builtin_shufflevector(a, a, 3, 3, 3, 3, 7, 7, 7, 7);
      }
    }
  }
  Floats values[2][kVectors][kDepth];
};

// B's element (k, 2t + parity), in every lane t.
struct SpreadB {
  /// `quad(n, half)` points to B's elements (4 * half, n) to (4 * half + 3, n).
  template <class Quad>
  SpreadB(Quad quad, bool negate) {
    for (unsigned half = 0; half < 2; ++half) {
      Floats pairs[4];  // columns 2t and 2t + 1
      for (unsigned t = 0; t < 4; ++t) {
        using Half = float __attribute__((vector_size(16)));
        Half even, odd;
        std::memcpy(&even, quad(2 * t, half), sizeof even);
        std::memcpy(&odd, quad(2 * t + 1, half), sizeof odd);
        const Floats both = __builtin_shufflevector(even, odd, 0, 1, 2, 3, 4, 5, 6, 7);
        pairs[t] = load_operand(&both, negate);
      }
      for (unsigned k = 0; k < 4; k += 2) {
        const Floats first = interleave(pairs[0], pairs[1], k), second = interleave(pairs[2], pairs[3], k);
        store(half * 4 + k, __builtin_shufflevector(first, second, 0, 1, 8, 9, 4, 5, 12, 13));
        store(half * 4 + k + 1, __builtin_shufflevector(first, second, 2, 3, 10, 11, 6, 7, 14, 15));
      }
    }
  }
  Floats values[2][kDepth];

 private:
  static Floats interleave(Floats a, Floats b, unsigned from) {
    return from == 0 ? __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13)
                     : __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15);
  }
  void store(unsigned k, Floats both) {
    values[0][k] = __builtin_shufflevector(both, both, 0, 1, 2, 3, 0, 1, 2, 3);
    values[1][k] = __builtin_shufflevector(both, both, 4, 5, 6, 7, 4, 5, 6, 7);
  }
};

// D = A * B + C for 16 x 8 outputs. A null `c` stands for zero.
void multiply(const SpreadA& a, const SpreadB& b, Row* rows, const Register* d, const Register* c) {
  Floats sums[4][kVectors];
  for (unsigned part = 0; part < 4; ++part) {
    for (unsigned v = 0; v < kVectors; ++v)
      sums[part][v] = c != nullptr ? load_floats(&rows[c[part]][v * 8]) : Floats{};
  }
  for (unsigned half = 0; half < 2; ++half) {
#pragma GCC unroll 8
    for (unsigned k = 0; k < kDepth; ++k) {
#pragma GCC unroll 4
      for (unsigned v = 0; v < kVectors; ++v) {
        sums[2 * half][v] += a.values[half][v][k] * b.values[0][k];
        sums[2 * half + 1][v] += a.values[half][v][k] * b.values[1][k];
      }
    }
  }
  for (unsigned part = 0; part < 4; ++part) std::memcpy(rows[d[part]].data(), sums[part], sizeof(Row));
}

// Inputs: four registers of A, two of B, four of C. `bytes` is the depth; at 4, the missing registers are zero.
void mma(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (!warp.converge_all(lanes)) return;
  const Register* in = instruction.in.data();
  Row* rows = warp.rows;
  const SpreadA a({&rows[in[0]], &rows[in[1]], &rows[in[2]], &rows[in[3]]}, false);
  const SpreadB b([&](unsigned n, unsigned half) { return &rows[in[4 + half]][4 * n]; }, false);
  multiply(a, b, rows, instruction.out.data(), in + 6);
  ++warp.counts()[kTensorInstructions];
  warp.counts()[kTensorFlops] += 2 * 16 * 8 * instruction.bytes;
}

void decode_mma(Decoder& d) {
  const unsigned depth = 4 * (d.choose({"m16n8k4", "m16n8k8"}) + 1);
  d.ignore({"sync", "aligned", "row", "col", "f32", "tf32", "tf32", "f32"});
  std::vector<Register> in = d.rows(1), b = d.rows(2);
  const std::vector<Register> c = d.rows(3), out = d.rows(0);
  if (in.size() != depth / 2 || b.size() != depth / 4 || c.size() != 4 || out.size() != 4) d.refuse();
  in.resize(4, d.constant(0));
  b.resize(2, d.constant(0));
  in.insert(in.end(), b.begin(), b.end());
  in.insert(in.end(), c.begin(), c.end());
  Instruction& instruction = d.emit(mma, out, in);
  instruction.bytes = depth;
  instruction.joins = true;
}

// A K-major matrix in shared memory, as a descriptor lays it out: groups of 8 rows, each row 16 bytes or one swizzle
// span long.
class SharedMatrix {
 public:
  explicit SharedMatrix(std::uint64_t descriptor)
      : start_((descriptor & 0x3FFF) << 4),
        group_pitch_((descriptor >> 32 & 0x3FFF) << 4),
        swizzle_(descriptor >> 62 == 0 ? 0 : 256 >> (descriptor >> 62)),
        row_pitch_(std::max(swizzle_, 16U)),
        half_pitch_(swizzle_ == 0 ? (descriptor >> 16 & 0x3FFF) << 4 : 16) {
    if ((descriptor & ~0xC00E'3FFF'3FFF'3FFFULL) != 0) fail(kWgmma, "a matrix descriptor has a reserved bit set");
    if ((descriptor >> 49 & 7) != 0) fail(kUnsupported, "a matrix descriptor with a base offset is not simulated");
  }

  /// The address of elements 4 * half to 4 * half + 3 of a row.
  [[nodiscard]] std::uint32_t quad(unsigned row, unsigned half) const {
    return swizzled(start_ + row / 8 * group_pitch_ + row % 8 * row_pitch_ + half * half_pitch_, swizzle_);
  }

 private:
  unsigned start_, group_pitch_, swizzle_, row_pitch_, half_pitch_;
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

void match_with_warpgroup(Warp& warp, const Warpgroup::Issue& issue) {
  Warpgroup& group = warp.block.warpgroups[warp.index / 4];
  const std::size_t place = warp.wgmma.issued++ - group.retired;
  if (place == group.issues.size()) group.issues.push_back(issue);
  if (group.issues[place] != issue) fail(kWgmma, "the warps of a warpgroup differ in instruction or descriptors");
  if (std::ranges::all_of(warpgroup_of(warp), [&](const Warp& other) { return other.wgmma.issued > group.retired; })) {
    group.issues.pop_front();
    ++group.retired;
  }
}

Stamp group_stamp(const Warp& warp, unsigned group) { return make_stamp(kFirstWarpgroupAgent + warp.index / 4, group); }

enum WgmmaFlags : std::uint32_t { kNegateA = 1, kNegateB = 2 };

// Inputs: scale-d, B's descriptor, and A's descriptor or four registers. The product is made at once; WgmmaHazards
// and the stamps on shared memory keep anyone from looking before it has been waited for.
void wgmma(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (!warp.converge_all(lanes)) return;
  const std::span<const Register> a_inputs = std::span(instruction.in).subspan(2);
  const bool a_in_registers = a_inputs.size() == 4;
  const Warpgroup::Issue issue{warp.position(), a_in_registers ? 0 : uniform_descriptor(warp, a_inputs[0]),
                               uniform_descriptor(warp, instruction.in[1])};
  match_with_warpgroup(warp, issue);
  warp.wgmma.issue(instruction.out, a_inputs.first(a_in_registers ? 4 : 0));

  SharedMemory& shared = warp.block.shared;
  const Accessor who{warp.timeline, 0, group_stamp(warp, warp.wgmma.open_group), true};
  Stamp* reads = shared.reads_of(SharedMemory::kWgmmaReaders + warp.index / 4);
  Stamp known_good = 0;
  const auto read_quad = [&](std::uint32_t address) { return shared.read_quad(who, reads, address, known_good); };

  std::array<Row, 4> loaded;
  std::array<const Row*, 4> fragment{};
  const SharedMatrix shared_a(issue.a), shared_b(issue.b);
  for (unsigned part = 0; part < 4; ++part) {
    fragment[part] = a_in_registers ? &warp.rows[a_inputs[part]] : &loaded[part];
    for (unsigned g = 0; g < 8 && !a_in_registers; ++g) {
      std::memcpy(&loaded[part][4 * g], read_quad(shared_a.quad(warp.index % 4 * 16 + part % 2 * 8 + g, part / 2)), 16);
    }
  }
  const SpreadA a(fragment, (instruction.mode & kNegateA) != 0);
  const bool accumulate = warp.rows[instruction.in[0]][0] != 0;
  const unsigned columns = instruction.out.size() * 2;
  for (unsigned first = 0; first < columns; first += 8) {
    const SpreadB b([&](unsigned n, unsigned half) { return read_quad(shared_b.quad(first + n, half)); },
                    (instruction.mode & kNegateB) != 0);
    const Register* d = &instruction.out[first / 2];
    multiply(a, b, warp.rows, d, accumulate ? d : nullptr);
  }
  if (warp.index % 4 != 0) return;
  ++warp.counts()[kTensorInstructions];
  warp.counts()[kTensorFlops] += 2 * 64 * columns * kDepth;
  warp.counts()[kSharedWavefronts] += (columns + (a_in_registers ? 0 : 64)) * kDepth * 4 / 128;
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

void decode_wgmma(Decoder& d) {
  d.require_hopper(true);
  d.ignore({"sync", "aligned"});
  const int action = d.choose({"fence", "commit_group", "wait_group", "mma_async"});
  if (action < 0) d.refuse();
  if (action < 3) {
    Instruction& instruction = d.emit(std::array{wgmma_fence, wgmma_commit, wgmma_wait}[action]);
    instruction.bytes = action == 2 ? d.literal(0) : 0;
    instruction.joins = true;
    return;
  }
  const std::vector<Register> out = d.rows(0), a = d.rows(1);
  if (out.size() % 4 != 0 || !d.take(text("m64n", out.size() * 2, "k8")) || (a.size() != 1 && a.size() != 4))
    d.refuse();
  d.ignore({"f32", "tf32", "tf32"});
  Instruction& instruction = d.emit(wgmma, out, {d.row(3), d.row(2)});
  instruction.in.insert(instruction.in.end(), a.begin(), a.end());
  instruction.mode = (d.literal(4) != 1 ? kNegateA : 0U) | (d.literal(5) != 1 ? kNegateB : 0U);
  instruction.is_wgmma = instruction.joins = true;
}

// Lanes 8i to 8i + 7 give the addresses of matrix i's rows, of 16 bytes each. Row g belongs to lanes 4g to 4g + 3.
void move_matrices(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (!warp.converge_all(lanes)) return;
  SharedMemory& shared = warp.block.shared;
  const bool is_load = !instruction.out.empty();
  const std::span<const Register> matrices = is_load ? instruction.out : std::span(instruction.in).subspan(1);
  Stamp* reads = shared.reads_of(SharedMemory::kWarpReaders + warp.index);
  Row addresses;
  for (unsigned lane = 0; lane < kLanes; ++lane) addresses[lane] = warp.shared_address(instruction, 0, lane);
  for (unsigned matrix = 0; matrix < matrices.size(); ++matrix) {
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const std::uint32_t row = addresses[matrix * 8 + lane / 4];
      std::uint32_t* word = &warp.rows[matrices[matrix]][lane];
      if (lane % 4 == 0) shared.check_range(row, 16, 16);
      if (is_load) {
        std::memcpy(word, shared.read(warp.accessor(lane), reads, row + lane % 4 * 4, 4), 4);
      } else {
        shared.write(warp.accessor(lane), row + lane % 4 * 4, word, 4);
      }
    }
  }
  count_wavefronts(addresses, kAllLanes >> (kLanes - 8 * matrices.size()), 16, warp.counts());
}

void decode_matrix_move(Decoder& d, bool is_load) {
  if (!is_load) d.require_hopper();
  d.ignore({"sync", "aligned", "m8n8", "shared", "shared::cta", "b16"});
  const std::vector<Register> matrices = d.rows(is_load ? 0 : 1);
  if (!d.take(text("x", matrices.size()))) d.refuse();
  Instruction& instruction = d.emit(move_matrices);
  d.add_address(instruction, is_load ? 1 : 0);
  for (const Register matrix : matrices) (is_load ? instruction.out : instruction.in).push_back(matrix);
  instruction.joins = true;
}

}  // namespace

bool decode_matrix(Decoder& d) {
  const std::string_view opcode = d.opcode();
  if (opcode == "mma") {
    decode_mma(d);
  } else if (opcode == "wgmma") {
    decode_wgmma(d);
  } else if (opcode == "ldmatrix" || opcode == "stmatrix") {
    decode_matrix_move(d, opcode == "ldmatrix");
  } else {
    return false;
  }
  return true;
}

}  // namespace gpusim

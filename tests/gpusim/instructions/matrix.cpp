// A warp's matrix instructions: mma.sync, and those that move its fragments.
#include <cstring>

#include "machine/block.h"
#include "machine/tensor_core.h"
#include "ptx/decoder.h"

namespace gpusim {
namespace {

// Inputs: four registers of A, two of B, four of C. `mode` is the Factors, and `bytes` the depth; at half the usual
// depth, the missing registers are zero.
void mma(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (!warp.converge_all(lanes)) return;
  const auto factors = static_cast<Factors>(instruction.mode);
  const Register* in = instruction.in.data();
  Row* rows = warp.rows;
  const LeftFactor a(factors, {&rows[in[0]], &rows[in[1]], &rows[in[2]], &rows[in[3]]}, false);
  multiply(a, RightFactor(factors, rows[in[4]], rows[in[5]]), rows, instruction.out.data(), in + 6);
  ++warp.counts()[kTensorInstructions];
  warp.counts()[kTensorFlops] += 2 * 16 * 8 * instruction.bytes;
}

void decode_mma(Decoder& d) {
  const Factors factors = take_factors(d);
  d.ignore({"sync", "aligned", "row", "col", "f32"});
  std::vector<Register> in = d.rows(1), b = d.rows(2);
  const std::vector<Register> c = d.rows(3), out = d.rows(0);
  const unsigned depth = 4 * b.size() * planes_of(factors);
  if (!d.take(text("m16n8k", depth)) || b.size() > 2 || in.size() != 2 * b.size()) d.refuse();
  if (c.size() != 4 || out.size() != 4) d.refuse();
  in.resize(4, d.constant(0));
  b.resize(2, d.constant(0));
  in.insert(in.end(), b.begin(), b.end());
  in.insert(in.end(), c.begin(), c.end());
  Instruction& instruction = d.emit(mma, out, in);
  instruction.mode = static_cast<std::uint32_t>(factors);
  instruction.bytes = depth;
  instruction.joins = true;
}

// Lanes 8i to 8i + 7 give the addresses of matrix i's rows, of 16 bytes each. Row g belongs to lanes 4g to 4g + 3, and
// counts as an access by the first of them. With `mode` set, the registers hold the matrices transposed.
void move_matrices(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (!warp.converge_all(lanes)) return;
  SharedMemory& shared = warp.block.shared;
  const bool is_load = !instruction.out.empty();
  const std::span<const Register> matrices = is_load ? instruction.out : std::span(instruction.in).subspan(1);
  const Mask addressing = kAllLanes >> (kLanes - 8 * matrices.size());
  Stamp* reads = is_load ? shared.reads_of(SharedMemory::kWarpReaders + warp.index) : nullptr;
  Row addresses;
  for (unsigned lane = 0; lane < kLanes; ++lane) addresses[lane] = warp.shared_address(instruction, 0, lane);
  shared.check_ranges(addresses, addressing, 16);
  for (unsigned matrix = 0; matrix < matrices.size(); ++matrix) {
    Row& held = warp.rows[matrices[matrix]];
    const std::uint32_t* starts = &addresses[matrix * 8];
    if (is_load) {
      for (unsigned g = 0; g < 8; ++g) {
        std::memcpy(&held[4 * g], shared.read(warp.accessor(4 * g), reads, starts[g], 16), 16);
      }
      if (instruction.mode != 0) held = transposed(held);
    } else {
      const Row stored = instruction.mode != 0 ? transposed(held) : held;
      for (unsigned g = 0; g < 8; ++g) shared.write(warp.accessor(4 * g), starts[g], &stored[4 * g], 16);
    }
  }
  count_wavefronts(addresses, addressing, 16, warp.counts());
}

void decode_matrix_move(Decoder& d, bool is_load) {
  if (!is_load) d.require_hopper();
  d.ignore({"sync", "aligned", "m8n8", "shared", "shared::cta", "b16"});
  const std::vector<Register> matrices = d.rows(is_load ? 0 : 1);
  if (!d.take(text("x", matrices.size()))) d.refuse();
  Instruction& instruction = d.emit(move_matrices);
  d.add_address(instruction, is_load ? 1 : 0);
  for (const Register matrix : matrices) (is_load ? instruction.out : instruction.in).push_back(matrix);
  instruction.mode = d.take("trans");
  instruction.joins = true;
}

void transpose(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (warp.converge_all(lanes)) warp.rows[instruction.out[0]] = transposed(warp.rows[instruction.in[0]]);
}

}  // namespace

Factors take_factors(Decoder& d) {
  const int first = d.choose({"tf32", "f16", "bf16"});
  if (first < 0 || d.choose({"tf32", "f16", "bf16"}) != first || !d.take("f32")) {
    d.refuse("the simulator multiplies only TF32, f16 or bf16, into f32");
  }
  return static_cast<Factors>(first);
}

bool decode_matrix(Decoder& d) {
  const std::string_view opcode = d.opcode();
  if (opcode == "mma") {
    decode_mma(d);
  } else if (opcode == "ldmatrix" || opcode == "stmatrix") {
    decode_matrix_move(d, opcode == "ldmatrix");
  } else if (opcode == "movmatrix" && d.take("trans")) {
    d.ignore({"sync", "aligned", "m8n8", "b16"});
    d.emit(transpose, {d.row(0)}, {d.row(1)}).joins = true;
  } else {
    return false;
  }
  return true;
}

}  // namespace gpusim

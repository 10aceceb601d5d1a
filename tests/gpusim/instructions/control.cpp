// Branches, barriers, fences, the instructions that exchange values within a warp, and setmaxnreg.
#include <algorithm>

#include "instructions/lanewise.h"
#include "machine/block.h"

namespace gpusim {
namespace {

std::uint32_t first_value(const Warp& warp, Register row, Mask lanes) {
  return warp.rows[row][std::countr_zero(lanes)];
}

void broadcast(Warp& warp, Register row, std::uint32_t value, Mask lanes) {
  Row values;
  values.fill(value);
  warp.assign(row, values, lanes);
}

// For an instruction whose last input is a member mask. Groups of lanes may give different ones.
bool converge_members(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (lanes == kAllLanes && warp.rows[instruction.in.back()][0] == kAllLanes) return true;
  Mask members = 0;
  for_lanes(lanes, [&](unsigned lane) { members |= warp.rows[instruction.in.back()][lane]; });
  return warp.converge(lanes, members);
}

enum Shuffle { kUp, kDown, kButterfly, kIndex };

void shuffle(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (!converge_members(warp, instruction, lanes)) return;
  Row values{}, valid{};
  for_lanes(lanes, [&](unsigned number) {
    const int lane = static_cast<int>(number), b = static_cast<int>(warp.rows[instruction.in[1]][lane] & 31);
    const int c = static_cast<int>(warp.rows[instruction.in[2]][lane]), segment = c >> 8 & 31;
    const int limit = (lane & segment) | (c & 31 & ~segment);
    const int source = std::array{lane - b, lane + b, lane ^ b, (lane & segment) | (b & ~segment)}[instruction.mode];
    valid[lane] = instruction.mode == kUp ? source >= limit : source <= limit;
    const int from = valid[lane] != 0 ? source : lane;
    if ((lanes >> from & 1) == 0)
      fail(kBarrier, "lane ", lane, " reads from lane ", from, ", which does not take part");
    values[lane] = warp.rows[instruction.in[0]][from];
  });
  warp.assign(instruction.out[0], values, lanes);
  if (instruction.out.size() == 2) warp.assign(instruction.out[1], valid, lanes);
}

void vote(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (!converge_members(warp, instruction, lanes)) return;
  const Mask yes = warp.truth(instruction.in[0]);
  for_lanes(lanes, [&](unsigned lane) {
    const Mask members = lanes & warp.rows[instruction.in[1]][lane], ballot = yes & members;
    const std::array<Mask, 4> results = {ballot == members, ballot != 0, ballot == 0 || ballot == members, ballot};
    warp.rows[instruction.out[0]][lane] = results[instruction.mode];
  });
}

enum Reduction { kSum, kMinimum, kMaximum, kAnd, kOr, kXor, kSigned = 8 };

void reduce(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (!converge_members(warp, instruction, lanes)) return;
  const std::uint32_t bias = (instruction.mode & kSigned) != 0 ? 1U << 31 : 0;
  while (lanes != 0) {
    const Mask members = lanes & (first_value(warp, instruction.in[1], lanes) | (lanes & -lanes));
    std::uint32_t a = first_value(warp, instruction.in[0], members);
    for_lanes(members & (members - 1), [&](unsigned lane) {
      const std::uint32_t b = warp.rows[instruction.in[0]][lane];
      const bool less = (a ^ bias) < (b ^ bias);
      a = std::array{a + b, less ? a : b, less ? b : a, a & b, a | b, a ^ b}[instruction.mode & ~kSigned];
    });
    broadcast(warp, instruction.out[0], a, members);
    lanes &= ~members;
  }
}

void elect(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (!converge_members(warp, instruction, lanes)) return;
  const unsigned leader = std::countr_zero(lanes);
  broadcast(warp, instruction.out[0], leader, lanes);
  broadcast(warp, instruction.out[1], 0, lanes);
  warp.rows[instruction.out[1]][leader] = 1;
}

void synchronize_warp(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (converge_members(warp, instruction, lanes)) warp.timeline.synchronize(lanes);
}

enum BarrierMode { kArrive, kSync, kCountVotes, kAllVote, kAnyVotes };

// Inputs: the barrier's number, the number of threads or 0, and a vote.
void arrive_at_barrier(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (!warp.converge(lanes, kAllLanes)) return;
  Block& block = warp.block;
  const unsigned number = first_value(warp, instruction.in[0], lanes);
  const unsigned threads = first_value(warp, instruction.in[1], lanes);
  if (number >= block.barriers.size()) fail(kBarrier, "the barrier's number is ", number, ", but must be below 16");
  if (threads % kLanes != 0 || threads / kLanes > block.warps.size()) {
    fail(kBarrier, "the barrier's count is ", threads, ", but must be a multiple of 32 within the block");
  }
  NamedBarrier& barrier = block.barriers[number];
  const Mask self = 1U << warp.index;
  if ((barrier.arrived_warps & self) != 0)
    fail(kBarrier, "a warp arrives twice at barrier ", number, " before it opens");
  if (barrier.arrived_warps == 0) {
    barrier.expected_warps = threads / kLanes;
    barrier.clock = block.blank_clock;
  } else if (barrier.expected_warps != threads / kLanes) {
    fail(kBarrier, "warps give different counts for barrier ", number);
  }
  warp.timeline.release(lanes, barrier.clock);
  warp.barrier_generation = barrier.generation;
  barrier.arrived_warps |= self;
  if (instruction.mode != kArrive) barrier.waiting_warps |= self;
  barrier.votes += std::popcount(warp.truth(instruction.in[2]) & lanes);
  barrier.voters += std::popcount(lanes);
  block.try_to_open(barrier);
}

void await_barrier(Warp& warp, const Instruction& instruction, Mask lanes) {
  const NamedBarrier& barrier = warp.block.barriers[first_value(warp, instruction.in[0], lanes)];
  if (barrier.generation == warp.barrier_generation) return warp.retry_later();
  if (instruction.mode == kCountVotes) broadcast(warp, instruction.out[0], barrier.final_votes, lanes);
  if (instruction.mode == kAllVote)
    broadcast(warp, instruction.out[0], barrier.final_votes == barrier.final_voters, lanes);
  if (instruction.mode == kAnyVotes) broadcast(warp, instruction.out[0], barrier.final_votes != 0, lanes);
}

void decode_barrier(Decoder& d) {
  d.ignore({"cta", "aligned"});
  if (d.take("warp") && d.take("sync")) {
    d.emit(synchronize_warp, {}, {d.row(0)}).joins = true;
    return;
  }
  const bool votes = d.take("red");
  const int mode = d.choose({"arrive", "sync", "popc", "and", "or"});
  if (mode < 0 || votes != (mode > kSync)) d.refuse();
  if (votes) d.take_type();
  const Register number = d.row(votes), zero = d.constant(0);
  const Register threads = d.count() == (votes ? 4 : 2) ? d.row(votes + 1) : zero;
  Instruction& arrival = d.emit(arrive_at_barrier, {}, {number, threads, votes ? d.row(d.count() - 1) : zero});
  arrival.mode = mode;
  arrival.joins = true;
  if (mode != kArrive) d.emit(await_barrier, {votes ? d.row(0) : kSink}, {number}).mode = mode;
}

void set_register_count(Warp& warp, const Instruction& instruction, Mask lanes) {
  if (!warp.converge_all(lanes)) return;
  Block& block = warp.block;
  const unsigned wanted = instruction.bytes;
  if (warp.registers == 0) fail(kSetmaxnreg, "the kernel needs launch bounds or .maxnreg to fix its register count");
  if (block.warps.size() % 4 != 0) fail(kSetmaxnreg, "the block must be made of whole warpgroups");
  if (wanted < 24 || wanted > 256 || wanted % 8 != 0) {
    fail(kSetmaxnreg, "the count is ", wanted, ", but must be a multiple of 8 from 24 to 256");
  }
  if (instruction.mode != 0 ? wanted < warp.registers : wanted > warp.registers) {
    fail(kSetmaxnreg, "this goes the wrong way, from ", warp.registers, " registers to ", wanted);
  }
  if (wanted > warp.registers + block.free_registers) return warp.retry_later();
  block.free_registers += std::exchange(warp.registers, wanted) - wanted;
  block.changed();
}

void emit_branch(Decoder& d, const ptx::Operand& label, Register condition = kSink) {
  Instruction& jump = d.emit([](Warp& warp, const Instruction& self, Mask lanes) { warp.branch(lanes, self.target); });
  jump.flow = Instruction::Flow::kBranch;
  jump.target = d.label(label);
  if (condition != kSink) jump.guard = condition;
}

bool decode_flow(Decoder& d) {
  const std::string_view opcode = d.opcode();
  const Handler trap = [](Warp&, const Instruction&, Mask) { fail(kTrap, "the kernel gave up"); };
  if (opcode == "bra") {
    emit_branch(d, d.operand(0));
  } else if (opcode == "brx" && d.take("idx")) {
    const Register chosen = d.temporary();
    for (std::size_t i = 0; i < d.branch_table(1).size(); ++i) {
      d.emit(comparison<std::uint32_t>(0).handler, {chosen}, {d.row(0), d.constant(i)});
      emit_branch(d, d.branch_table(1)[i], chosen);
    }
    d.emit(trap).flow = Instruction::Flow::kExit;
  } else if (opcode == "ret" || opcode == "exit") {
    d.emit([](Warp& warp, const Instruction&, Mask lanes) { warp.exit(lanes); }).flow = Instruction::Flow::kExit;
  } else if (opcode == "trap") {
    d.emit(trap).flow = Instruction::Flow::kExit;
  } else {
    return false;
  }
  d.take("uni");
  return true;
}

bool decode_exchange(Decoder& d) {
  const std::string_view opcode = d.opcode();
  Handler handler = elect;
  int mode = 0;
  if (opcode == "shfl") {
    handler = shuffle;
    mode = d.choose({"up", "down", "bfly", "idx"});
  } else if (opcode == "vote") {
    handler = vote;
    mode = d.choose({"all", "any", "uni", "ballot"});
  } else if (opcode == "redux") {
    handler = reduce;
    mode = d.choose({"add", "min", "max", "and", "or", "xor"}) | (d.has("s32") ? kSigned : 0);
  } else if (opcode == "elect") {
    d.require_hopper();
  } else {
    return false;
  }
  if (mode < 0 || !d.take("sync") || (opcode != "elect" && d.take_type().kind == 'f')) d.refuse();
  Instruction& instruction = d.emit(handler, d.rows(0), sources(d, d.count() - 1));
  instruction.mode = mode;
  instruction.joins = true;
  return true;
}

// Memory is sequentially consistent here, and only barriers order shared memory, so most fences do nothing.
void decode_fence(Decoder& d) {
  if (d.has("async") && d.take("proxy") && d.take("async")) {
    d.require_hopper();
    if (d.choose({"global", "shared::cta", "shared::cluster"}) == 0) return;
    d.emit([](Warp& warp, const Instruction&, Mask lanes) { warp.timeline.fence_proxies(lanes); });
  } else {
    d.ignore({"sc", "acq_rel", "acquire", "release", "cta", "cluster", "gpu", "gl", "sys", "mbarrier_init"});
    if (d.take("tensormap::generic")) d.take("proxy");
  }
}

}  // namespace

bool decode_control(Decoder& d) {
  const std::string_view opcode = d.opcode();
  if (opcode == "bar" || opcode == "barrier") {
    decode_barrier(d);
  } else if (opcode == "fence" || opcode == "membar") {
    decode_fence(d);
  } else if (opcode == "activemask") {
    d.take_type();
    d.emit([](Warp& warp, const Instruction& self, Mask lanes) { broadcast(warp, self.out[0], lanes, lanes); },
           {d.row(0)});
  } else if (opcode == "setmaxnreg") {
    d.require_hopper(true);
    d.ignore({"sync", "aligned", "u32"});
    Instruction& instruction = d.emit(set_register_count);
    instruction.mode = d.choose({"dec", "inc"});
    instruction.bytes = d.literal(0);
    instruction.joins = true;
  } else if (opcode == "nanosleep" || opcode == "griddepcontrol") {
    d.ignore({"u32", "wait", "launch_dependents"});
  } else {
    return decode_flow(d) || decode_exchange(d);
  }
  return true;
}

}  // namespace gpusim

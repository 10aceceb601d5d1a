#include "machine/warp.h"

#include <algorithm>

#include "machine/block.h"

namespace gpusim {
namespace {

constexpr Row kLaneBits = [] {
  Row bits{};
  for (unsigned lane = 0; lane < kLanes; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

}  // namespace

void WgmmaHazards::issue(std::span<const Register> accumulators, std::span<const Register> fragment) {
  if (fences_ == 0) fail(kWgmma, "no wgmma.fence precedes the first wgmma");
  for (const Register row : fragment) {
    Use& use = uses_[row];
    if (use.accumulating_group > complete_groups) fail(kWgmma, "an A register is an outstanding wgmma's accumulator");
    if (use.written_after_fence == fences_) fail(kWgmma, "an A register was written after the last wgmma.fence");
    use.reading_group = open_group;
  }
  for (const Register row : accumulators) {
    Use& use = uses_[row];
    if (use.reading_group > complete_groups) fail(kWgmma, "an accumulator is an outstanding wgmma's A register");
    if (use.written_after_fence == fences_ || use.read_after_fence == fences_) {
      fail(kWgmma, "an accumulator was touched after the last wgmma.fence");
    }
    use.accumulating_group = open_group;
  }
}

void WgmmaHazards::touch(const Instruction& instruction) {
  // The compiler renames accumulators with moves, which ptxas removes. So a move hands its source's state on.
  const bool renames = instruction.is_move && uses_[instruction.in[0]].accumulating_group > complete_groups;
  for (const Register row : instruction.out) {
    if (uses_[row].reading_group > complete_groups) {
      fail(kWgmma, "this writes an A register that an outstanding wgmma is reading");
    }
    if (uses_[row].accumulating_group > complete_groups && !renames) {
      fail(kWgmma, "this writes an accumulator of an outstanding wgmma");
    }
  }
  if (instruction.is_move) {
    const Use source = uses_[instruction.in[0]];
    uses_[instruction.out[0]] = {.accumulating_group = source.accumulating_group,
                                 .written_after_fence = source.written_after_fence};
    return;
  }
  for (const Register row : instruction.in) {
    if (uses_[row].accumulating_group > complete_groups) {
      fail(kWgmma, "this reads an accumulator of an outstanding wgmma");
    }
    uses_[row].read_after_fence = fences_;
  }
  for (const Register row : instruction.out) uses_[row].written_after_fence = fences_;
}

Warp::Warp(Block& owner, unsigned number, Row* file, Mask threads)
    : block(owner),
      index(number),
      rows(file),
      live(threads),
      timeline(number * kLanes, owner.blank_clock),
      local(owner.launch.kernel.local_bytes),
      wgmma(owner.launch.kernel),
      registers(owner.launch.kernel.register_limit()),
      code_(owner.launch.kernel.code.data()),
      counts_(owner.profile.counts.data()),
      visits_(owner.profile.visits[number].data()),
      paths_{{0, threads}} {}

GlobalRequest Warp::global_request(bool through_l1) const {
  return {block.launch.memory, block.number, counts(), through_l1 ? &block.l1 : nullptr};
}

Mask Warp::truth(Register predicate) const {
  Mask lanes = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane) lanes |= kLaneBits[lane] & -Mask{rows[predicate][lane] != 0};
  return lanes;
}

void Warp::blend(Register row, const Row& values, Mask lanes) {
  Row merged;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const std::uint32_t taken = -Mask{(lanes & kLaneBits[lane]) != 0};
    merged[lane] = (values[lane] & taken) | (rows[row][lane] & ~taken);
  }
  rows[row] = merged;
}

bool Warp::can_run() const {
  return std::ranges::any_of(paths_, [&](const Path& path) { return path.asleep_at != block.changes; });
}

bool Warp::resume_path() {
  Path* first = nullptr;
  for (Path& path : paths_) {
    if (path.asleep_at == block.changes) continue;
    if (first == nullptr || code_[path.pc].rank < code_[first->pc].rank) first = &path;
  }
  if (first == nullptr) return false;
  pc_ = first->pc;
  active_ = first->lanes;
  stop_ = asleep_ = converging_ = false;
  *first = paths_.back();
  paths_.pop_back();
  return true;
}

void Warp::suspend_path(const Path& path) {
  for (Path& other : paths_) {
    if (other.pc != path.pc) continue;
    other = {path.pc, path.lanes | other.lanes};
    return;
  }
  paths_.push_back(path);
}

std::uint64_t Warp::run_path() {
  const bool diverged = !paths_.empty();
  std::uint64_t executed = 0;
  do {
    const Instruction& instruction = code_[pc_];
    const std::uint32_t here = pc_++;
    const Mask lanes =
        instruction.guard == kSink ? active_ : active_ & (truth(instruction.guard) ^ instruction.guard_flip);
    if (lanes != 0) {
      if (instruction.watched) wgmma.touch(instruction);
      instruction.run(*this, instruction, lanes);
    }
    counts_[here][kInstructions] += !asleep_;
    visits_[here] += !asleep_;
    ++executed;
  } while (!stop_ && !(diverged && code_[pc_].joins));
  return executed;
}

std::uint64_t Warp::run(std::uint64_t budget) {
  std::uint64_t executed = 0;
  try {
    while (executed < budget && resume_path()) {
      executed += run_path();
      if (active_ != 0) suspend_path({pc_, active_, asleep_ ? block.changes : kAwake, converging_});
    }
  } catch (const Fault& fault) {
    const Origin& origin = block.launch.kernel.origins[pc_ - 1];
    throw Fault(text(fault.what(), "; ", origin.opcode, " at PTX line ", origin.line, ", warp ", index));
  }
  return executed;
}

void Warp::branch(Mask lanes, std::uint32_t target) {
  if (lanes == active_) {
    pc_ = target;
  } else {
    suspend_path({target, lanes});
    active_ &= ~lanes;
  }
  stop_ = true;
}

void Warp::exit(Mask lanes) {
  active_ &= ~lanes;
  live &= ~lanes;
  stop_ = true;
  block.lanes_exited(*this);
}

void Warp::retry_later() {
  --pc_;
  sleep();
}

bool Warp::converge(Mask lanes, Mask members) {
  if ((lanes & ~members) != 0) fail(kBarrier, "a lane executes this without being in its member mask");
  const Mask missing = members & live & ~lanes;
  if (missing == 0) return true;
  if ((missing & active_) != 0) fail(kBarrier, "the guard holds for only some of the lanes that must execute this");
  converging_ = true;
  retry_later();
  return false;
}

bool Warp::converge_all(Mask lanes) {
  if (live != kAllLanes) fail(kBarrier, "all 32 lanes must execute this, but some have exited");
  return converge(lanes, kAllLanes);
}

bool Warp::waits_for_own_lanes() const { return paths_.size() > 1 && std::ranges::all_of(paths_, &Path::converging); }

std::string Warp::describe() const {
  std::string places;
  for (const Path& path : paths_) {
    const Origin& origin = block.launch.kernel.origins[path.pc];
    places += text("; ", std::popcount(path.lanes), " lanes of warp ", index, " at PTX line ", origin.line, " (",
                   origin.opcode, ")");
  }
  return places;
}

}  // namespace gpusim

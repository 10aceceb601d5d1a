// Loads, stores and atomics in every state space, and conversions between address spaces.
#include <algorithm>
#include <cstring>
#include <mutex>

#include "instructions/lanewise.h"
#include "machine/block.h"

namespace gpusim {
namespace {

// An instruction's mode. Parameters and constants are in host memory like global data.
enum Space : std::uint32_t { kGeneric, kGlobal, kShared, kLocal };

constexpr unsigned kMaxWords = 4;
using Words = std::array<std::uint32_t, kMaxWords>;

struct NamedSpace {
  Space space;
  std::uint64_t base;  // the generic address of its address 0
};

NamedSpace take_space(Decoder& d) {
  if (d.choose({"shared", "shared::cta", "shared::cluster"}) >= 0) return {kShared, kSharedWindow};
  if (d.take("local")) return {kLocal, kLocalWindow};
  if (d.take("const")) return {kGlobal, d.constant_base()};
  if (d.choose({"param", "param::entry"}) >= 0) return {kGlobal, d.parameter_base()};
  return {d.take("global") ? kGlobal : kGeneric, 0};
}

// Emits an instruction whose first input, with its offset, is the generic form of an address in this space.
Instruction& emit_access(Decoder& d, Handler handler, NamedSpace named, std::size_t operand) {
  Instruction address;
  d.add_address(address, operand);
  if (named.space != kShared && !d.is_wide(address.in[0])) {
    const Register narrow = std::exchange(address.in[0], d.temporary());
    emit_extension(d, {'u', 4}, address.in[0], narrow);
  }
  Instruction& instruction = d.emit(handler, {}, address.in);
  instruction.offset[0] = address.offset[0] + named.base;
  instruction.mode = named.space;
  return instruction;
}

// One warp's access to memory, lane by lane. A generic address picks its space in each lane.
class Request {
 public:
  Request(Warp& warp, const Instruction& instruction)
      : warp_(warp), instruction_(instruction), global_(warp.global_request()) {}
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request() {
    if (shared_lanes_ != 0) count_wavefronts(shared_addresses_, shared_lanes_, instruction_.bytes, warp_.counts());
  }

  const std::uint8_t* load(unsigned lane) {
    if (space(lane) == kGlobal) return global_.load(address(lane), instruction_.bytes, instruction_.bytes);
    if (space(lane) == kLocal) return local(lane, Access::kLoad);
    SharedMemory& shared = warp_.block.shared;
    Stamp* reads = shared.reads_of(SharedMemory::kWarpReaders + warp_.index);
    return shared.read(warp_.accessor(lane), reads, shared_address(lane), instruction_.bytes);
  }

  void store(unsigned lane, const void* source) {
    if (space(lane) == kShared) {
      warp_.block.shared.write(warp_.accessor(lane), shared_address(lane), source, instruction_.bytes);
    } else if (space(lane) == kGlobal) {
      global_.store(address(lane), source, instruction_.bytes);
    } else {
      std::memcpy(local(lane, Access::kStore), source, instruction_.bytes);
    }
  }

  [[nodiscard]] Space space(unsigned lane) const {
    if (instruction_.mode != kGeneric) return static_cast<Space>(instruction_.mode);
    const std::uint64_t window = address(lane) >> 56 << 56;
    return window == kSharedWindow ? kShared : window == kLocalWindow ? kLocal : kGlobal;
  }

 private:
  std::uint32_t shared_address(unsigned lane) {
    shared_lanes_ |= 1U << lane;
    shared_addresses_[lane] = warp_.shared_address(instruction_, 0, lane);
    warp_.block.shared.check_range(shared_addresses_[lane], instruction_.bytes, instruction_.bytes);
    return shared_addresses_[lane];
  }

  [[nodiscard]] std::uint64_t address(unsigned lane) const { return warp_.address(instruction_, 0, lane); }

  std::uint8_t* local(unsigned lane, Access access) {
    ++warp_.counts()[kLocalAccesses];
    return warp_.local.access(access, lane, address(lane) - kLocalWindow, instruction_.bytes);
  }

  Warp& warp_;
  const Instruction& instruction_;
  GlobalRequest global_;
  Row shared_addresses_;
  Mask shared_lanes_ = 0;
};

// `out` has a row for each word, or for each element if those are smaller.
void load(Warp& warp, const Instruction& instruction, Mask lanes) {
  Request request(warp, instruction);
  const unsigned parts = instruction.out.size(), part_bytes = instruction.bytes / parts;
  for_lanes(lanes, [&](unsigned lane) {
    const std::uint8_t* data = request.load(lane);
    for (unsigned part = 0; part < parts; ++part) {
      std::uint32_t& word = warp.rows[instruction.out[part]][lane];
      if (part_bytes == 4) {
        std::memcpy(&word, data + part * 4, 4);
      } else if (part_bytes == 2) {
        word = data[2 * part] | data[2 * part + 1] << 8;
      } else {
        word = data[part];
      }
    }
  });
}

// The common cases of `load` and `store`, in a form that the compiler can make quick.
template <unsigned kBytes, Access kAccess>
void access_shared(Warp& warp, const Instruction& instruction, Mask lanes) {
  constexpr unsigned kWords = (kBytes + 3) / 4;
  SharedMemory& shared = warp.block.shared;
  Stamp* reads = kAccess == Access::kLoad ? shared.reads_of(SharedMemory::kWarpReaders + warp.index) : nullptr;
  Row addresses;
  for (unsigned lane = 0; lane < kLanes; ++lane) addresses[lane] = warp.shared_address(instruction, 0, lane);
  shared.check_ranges(addresses, lanes, kBytes);
  count_wavefronts(addresses, lanes, kBytes, warp.counts());
  std::array<Row*, kWords> rows{};
  for (unsigned i = 0; i < kWords; ++i)
    rows[i] = &warp.rows[kAccess == Access::kLoad ? instruction.out[i] : instruction.in[1 + i]];
  const Stamp first_lane = warp.timeline.now(0, kOrdinary);
  for_lanes(lanes, [&](unsigned lane) {
    const Accessor who{warp.timeline, lane, first_lane + lane * kRoles};
    std::array<std::conditional_t<kBytes == 2, std::uint16_t, std::uint32_t>, kWords> words;
    if constexpr (kAccess == Access::kLoad) {
      std::memcpy(&words, shared.read(who, reads, addresses[lane], kBytes), kBytes);
      for (unsigned i = 0; i < kWords; ++i) (*rows[i])[lane] = words[i];
    } else {
      for (unsigned i = 0; i < kWords; ++i) words[i] = (*rows[i])[lane];
      shared.write(who, addresses[lane], &words, kBytes);
    }
  });
}

template <Access kAccess>
Handler shared_handler(unsigned bytes) {
  constexpr std::array kHandlers = {access_shared<2, kAccess>, access_shared<4, kAccess>, access_shared<8, kAccess>,
                                    access_shared<16, kAccess>};
  return kHandlers[std::countr_zero(bytes) - 1];
}

// A parameter or a constant, named directly.
void load_uniform(Warp& warp, const Instruction& instruction, Mask lanes) {
  const unsigned lane = std::countr_zero(lanes);
  load(warp, instruction, 1U << lane);
  for (const Register row : instruction.out) {
    Row values;
    values.fill(warp.rows[row][lane]);
    warp.assign(row, values, lanes);
  }
}

void store(Warp& warp, const Instruction& instruction, Mask lanes) {
  Request request(warp, instruction);
  const unsigned parts = instruction.in.size() - 1, part_bytes = instruction.bytes / parts;
  for_lanes(lanes, [&](unsigned lane) {
    std::array<std::uint8_t, sizeof(Words) + 4> data;
    for (unsigned part = 0; part < parts; ++part) {
      std::memcpy(&data[part * part_bytes], &warp.rows[instruction.in[1 + part]][lane], 4);
    }
    request.store(lane, data.data());
  });
}

// `inner` computes the new value, to out[0], from the old one in in[0] and the operands.
void atomic(Warp& warp, const Instruction& instruction, Mask lanes) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  Instruction update;
  update.out = {instruction.out[1]};
  update.in = instruction.in;
  const Register old = update.in[0] = instruction.out[0];
  Request loads(warp, instruction), stores(warp, instruction);
  for_lanes(lanes, [&](unsigned lane) {
    if (loads.space(lane) != kGlobal) fail(kUnsupported, "atomics are simulated only in global memory");
    Words words{};
    std::memcpy(words.data(), loads.load(lane), instruction.bytes);
    for (unsigned half = 0; half < 2; ++half) warp.rows[old + half][lane] = words[half];
    instruction.inner(warp, update, 1U << lane);
    const std::uint64_t value = warp.wide(update.out[0], lane);
    stores.store(lane, &value);
  });
}

void ignore_hints(Decoder& d) {
  d.ignore({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "cta", "gpu", "sys", "nc"});
  d.ignore({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  while (!d.take_prefixed("L1::").empty() || !d.take_prefixed("L2::").empty()) {
  }
}

void decode_transfer(Decoder& d, bool is_load) {
  ignore_hints(d);
  const NamedSpace named = take_space(d);
  const Type type = d.take_type();
  const std::vector<Register> values = d.rows(is_load ? 0 : 1);
  if (values.size() != 1U << (d.choose({"v2", "v4"}) + 1) || values.size() * type.bytes > sizeof(Words)) d.refuse();
  Instruction& instruction = emit_access(d, is_load ? load : store, named, is_load ? 1 : 0);
  instruction.bytes = values.size() * type.bytes;
  for (const Register value : values) {
    for (unsigned half = 0; half * 4 < type.bytes; ++half)
      (is_load ? instruction.out : instruction.in).push_back(value + half);
  }
  if ((named.space == kShared || named.space == kGeneric) && instruction.bytes < 4) d.note_narrow_access();
  if (named.space == kShared && (type.bytes >= 4 || (type.bytes == 2 && values.size() == 1))) {
    instruction.run = (is_load ? shared_handler<Access::kLoad> : shared_handler<Access::kStore>)(instruction.bytes);
  }
  if (!is_load) return;
  if (named.space == kGlobal && d.is_variable(1)) instruction.run = load_uniform;
  for (const Register value : values) {
    if (d.is_wide(value) ? type.bytes < 8 : type.bytes < 4 && type.kind == 's') emit_extension(d, type, value, value);
  }
}

template <class T>
Operation atomic_update(Decoder& d) {
  if (d.take("add")) return [](T old, T a) { return T(old + a); };
  if (d.take("min")) return [](T old, T a) { return std::min(old, a); };
  if (d.take("max")) return [](T old, T a) { return std::max(old, a); };
  if (d.take("inc")) return [](T old, T a) { return old >= a ? T{0} : T(old + 1); };
  if (d.take("or")) return [](T old, T a) { return T(old | a); };
  if (d.take("exch")) return [](T /*old*/, T a) { return a; };
  if (d.take("cas")) return [](T old, T a, T b) { return old == a ? b : old; };
  return {};
}

void decode_atomic(Decoder& d, bool has_result) {
  ignore_hints(d);
  const NamedSpace named = take_space(d);
  const Type type = d.take_type();
  if (type.kind == 'f') d.refuse("floating-point atomics would make a result depend on the schedule");
  const Operation update = for_integer(type, [&]<class T>(T) { return atomic_update<T>(d); });
  if (update.handler == nullptr) d.refuse();
  const Register old = d.temporary();
  Instruction& instruction = emit_access(d, atomic, named, has_result);
  instruction.out = {old, d.temporary()};
  for (std::size_t i = 1; i < update.arity; ++i) instruction.in.push_back(d.row(has_result + i));
  instruction.inner = update.handler;
  instruction.bytes = type.bytes;
  if (has_result) emit_extension(d, type, d.row(0), old);
}

void decode_cvta(Decoder& d) {
  const bool to_space = d.take("to");
  const std::uint64_t base = take_space(d).base;
  if (d.take_type().bytes != 8) d.refuse();
  const Operation add = [](std::uint64_t a, std::uint64_t b) { return a + b; };
  d.emit(add.handler, {d.row(0)}, {d.row(1), d.constant(to_space ? -base : base)});
}

}  // namespace

bool decode_load_or_store(Decoder& d) {
  const std::string_view opcode = d.opcode();
  if (opcode == "ld" || opcode == "ldu" || opcode == "st") {
    decode_transfer(d, opcode != "st");
  } else if (opcode == "atom" || opcode == "red") {
    decode_atomic(d, opcode == "atom");
  } else if (opcode == "cvta") {
    decode_cvta(d);
  } else if (opcode == "prefetch" || opcode == "createpolicy") {
    ignore_hints(d);
    d.ignore({"global", "const", "param", "tensormap", "L1", "L2", "fractional", "b64"});
  } else {
    return false;
  }
  return true;
}

}  // namespace gpusim

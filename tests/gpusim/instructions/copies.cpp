// Asynchronous copies (cp.async, bulk and tensor copies), and the mbarrier instructions that track them.
//
// A copy moves its data when it is issued, under the stamp of an agent of its own. Its completion is what comes late:
// until a thread has observed that, touching the data is a race.
#include <algorithm>
#include <cstring>

#include "machine/block.h"
#include "machine/tensor_map.h"
#include "ptx/decoder.h"

namespace gpusim {
namespace {

// Calls `function(mbarrier, lanes)` once for each mbarrier that the first input names.
template <class Function>
void for_mbarriers(Warp& warp, const Instruction& instruction, Mask lanes, Function function) {
  while (lanes != 0) {
    const unsigned leader = std::countr_zero(lanes);
    const std::uint32_t address = warp.shared_address(instruction, 0, leader);
    Mask same = 0;
    for_lanes(lanes,
              [&](unsigned lane) { same |= Mask{warp.shared_address(instruction, 0, lane) == address} << lane; });
    function(warp.block.mbarrier(warp, leader, address), same);
    lanes &= ~same;
  }
}

void initialize(Warp& warp, const Instruction& instruction, Mask lanes) {
  for_lanes(lanes, [&](unsigned lane) {
    const std::uint32_t address = warp.shared_address(instruction, 0, lane);
    warp.block.initialize_mbarrier(warp, lane, address, warp.rows[instruction.in[1]][lane]);
  });
}

void invalidate(Warp& warp, const Instruction& instruction, Mask lanes) {
  for_mbarriers(warp, instruction, lanes, [&](Mbarrier& barrier, Mask) {
    barrier.check_idle();
    barrier.valid = false;
    warp.block.shared.release_mbarrier(barrier.address);
  });
}

enum ArrivalFlags : std::uint32_t { kRelaxed = 1, kDrops = 2 };

// Inputs: the mbarrier, the bytes to expect, the number of arrivals. The result is the phase arrived in.
void arrive(Warp& warp, const Instruction& instruction, Mask lanes) {
  for_mbarriers(warp, instruction, lanes, [&](Mbarrier& barrier, Mask same) {
    if ((instruction.mode & kRelaxed) == 0) warp.timeline.release(same, barrier.gathering);
    for_lanes(same, [&](unsigned lane) {
      const unsigned count = warp.rows[instruction.in[2]][lane];
      barrier.expect_bytes(warp.rows[instruction.in[1]][lane]);
      if (count != 0) barrier.arrive(count);
      if ((instruction.mode & kDrops) != 0) barrier.expected -= count;
      warp.rows[instruction.out[0]][lane] = barrier.phase;
      if (barrier.try_to_advance()) warp.block.changed();
    });
  });
}

// A phase's parity is all that the hardware remembers, so a state from `arrive` is tested in the same way.
void test_wait(Warp& warp, const Instruction& instruction, Mask lanes) {
  for_mbarriers(warp, instruction, lanes, [&](Mbarrier& barrier, Mask same) {
    Mask ended = 0;
    for_lanes(same, [&](unsigned lane) {
      const unsigned has_ended = (warp.rows[instruction.in[1]][lane] ^ barrier.phase) & 1;
      warp.rows[instruction.out[0]][lane] = has_ended;
      ended |= has_ended << lane;
    });
    if (ended == 0) return warp.sleep();
    barrier.awaited_phases = barrier.phase;
    if ((instruction.mode & kRelaxed) == 0) warp.timeline.clock.join(barrier.released);
  });
}

void decode_mbarrier(Decoder& d) {
  d.ignore({"shared", "shared::cta", "shared::cluster", "b64", "acquire", "release", "cta", "cluster", "parity"});
  const bool relaxed = d.take("relaxed"), expects = d.take("expect_tx");
  const int arrival = d.choose({"arrive", "arrive_drop"});
  const bool waits = d.choose({"test_wait", "try_wait"}) >= 0, has_result = waits || arrival >= 0;
  if (expects) d.require_hopper();
  Handler handler = waits ? test_wait : expects || arrival >= 0 ? arrive : nullptr;
  if (d.take("init")) handler = initialize;
  if (d.take("inval")) handler = invalidate;
  Instruction& instruction = d.emit(handler, {has_result ? d.row(0) : kSink});
  instruction.mode = (relaxed || (expects && arrival < 0) ? kRelaxed : 0U) | (arrival == 1 ? kDrops : 0U);
  d.add_address(instruction, has_result);
  const Register value = d.count() > has_result + 1U ? d.row(has_result + 1) : d.constant(1);
  if (handler == arrive && !expects) instruction.in.push_back(d.constant(0));
  instruction.in.push_back(value);
  if (expects) instruction.in.push_back(d.constant(arrival >= 0));
}

enum CopyFlags : std::uint32_t { kMayIgnore = 1, kPastL1 = 2 };

// Inputs: the destination, the source, and the bytes to read (or with kMayIgnore, a predicate that says to read none).
template <unsigned kBytes>
void copy_async(Warp& warp, const Instruction& instruction, Mask lanes) {
  GlobalRequest request = warp.global_request((instruction.mode & kPastL1) == 0);
  Row addresses;
  for_lanes(lanes, [&](unsigned lane) {
    unsigned read = warp.rows[instruction.in[2]][lane];
    if ((instruction.mode & kMayIgnore) != 0) read = read != 0 ? 0 : kBytes;
    if (read > kBytes) fail(kOutOfBounds, "the source size is ", read, ", but the copy has ", kBytes, " bytes");
    std::array<std::uint8_t, kBytes> data{};
    const std::uint64_t source = warp.address(instruction, 1, lane);
    if (read == kBytes) {
      std::memcpy(data.data(), request.load(source, kBytes, kBytes), kBytes);
    } else if (read != 0) {
      std::memcpy(data.data(), request.load(source, read, kBytes), read);
    }
    if (source % kBytes != 0) fail(kMisaligned, "the source of a copy of ", kBytes, " bytes, even one that reads none");
    addresses[lane] = warp.shared_address(instruction, 0, lane);
    warp.block.shared.check_range(addresses[lane], kBytes, kBytes);
    warp.block.shared.write(warp.accessor(lane, kCopies), addresses[lane], data.data(), kBytes);
  });
  count_wavefronts(addresses, lanes, kBytes, warp.counts());
}

// With `mode` set, the arrival is one more than the mbarrier was initialised to expect.
void arrive_after_copies(Warp& warp, const Instruction& instruction, Mask lanes) {
  for_mbarriers(warp, instruction, lanes, [&](Mbarrier& barrier, Mask same) {
    Mbarrier::Signal signal{&barrier, barrier.phase, static_cast<unsigned>(std::popcount(same)), 0};
    for_lanes(same, [&](unsigned lane) { signal.copies.push_back(warp.timeline.now(lane, kCopies)); });
    if (instruction.mode != 0) barrier.pending += signal.arrivals;
    warp.block.signal_later(std::move(signal));
  });
  warp.timeline.tick();
}

// One thread's bulk or tensor copy. Its inputs are the shared address, the global address or tensor map, the mbarrier
// of a load, and then the size or the coordinates.
class BulkCopy {
 public:
  BulkCopy(Warp& warp, const Instruction& instruction, unsigned lane)
      : warp_(warp),
        shared_(warp.block.shared),
        is_load_(instruction.mode != 0),
        global_(warp.global_request(false)),
        who_{warp.timeline, lane, warp.timeline.now(lane, kBulkStores), true} {
    if (is_load_) {
      barrier_ = &warp.block.mbarrier(warp, lane, warp.shared_address(instruction, 2, lane));
      who_.stamp = barrier_->load_stamp();
    }
  }

  /// Copies `bytes` of shared memory, of which those in [first, last) correspond to global memory from `address` on.
  void copy_row(std::uint32_t start, unsigned bytes, unsigned swizzle, std::uint64_t address, unsigned first,
                unsigned last) {
    shared_.check_range(start, bytes, 16);
    row_.assign(bytes, 0);
    if (is_load_) {
      if (first < last) std::memcpy(&row_[first], global_.load_run(address, last - first), last - first);
      // A swizzled row is one span long, so its chunks trade places in pairs.
      const unsigned flip = swizzled(start, swizzle) ^ start;
      for (unsigned at = 0; flip != 0 && at < bytes; at += 16) {
        if (at < (at ^ flip)) std::swap_ranges(&row_[at], &row_[at] + 16, &row_[at ^ flip]);
      }
      shared_.write(who_, start, row_.data(), bytes);
    } else {
      Stamp* reads = shared_.reads_of(SharedMemory::kBulkReaders + warp_.index);
      for (unsigned at = 0, step = swizzle == 0 ? bytes : 16; at < last; at += step) {
        const unsigned length = std::min(step, last - at);
        std::memcpy(&row_[at], shared_.read(who_, reads, swizzled(start + at, swizzle), length), length);
      }
      if (first < last) global_.store_run(address, &row_[first], last - first);
    }
    bytes_ += bytes;
  }

  void finish() {
    warp_.counts()[kSharedWavefronts] += round_up(bytes_, 128) / 128;
    if (is_load_) {
      barrier_->loaded_phases = barrier_->phase + 1;
      warp_.block.signal_later({barrier_, barrier_->phase, 0, bytes_});
    } else {
      warp_.last_bulk_store[who_.lane] = who_.stamp;
    }
  }

 private:
  Warp& warp_;
  SharedMemory& shared_;
  bool is_load_;
  GlobalRequest global_;
  Accessor who_;
  Mbarrier* barrier_ = nullptr;
  unsigned bytes_ = 0;
  std::vector<std::uint8_t> row_;
};

void copy_bulk(Warp& warp, const Instruction& instruction, Mask lanes) {
  for_lanes(lanes, [&](unsigned lane) {
    const std::uint64_t address = warp.address(instruction, 1, lane);
    const unsigned bytes = warp.rows[instruction.in[3]][lane];
    if (address % 16 != 0 || bytes % 16 != 0)
      fail(kMisaligned, "a bulk copy's addresses and size must be multiples of 16");
    if (bytes == 0) return;
    BulkCopy copy(warp, instruction, lane);
    copy.copy_row(warp.shared_address(instruction, 0, lane), bytes, 0, address, 0, bytes);
    copy.finish();
  });
}

TensorMap fetch_tensor_map(const Warp& warp, std::uint64_t address) {
  Counts uncounted{};
  if (address % 64 != 0) fail(kMisaligned, "a tensor map's address must be a multiple of 64");
  TensorMap map;
  std::memcpy(&map, GlobalRequest(warp.block.launch.memory, warp.block.number, uncounted).load_run(address, sizeof map),
              sizeof map);
  if (map.magic != TensorMap::kMagic) fail(kTensorMap, "cuTensorMapEncodeTiled did not write this");
  return map;
}

void copy_tensor(Warp& warp, const Instruction& instruction, Mask lanes) {
  for_lanes(lanes, [&](unsigned lane) {
    const TensorMap map = fetch_tensor_map(warp, warp.address(instruction, 1, lane));
    const unsigned rank = instruction.in.size() - 3;
    if (rank != map.rank) fail(kTensorMap, "the copy has ", rank, " axes, but the map has ", unsigned{map.rank});
    std::array<std::int64_t, TensorMap::kMaxRank> corner{};
    for (unsigned axis = 0; axis < rank; ++axis) {
      corner[axis] = static_cast<std::int32_t>(warp.rows[instruction.in[3 + axis]][lane]);
      if (instruction.mode == 0 && corner[axis] < 0) fail(kTensorMap, "a store's coordinates must not be negative");
    }
    if (corner[0] * map.element_bytes % 16 != 0) {
      fail(kMisaligned, "the box starts at element ", corner[0], " of its row, which is not a multiple of 16 bytes");
    }
    const std::uint32_t start = warp.shared_address(instruction, 0, lane);
    warp.block.shared.check_range(start, 16, 128);
    const std::int64_t first = std::clamp<std::int64_t>(-corner[0], 0, map.box[0]);
    const std::int64_t last = std::clamp<std::int64_t>(map.extents[0] - corner[0], first, map.box[0]);
    const unsigned row_bytes = map.box[0] * map.element_bytes;
    BulkCopy copy(warp, instruction, lane);
    for (unsigned row = 0; row < 1U * map.box[1] * map.box[2] * map.box[3] * map.box[4]; ++row) {
      std::uint64_t address = map.address + (corner[0] + first) * map.element_bytes;
      bool inside = true;
      for (unsigned axis = 1, rest = row; axis < rank; rest /= map.box[axis++]) {
        const std::int64_t index = corner[axis] + rest % map.box[axis] * map.steps[axis];
        inside &= index >= 0 && index < map.extents[axis];
        address += index * map.strides[axis];
      }
      copy.copy_row(start + row * row_bytes, row_bytes, map.swizzle_bytes, address, first * map.element_bytes,
                    inside ? last * map.element_bytes : 0);
    }
    copy.finish();
  });
}

void decode_bulk_copy(Decoder& d) {
  const bool is_tensor = d.take("tensor"), is_load = d.take("mbarrier::complete_tx::bytes");
  const std::size_t rank = d.choose({"1d", "2d", "3d", "4d", "5d"}) + 1;
  d.ignore({"tile", "global", "shared::cta", "shared::cluster", "L2::cache_hint"});
  if (d.take("prefetch") && d.take("L2")) return;
  if (!is_load && !d.take("bulk_group")) d.refuse();
  Instruction& instruction = d.emit(is_tensor ? copy_tensor : copy_bulk);
  instruction.mode = is_load;
  d.add_address(instruction, is_load ? 0 : 1);
  d.add_address(instruction, is_load ? 1 : 0);
  d.add_address(instruction, !is_load ? 0 : is_tensor ? 2 : 3);
  if (!is_tensor) instruction.in.push_back(d.row(2));
  const std::vector<ptx::Operand>& coordinates = d.operand(is_load ? 1 : 0).items;
  if (coordinates.size() != rank) d.refuse();
  for (const ptx::Operand& coordinate : coordinates) instruction.in.push_back(d.row(coordinate));
}

void decode_thread_copy(Decoder& d) {
  const bool global_only = d.choose({"cg", "ca"}) == 0, has_policy = d.take("L2::cache_hint");
  d.ignore({"global", "L2::64B", "L2::128B", "L2::256B"});
  const std::uint64_t bytes = d.literal(2);
  if (bytes != 16 && (global_only || (bytes != 4 && bytes != 8))) d.refuse("the copy's size is not allowed");
  const bool has_size = d.count() > 3U + has_policy;
  const Register size = d.row(has_size ? 3 : 2);
  Instruction& instruction = d.emit(bytes == 4 ? copy_async<4> : bytes == 8 ? copy_async<8> : copy_async<16>);
  d.add_address(instruction, 0);
  d.add_address(instruction, 1);
  instruction.in.push_back(size);
  instruction.mode = (d.is_predicate(size) ? kMayIgnore : 0U) | (global_only ? kPastL1 : 0U);
}

// Returns false unless the statement commits or waits for groups of copies.
bool decode_groups(Decoder& d, Role role) {
  const int action = d.choose({"commit_group", "wait_all", "wait_group"});
  if (action == 0 || action == 1) {
    d.emit([](Warp& warp, const Instruction& self, Mask lanes) {
       warp.timeline.commit_group(lanes, static_cast<Role>(self.mode));
     }).mode = role;
  }
  if (action >= 1) {
    d.take("read");
    Instruction& wait = d.emit([](Warp& warp, const Instruction& self, Mask lanes) {
      warp.timeline.wait_for_groups(lanes, static_cast<Role>(self.mode), self.bytes);
    });
    wait.mode = role;
    wait.bytes = action == 1 ? 0 : d.literal(0);
    if (wait.bytes >= Timeline::kMaxPendingGroups) d.refuse();
  }
  return action >= 0;
}

}  // namespace

bool decode_copy(Decoder& d) {
  if (d.opcode() == "mbarrier") {
    decode_mbarrier(d);
    return true;
  }
  if (d.opcode() != "cp" || !d.take("async")) return false;
  if (d.take("bulk")) {
    d.require_hopper();
    if (!decode_groups(d, kBulkStores)) decode_bulk_copy(d);
    return true;
  }
  d.ignore({"shared", "shared::cta"});
  if (d.take("mbarrier") && d.take("arrive") && d.take("b64")) {
    Instruction& instruction = d.emit(arrive_after_copies);
    instruction.mode = !d.take("noinc");
    d.add_address(instruction, 0);
  } else if (!decode_groups(d, kCopies)) {
    decode_thread_copy(d);
  }
  return true;
}

}  // namespace gpusim

// One thread's view of a pass that convolves: all that an algorithm is given to work with.
#pragma once

#include <optional>

#include "cpu/driver/lots.h"
#include "cpu/epilogue/sink.h"
#include "cpu/input/input.h"
#include "cpu/machine/parallel.h"

namespace convfuse::cpu {

// What all the workers of a run read.
struct Factors {
  Input input;
  const void* weight = nullptr;   // the caller's, in its own type
  const float* packed = nullptr;  // what the algorithm packed
};

// One of the items, such as panels of output channels, that a worker computes from a block.
struct Turn {
  Block block;
  Index item = 0;
  Index number = 0;  // among those that this worker takes from the block
  Index count = 0;   // of those

  [[nodiscard]] bool last() const { return number + 1 == count; }
};

class Worker : public Factors {
 public:
  std::byte* scratch;
  Sink& sink;
  Prefetcher prefetcher;

  Worker(const Factors& factors, std::byte* memory, Sink& results, PrefetchQueue::Range* lines, const Lots& lots,
         Tickets& tickets, Index number)
      : Factors(factors),
        scratch(memory),
        sink(results),
        prefetcher(lines),
        lots_(lots),
        tickets_(tickets),
        number_(number) {}

  // Moves on to the next block, if there is any work left.
  bool next(Block& block);
  // The block that follows in the same lot.
  [[nodiscard]] std::optional<Block> after(const Block& block) const;

  // The work loop for blocks that have `items` each. Calls `enter(block)` on coming to a block, but not between two
  // parts of the same one, and `compute(turn)` for each item that falls to this worker.
  template <typename Enter, typename Compute>
  void for_each_turn(Index items, Enter enter, Compute compute) {
    Index entered = -1;
    for (Turn turn; next(turn.block);) {
      if (turn.block.number != entered) enter(turn.block);
      entered = turn.block.number;
      const Share share = lots_.partition.share(turn.block.part, items);
      turn.count = share.count;
      for (turn.number = 0; turn.number < turn.count; ++turn.number) {
        turn.item = share.first + turn.number;
        compute(turn);
      }
    }
  }

 private:
  const Lots& lots_;
  Tickets& tickets_;
  Index number_;
  Index end_ = 0;
};

// An algorithm, as the driver sees it.
class Convolver {
 public:
  virtual ~Convolver() = default;
  // Takes blocks until none is left, and puts their results into the worker's sink.
  virtual void work(Worker& worker) const = 0;
};

}  // namespace convfuse::cpu

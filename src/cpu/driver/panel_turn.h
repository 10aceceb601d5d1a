// What the algorithms with output channels in the lanes do around the product of one block and one panel.
#pragma once

#include "cpu/driver/worker.h"
#include "cpu/input/staging.h"
#include "cpu/machine/panels.h"

namespace convfuse::cpu {

class PanelTurn {
 public:
  // The turn's item is the panel.
  PanelTurn(Worker& worker, const Turn& turn, const Panels& panels) : worker_(worker), turn_(turn), panels_(panels) {}

  // The panel's, in one of the block's samples.
  [[nodiscard]] Channels channels(Index sample) const {
    return turn_.block.channels(sample, panels_.channels,
                                {.first = turn_.item * panels_.width(), .count = panels_.channels_of(turn_.item)});
  }

  // Queues this turn's share of the inputs of the worker's next block. `origin_of(block)` is where its staging begins.
  template <typename Origin>
  void expect_next_input(const Stager& stager, Index per_group, Origin origin_of) const {
    const std::optional<Block> next = worker_.after(turn_.block);
    if (!next) return;
    const Share share = stager.channel_share(per_group, turn_.number, turn_.count);
    const Triple origin = origin_of(*next);
    for (Index sample = 0; sample < next->samples; ++sample) {
      stager.expect(worker_.input, next->channels(sample, per_group, share), origin, worker_.prefetcher);
    }
  }

  // Queues the memory that `put_results` will touch.
  void expect_results(std::span<const Piece> pieces) const {
    for (Index sample = 0; sample < turn_.block.samples; ++sample) {
      worker_.sink.expect(channels(sample), pieces, worker_.prefetcher);
    }
  }

  // Results are [sample][pixel][the panels' full width].
  void put_results(float* results, Index sample_pixels, std::span<const Piece> pieces) const {
    const Index width = panels_.width();
    for (Index sample = 0; sample < turn_.block.samples; ++sample) {
      worker_.sink.put_pixels(channels(sample), results + sample * sample_pixels * width, width, pieces);
    }
  }

 private:
  Worker& worker_;
  const Turn& turn_;
  const Panels& panels_;
};

}  // namespace convfuse::cpu

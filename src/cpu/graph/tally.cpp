#include "cpu/graph/tally.h"

#include <cmath>

#include "cpu/graph/folds.h"
#include "cpu/machine/shares.h"

namespace convfuse::cpu {
namespace {

using graph::Statistic;

constexpr Index kSpareFloats = 4096;

Fold partial_fold(const graph::Node& statistic) {
  const Fold fold = statistic.as<Statistic>()->fold;
  return fold == Fold::kMinimum || fold == Fold::kMaximum ? fold : Fold::kSum;
}

}  // namespace

Tally::Tally(const Part& part, int slot, const Bands& bands, BufferMap& shared)
    : slot_(slot),
      operand_slot_(part.slot(slot).operands[0]),
      operand_(part.slot(operand_slot_).id),
      fold_(partial_fold(part.node(slot))),
      shape_(part.shape(slot)),
      bands_(bands),
      cuts_(bands.cuts(2) * bands.cuts(3) * bands.cuts(4)),
      partials_(shared.reserve<Moments>(shape_[kBatch] * cuts_ * shape_[kChannel])) {
  for (int other = slot; other < part.count(); ++other) {
    const auto* statistic = part.slot(other).member ? part.node(other).as<Statistic>() : nullptr;
    squares_ |= statistic != nullptr && statistic->fold == Fold::kVariance && serves(part.node(other));
  }
}

bool Tally::serves(const graph::Node& statistic) const {
  return statistic.operands[0] == operand_ && partial_fold(statistic) == fold_;
}

Index Tally::scratch_bytes() const { return (kSpareFloats + kMaxLanes) * kFloat; }

void Tally::clear(std::byte* shared) const {
  const double neutral = fold_ == Fold::kSum ? 0 : fold_ == Fold::kMinimum ? INFINITY : -INFINITY;
  std::fill_n(partials_.in(shared), shape_[kBatch] * cuts_ * shape_[kChannel], Moments{.sum = neutral});
}

void Tally::add(Moments& total, const Moments& more) const {
  if (fold_ == Fold::kSum) {
    total = {total.sum + more.sum, total.squares + more.squares};
  } else if (std::isnan(more.sum) || (fold_ == Fold::kMinimum ? more.sum < total.sum : more.sum > total.sum)) {
    total = more;
  }
}

// A loop's `to` is 1 if it is over the channels, and otherwise 0.
void Tally::run(const Band& band) const {
  const View& from = band.views[operand_slot_];
  const Box& box = band.views[slot_].box;
  const Index cut = (band.cuts[2] * bands_.cuts(3) + band.cuts[3]) * bands_.cuts(4) + band.cuts[4];
  for (Index sample = box[kBatch].begin; sample < box[kBatch].end; ++sample) {
    const float* first = from.at(box) + (sample - box[kBatch].begin) * from.strides[kBatch];
    Moments* totals = partials_.in(band.shared) + (sample * cuts_ + cut) * shape_[kChannel] + box[kChannel].begin;
    Loops pixels;
    for (int axis = kDepth; axis < kAxes; ++axis) pixels.add({box[axis].size(), from.strides[axis], 0});
    Loop columns{box[kChannel].size(), from.strides[kChannel], 1};
    Loop rows = pixels.take_nearest();
    if (rows.count > 1 && (columns.count == 1 || rows.from < columns.from)) std::swap(columns, rows);
    pixels.for_each([&](Index offset, Index) {
      if (squares_) {
        add_moments(band, first + offset, columns, rows, totals);
      } else {
        add_folds(band, first + offset, columns, rows, totals);
      }
    });
  }
}

// The kernel reads whole vectors of adjacent columns. Any others are copied first.
void Tally::add_moments(const Band& band, const float* from, Loop columns, Loop rows, Moments* totals) const {
  const Kernels& kernels = *band.kernels;
  const Index in_place = columns.from == 1 ? columns.count / kernels.lanes * kernels.lanes : 0;
  for (Index column = 0; column < columns.count;) {
    const bool copies = column >= in_place;
    const Index count = copies ? std::min(columns.count - column, kSpareFloats) : in_place;
    const Index most_rows = copies ? kSpareFloats / round_up(count, kernels.lanes) : std::max<Index>(8192 / count, 32);
    for (Index row = 0; row < rows.count; row += most_rows) {
      Values values{.data = const_cast<float*>(from) + row * rows.from + column * columns.from,
                    .pitch = rows.from,
                    .rows = std::min(most_rows, rows.count - row),
                    .columns = count,
                    .channel_rows = columns.to == 0};
      if (copies) {
        const Index pitch = round_up(count, kernels.lanes);
        kernels.copy({values.data, rows.from, columns.from, band.floats(), pitch, values.rows, count});
        values.data = band.floats();
        values.pitch = pitch;
      }
      kernels.add_moments(values, totals + row * rows.to + column * columns.to);
    }
    column += count;
  }
}

void Tally::add_folds(const Band& band, const float* from, Loop columns, Loop rows, Moments* totals) const {
  const Loop channels = columns.to == 1 ? columns : rows;
  const Loop pixels = columns.to == 1 ? rows : columns;
  const Index most_pixels = columns.to == 1 ? 256 : 4096;  // which keeps the sums short, and the lines in the cache
  for (Index first = 0; first < channels.count; first += kSpareFloats) {
    const Index count = std::min(kSpareFloats, channels.count - first);
    for (Index pixel = 0; pixel < pixels.count; pixel += most_pixels) {
      Loops loops;
      loops.add({count, channels.from, 1});
      fold_loops(fold_kernels(*band.kernels, fold_), from + first * channels.from + pixel * pixels.from, band.floats(),
                 {std::min(most_pixels, pixels.count - pixel), pixels.from}, loops);
      const float* results = band.floats();
      if (fold_ == Fold::kSum) {
        for (Index i = 0; i < count; ++i) totals[first + i].sum += results[i];
      } else {
        for (Index i = 0; i < count; ++i) add(totals[first + i], {.sum = results[i]});
      }
    }
  }
}

void Tally::combine(std::byte* shared) const {
  const Index channels = shape_[kChannel];
  for (Index sample = 0; sample < shape_[kBatch]; ++sample) {
    Moments* totals = partials_.in(shared) + sample * cuts_ * channels;
    for (Index cut = 1; cut < cuts_; ++cut) {
      for (Index channel = 0; channel < channels; ++channel) add(totals[channel], totals[cut * channels + channel]);
    }
  }
}

void Tally::finish(const graph::Node& statistic, std::byte* shared, const View& result) const {
  const Statistic& wanted = *statistic.as<Statistic>();
  const Index channels = shape_[kChannel];
  const Index samples = wanted.over_batch ? shape_[kBatch] : 1;
  const double share = 1 / real(samples * wanted.group_channels * graph::pixels(shape_));
  for (Index sample = 0; sample < statistic.shape[kBatch]; ++sample) {
    for (Index first = 0; first < channels; first += wanted.group_channels) {
      const Moments* partials = partials_.in(shared) + sample * cuts_ * channels + first;
      Moments total = *partials;
      for (Index other = 0; other < samples; ++other) {
        for (Index i = other == 0 ? 1 : 0; i < wanted.group_channels; ++i)
          add(total, partials[other * cuts_ * channels + i]);
      }
      const double mean = total.sum * share;
      const double value = wanted.fold == Fold::kMean ? mean
                           : wanted.fold == Fold::kVariance
                               ? std::max(total.squares * share - mean * mean, 0.0)  // keeps NaN
                               : total.sum;
      float* to = result.data + sample * result.strides[kBatch] + first * result.strides[kChannel];
      for (Index i = 0; i < std::min(wanted.group_channels, statistic.shape[kChannel]); ++i) {
        to[i * result.strides[kChannel]] = static_cast<float>(value);
      }
    }
  }
}

}  // namespace convfuse::cpu

#include "cpu/weight_gradient/sums.h"

#include <algorithm>
#include <utility>

#include "cpu/machine/parallel.h"

namespace convfuse::cpu::gradient {
namespace {

constexpr Index kChunksBetweenCarries = 64;
constexpr Index kSliceColumns = 128;  // of the result, if the kernel has few entries

Share nth_share(Index total, Index size, Index number) {
  return {number * size, std::clamp<Index>(total - number * size, 0, size)};
}

}  // namespace

Sums::Sums(const Correlation& problem, const Work& work, const Blocking& blocking, const Machine& machine)
    : problem_(problem),
      work_(work),
      blocking_(blocking),
      machine_(machine),
      block_counts_{1, ceil_div(problem.groups, blocking.groups), ceil_div(problem.plain.channels, blocking.lanes),
                    ceil_div(problem.shifted.channels, blocking.channels)},
      lone_chunk_(blocking.parts == 1 && blocking.part_chunks == 1),
      group_panels_(ceil_div(blocking.lanes, panel_lanes())),
      block_panels_(blocking.groups * group_panels_),
      slice_channels_(
          std::min(round_up(ceil_div(kSliceColumns, volume(problem.taps)), kLineFloats), blocking.channels)),
      panel_slices_(ceil_div(blocking.channels, slice_channels_)),
      panel_floats_(checked_product({blocking.channels, work.pieces, panel_lanes()}, "the size of the workspace")),
      point_floats_(odd_lines(panel_floats_ * (lone_chunk_ ? 1 : block_panels_))) {
  while (blocking.parts > 2 && slice_channels_ > 2 && slice_count() < blocking.workers) {
    slice_channels_ = ceil_div(slice_channels_, 2);
    panel_slices_ = ceil_div(blocking.channels, slice_channels_);
  }
}

void Sums::arrange(Arrangement arrangement) {
  arrangement_ = std::move(arrangement);
  const Index last_block = (problem_.shifted.channels - 1) % blocking_.channels + 1;
  for (const Index channels : {slice_channels_, blocking_.channels % slice_channels_, last_block % slice_channels_})
    list_columns(channels);
  sums_ = blocking_.parts > 1 ? shared_.reserve<float>(volume(block_counts_) * blocking_.parts * sum_floats())
                              : scratch_.reserve<float>(sum_floats());
  if (blocking_.part_chunks > kChunksBetweenCarries) totals_ = scratch_.reserve<float>(sum_floats());
  rows_ = scratch_.reserve<Index>(blocking_.channels * work_.pieces);
  lines_ = scratch_.reserve<std::uintptr_t>(2 * arrangement_.lines + 2);
}

Index Sums::workspace_bytes() const { return shared_.bytes() + blocking_.workers * scratch_.bytes(); }

void Sums::list_columns(Index channels) {
  if (channels == 0 || std::ranges::count(columns_, channels, &Columns::channels) > 0) return;
  std::vector<Column> entries;
  for (Index i = 0; i < std::ssize(arrangement_.entries); ++i) {
    if (arrangement_.entries[i] < 0) continue;
    entries.push_back(
        {.from = i % arrangement_.results * result_step() + i / arrangement_.results * channels * panel_lanes(),
         .to = dot(index_of(arrangement_.entries[i], problem_.taps), problem_.result_taps)});
  }
  std::ranges::sort(entries, {}, &Column::to);
  std::vector<Column> list;
  list.reserve(channels * entries.size());
  for (Index channel = 0; channel < channels; ++channel) {
    for (const Column& entry : entries)
      list.push_back({entry.from + channel * panel_lanes(), entry.to + channel * problem_.shifted.result_step});
  }
  if (!std::ranges::is_sorted(list, {}, &Column::to)) std::ranges::sort(list, {}, &Column::to);
  columns_.push_back({channels, std::move(list)});
}

void Sums::list_rows(Index channels, Index* rows) const {
  for (Index first = 0; first < channels; first += slice_channels_) {
    for (const Index piece : arrangement_.pieces) {
      for (Index channel = first; channel < std::min(first + slice_channels_, channels); ++channel)
        *rows++ = piece + channel * arrangement_.channel_step;
    }
  }
}

Block Sums::block_at(Index number) const {
  const PerAxis index = index_of(number, block_counts_);
  return {nth_share(problem_.groups, blocking_.groups, index[1]),
          nth_share(problem_.plain.channels, blocking_.lanes, index[2]),
          nth_share(problem_.shifted.channels, blocking_.channels, index[3])};
}

Slice Sums::panel_of(const Block& block, Index panel) const {
  const Index group = panel / group_panels_;
  const Share lanes = nth_share(block.lanes.count, panel_lanes(), panel % group_panels_);
  return {block.groups.first + group,
          {block.lanes.first + lanes.first, group < block.groups.count ? lanes.count : 0},
          block.channels};
}

Slice Sums::slice_at(Index number) const {
  const PerAxis index = index_of(number, {1, volume(block_counts_), block_panels_, panel_slices_});
  Slice slice = panel_of(block_at(index[1]), index[2]);
  const Share channels = nth_share(slice.channels.count, slice_channels_, index[3]);
  slice.channels = {slice.channels.first + channels.first, channels.count};
  return slice;
}

void Sums::finish(const Call& call, const float* sums, const Slice& slice, Index number) const {
  const std::vector<Column>& columns = std::ranges::find(columns_, slice.channels.count, &Columns::channels)->list;
  machine_.loops->scatter({.from = conclude(sums, slice, number, call.scratch, call.shared),
                           .columns = columns.data(),
                           .column_count = std::ssize(columns),
                           .to = call.tensors.result + problem_.result_origin + slice.group * problem_.result_group +
                                 slice.lanes.first * problem_.plain.result_step +
                                 slice.channels.first * problem_.shifted.result_step,
                           .lane_step = problem_.plain.result_step,
                           .lanes = slice.lanes.count});
}

void Sums::run_unit(const Call& call, Index block_number, Index part) const {
  const Loops& loops = *machine_.loops;
  const Block block = block_at(block_number);
  const auto source = [&](const Factor& factor, const float* data, Share channels) {
    return Source{factor, data + block.groups.first * factor.group_step + channels.first * factor.channel_step,
                  block.groups.count * channels.count};
  };
  const Source plain = source(problem_.plain, call.tensors.plain, block.lanes);
  const Source shifted = source(problem_.shifted, call.tensors.shifted, work_.lanewise ? block.lanes : block.channels);
  float* const sums = blocking_.parts == 1
                          ? sums_.in(call.scratch)
                          : sums_.in(call.shared) + (block_number * blocking_.parts + part) * sum_floats();
  float* const totals = totals_.in(call.scratch);
  list_rows(block.channels.count, rows_.in(call.scratch));

  const Index block_vectors = ceil_div(block.lanes.count, machine_.lanes());
  const Index panels = ceil_div(block_vectors, blocking_.vectors);  // of each group
  const Index rows = block.channels.count * work_.pieces;
  const Index point_tiles = block.groups.count * panels * ceil_div(rows, loops.tile_rows[blocking_.vectors - 1]);
  const auto multiply = work_.lanewise ? loops.multiply_lanes : loops.multiply;
  const auto for_panels = [&](auto body) {
    for (Index group = 0; group < block.groups.count; ++group) {
      for (Index panel = 0; panel < panels; ++panel) body(group, panel);
    }
  };
  const auto sums_of = [&](Index group, Index panel) {
    return sums + (lone_chunk_ ? 0 : (group * group_panels_ + panel) * panel_floats_);
  };
  const auto finish_panel = [&](Index group, Index panel) {
    const Index first = (block_number * block_panels_ + group * group_panels_ + panel) * panel_slices_;
    Slice slice = panel_of(block, group * group_panels_ + panel);
    for (Index i = 0; i * slice_channels_ < block.channels.count; ++i) {
      const Share channels = nth_share(block.channels.count, slice_channels_, i);
      slice.channels = {block.channels.first + channels.first, channels.count};
      finish(call, sums_of(group, panel) + channels.first * work_.pieces * panel_lanes(), slice, first + i);
    }
  };

  const Share items = even_share(work_.items, blocking_.parts, part);
  const Index chunks = ceil_div(items.count, work_.chunk_items);
  const auto items_of = [&](Index number) {
    const Share some = even_share(items.count, chunks, number);
    return Share{items.first + some.first, some.count};
  };
  for (Index number = 0; number < chunks; ++number) {
    const Chunk chunk = supply(plain, shifted, items_of(number), call.scratch);
    Lines lines({lines_.in(call.scratch), static_cast<std::size_t>(arrangement_.lines)});
    if (number + 1 < chunks) list_lines(plain, shifted, items_of(number + 1), lines);
    const std::span<const std::uintptr_t> listed = lines.listed();
    Lookahead ahead{
        .next = listed.data(),
        .end = listed.data() + listed.size(),
        .per_run = 2 * ceil_div(std::ssize(listed), 2 * work_.points * point_tiles * std::ssize(chunk.runs)),
        .stream = reinterpret_cast<std::uintptr_t>(chunk.plain)};
    std::fill_n(lines_.in(call.scratch) + listed.size(), ahead.per_run, ahead.stream);
    Product product{.plain_step = chunk.plain_step,
                    .shifted_step = chunk.shifted_step,
                    .runs = chunk.runs.data(),
                    .run_count = std::ssize(chunk.runs),
                    .rows = rows_.in(call.scratch),
                    .row_count = rows,
                    .sums_row = panel_lanes(),
                    .accumulate = number > 0,
                    .ahead = &ahead};
    const auto multiply_panel = [&](Index point, Index group, Index panel) {
      const Index lane = panel * panel_lanes();
      const Index channel = work_.lanewise ? lane : group * block.channels.count;
      product.plain = chunk.plain + point * arrangement_.point_step + group * block.lanes.count + lane;
      product.shifted = chunk.shifted + point * arrangement_.point_step + channel * arrangement_.channel_step;
      product.vectors = std::min(blocking_.vectors, block_vectors - panel * blocking_.vectors);
      product.sums = sums_of(group, panel) + point * point_floats_;
      multiply(product);
    };
    if (lone_chunk_) {
      for_panels([&](Index group, Index panel) {
        for (Index point = 0; point < work_.points; ++point) multiply_panel(point, group, panel);
        finish_panel(group, panel);
      });
      return;
    }
    const Index tile_bytes = ceil_div(arrangement_.point_step * kFloat, point_tiles);
    for (Index point = 0; point < work_.points; ++point) {
      ahead.stream = reinterpret_cast<std::uintptr_t>(chunk.plain) + (point + 1) * arrangement_.point_step * kFloat;
      ahead.tile_bytes = point + 1 < work_.points ? tile_bytes : 0;
      for_panels([&](Index group, Index panel) { multiply_panel(point, group, panel); });
    }
    if ((number + 1) % kChunksBetweenCarries == 0 && number + 1 < chunks) {
      if (number < kChunksBetweenCarries) std::fill_n(totals, sum_floats(), 0.0F);
      loops.carry(sums, totals, sum_floats());
    }
  }
  if (chunks > kChunksBetweenCarries) loops.add(totals, sums, sum_floats());
  if (blocking_.parts == 1) for_panels(finish_panel);
}

void Sums::add_parts(const Call& call, Index number) const {
  const Slice slice = slice_at(number);
  if (slice.lanes.count == 0 || slice.channels.count == 0) return;
  const PerAxis index = index_of(number, {1, volume(block_counts_), block_panels_, panel_slices_});
  const Index channel_floats = work_.pieces * panel_lanes();
  float* sums = sums_.in(call.shared) +
                dot(index, {0, blocking_.parts * sum_floats(), panel_floats_, slice_channels_ * channel_floats});
  for (Index point = 0; point < work_.points; ++point) {
    float* to = sums + point * point_floats_;
    for (Index part = 1; part < blocking_.parts; ++part)
      machine_.loops->add(to + part * sum_floats(), to, slice.channels.count * channel_floats);
  }
  finish(call, sums, slice, number);
}

void Sums::run(const Tensors& tensors, std::byte* workspace, const Context& context) const {
  const auto share = [&](Index count, Index workers, auto body) {
    Tickets tickets(count, workers);
    run_workers(context, machine_.threads, workers, [&](Index worker) {
      const Call call{tensors, workspace, workspace + shared_.bytes() + worker * scratch_.bytes()};
      for (Index ticket = 0; tickets.take(ticket, worker);) body(call, ticket);
    });
  };
  // A worker's own units are of one part, so it keeps to the same pixels.
  const Index blocks = volume(block_counts_);
  share(blocks * blocking_.parts, blocking_.workers,
        [&](const Call& call, Index unit) { run_unit(call, unit % blocks, unit / blocks); });
  if (blocking_.parts == 1) return;
  constexpr Index kLeastFloatsPerWorker = 16384;
  const Index workers = ceil_div(blocks * blocking_.parts * sum_floats(), kLeastFloatsPerWorker);
  share(slice_count(), std::min(workers, blocking_.workers),
        [&](const Call& call, Index number) { add_parts(call, number); });
}

}  // namespace convfuse::cpu::gradient

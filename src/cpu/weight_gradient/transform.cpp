// Winograd's and Fourier's transforms. An item is a tile. Its points' products are summed over all tiles, and only
// those sums are transformed back.
//
// A result rounds in proportion to the sums that it is made of, which cancel in it. So both are measured, and a slice
// whose error could pass the bound, or that is not finite, is summed again directly.
#include <algorithm>
#include <cmath>
#include <utility>

#include "cpu/weight_gradient/feed.h"
#include "cpu/weight_gradient/rates.h"
#include "cpu/weight_gradient/sums.h"

namespace convfuse::cpu::gradient {
namespace {

constexpr float kTolerance = 1e-4F;  // of the numerical contract
// These two are for a noise of 1: the most that a result is off by, and the size below which it is all rounding.
constexpr float kError = 1.2e-6F;
constexpr float kFloor = 6e-7F;
constexpr float kLeastMeasurable = 1e-15F;  // the squares of smaller results vanish

PointLayout point_layout(const Work& work, const Blocking& blocking, Index lanes) {
  const Index piece = round_up(blocking.groups * blocking.channels, lanes);
  const Index floats = round_up(blocking.groups * blocking.lanes, lanes) + work.pieces * piece;
  const Index tile = Staged::by_pixel({1, 1, 1, 1}, floats, lanes).floats;
  return {.point_step = odd_lines(work.chunk_items * tile), .tile_step = tile, .piece_step = piece};
}

class Transform final : public Sums {
 public:
  Transform(const Correlation& problem, const Work& work, const Blocking& blocking, const Machine& machine,
            const Tiles& tiles)
      : Sums(problem, work, blocking, machine),
        layout_(point_layout(work, blocking, machine.lanes())),
        plain_floats_(round_up(blocking.groups * blocking.lanes, machine.lanes())),
        plain_(problem, tiles, Feed::Role::kPlain, machine, plain_floats_, layout_, scratch_),
        shifted_(problem, tiles, Feed::Role::kShifted, machine, layout_.piece_step, layout_, scratch_),
        weights_(point_weights(tiles)),
        places_(work.pieces) {
    const Index results = volume(tiles.results());
    TransformPlan plan;
    std::array<TileTransform::Line, 3> lines;
    for (int axis = 1; axis < kAxes; ++axis) {
      const Bilinear& transform = plan.axes[axis - 1].transform = tiles.axes[axis].transform;
      if (transform.kind == Bilinear::Kind::kNone) continue;
      lines[axis - 1] = {transform.kernels(*machine.kernels).result, transform.points(), transform.results()};
    }
    inverse_ =
        TileTransform(lines, row_major(tiles.points(), sums_point_step()), row_major(tiles.results(), result_step()),
                      slice_channels() * work.pieces * blocking.vectors, machine.lanes());
    points_ = scratch_.reserve<float>(work.points * layout_.point_step);
    buffer_ = scratch_.reserve<float>(TileTransform::buffer_floats(plan, machine.lanes()));
    results_ = scratch_.reserve<float>(results * result_step());
    run_ = scratch_.reserve<Run>(1);
    verdicts_ = shared_.reserve<Verdict>(slice_count());

    Arrangement arrangement{
        .point_step = layout_.point_step, .results = results, .lines = 2 * machine.core_cache / (kLineFloats * kFloat)};
    for (Index piece = 0; piece < work.pieces; ++piece) {
      arrangement.pieces.push_back(piece * layout_.piece_step);
      for (Index result = 0; result < results; ++result) {
        arrangement.entries.push_back(entry_of(tiles, piece, result));
        if (arrangement.entries.back() >= 0) places_[piece].push_back(result * result_step());
      }
    }
    arrange(std::move(arrangement));
    plan_repairs();
  }

  [[nodiscard]] Index workspace_bytes() const override {
    return std::max({Sums::workspace_bytes(), whole_->workspace_bytes(), verdict_bytes() + slice_->workspace_bytes()});
  }

  void run(const Tensors& tensors, std::byte* workspace, const Context& context) const override {
    const std::span verdicts(verdicts_.in(workspace), slice_count());
    std::ranges::fill(verdicts, Verdict{});
    Sums::run(tensors, workspace, context);

    const float largest = std::ranges::max(verdicts, {}, &Verdict::largest).largest;
    const auto [limit, doubtful] = judge(verdicts);
    if ((largest > 0 && largest < kLeastMeasurable) || real(doubtful) > most_repairs_) {
      whole_->run(tensors, workspace, context);
      return;
    }
    for (Index number = 0; doubtful > 0 && number < slice_count(); ++number) {
      if (!is_trusted(verdicts[number], limit)) repair(tensors, slice_at(number), workspace + verdict_bytes(), context);
    }
  }

 private:
  static bool is_trusted(const Verdict& verdict, double limit) {
    return std::isfinite(verdict.squares) && verdict.excess <= limit;
  }

  // The bound's share of the root mean square, to which only trusted slices count, and how many are not trusted.
  [[nodiscard]] std::pair<double, Index> judge(std::span<const Verdict> verdicts) const {
    const Index results = problem_.groups * problem_.plain.channels * problem_.shifted.channels * volume(problem_.taps);
    double limit = HUGE_VAL;
    for (Index before = -1;;) {
      double squares = 0;
      Index doubtful = 0;
      for (const Verdict& verdict : verdicts) {
        const bool trusted = is_trusted(verdict, limit);
        squares += trusted ? verdict.squares : 0;
        doubtful += trusted ? 0 : 1;
      }
      if (std::exchange(before, doubtful) == doubtful || real(doubtful) > most_repairs_) return {limit, doubtful};
      limit = kTolerance * std::sqrt(squares / real(results));
    }
  }

  [[nodiscard]] Index verdict_bytes() const {
    return round_up(slice_count() * Index{sizeof(Verdict)}, kLineFloats * kFloat);
  }

  [[nodiscard]] Index entry_of(const Tiles& tiles, Index piece, Index result) const {
    const PerAxis pieces = index_of(piece, tiles.pieces());
    const PerAxis results = index_of(result, tiles.results());
    Index entry = 0;
    for (int axis = 0; axis < kAxes; ++axis) {
      const Index tap = tiles.axes[axis].tap(pieces[axis], results[axis]);
      if (tap >= problem_.taps[axis]) return -1;
      entry = entry * problem_.taps[axis] + tap;
    }
    return entry;
  }

  void plan_repairs() {
    Correlation part = problem_;
    part.groups = 1;
    part.plain.channels = repair_lanes_ = std::min(panel_lanes(), problem_.plain.channels);
    part.shifted.channels = slice_channels();
    const Proposal whole = propose_direct(problem_, machine_);
    const Proposal slice = propose_direct(part, machine_);
    most_repairs_ = whole.cycles / slice.cycles;
    whole_ = whole.build();
    slice_ = slice.build();
  }

  // A short slice takes some of its neighbours' channels with it.
  void repair(const Tensors& tensors, const Slice& slice, std::byte* workspace, const Context& context) const {
    const Factor& plain = problem_.plain;
    const Factor& shifted = problem_.shifted;
    const Index lane = std::min(slice.lanes.first, plain.channels - repair_lanes_);
    const Index channel = std::min(slice.channels.first, shifted.channels - slice_channels());
    slice_->run({tensors.plain + slice.group * plain.group_step + lane * plain.channel_step,
                 tensors.shifted + slice.group * shifted.group_step + channel * shifted.channel_step,
                 tensors.result + slice.group * problem_.result_group + lane * plain.result_step +
                     channel * shifted.result_step},
                workspace, context);
  }

  Chunk supply(const Source& plain, const Source& shifted, Share items, std::byte* scratch) const override {
    float* points = points_.in(scratch);
    plain_.transform(plain, items, points, buffer_.in(scratch), scratch);
    shifted_.transform(shifted, items, points + plain_floats_, buffer_.in(scratch), scratch);
    *run_.in(scratch) = {.length = items.count};
    return {points, layout_.tile_step, points + plain_floats_, layout_.tile_step, {run_.in(scratch), 1}};
  }

  void list_lines(const Source& plain, const Source& shifted, Share items, Lines& lines) const override {
    plain_.list_lines(plain, items, lines);
    shifted_.list_lines(shifted, items, lines);
  }

  const float* conclude(const float* sums, const Slice& slice, Index number, std::byte* scratch,
                        std::byte* shared) const override {
    float* results = results_.in(scratch);
    inverse_.apply(sums, results, slice.channels.count * work_.pieces * blocking_.vectors, buffer_.in(scratch));
    Verdict verdict;
    for (Index piece = 0; piece < work_.pieces; ++piece) {
      const Index first = piece * slice.channels.count * panel_lanes();
      machine_.loops->screen({.points = sums + first,
                              .point_step = sums_point_step(),
                              .weights = weights_.data(),
                              .point_count = work_.points,
                              .results = results + first,
                              .result_places = places_[piece].data(),
                              .result_count = std::ssize(places_[piece]),
                              .rows = slice.channels.count,
                              .row_step = panel_lanes(),
                              .lanes = slice.lanes.count,
                              .error = kError,
                              .floor = kFloor,
                              .tolerance = kTolerance},
                             verdict);
    }
    verdicts_.in(shared)[number] = verdict;
    return results;
  }

  PointLayout layout_;
  Index plain_floats_;  // of a tile's point, which come before the shifted factor's
  Feed plain_;
  Feed shifted_;
  TileTransform inverse_;
  std::vector<float> weights_;
  std::vector<std::vector<Index>> places_;  // of each piece's results that are entries of the kernel
  Slot<float> points_;
  Slot<float> buffer_;
  Slot<float> results_;
  Slot<Run> run_;
  Slot<Verdict> verdicts_;  // the first of the workspace, so a repair can leave them alone
  std::unique_ptr<Correlator> whole_;
  std::unique_ptr<Correlator> slice_;
  Index repair_lanes_ = 0;
  double most_repairs_ = 0;
};

Work work_of(const Correlation& problem, const Tiles& tiles, const Machine& machine) {
  const Rates& rate = rates();
  const Index points = volume(tiles.points());
  const Index pieces = volume(tiles.pieces());
  const Index items = volume(tiles.counts());
  const bool fourier = std::ranges::any_of(
      tiles.axes, [](const TileAxis& axis) { return axis.transform.kind == Bilinear::Kind::kFourier; });
  return {.points = points,
          .pieces = pieces,
          .items = items,
          .chunk_items = real(items) <= rate.lone_chunk_tiles ? items : static_cast<Index>(rate.chunk_tiles),
          .item_cycles = real(1 + pieces) * (rate.tile_cycles + real(points) * rate.tile_point_cycles),
          .plain = {Feed::cycles(problem, tiles, Feed::Role::kPlain, machine), real(points)},
          .shifted = {Feed::cycles(problem, tiles, Feed::Role::kShifted, machine), real(points * pieces)},
          .most_chunk_bytes = HUGE_VAL,
          .far_cycles = rate.far_point_cycles,
          .finish_cycles = real(points) * (fourier ? rate.fourier_point_cycles : rate.point_cycles) +
                           result_cycles(problem, real(volume(problem.taps)) / real(pieces))};
}

// With blocks of a usual size, and without threads.
double rough_cycles(const Correlation& problem, const Work& work, const Machine& machine) {
  constexpr double kBlockChannels = 128;
  const double lanes = real(round_up(problem.plain.channels, machine.lanes()));
  const double channels = real(problem.shifted.channels);
  const double item = real(work.points * work.pieces) / 2 + work.plain.cycles / std::min(channels, kBlockChannels) +
                      work.shifted.cycles / std::min(lanes, kBlockChannels);
  return real(work.items) * (item + work.item_cycles * real(machine.lanes()) / (lanes * channels)) +
         real(work.pieces) * work.finish_cycles;
}

}  // namespace

void propose_transforms(const Correlation& problem, const Machine& machine, Listing listing,
                        std::vector<Proposal>& proposals) {
  constexpr std::size_t kShortList = 3;
  const auto refuse = [&](const char* reason) { proposals.push_back({.name = "winograd", .refusal = reason}); };
  if (volume(problem.taps) == 1) return refuse("the kernel has one entry");
  if (problem.groups > 1 && problem.plain.channels * problem.shifted.channels < 4)
    return refuse("a group has too few channels");
  if (problem.has_idle_tap()) return refuse("an entry of the kernel meets only padding");
  const std::vector<Tiles> all = tilings(problem);
  if (all.empty()) return refuse("no tile saves products");

  std::vector<std::pair<double, const Tiles*>> ranked;
  ranked.reserve(all.size());
  for (const Tiles& tiles : all)
    ranked.emplace_back(rough_cycles(problem, work_of(problem, tiles, machine), machine), &tiles);
  std::ranges::sort(ranked);
  // The same short list either way, so that a plan takes the first of the candidates.
  for (std::size_t i = 0; i < (listing == Listing::kAll ? ranked.size() : std::min(ranked.size(), kShortList)); ++i) {
    const Tiles& tiles = *ranked[i].second;
    const Work work = work_of(problem, tiles, machine);
    const Blocking blocking = choose_blocking(problem, work, machine);
    double cycles = blocking.cycles;
    if (i >= kShortList) cycles = std::max(cycles, proposals.back().cycles);
    proposals.push_back({.name = tiles.name(), .cycles = cycles, .build = [=] {
                           return std::make_unique<Transform>(problem, work, blocking, machine, tiles);
                         }});
  }
}

}  // namespace convfuse::cpu::gradient

// Direct sums. An item is a box of the plain factor's pixels, and a piece is one entry of the kernel.
// A factor is read in place where the register tiles can do so, and staged where they cannot.
#include <algorithm>
#include <cmath>
#include <optional>

#include "cpu/weight_gradient/rates.h"
#include "cpu/weight_gradient/sums.h"

namespace convfuse::cpu::gradient {
namespace {

constexpr Index kLongestRun = 64;  // a few lines are prefetched with each run

struct Boxes {
  PerAxis size = {};
  PerAxis counts = {};
  // The shifted elements of one. Where its taps are far apart, or skip some, each has a segment of its own.
  PerAxis segments = {};
  PerAxis reach = {};  // of a segment
  bool plain_in_place = false;
  bool shifted_in_place = false;

  [[nodiscard]] bool is_split(const Correlation& problem, int axis) const {
    return problem.taps[axis] * size[axis] <
           (size[axis] - 1) * problem.stride[axis] + (problem.taps[axis] - 1) * problem.dilation[axis] + 1;
  }
};

Boxes choose_boxes(const Correlation& problem, const Machine& machine, bool lanewise) {
  Boxes boxes;
  auto room = static_cast<Index>(rates().box_pixels);
  for (int axis = kAxes - 1; axis >= 0; --axis) {
    const Index size = problem.plain.sizes[axis];
    const bool has_halo_above = axis > 0 && problem.taps[axis - 1] > 1 && problem.plain.sizes[axis - 1] > 1;
    boxes.size[axis] = even_part(size, axis == kAxes - 1 && has_halo_above ? std::min(room, kLongestRun) : room);
    boxes.counts[axis] = ceil_div(size, boxes.size[axis]);
    room /= boxes.size[axis];
    const bool split = boxes.is_split(problem, axis);
    boxes.segments[axis] = split ? problem.taps[axis] : 1;
    boxes.reach[axis] =
        split ? boxes.size[axis]
              : (boxes.size[axis] - 1) * problem.stride[axis] + (problem.taps[axis] - 1) * problem.dilation[axis] + 1;
  }
  // Pixels that are a multiple of this apart share a few sets of the first cache.
  const auto spreads = [](Index step) { return step % (4 * kLineFloats) != 0; };
  const bool whole_vectors = problem.plain.channels % machine.lanes() == 0;
  boxes.plain_in_place = whole_vectors && problem.plain.channel_step == 1 &&
                         (spreads(problem.plain.steps[3]) || problem.shifted.channels * volume(problem.taps) <= 16);
  const bool crowded =
      problem.shifted.steps[3] > 0 &&
      problem.shifted.steps[3] * problem.stride[3] % static_cast<Index>(rates().crowding_floats) == 0 &&
      problem.plain.channels >= rates().crowding_channels;
  boxes.shifted_in_place =
      !problem.padded() && (lanewise ? whole_vectors && problem.shifted.channel_step == 1 : !crowded);
  return boxes;
}

class Direct final : public Sums {
 public:
  Direct(const Correlation& problem, const Work& work, const Blocking& blocking, const Machine& machine,
         const Boxes& boxes)
      : Sums(problem, work, blocking, machine), boxes_(boxes) {
    const Index lanes = blocking.groups * blocking.lanes;
    const Index channels = work.lanewise ? lanes : blocking.groups * blocking.channels;
    plain_steps_ = problem.plain.steps;
    if (!boxes.plain_in_place) {
      plain_layout_ = Staged::by_pixel(boxes.size, lanes, machine.lanes());
      plain_ = scratch_.reserve<float>(plain_layout_.floats);
      plain_steps_ = plain_layout_.steps;
    }
    shifted_layout_ = {.channel_step = problem.shifted.channel_step, .steps = problem.shifted.steps};
    if (!boxes.shifted_in_place) {
      PerAxis sizes = {};
      for (int axis = 0; axis < kAxes; ++axis) sizes[axis] = boxes.segments[axis] * boxes.reach[axis];
      const bool adjacent = problem.shifted.channel_step == 1;
      shifted_layout_ = work.lanewise || (adjacent && channels >= kLineFloats)
                            ? Staged::by_pixel(sizes, channels, machine.lanes())
                        : adjacent ? Staged::packed(sizes, channels)
                                   : Staged::by_channel(sizes, channels);
      shifted_ = scratch_.reserve<float>(shifted_layout_.floats);
    }
    PerAxis tap_steps = {};
    for (int axis = 0; axis < kAxes; ++axis) {
      const bool split = !boxes.shifted_in_place && boxes.is_split(problem, axis);
      shifted_steps_[axis] = shifted_layout_.steps[axis] * (split ? 1 : problem.stride[axis]);
      tap_steps[axis] = shifted_layout_.steps[axis] * (split ? boxes.reach[axis] : problem.dilation[axis]);
      if (boxes.size[axis] >= std::min<Index>(boxes.size[run_axis_], 4)) run_axis_ = axis;
    }
    runs_ = scratch_.reserve<Run>(volume(boxes.size));

    Arrangement arrangement{.channel_step = shifted_layout_.channel_step,
                            .lines = machine.core_cache / (kLineFloats * kFloat)};
    for (Index tap = 0; tap < work.pieces; ++tap) {
      arrangement.pieces.push_back(dot(index_of(tap, problem.taps), tap_steps));
      arrangement.entries.push_back(tap);
    }
    arrange(std::move(arrangement));
  }

 private:
  [[nodiscard]] Box plain_box(Index item) const {
    Box box{.first = index_of(item, boxes_.counts)};
    for (int axis = 0; axis < kAxes; ++axis) {
      box.first[axis] *= boxes_.size[axis];
      box.count[axis] = std::min(boxes_.size[axis], problem_.plain.sizes[axis] - box.first[axis]);
    }
    return box;
  }

  // Calls `body(box, offset among the staged elements)`.
  template <typename Body>
  void for_each_segment(const Box& plain, Body body) const {
    for (Index number = 0; number < volume(boxes_.segments); ++number) {
      PerAxis segment = index_of(number, boxes_.segments);
      Box box;
      for (int axis = 0; axis < kAxes; ++axis) {
        const Index stride = problem_.stride[axis];
        const bool split = boxes_.is_split(problem_, axis);
        box.first[axis] = plain.first[axis] * stride + segment[axis] * problem_.dilation[axis] - problem_.padding[axis];
        box.step[axis] = split ? stride : 1;
        box.count[axis] = boxes_.reach[axis] - (boxes_.size[axis] - plain.count[axis]) * (split ? 1 : stride);
        segment[axis] *= boxes_.reach[axis];
      }
      body(box, dot(segment, shifted_layout_.steps));
    }
  }

  [[nodiscard]] std::span<const Run> list_runs(PerAxis counts, Run* runs) const {
    const Index length = std::exchange(counts[run_axis_], 1);
    const Index part = even_part(length, kLongestRun);
    Run* next = runs;
    for (Index row = 0; row < volume(counts); ++row) {
      for (PerAxis i = index_of(row, counts); i[run_axis_] < length; i[run_axis_] += part)
        *next++ = {dot(i, plain_steps_), dot(i, shifted_steps_), std::min(part, length - i[run_axis_])};
    }
    return {runs, next};
  }

  Chunk supply(const Source& plain, const Source& shifted, Share items, std::byte* scratch) const override {
    const Box box = plain_box(items.first);
    Chunk chunk{.plain = plain_.in(scratch),
                .plain_step = plain_steps_[run_axis_],
                .shifted = shifted_.in(scratch),
                .shifted_step = shifted_steps_[run_axis_],
                .runs = list_runs(box.count, runs_.in(scratch))};
    if (boxes_.plain_in_place) {
      chunk.plain = plain.data + dot(box.first, plain_steps_);
    } else {
      stage(*machine_.kernels, plain, box, plain_layout_, plain_.in(scratch));
    }
    if (boxes_.shifted_in_place) {
      chunk.shifted = shifted.data + (dot(box.first, shifted_steps_) - dot(problem_.padding, shifted.factor.steps));
    } else {
      for_each_segment(box, [&](const Box& segment, Index offset) {
        stage(*machine_.kernels, shifted, segment, shifted_layout_, shifted_.in(scratch) + offset);
      });
    }
    return chunk;
  }

  void list_lines(const Source& plain, const Source& shifted, Share items, Lines& lines) const override {
    const Box box = plain_box(items.first);
    lines.add(plain, box);
    for_each_segment(box, [&](const Box& segment, Index) { lines.add(shifted, segment); });
  }

  Boxes boxes_;
  Staged plain_layout_;
  Staged shifted_layout_;
  PerAxis plain_steps_ = {};  // from one position to the next, as the products see them
  PerAxis shifted_steps_ = {};
  int run_axis_ = 0;
  Slot<float> plain_;
  Slot<float> shifted_;
  Slot<Run> runs_;
};

Proposal propose(std::string name, const Correlation& problem, const Machine& machine, bool lanewise) {
  const Rates& rate = rates();
  const Boxes boxes = choose_boxes(problem, machine, lanewise);
  const Index items = volume(boxes.counts);
  const double pixels = real(volume(problem.plain.sizes)) / real(items);
  const double elements = real(volume(boxes.segments)) * real(volume(boxes.reach));
  const double plain = rate.fetch_cycles + (boxes.plain_in_place ? 0 : staging_cycles(problem.plain, 1));
  const double staging = lanewise ? staging_cycles(problem.shifted, 1) : rate.copy_cycles;
  const Work work{
      .pieces = volume(problem.taps),
      .lanewise = lanewise,
      .items = items,
      .item_terms = pixels,
      .item_cycles = pixels * rate.fetch_setup_cycles,
      .plain = {pixels * plain, real(volume(boxes.size))},
      .shifted = {elements * (rate.fetch_cycles + (boxes.shifted_in_place ? 0 : staging)), elements},
      .most_chunk_bytes = rate.box_cache_share * real(machine.core_cache),
      .finish_cycles = result_cycles(problem, 1),
  };
  const Blocking blocking = choose_blocking(problem, work, machine);
  return {.name = std::move(name), .cycles = blocking.cycles, .build = [=] {
            return std::make_unique<Direct>(problem, work, blocking, machine, boxes);
          }};
}

// With the roles exchanged, the padding is around the other factor. A value that is not finite would reach more of the
// result through it, so such a result is summed again in the usual way.
class Exchanged final : public Correlator {
 public:
  Exchanged(const Correlation& problem, std::unique_ptr<Correlator> exchanged, std::unique_ptr<Correlator> usual)
      : problem_(problem), exchanged_(std::move(exchanged)), usual_(std::move(usual)) {}

  [[nodiscard]] Index workspace_bytes() const override {
    return std::max(exchanged_->workspace_bytes(), usual_ ? usual_->workspace_bytes() : 0);
  }

  void run(const Tensors& tensors, std::byte* workspace, const Context& context) const override {
    exchanged_->run({tensors.shifted, tensors.plain, tensors.result}, workspace, context);
    if (!usual_) return;
    bool finite = true;
    for_each_result(problem_, [&](Index offset) { finite &= std::isfinite(tensors.result[offset]); });
    if (!finite) usual_->run(tensors, workspace, context);
  }

 private:
  Correlation problem_;
  std::unique_ptr<Correlator> exchanged_;
  std::unique_ptr<Correlator> usual_;  // null if neither has padding
};

}  // namespace

Proposal propose_direct(const Correlation& problem, const Machine& machine) {
  return propose("direct", problem, machine, false);
}

Proposal propose_exchanged(const Correlation& problem, const Machine& machine) {
  const std::optional<Correlation> other = weight_gradient::exchanged(problem);
  if (!other) return {.name = "exchanged", .refusal = "the convolution has a stride"};
  Proposal proposal = propose("exchanged", *other, machine, false);
  const bool checked = problem.padded() || other->padded();
  if (checked)
    proposal.cycles += real(problem.groups * problem.plain.channels * problem.shifted.channels * volume(problem.taps));
  proposal.build = [problem, machine, checked, build = std::move(proposal.build)] {
    return std::make_unique<Exchanged>(problem, build(), checked ? propose_direct(problem, machine).build() : nullptr);
  };
  return proposal;
}

Proposal propose_depthwise(const Correlation& problem, const Machine& machine) {
  if (problem.groups == 1) return {.name = "depthwise", .refusal = "there is only one group"};
  if (problem.plain.channels > 1 && problem.shifted.channels > 1)
    return {.name = "depthwise", .refusal = "a group has several input channels and several output channels"};
  // The groups become channels, and the channels of a group become groups.
  Correlation lanewise = problem;
  lanewise.groups = problem.plain.channels * problem.shifted.channels;
  lanewise.result_group = (problem.plain.channels > 1 ? problem.plain : problem.shifted).result_step;
  for (Factor* factor : {&lanewise.plain, &lanewise.shifted})
    factor->channel_step = std::exchange(factor->group_step, factor->channels > 1 ? factor->channel_step : 0);
  lanewise.plain.channels = problem.groups;
  lanewise.shifted.channels = 1;
  lanewise.plain.result_step = problem.result_group;
  return propose("depthwise", lanewise, machine, true);
}

}  // namespace convfuse::cpu::gradient

#include "cpu/transform/hand_made.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace convfuse::cpu {
namespace {

// What has been seen among some weights.
enum Seen : std::uint8_t { kPositive = 1, kNegative = 2, kFraction = 4, kEverything = 7 };

// A weight as it lies in memory: a sign, an exponent, and so many bits of fraction.
template <typename Bits, int kFractionBits>
struct __attribute__((may_alias)) Weight {
  Bits bits;

  static constexpr unsigned kSign = 1U << (8 * sizeof(Bits) - 1);
  static constexpr int kBias = (kSign >> kFractionBits) / 2 - 1;

  [[nodiscard]] unsigned size() const { return bits & (kSign - 1); }
  [[nodiscard]] unsigned seen() const {
    if (size() == 0) return 0;
    const int exponent = static_cast<int>(size() >> kFractionBits) - kBias;
    const bool whole =
        exponent >= kFractionBits || (exponent >= 0 && std::countr_zero(bits) >= kFractionBits - exponent);
    return ((bits & kSign) == 0 ? kPositive : kNegative) | (whole ? 0 : kFraction);
  }
};

// Some weights, as nested loops. The last has the shortest step, and loops that run on from each other are one.
class Nest {
 public:
  struct Loop {
    Index count = 1;
    Index step = 0;
  };

  explicit Nest(std::array<Loop, 4> loops) {
    std::ranges::sort(loops, {}, &Loop::step);
    auto next = loops_.rbegin();
    for (const Loop& loop : loops) {
      if (loop.count == 1) continue;
      if (next != loops_.rbegin() && loop.step == next[-1].count * next[-1].step) {
        next[-1].count *= loop.count;
      } else {
        *next++ = loop;
      }
    }
  }

  // Whether `test(first, loop)` holds for a run of the last loop.
  template <typename Element, typename Test>
  bool any_run(const Element* first, Test test) const {
    for (Index i = 0; i < loops_[0].count; ++i) {
      for (Index j = 0; j < loops_[1].count; ++j) {
        const Element* plane = first + i * loops_[0].step + j * loops_[1].step;
        for (Index k = 0; k < loops_[2].count; ++k) {
          if (test(plane + k * loops_[2].step, loops_[3])) return true;
        }
      }
    }
    return false;
  }

 private:
  std::array<Loop, 4> loops_;
};

// Pruned layers and new ones have many filters of zeros, which must be read to their end, and so a stretch at a time.
template <typename Element>
bool has_non_zero(const Element* run, const Nest::Loop& loop) {
  constexpr Index kStretch = 64;
  if (run[0].size() != 0) return true;
  unsigned bits = 0;
  for (Index first = 0; first < loop.count && bits == 0; first += kStretch) {
    const Index end = std::min(first + kStretch, loop.count);
    for (Index i = first; i < end; ++i) bits |= run[i * loop.step].size();
  }
  return bits != 0;
}

template <typename Element>
unsigned seen_in(const Nest& filter, const Element* first) {
  unsigned seen = 0;
  filter.any_run(first, [&](const Element* run, const Nest::Loop& loop) {
    if (!has_non_zero(run, loop)) return false;
    for (Index i = 0; i < loop.count && seen != kEverything; ++i) seen |= run[i * loop.step].seen();
    return seen == kEverything;
  });
  return seen;
}

template <typename Element>
bool has_hand_made(const Lowered& problem, const void* weight, const WeightSlice& panel) {
  const WeightStrides& strides = problem.weight;
  const Element* first =
      static_cast<const Element*>(weight) + panel.group * strides.group + panel.first_output * strides.out_channel;
  for (Index filter = 0; filter < panel.outputs; ++filter) __builtin_prefetch(first + filter * strides.out_channel);
  const Nest::Loop channels{problem.in_channels, strides.in_channel};
  const auto taps = [&](int index) { return Nest::Loop{problem.axes[index].kernel_size, strides.kernel[index]}; };
  const Nest weights({channels, taps(0), taps(1), taps(2)});
  Index zero_filters = 0;  // before the first that is not
  for (Index filter = 0; filter < panel.outputs; ++filter) {
    const unsigned seen = seen_in(weights, first + filter * strides.out_channel);
    if (seen != 0 && seen != kEverything) return true;
    if (seen == 0 && zero_filters == filter) ++zero_filters;
  }
  if (zero_filters == panel.outputs) return false;
  const Nest entry({channels, {panel.outputs - zero_filters, strides.out_channel}, {}, {}});
  const auto has_masked_entry = [&](const Element* run, const Nest::Loop& loop) {
    for (Index i = 0; i < loop.count; ++i) {
      if (!entry.any_run(run + i * loop.step, has_non_zero<Element>)) return true;
    }
    return false;
  };
  return Nest({taps(0), taps(1), taps(2), {}}).any_run(first + zero_filters * strides.out_channel, has_masked_entry);
}

}  // namespace

bool has_hand_made_filter(const Lowered& problem, const void* weight, const WeightSlice& panel) {
  if (problem.weight_type == Type::kBfloat16) return has_hand_made<Weight<std::uint16_t, 7>>(problem, weight, panel);
  if (problem.weight_type == Type::kFloat16) return has_hand_made<Weight<std::uint16_t, 10>>(problem, weight, panel);
  return has_hand_made<Weight<std::uint32_t, 23>>(problem, weight, panel);
}

}  // namespace convfuse::cpu

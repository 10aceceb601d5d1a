#include "cpu/hand_made.h"

#include <cmath>
#include <cstdint>

namespace convfuse::cpu {
namespace {

// What has been seen among some weights.
enum Seen : std::uint8_t { kPositive = 1, kNegative = 2, kFraction = 4, kEverything = 7 };

unsigned seen_in(float weight) {
  constexpr float kAlwaysWhole = 1 << 23;
  const float small = std::abs(weight) < kAlwaysWhole ? weight : 0;
  return (weight > 0 ? kPositive : 0) | (weight < 0 ? kNegative : 0) |
         (static_cast<float>(static_cast<std::int32_t>(small)) != small ? kFraction : 0);
}

// Whether `test(offset)` holds for a row of the kernel.
template <typename Test>
bool any_row(const Lowered& problem, Test test) {
  for (Index z = 0; z < problem.axes[0].kernel_size; ++z) {
    for (Index y = 0; y < problem.axes[1].kernel_size; ++y) {
      if (test(z * problem.weight.kernel[0] + y * problem.weight.kernel[1])) return true;
    }
  }
  return false;
}

unsigned seen_in_filter(const Lowered& problem, const float* filter) {
  unsigned seen = 0;
  for (Index channel = 0; channel < problem.in_channels && seen != kEverything; ++channel) {
    any_row(problem, [&](Index offset) {
      const float* row = filter + channel * problem.weight.in_channel + offset;
      for (Index x = 0; x < problem.axes[2].kernel_size && seen != kEverything; ++x) {
        const float weight = row[x * problem.weight.kernel[2]];
        if (weight != 0) seen |= seen_in(weight);
      }
      return seen == kEverything;
    });
  }
  return seen;
}

bool entry_is_masked(const Lowered& problem, const float* entry, Index filters) {
  for (Index filter = 0; filter < filters; ++filter) {
    for (Index channel = 0; channel < problem.in_channels; ++channel) {
      if (entry[filter * problem.weight.out_channel + channel * problem.weight.in_channel] != 0) return false;
    }
  }
  return true;
}

}  // namespace

bool has_hand_made_filter(const Lowered& problem, const float* weight, const WeightSlice& panel) {
  const WeightStrides& strides = problem.weight;
  const float* first = weight + panel.group * strides.group + panel.first_output * strides.out_channel;
  for (Index filter = 0; filter < panel.outputs; ++filter) __builtin_prefetch(first + filter * strides.out_channel);
  Index zero_filters = 0;  // before the first that is not
  for (Index filter = 0; filter < panel.outputs; ++filter) {
    const unsigned seen = seen_in_filter(problem, first + filter * strides.out_channel);
    if (seen != 0 && seen != kEverything) return true;
    if (seen == 0 && zero_filters == filter) ++zero_filters;
  }
  return zero_filters < panel.outputs &&
         any_row(
             problem,
             [&](Index offset) {
               const float* row = first + zero_filters * strides.out_channel + offset;
               for (Index x = 0; x < problem.axes[2].kernel_size; ++x) {
                 if (entry_is_masked(problem, row + x * strides.kernel[2], panel.outputs - zero_filters)) return true;
               }
               return false;
             });
}

}  // namespace convfuse::cpu

#include "cuda/launch/depthwise/patch.h"

#include <algorithm>
#include <numeric>

#include "cuda/launch/passes.h"

namespace convfuse::cuda::depthwise {

Side::Side(const Axis& axis, Index outputs, Index apart)
    : size(outputs),
      spacing(apart),
      patches(axis.output_size / (size * spacing) * spacing + std::min(axis.output_size % (size * spacing), spacing)),
      entries(axis.kernel_size),
      offsets(),
      inputs(static_cast<std::size_t>(entries * size), -1) {
  const auto for_each_tap = [&](const auto& visit) {
    for (Index output = 0; output < size; ++output) {
      const Index uncropped = output * spacing + axis.crop;
      const auto phase = std::ranges::find(axis.phases, uncropped % axis.output_step, &Phase::residue);
      for (Index tap = 0; phase != axis.phases.end() && tap < phase->taps; ++tap) {
        visit((phase->first_kernel + tap * axis.kernel_step) * size + output,
              uncropped / axis.output_step * axis.input_step + phase->first_offset + tap * axis.tap_step);
      }
    }
  };
  for_each_tap([this](Index, Index offset) { offsets.push_back(offset); });
  taps = std::ssize(offsets);
  std::ranges::sort(offsets);
  offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
  for_each_tap([this](Index place, Index offset) {
    inputs[place] = std::ranges::lower_bound(offsets, offset) - offsets.begin();
  });
}

std::vector<Piece> pieces(const std::vector<Index>& offsets, Index most) {
  std::vector<Piece> found;
  for (const Index offset : offsets) {
    if (found.empty() || floor_div(found.back().offset, most) != floor_div(offset, most)) found.push_back({offset});
    for (Piece& piece = found.back(); piece.offset + piece.count <= offset;) {
      piece.count *= 2;
      piece.offset = floor_div(piece.offset, piece.count) * piece.count;
    }
  }
  return found;
}

Index Plan::warp_patches() const { return jobs_innermost ? 32 / job_lanes : std::min<Index>(patch_lanes(), 32); }

Index Plan::sample_patches() const {
  const Index count = problem->axes[0].output_size * rows->patches * columns->patches;
  return sums_convolution(*problem) ? round_up(count, warp_patches()) : count;
}

Index Plan::blocks() const {
  return ceil_div(jobs(), job_lanes) * ceil_div(problem->batch * sample_patches(), patch_lanes());
}

// An odd number of quads, so that neighbouring jobs read different banks.
Index Plan::job_pitch() const {
  const Index kernel_rows = problem->axes[0].kernel_size * problem->axes[1].kernel_size;
  const Index quads = problem->in_channels / ins * kernel_rows * ceil_div(columns->entries * tap_weights(), 4);
  return 4 * (quads | 1);
}

Vector Plan::loaded() const {
  const Axis& x = problem->axes[2];
  const Index step = columns->spacing > 1 ? 1 : columns->size / x.output_step;
  return input_vector(*problem, {step * x.input_step, groups * ins});
}

Vector Plan::stored() const { return output_vector(*problem, {columns->spacing > 1 ? 1 : columns->size, channels()}); }

// A kernel's row is needed until the last of the patch's rows has met it, and two rows of inputs are under way.
Index Plan::registers() const {
  constexpr Index kAddresses = 36;
  const Index weights = std::min(rows->entries, rows->size) * columns->entries * tap_weights();
  const Index inputs = 2 * std::ssize(columns->offsets) * groups * ins;
  const Index finishing = stored().channels * (held_operands(*problem) + 4 + 2 * columns->size) + 4 * columns->size;
  return kAddresses + sums() + std::max(weights + inputs, finishing);
}

int Plan::resident_blocks() const {
  const Index count = registers();
  return count > 160 || loops_to_finish(*problem) ? 2 : count > 120 ? 3 : 4;
}

}  // namespace convfuse::cuda::depthwise

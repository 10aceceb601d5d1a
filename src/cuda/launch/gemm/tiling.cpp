#include "cuda/launch/gemm/tiling.h"

#include <algorithm>
#include <numeric>

#include "cuda/launch/passes.h"

namespace convfuse::cuda::gemm {
namespace {

// For each thread. The rest of its 216 or 168 registers go to the fragments and the drain.
constexpr Index kWgmmaAccumulators = 128;
constexpr Index kMmaAccumulators = 96;
constexpr Index kCrowdedMmaAccumulators = 80;  // beside a tensor operand

constexpr Index kMaxSliceBytes = 24 * Index{1024};  // unless one tap has more
constexpr Index kMaxSliceSteps = 12;
constexpr Index kMaxHaloSlots = 4;
constexpr Index kMaxSliceSlots = 12;
constexpr Index kMaxResidentSlices = 48;
constexpr Index kSlotBarrierBytes = 16;

Index most_accumulators(const Tiling& tiling) {
  if (tiling.hopper()) return kWgmmaAccumulators;
  const auto is_tensor = [](const Pointwise& step) { return step.kind == OperandKind::kTensor; };
  const bool crowded = std::ranges::any_of(tiling.frame->problem->passes.front().steps, is_tensor);
  return crowded ? kCrowdedMmaAccumulators : kMmaAccumulators;
}

// The most that divide the taps of every phase.
Index widest_slice(const Tiling& tiling) {
  Index common = tiling.fold.axes[2] ? 1 : 0;
  for (const Phase& phase : tiling.frame->axes[2].phases) common = std::gcd(common, phase.taps);
  const Index most = std::min(kMaxSliceBytes / tiling.tap_bytes(), 2 * kMaxSliceSteps / tiling.vectors());
  Index taps = std::clamp<Index>(most, 1, common);
  while (common % taps != 0) --taps;
  return taps;
}

}  // namespace

bool Tiling::fit(const Gpu& gpu) {
  if (box.rows * channels / 2 > most_accumulators(*this)) return false;
  const auto real = [](Index value) { return static_cast<double>(value); };
  const double most = std::max({real(box.tiles) * real(jobs()) * kWarps * real(channels / piece_channels()),
                                real(jobs()) * real(stages() * fold.halo_taps) * real(tap_bytes() / kVectorBytes),
                                real(stages()) * real(splits)});
  if (most >= 0x1p31) return false;
  const auto fits = [&] { return shared_bytes() <= gpu.shared_per_block; };
  const auto grow = [&](Index& slots, Index limit) {
    ++slots;
    if (slots <= limit && fits()) return true;
    --slots;
    return false;
  };

  slice_taps = widest_slice(*this);
  const Index slices = fold.halo_taps / slice_taps;
  const Index passing = split_stages() * ceil_div(items(), gpu.multiprocessors);  // stages through one block
  halo_slots = std::min<Index>(passing, 2);
  slice_slots = split_stages() * slices;
  resident = slice_slots <= kMaxResidentSlices && jobs() <= gpu.multiprocessors && fits();
  if (resident) {
    while (grow(halo_slots, std::min(passing, kMaxHaloSlots))) continue;
    return true;
  }
  // Both rings should reach equally far ahead.
  slice_slots = 2;
  if (!fits()) return false;
  while (true) {
    const bool halos_first = (halo_slots - 1) * slices < slice_slots - 1;
    const bool grown = halos_first && grow(halo_slots, std::min(passing, kMaxHaloSlots));
    if (!grown && !grow(slice_slots, kMaxSliceSlots)) return true;
  }
}

Index Tiling::grid(const Gpu& gpu) const {
  Index count = gpu.multiprocessors;
  if (items() <= count) return items();
  if (resident) return count - count % jobs();
  // Residues differ in their taps, so each block should get its share of all.
  while (std::gcd(count, frame->problem->residues()) > 1) --count;
  return count;
}

// With the channels last, a lane's run of a piece is one store.
Index Tiling::piece_channels() const {
  const bool narrow =
      !frame->channels_first && stores_convolution(*frame->problem) && bytes_of(stored_type(*frame->problem)) == 2;
  return std::gcd<Index>(channels, narrow && splits == 1 ? 32 : 16);
}

Index Tiling::parts() const {
  if (!frame->tells_samples_apart) return 0;
  return box.counts[0] * box.counts[1] * box.counts[2] * frame->problem->residues() * box.pitch / box.warp_positions();
}

Index Tiling::warp_drain_bytes() const {
  return frame->channels_first ? piece_channels() * (box.warp_positions() + 4) * Index{sizeof(float)} : 0;
}

Index Tiling::shared_bytes() const {
  return halo_slots * (halo_bytes() + kSlotBarrierBytes) + slice_slots * (slice_bytes() + kSlotBarrierBytes) +
         (splits > 1 ? 0 : kWarps * warp_drain_bytes());
}

Index Tiling::packed_bytes() const {
  Index phases = 1;
  for (const Axis& axis : frame->axes) phases *= std::ssize(axis.phases);
  return frame->problem->groups * phases * blocks() * stages() * fold.halo_taps * tap_bytes();
}

}  // namespace convfuse::cuda::gemm

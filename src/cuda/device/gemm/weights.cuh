// The kernel that rounds and packs the weights, and their way from there into shared memory.
#pragma once

#include "gemm/geometry.cuh"
#include "ptx/hopper.cuh"
#include "ptx/memory.cuh"

namespace convfuse::device {
namespace gemm {

template <typename Config>
CONVFUSE_INLINE char* packed_weights(const Arguments& args, int block, int stage, int tap) {
  using G = Geometry<Config>;
  const Offset taps = (static_cast<Offset>(block) * G::kStages + stage) * G::kHaloTaps + tap;
  return static_cast<char*>(args.packed) + taps * (G::kSteps * G::kStepBytes);
}

// A slice in one bulk copy.
template <typename Config>
struct BulkWeights {
  static constexpr int kThreads = 1;  // of a warp that call `fill`, and arrive at `full`

  static CONVFUSE_INLINE bool takes_part() { return ptx::elect_one(); }

  static CONVFUSE_INLINE void fill(const char* packed, SharedAddress slice, SharedAddress full) {
    ptx::arrive_expecting(full, Geometry<Config>::kSliceBytes);
    ptx::copy_bulk(slice, packed, Geometry<Config>::kSliceBytes, full);
  }
};

// The same by cp.async.
template <typename Config>
struct CopiedWeights {
  static constexpr int kThreads = 32;

  static CONVFUSE_INLINE bool takes_part() { return true; }

  static CONVFUSE_INLINE void fill(const char* packed, SharedAddress slice, SharedAddress full) {
    constexpr int kBytes = Geometry<Config>::kSliceBytes;
    const int own = 16 * lane_index();
#pragma unroll
    for (int first = 0; first < kBytes; first += 16 * kThreads) {
      const bool wanted = first + 16 * kThreads <= kBytes || first + own < kBytes;
      ptx::copy_async<4>(slice + own + first, packed + own + first, true, wanted);
    }
    ptx::arrive_after_copies(full);
  }
};

}  // namespace gemm

// A thread makes one vector. Two neighbours fill a sector, and the others of a warp follow the caller's weights.
template <typename Config>
CONVFUSE_INLINE void pack_weights(const Arguments& args) {
  using G = gemm::Geometry<Config>;
  using Element = typename Config::Element;
  constexpr bool kTapsFirst = Config::kInStride != 1;
  Word rest = blockIdx.x * blockDim.x + threadIdx.x;
  int column = peel<Word>(rest, 2);
  Word tap = kTapsFirst ? peel<Word>(rest, G::kHaloTaps) : 0;
  const int vector = peel<Word>(rest, G::kVectors), stage = peel<Word>(rest, G::kStages);
  if constexpr (!kTapsFirst) tap = peel<Word>(rest, G::kHaloTaps);
  column += 2 * peel<Word>(rest, Config::kTileChannels / 2);
  if (rest >= G::kGroups * G::kPhases * G::kBlocks) return;
  char* const target = gemm::packed_weights<Config>(args, rest, stage, tap) + vector / 2 * G::kStepBytes +
                       column / 8 * 256 + vector % 2 * 128 + column % 8 * 16;

  const int out = peel<Word>(rest, G::kBlocks) * Config::kTileChannels + G::channel_of(column);
  gemm::Residue residues[3];
  int halo_taps[3];
  unroll<0, 3>([&]<int kStep>() {
    constexpr gemm::Axis kAlong = Config::kAxes[2 - kStep];
    residues[2 - kStep] = G::template residue<2 - kStep>(peel<Word>(rest, kAlong.phases));
    halo_taps[2 - kStep] = peel<Word>(tap, kAlong.halo_taps());
  });
  const auto* const filter = weight_of<Config>(args) + rest * Config::kGroupStride + out * Config::kOutStride;
  float values[Element::kVector];
#pragma unroll
  for (int i = 0; i < Element::kVector; ++i) {
    const Word k = stage * Config::kStageDepth + vector * Element::kVector + i;
    const gemm::Depth depth = G::depth(k);
    Offset offset = depth.channel * Config::kInStride;
    bool exists = G::has_depth(k) && out < Config::kOutChannels;
    unroll<0, 3>([&]<int kAxis>() {
      constexpr Offset kStep = Config::kAxes[kAxis].weight_step;
      const int number = halo_taps[kAxis] + depth.taps[kAxis];
      offset += residues[kAxis].first_weight + number * kStep;
      exists &= number < residues[kAxis].taps;
    });
    values[i] = ptx::load_or_zero(filter + offset, exists);
  }
  auto bits = narrowed<typename Element::Stored, Element::kVector>(values);
  Element::prepare(bits.words);
  ptx::store_bits(reinterpret_cast<typename Element::Stored*>(target), bits, true);
}

}  // namespace convfuse::device

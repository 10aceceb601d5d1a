// The kernel for groups of few input channels, on the ordinary cores.
//
// A thread has a *job*, kOuts output channels in each of kGroups groups, and a *patch* of kHeight x kWidth outputs. It
// reads each input under its patch once, straight from global memory, and uses it for every tap that meets it. The
// host lists those inputs and taps, so strides, dilations and phases cost nothing here.
//
// A block has kJobLanes jobs, whose weights it first puts in shared memory as floats. With the channels last,
// neighbouring lanes have neighbouring jobs, and otherwise neighbouring patches.
#pragma once

#include "axes.cuh"
#include "finish.cuh"

namespace convfuse::device {

// Neighbours in a row that one load brings: their distance from the patch's origin, and where a thread keeps them.
// They exist if the column at `guard` does, which several pieces may have in common.
struct Piece {
  int offset, count, slot, guard;
};

template <typename Config, typename Pass>
class DepthwiseThread {
  using Input = typename Config::Input;
  using Z = Taps<Config, 0>;
  using Y = Taps<Config, 1>;
  using X = Taps<Config, 2>;

  static constexpr int kGroups = Config::kGroups, kIns = Config::kIns, kOuts = Config::kOuts;
  static constexpr int kHeight = Config::kHeight, kWidth = Config::kWidth;
  static constexpr int kChannels = kGroups * kOuts, kSources = kGroups * kIns;
  static constexpr int kJobLanes = Config::kJobLanes, kPatchLanes = Config::kThreads / kJobLanes;
  static constexpr Word kJobs = Config::kAllChannels / kChannels;

  // A *round* is what is unrolled: kIns input channels by the kernel's width, and by its height unless kLoopsOverRows.
  // A job's weights are [round][row][column][group][input][output], and each row begins at a multiple of 16 bytes.
  static constexpr int kRoundRows = Config::kRoundRows, kChunks = Config::kInChannels / kIns;
  static constexpr int kTapWeights = kSources * kOuts, kRowWeights = X::kSize * kTapWeights;
  static constexpr int kRowPitch = ceil_div(kRowWeights, 4) * 4, kKernelRows = Z::kSize * Y::kSize;

  using Weights = float[kRoundRows][kRowWeights];
  using Inputs = float[Config::kSlots][kSources];

 public:
  CONVFUSE_INLINE explicit DepthwiseThread(const Arguments& args) : args_(args) {}

  CONVFUSE_INLINE void run() {
    constexpr Word kJobBlocks = ceil_div<Word>(kJobs, kJobLanes);
    Word patch = blockIdx.x;
    const Word first_job = peel(patch, kJobBlocks) * kJobLanes;
    const Shared<float> memory = {ptx::dynamic_shared_memory()};
    stage_weights(memory, first_job);

    const Word job_lane = Config::kJobsInnermost ? threadIdx.x % kJobLanes : threadIdx.x / kPatchLanes;
    Word sample = patch * kPatchLanes + (Config::kJobsInnermost ? threadIdx.x / kJobLanes : threadIdx.x % kPatchLanes);
    patch = peel(sample, args_.grid.columns);
    const Word part = patch / (Config::kJobsInnermost ? 32 / kJobLanes : 32);
    x_ = origin<kWidth, Config::kColumnSpacing>(peel(patch, args_.grid.tiles[2]));
    y_ = Config::kRank > 1 ? origin<kHeight, Config::kRowSpacing>(peel(patch, args_.grid.tiles[1])) : patch;
    z_ = Config::kRank > 1 ? patch : 0;
    const Word job = min(first_job + job_lane, kJobs - 1);
    __syncthreads();
    if (sample >= args_.batch) return;
    convolve(sample, job, memory + job_lane * Config::kJobPitch);
    finish(sample, job, kJobs % kJobLanes == 0 || first_job + job_lane < kJobs, part);
  }

 private:
  // Patches whose outputs are kSpacing apart interleave.
  template <int kSize, int kSpacing>
  static CONVFUSE_INLINE int origin(Word index) {
    return index / kSpacing * (kSpacing * kSize) + index % kSpacing;
  }

  static CONVFUSE_INLINE Word first_group(Word job) { return job * kChannels / Word{Config::kOutChannels}; }

  CONVFUSE_INLINE void stage_weights(Shared<float> memory, Word first_job) const {
    constexpr Word kVolume = kKernelRows * X::kSize, kEntries = kChunks * kVolume;
    constexpr int kAtOnce = kTapWeights % 4 == 0 ? 4 : 2 - kTapWeights % 2;
    const Word lane = threadIdx.x / kPatchLanes, job = min(first_job + lane, kJobs - 1);
    const auto* const weights = weight_of<Config>(args_) + first_group(job) * Config::kGroupStride +
                                job * kChannels % Word{Config::kOutChannels} * Config::kOutStride;
    constexpr int kUnroll = kTapWeights > 8 ? 1 : 8;
#pragma unroll kUnroll
    for (Word first = 0; first < kEntries; first += kPatchLanes) {
      const Word entry = min(first + threadIdx.x % kPatchLanes, kEntries - 1),
                 chunk = kChunks > 1 ? entry / kVolume : 0;
      const auto* const source =
          weights + chunk * (kIns * Config::kInStride) + weight_offset<Config>(entry - chunk * kVolume);
      float values[kTapWeights];
#pragma unroll
      for (int n = 0; n < kTapWeights; ++n) {
        values[n] = ptx::load(source + (n / (kIns * kOuts) * Config::kGroupStride +
                                        n / kOuts % kIns * Config::kInStride + n % kOuts * Config::kOutStride));
      }
      const Shared<float> target =
          memory + (lane * Config::kJobPitch + entry * kTapWeights + entry / X::kSize * (kRowPitch - kRowWeights));
#pragma unroll
      for (int n = 0; n < kTapWeights; n += kAtOnce) ptx::store_shared<kAtOnce>(target + n, values + n);
    }
  }

  CONVFUSE_INLINE void convolve(Word sample, Word job, Shared<float> weights) {
    const View& strides = args_.input_strides;
    const int column = x_ / X::kOutputPeriod * X::kInputPeriod;
    const Input* const input = input_of<Config>(args_) + sample * strides.batch +
                               first_group(job) * Config::kInChannels * channel_stride() +
                               column * Config::kColumnStride;
    const Z z(z_);
    const Y y(y_);
#pragma unroll 1
    for (int chunk = 0; chunk < kChunks; ++chunk) {
#pragma unroll 1
      for (int tz = 0; tz < Z::kCount; ++tz) {
        if (Config::kRank > 2 && !(z.has(tz) && within(z.input(tz), args_.input_size[0]))) continue;
        const Input* const plane =
            input + chunk * kIns * channel_stride() + (Config::kRank > 2 ? z.input(tz) * strides.spatial[0] : 0);
        const Shared<float> own = weights + (chunk * kKernelRows + z.entry(tz) * Y::kSize) * kRowPitch;
        if constexpr (Config::kLoopsOverRows) {
#pragma unroll 1
          for (int ty = 0; y.has(ty); ++ty) add_round(plane, y.input(ty), column, own + y.entry(ty) * kRowPitch);
        } else {
          add_round(plane, y_ / Y::kOutputPeriod * Y::kInputPeriod, column, own);
        }
      }
    }
  }

  CONVFUSE_INLINE Offset channel_stride() const { return Config::kAdjacentChannels ? 1 : args_.input_strides.channel; }

  CONVFUSE_INLINE void add_round(const Input* plane, int row, int column, Shared<float> staged) {
    static constexpr auto kRows = Config::kRowOffsets;
    static constexpr auto kEntries = Config::kRowEntries;  // [row][output]; negative if the two do not meet
    static constexpr auto kFirstRows = Config::kFirstRows;
    const Offset pitch = args_.input_strides.spatial[1];
    const Input* const first = ptx::opaque(plane + row * pitch);
    const int width = static_cast<int>(args_.input_size[2]);
    Weights weights;
#pragma unroll
    for (int r = 0; r < Config::kRows; ++r) {
      Inputs inputs;
      load_row(inputs, first + kRows[r] * pitch, column,
               ptx::opaque(within(row + kRows[r], args_.input_size[1]) ? width : 0),
               typename Counting<Config::kPieceCount>::Type{});
#pragma unroll
      for (int k = 0; k < kRoundRows; ++k) {
        if (kFirstRows[k] == r) load_weights(weights[k], staged + k * kRowPitch);
      }
#pragma unroll
      for (int o = 0; o < kHeight; ++o) {
        if (kEntries[r * kHeight + o] >= 0) add_row(sums_[o], inputs, weights[max(kEntries[r * kHeight + o], 0)]);
      }
    }
  }

  template <int... kIndices>
  CONVFUSE_INLINE void load_row(Inputs& inputs, const Input* row, int column, int width, Sequence<kIndices...>) const {
    (load_piece<kIndices>(inputs, row, column, width), ...);
  }

  // The host has made sure that a piece is aligned, and lies within the row either whole or not at all.
  // A row that does not exist has no width.
  template <int kIndex>
  CONVFUSE_INLINE void load_piece(Inputs& inputs, const Input* row, int column, int width) const {
    constexpr Piece kPiece = Config::kPieces[kIndex];
    constexpr int kRun = Config::kLoadChannels, kCount = kPiece.count * kRun, kSlot = kPiece.slot, kAt = kPiece.offset;
    constexpr int kGuard = kPiece.guard;
    const bool exists = within(column + kGuard, width);
#pragma unroll
    for (int c = 0; c < kSources; c += kRun) {
      const auto bits = ptx::load_bits<kCount>(row + c * channel_stride() + kAt * Config::kColumnStride, exists);
#pragma unroll
      for (int n = 0; n < kCount; ++n) inputs[kSlot + n / kRun][c + n % kRun] = bits[n];
    }
  }

  static CONVFUSE_INLINE void load_weights(float (&weights)[kRowWeights], Shared<float> staged) {
    constexpr int kQuads = kRowWeights / 4 * 4, kPairs = kRowWeights / 2 * 2;
#pragma unroll
    for (int n = 0; n < kQuads; n += 4) ptx::load_shared<4>(weights + n, staged + n);
    if constexpr (kPairs > kQuads) ptx::load_shared<2>(weights + kQuads, staged + kQuads);
    if constexpr (kRowWeights > kPairs) ptx::load_shared<1>(weights + kPairs, staged + kPairs);
  }

  static CONVFUSE_INLINE void add_row(float (&sums)[kWidth][kChannels], const Inputs& inputs,
                                      const float (&weights)[kRowWeights]) {
    static constexpr auto kSlots = Config::kTapSlots;  // [kernel entry][output]; negative if the two do not meet
#pragma unroll
    for (int n = 0; n < X::kSize * kWidth; ++n) {
      if (kSlots[n] < 0) continue;
#pragma unroll
      for (int w = 0; w < kTapWeights; ++w) {
        float& sum = sums[n % kWidth][w / (kIns * kOuts) * kOuts + w % kOuts];
        sum = fmaf(inputs[kSlots[n]][w / kOuts], weights[n / kWidth * kTapWeights + w], sum);
      }
    }
  }

  // Patches that only fill a sample's last warp lie past the end of its outermost axis.
  CONVFUSE_INLINE void finish(Word sample, Word job, bool wanted, Word part) const {
    constexpr int kRun = Config::kStoreChannels, kVector = Config::kStoreColumns, kPlaces = kWidth / kVector;
    constexpr int kUnroll = Config::kLoopsToFinish ? 1 : kChannels * kHeight;
    const View& strides = args_.output_strides;
    const Offset corner = z_ * strides.spatial[0] + y_ * strides.spatial[1] + x_ * Config::kPixelStride;
#pragma unroll kUnroll
    for (int run = 0; run < kChannels / kRun; ++run) {
      Finisher<Config, Pass, Config::kJobsInnermost ? kJobLanes : 1> finisher(args_, sample,
                                                                              job * kChannels + run * kRun, wanted);
#pragma unroll kUnroll
      for (int o = 0; o < kHeight; ++o) {
        const int down = o * Config::kRowSpacing;
        const bool exists = within(z_, args_.output_size[0]) & within(y_ + down, args_.output_size[1]);
        Place places[kPlaces];
#pragma unroll
        for (int p = 0; p < kPlaces; ++p) {
          const int along = p * kVector * Config::kColumnSpacing;
          places[p] = {{z_, y_ + down, x_ + along},
                       corner + down * strides.spatial[1] + along * Config::kPixelStride,
                       exists && within(x_ + along, args_.output_size[2])};
        }
        float values[kRun][kPlaces][kVector];
        dispatch<0, kChannels / kRun * kHeight>(run * kHeight + o,
                                                [&]<int i>() { copy(values, i / kHeight * kRun, i % kHeight); });
        finisher.add(places, values);
      }
      finisher.close(part);
    }
  }

  template <int kRun, int kPlaces, int kVector>
  CONVFUSE_INLINE void copy(float (&values)[kRun][kPlaces][kVector], int first_channel, int row) const {
#pragma unroll
    for (int n = 0; n < kRun * kWidth; ++n) {
      const int c = n / kWidth, x = n % kWidth;
      values[c][x / kVector][x % kVector] = sums_[row][x][first_channel + c];
    }
  }

  const Arguments& args_;
  int z_, y_, x_;  // the patch's first output
  float sums_[kHeight][kWidth][kChannels] = {};
};

}  // namespace convfuse::device

// A tiled product on the ordinary cores, in exact fp32: kPositions outputs of one residue by kTileChannels channels.
//
// A stage is one tap of kDepth input channels. While the block multiplies one from shared memory, the next is on its
// way through registers into a second buffer. Inputs lie there as [channel][position], weights as [channel][output].
// A warp is 8 lanes along the positions by 4 along the channels, and a lane has one or two quads of each.
// Registers: up to 64 sums + 2 x 16 factors + 24 in flight + 5 for each position that the thread loads.
#pragma once

#include "axes.cuh"
#include "finish.cuh"

namespace convfuse::device {

template <typename Config>
struct FmaShape {
  static constexpr int kThreads = Config::kThreads, kDepth = Config::kDepth;
  static constexpr int kPositions = Config::kPositions, kChannels = Config::kTileChannels;
  static constexpr Word kChunks = ceil_div<Offset>(Config::kInChannels, kDepth);
  static constexpr Word kBlocks = ceil_div<Offset>(Config::kOutChannels, kChannels);
  static constexpr Word kJobs = Config::kAllChannels / Config::kOutChannels * kBlocks;
  static constexpr Word kVolume = Taps<Config, 0>::kSize * Taps<Config, 1>::kSize * Taps<Config, 2>::kSize;
  static constexpr int kStageWeights = kDepth * kChannels;
};

// The weights become floats in the order [job][chunk][kernel entry][channel][output], padded with zeros.
// A warp takes 8 outputs by 4 channels, so that it writes whole sectors and reads neighbours.
template <typename Config>
CONVFUSE_INLINE void pack_weights(const Arguments& args) {
  using S = FmaShape<Config>;
  Word job = blockIdx.x * blockDim.x + threadIdx.x;
  Word out = peel<Word>(job, 8);
  const Word k = peel<Word>(job, S::kDepth);
  out += 8 * peel<Word>(job, S::kChannels / 8);
  const Word chunk = peel(job, S::kChunks);
  if (job >= S::kJobs) return;
  float* const packed = static_cast<float*>(args.packed) +
                        Offset{job * S::kChunks + chunk} * S::kVolume * S::kStageWeights + k * S::kChannels + out;
  const Word in = chunk * S::kDepth + k;
  out += peel(job, S::kBlocks) * S::kChannels;
  const auto* const weight =
      weight_of<Config>(args) + job * Config::kGroupStride + out * Config::kOutStride + in * Config::kInStride;
#pragma unroll 9
  for (Word entry = 0; entry < S::kVolume; ++entry) {
    packed[Offset{entry} * S::kStageWeights] = ptx::load_or_zero(
        weight + weight_offset<Config>(entry), in < Config::kInChannels && out < Config::kOutChannels);
  }
}

template <typename Config, typename Pass>
class FmaBlock : FmaShape<Config> {
  using S = FmaShape<Config>;
  using S::kChannels, S::kDepth, S::kPositions, S::kStageWeights, S::kThreads;
  using Input = typename Config::Input;
  using Z = Taps<Config, 0>;
  using Y = Taps<Config, 1>;
  using X = Taps<Config, 2>;

  static constexpr int kOwnPositions = Config::kOwnPositions, kOwnChannels = Config::kOwnChannels;
  static constexpr int kWarpPositions = 8 * kOwnPositions, kWarpChannels = 4 * kOwnChannels;
  static_assert(kPositions / kWarpPositions * (kChannels / kWarpChannels) * 32 == kThreads);

  // The 4 more keep the lanes that store different channels of one position in different banks.
  static constexpr int kPitch = kPositions + 4, kStageInputs = kDepth * kPitch;
  static constexpr int kStageValues = kStageInputs + kStageWeights;

  // kSharers threads load one position, each kLoads runs of kRun channels.
  static constexpr int kRun = Config::kLoadChannels, kSharers = Config::kSharers;
  static constexpr int kLoads = ceil_div(kDepth, kSharers* kRun), kLoaded = kPositions * kSharers / kThreads;
  static constexpr int kWeightLoads = ceil_div(kStageWeights, 4 * kThreads);

  // Where a position lies among those of the whole batch. It exists in none of the residues if z is past the end.
  struct Position {
    Word sample;
    int z, y, x;
  };

  // A position's input for its first tap.
  struct Source {
    const Input* address;
    int z, y, x;
  };

  struct Cursor {
    int chunk = 0, z = 0, y = 0, x = 0;
  };

 public:
  CONVFUSE_INLINE explicit FmaBlock(const Arguments& args)
      : args_(args),
        tile_(blockIdx.x),
        job_(peel(tile_, S::kJobs)),
        residue_x_(peel<Word>(tile_, X::kOutputPeriod)),
        residue_y_(peel<Word>(tile_, Y::kOutputPeriod)),
        residue_z_(peel<Word>(tile_, Z::kOutputPeriod)),
        z_(residue_z_),
        y_(residue_y_),
        x_(residue_x_) {}

  CONVFUSE_INLINE void run() {
    if (z_.has(0) && y_.has(0) && x_.has(0)) convolve();
    finish();
  }

 private:
  static CONVFUSE_INLINE int sharer() {
    return Config::kAdjacentChannels ? threadIdx.x % kSharers : threadIdx.x / (kThreads / kSharers);
  }
  static CONVFUSE_INLINE int loaded_position(int p) {
    const int own = Config::kAdjacentChannels ? threadIdx.x / kSharers : threadIdx.x % (kThreads / kSharers);
    return own + p * (kThreads / kSharers);
  }
  static CONVFUSE_INLINE int first_own_position() {
    return threadIdx.x / 32 % (kPositions / kWarpPositions) * kWarpPositions;
  }
  static CONVFUSE_INLINE int first_own_channel() {
    return threadIdx.x / 32 / (kPositions / kWarpPositions) * kWarpChannels + lane_index() % 4 * 4;
  }

  // A lane's quad has neighbours if one store takes them. Otherwise neighbouring lanes have them.
  static CONVFUSE_INLINE int slot_of(Word position) {
    return Config::kStoreColumns > 1 ? position : position / 32 * 32 + position % 8 * 4 + position / 8 % 4;
  }
  static CONVFUSE_INLINE int own_position(int p) {
    const int lane = lane_index() / 4;
    return first_own_position() + p / 4 * 32 + (Config::kStoreColumns > 1 ? 4 * lane + p % 4 : lane + p % 4 * 8);
  }

  CONVFUSE_INLINE Position locate(int index) const {
    Word sample = tile_ * kPositions + index;
    Word rest = peel(sample, args_.grid.columns);
    const int x = peel(rest, args_.grid.tiles[2]), y = peel(rest, args_.grid.tiles[1]);
    return {sample, static_cast<int>(rest), y, x};
  }

  // The host has made sure that the distances between a position's inputs fit an int.
  CONVFUSE_INLINE int channel_stride() const {
    return Config::kAdjacentChannels ? 1 : static_cast<int>(args_.input_strides.channel);
  }

  CONVFUSE_INLINE void convolve() {
    const View& strides = args_.input_strides;
    const Offset first_channel = job_ / S::kBlocks * Config::kInChannels + sharer() * kRun;
#pragma unroll
    for (int p = 0; p < kLoaded; ++p) {
      const Position at = locate(loaded_position(p));
      const int z = at.z * Z::kInputPeriod + z_.first_input, y = at.y * Y::kInputPeriod + y_.first_input;
      const int x = at.x * X::kInputPeriod + x_.first_input;
      const Offset sample = min(at.sample, static_cast<Word>(args_.batch) - 1);
      sources_[p] = {input_of<Config>(args_) + sample * strides.batch + first_channel * channel_stride() +
                         offset_of(strides, Pixel{z, y, x}),
                     z, y, x};
    }
    const Shared<float> memory = {ptx::dynamic_shared_memory()};
    Cursor cursor;
    fetch(cursor);
    bool more = true;
#pragma unroll 1
    for (int buffer = 0; more; buffer = kStageValues - buffer) {
      deposit(memory + buffer);
      __syncthreads();
      more = advance(cursor);
      if (more) fetch(cursor);
      multiply(memory + buffer);
    }
  }

  // The taps go fastest, so that they find their inputs in L1.
  CONVFUSE_INLINE bool advance(Cursor& cursor) const {
    const auto wraps = [](const auto& taps, int& tap) {
      tap = taps.kCount > 1 && taps.has(tap + 1) ? tap + 1 : 0;
      return tap == 0;
    };
    if (wraps(x_, cursor.x) && wraps(y_, cursor.y) && wraps(z_, cursor.z)) ++cursor.chunk;
    return cursor.chunk < S::kChunks;
  }

  CONVFUSE_INLINE void fetch(const Cursor& cursor) {
    const int dz = cursor.z * Z::kInputStep, dy = cursor.y * Y::kInputStep, dx = cursor.x * X::kInputStep;
    const Offset* const strides = args_.input_strides.spatial;
    const int step = dz * static_cast<Word>(strides[0]) + dy * static_cast<Word>(strides[1]) +
                     dx * static_cast<Word>(strides[2]) + cursor.chunk * kDepth * static_cast<Word>(channel_stride());
    const int channels = static_cast<int>(Config::kInChannels) - cursor.chunk * kDepth - sharer() * kRun;
#pragma unroll
    for (int p = 0; p < kLoaded; ++p) {
      const Source& source = sources_[p];
      const bool inside = (Config::kRank < 3 || within(source.z + dz, args_.input_size[0])) &
                          within(source.y + dy, args_.input_size[1]) & within(source.x + dx, args_.input_size[2]);
      const Input* const address = ptx::opaque(source.address + step);
#pragma unroll
      for (int n = 0; n < kLoads; ++n) {
        const bool exists = is_staged(n) && (Config::kInChannels % kDepth == 0 || n * kSharers * kRun < channels);
        inputs_[p][n] = ptx::load_bits<kRun>(address + n * kSharers * kRun * channel_stride(), inside && exists);
      }
    }
    const Word entry = (z_.entry(cursor.z) * Y::kSize + y_.entry(cursor.y)) * X::kSize + x_.entry(cursor.x);
    const float* const weights = static_cast<const float*>(args_.packed) + 4 * threadIdx.x +
                                 Offset{(job_ * S::kChunks + cursor.chunk) * S::kVolume + entry} * kStageWeights;
#pragma unroll
    for (int n = 0; n < kWeightLoads; ++n)
      ptx::load_or_zero<4>(weights_[n], weights + n * 4 * kThreads, has_weights(n));
  }

  static CONVFUSE_INLINE bool is_staged(int n) {
    return (n + 1) * kSharers * kRun <= kDepth || (n * kSharers + sharer()) * kRun < kDepth;
  }
  static CONVFUSE_INLINE bool has_weights(int n) {
    return 4 * (n + 1) * kThreads <= kStageWeights || 4 * (n * kThreads + threadIdx.x) < kStageWeights;
  }

  CONVFUSE_INLINE void deposit(Shared<float> stage) const {
#pragma unroll
    for (int p = 0; p < kLoaded; ++p) {
      const Shared<float> own = stage + (sharer() * kRun * kPitch + slot_of(loaded_position(p)));
#pragma unroll
      for (int i = 0; i < kLoads * kRun; ++i) {
        const float value = inputs_[p][i / kRun][i % kRun];
        if (is_staged(i / kRun)) ptx::store_shared<1>(own + (i / kRun * kSharers * kRun + i % kRun) * kPitch, &value);
      }
    }
#pragma unroll
    for (int n = 0; n < kWeightLoads; ++n) {
      if (has_weights(n)) ptx::store_shared<4>(stage + (kStageInputs + 4 * (n * kThreads + threadIdx.x)), weights_[n]);
    }
  }

  CONVFUSE_INLINE void multiply(Shared<float> stage) {
    const Shared<float> inputs = stage + (first_own_position() + lane_index() / 4 * 4);
    const Shared<float> weights = stage + (kStageInputs + first_own_channel());
#pragma unroll
    for (int k = 0; k < kDepth; ++k) {
      float a[kOwnPositions], b[kOwnChannels];
#pragma unroll
      for (int p = 0; p < kOwnPositions; p += 4) ptx::load_shared<4>(a + p, inputs + (k * kPitch + 8 * p));
#pragma unroll
      for (int c = 0; c < kOwnChannels; c += 4) ptx::load_shared<4>(b + c, weights + (k * kChannels + 4 * c));
#pragma unroll
      for (int n = 0; n < kOwnChannels * kOwnPositions; ++n) {
        float& sum = sums_[n / kOwnPositions][n % kOwnPositions];
        sum = fmaf(a[n % kOwnPositions], b[n / kOwnPositions], sum);
      }
    }
  }

  // Unless kSpansSamples, a warp lies within one sample. If it may not, no step minds which sample it is in.
  CONVFUSE_INLINE void finish() const {
    constexpr int kChannelRun = Config::kStoreChannels, kVector = Config::kStoreColumns;
    constexpr int kPlaces = kOwnPositions / kVector;
    const View& strides = args_.output_strides;
    Word sample = tile_ * kPositions + first_own_position();
    const Word parts = args_.grid.columns.value / kWarpPositions;  // of one residue
    const Word residue = (residue_z_ * Y::kOutputPeriod + residue_y_) * X::kOutputPeriod + residue_x_;
    const Word part = residue * parts + peel(sample, args_.grid.columns) / kWarpPositions;
    if (sample >= args_.batch) return;
    Place places[kPlaces];
#pragma unroll
    for (int p = 0; p < kPlaces; ++p) {
      const Position at = locate(own_position(p * kVector));
      const int z = at.z * Z::kOutputPeriod + residue_z_, y = at.y * Y::kOutputPeriod + residue_y_;
      const int x = at.x * X::kOutputPeriod + residue_x_;
      const Offset offset = z * strides.spatial[0] + y * strides.spatial[1] + x * Config::kPixelStride;
      places[p] = {{z, y, x},
                   offset + (Config::kSpansSamples ? (at.sample - sample) * strides.batch : 0),
                   at.sample < args_.batch && within(z, args_.output_size[0]) && within(y, args_.output_size[1]) &&
                       within(x, args_.output_size[2])};
    }
    constexpr int kUnroll = Config::kLoopsToFinish ? 1 : kOwnChannels;
#pragma unroll kUnroll
    for (int c = 0; c < kOwnChannels; c += kChannelRun) {
      const int channel = job_ % S::kBlocks * kChannels + first_own_channel() + c / 4 * 16 + c % 4;
      const bool exists = Config::kOutChannels % kChannels == 0 || channel < Config::kOutChannels;
      Finisher<Config, Pass, 4> finisher(args_, sample,
                                         job_ / S::kBlocks * Config::kOutChannels + (exists ? channel : 0), exists);
      float values[kChannelRun][kPlaces][kVector];
      dispatch<0, kOwnChannels / kChannelRun>(c / kChannelRun, [&]<int i>() { copy(values, i * kChannelRun); });
      finisher.add(places, values);
      finisher.close(part);
    }
  }

  template <int kCount, int kPlaces, int kVector>
  CONVFUSE_INLINE void copy(float (&values)[kCount][kPlaces][kVector], int first_channel) const {
#pragma unroll
    for (int n = 0; n < kCount * kOwnPositions; ++n) {
      const int c = n / kOwnPositions, p = n % kOwnPositions;
      values[c][p / kVector][p % kVector] = sums_[first_channel + c][p];
    }
  }

  const Arguments& args_;
  Word tile_, job_;
  int residue_x_, residue_y_, residue_z_;
  Z z_;
  Y y_;
  X x_;
  Source sources_[kLoaded];
  Bits<Input, kRun> inputs_[kLoaded][kLoads];
  float weights_[kWeightLoads][4];
  float sums_[kOwnChannels][kOwnPositions] = {};
};

}  // namespace convfuse::device

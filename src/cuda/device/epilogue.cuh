// What every family does with a finished value: the pointwise steps, then the statistics.
#pragma once

#include "operations.cuh"
#include "ptx/memory.cuh"

namespace convfuse::device {

enum class Operand { kNone, kScalar, kChannel, kTensor };

// One step, set up for one channel of one sample. kIndex is its place in Arguments::operands.
template <typename Operation, Operand kOperand, int kIndex>
struct Step {
  float held = 0;
  const float* plane = nullptr;

  CONVFUSE_INLINE void open(const Arguments& args, Offset sample, Offset channel) {
    const StepOperand& operand = args.operands[kIndex];
    if constexpr (kOperand == Operand::kScalar) held = Operation::prepare(operand.scalar, operand.epsilon);
    if constexpr (kOperand >= Operand::kChannel) plane = operand.data + offset_of(operand.strides, sample, channel);
    if constexpr (kOperand == Operand::kChannel) held = Operation::prepare(__ldg(plane), operand.epsilon);
  }

  CONVFUSE_INLINE float apply(const Arguments& args, float y, const Pixel& pixel, bool exists) const {
    if constexpr (kOperand == Operand::kTensor) {
      const StepOperand& operand = args.operands[kIndex];
      const float value = ptx::load_or_zero(plane + offset_of(operand.strides, pixel), exists);
      return Operation::apply(y, Operation::prepare(value, operand.epsilon));
    } else {
      return Operation::apply(y, held);
    }
  }
};

template <typename... Steps>
struct Chain : Steps... {
  CONVFUSE_INLINE void open(const Arguments& args, Offset sample, Offset channel) {
    (Steps::open(args, sample, channel), ...);
  }
  CONVFUSE_INLINE float apply(const Arguments& args, float y, const Pixel& pixel, bool exists) const {
    ((y = Steps::apply(args, y, pixel, exists)), ...);
    return y;
  }
};

// The normalisation and the steps after it, once the statistics are known.
template <typename Config>
struct Normalizer {
  GroupMoments moments;
  typename Config::After after;

  CONVFUSE_INLINE void open(const Arguments& args, Offset sample, Offset channel) {
    constexpr Offset kGroupChannels = Config::kAllChannels / Config::kNormGroups;
    moments = args.group_moments[sample * Config::kNormGroups + channel / kGroupChannels];
    after.open(args, sample, channel);
  }
  CONVFUSE_INLINE float apply(const Arguments& args, float y, const Pixel& pixel, bool exists) const {
    return after.apply(args, (y - moments.mean) * moments.inverse_deviation, pixel, exists);
  }
};

// The first pass ends at the normalisation. A second one convolves again, to sum what follows it.
enum class Pass { kFirst, kSecond };

// One thread's share of one channel of one sample.
template <typename Config, Pass kPass>
class Sink {
 public:
  // A channel that does not exist takes values and drops them.
  CONVFUSE_INLINE void open(const Arguments& args, Offset sample, Offset group, Offset channel_in_group) {
    exists_ = Config::kOutChannels % Config::kTileChannels == 0 || channel_in_group < Config::kOutChannels;
    const Offset channel = group * Config::kOutChannels + (exists_ ? channel_in_group : 0);
    row_ = sample * Config::kAllChannels + channel;
    output_ = args.output + offset_of(args.output_strides, sample, channel);
    before_.open(args, sample, channel);
    if constexpr (kPass == Pass::kSecond) normalizer_.open(args, sample, channel);
  }

  // Applies the steps to kCount neighbours in a row, and counts the results. Values that do not exist may be anything.
  // `may_lead` is false where they cannot be the first that exist.
  template <int kCount>
  CONVFUSE_INLINE void finish(const Arguments& args, float* values, Pixel pixel, bool exists, bool may_lead = true) {
#pragma unroll
    for (int i = 0; i < kCount; ++i, ++pixel.x) {
      float& y = values[i];
      y = before_.apply(args, y, pixel, exists);
      if constexpr (kPass == Pass::kSecond) y = normalizer_.apply(args, y, pixel, exists);
      if (kMeasuresSpread && may_lead && i == 0 && count_ == 0) shift_ = y;
      if constexpr (kCounts) ptx::add_with_square_if(sum_, squares_, y - shift_, exists);
    }
    count_ += exists ? kCount : 0;
  }

  CONVFUSE_INLINE float* output() const { return output_; }

  template <int kCount>
  CONVFUSE_INLINE void store(Offset offset, const float* values, bool exists) const {
    if constexpr (!Config::kReduces) ptx::store_if<kCount>(output_ + offset, values, exists && exists_);
  }

  // Writes the statistics of the lanes that have this channel, which are kStride apart. The whole warp calls it.
  template <int kStride>
  CONVFUSE_INLINE void close(const Arguments& args, Offset part) const {
    if constexpr (kCounts) {
      Partial partial = {static_cast<float>(count_), 0, sum_, 0};
      if constexpr (kMeasuresSpread) {
        // Each lane has shifted by its own first value. Move all to that of the first lane that has one.
        constexpr Word kPattern = kAllLanes / ((1u << kStride) - 1);
        const Word counted = __ballot_sync(kAllLanes, count_ > 0) & kPattern << lane_index() % kStride;
        partial.shift = __shfl_sync(kAllLanes, count_ > 0 ? shift_ : 0.0f, counted != 0 ? __ffs(counted) - 1 : 0);
        const float move = count_ > 0 ? shift_ - partial.shift : 0.0f;
        partial.sum = fmaf(partial.count, move, sum_);
        partial.squares = warp_sum<kStride>(fmaf(move, sum_ + partial.sum, squares_));
        partial.count =
            __reduce_add_sync(kAllLanes, static_cast<Word>(count_)) / kStride;  // all channels have the same pixels
      }
      partial.sum = warp_sum<kStride>(partial.sum);
      if (exists_ && lane_index() < kStride) args.partials[row_ * args.parts + args.grid.first_part + part] = partial;
    }
  }

 private:
  static constexpr bool kCounts = Config::kReduces || Config::kNormGroups > 0;
  static constexpr bool kMeasuresSpread = kPass == Pass::kFirst && Config::kNormGroups > 0;

  typename Config::Before before_;
  Normalizer<Config> normalizer_;
  bool exists_;
  Offset row_;
  float* output_;
  int count_ = 0;
  float shift_ = 0;
  float sum_ = 0;
  float squares_ = 0;
};

}  // namespace convfuse::device

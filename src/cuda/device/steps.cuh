// The pointwise steps that every family applies to finished values.
//
// An operand that is the same over a channel is loaded once and held. A warp may load those of 32 channels at once, a
// channel in each lane, and then `take` them from that table as it comes to them.
#pragma once

#include "operations.cuh"
#include "ptx/memory.cuh"

namespace convfuse::device {

// One channel of one sample.
struct Channel {
  Offset sample, index;
  Offset origin;  // in the output; its places count from there
};

CONVFUSE_INLINE Channel whole_channel(const Arguments& args, Offset sample, Offset index) {
  return {sample, index, offset_of(args.output_strides, sample, index)};
}

// Where a vector of neighbours in a row begins. It exists whole or not at all, and if not its values may be anything.
struct Place {
  Pixel pixel;
  Offset offset;
  bool exists;
};

// What follows the steps of a pass that convolves: nothing, a pool, or a formula across the channels.
enum class Ending { kValues, kPool, kAcross };

enum class Operand { kNone, kScalar, kChannel };

// kIndex is its slot in Arguments::operands, where a tensor has the type T.
template <typename Operation, Operand kOperand, int kIndex, typename T = float>
struct Step {
  float held = 0;

  CONVFUSE_INLINE void load(const Arguments& args, const Channel& channel) {
    const StepOperand& operand = args.operands[kIndex];
    if constexpr (kOperand == Operand::kScalar) held = Operation::prepare(operand.scalar, operand.epsilon);
    if constexpr (kOperand == Operand::kChannel) {
      const float value =
          ptx::load(static_cast<const T*>(operand.data) + offset_of(operand.strides, channel.sample, channel.index));
      held = Operation::prepare(value, operand.epsilon);
    }
  }
  CONVFUSE_INLINE void take(const Step& table, int lane) {
    held = kOperand == Operand::kChannel ? __shfl_sync(kAllLanes, table.held, lane) : table.held;
  }
  template <int kPlaces, int kVector>
  CONVFUSE_INLINE void apply(const Arguments&, const Channel&, const Place*, float (&y)[kPlaces][kVector]) const {
#pragma unroll
    for (int n = 0; n < kPlaces * kVector; ++n) {
      y[n / kVector][n % kVector] = Operation::apply(y[n / kVector][n % kVector], held);
    }
  }
  static CONVFUSE_INLINE void prefetch(const Arguments&, const Channel&, const Place&) {}
};

// A step whose operand varies over space. One that is laid out like the output shares its offsets and its vectors.
template <typename Operation, bool kLikeOutput, int kIndex, typename T>
struct TensorStep {
  static constexpr bool kReadsRuns = kLikeOutput;

  CONVFUSE_INLINE void load(const Arguments&, const Channel&) {}
  CONVFUSE_INLINE void take(const TensorStep&, int) {}

  template <int kPlaces, int kVector>
  CONVFUSE_INLINE void apply(const Arguments& args, const Channel& channel, const Place* places,
                             float (&y)[kPlaces][kVector]) const {
    const StepOperand& operand = args.operands[kIndex];
    float values[kPlaces][kVector];
    if (kLikeOutput && kVector > 1 && ptx::is_aligned<kVector>(data(args))) {
#pragma unroll
      for (int p = 0; p < kPlaces; ++p) {
        ptx::load_or_zero<kVector>(values[p], address(args, channel, places[p]), places[p].exists);
      }
    } else {
      const Offset step = kLikeOutput ? 1 : operand.strides.spatial[2];
#pragma unroll
      for (int n = 0; n < kPlaces * kVector; ++n) {
        const int p = n / kVector, i = n % kVector;
        values[p][i] = ptx::load_or_zero(address(args, channel, places[p]) + i * step, places[p].exists);
      }
    }
#pragma unroll
    for (int n = 0; n < kPlaces * kVector; ++n) {
      const int p = n / kVector, i = n % kVector;
      y[p][i] = Operation::apply(y[p][i], Operation::prepare(values[p][i], operand.epsilon));
    }
  }

  template <typename Whole, int kRun, int kPlaces>
  static CONVFUSE_INLINE void apply_run(const Whole (&)[kRun], const Arguments& args, const Channel& first,
                                        const Place* places, float (&y)[kRun][kPlaces][1]) {
    float values[kPlaces][kRun];
#pragma unroll
    for (int n = 0; n < kPlaces * kRun; ++n) values[n / kRun][n % kRun] = y[n % kRun][n / kRun][0];
    TensorStep().apply(args, first, places, values);
#pragma unroll
    for (int n = 0; n < kPlaces * kRun; ++n) y[n % kRun][n / kRun][0] = values[n / kRun][n % kRun];
  }

  // Any other layout is broadcast or rare.
  static CONVFUSE_INLINE void prefetch(const Arguments& args, const Channel& channel, const Place& place) {
    if constexpr (kLikeOutput) ptx::prefetch_if(address(args, channel, place), place.exists);
  }

  static CONVFUSE_INLINE const T* data(const Arguments& args) {
    return static_cast<const T*>(args.operands[kIndex].data);
  }

  static CONVFUSE_INLINE const T* address(const Arguments& args, const Channel& channel, const Place& place) {
    const StepOperand& operand = args.operands[kIndex];
    if constexpr (kLikeOutput) return data(args) + channel.origin + place.offset;
    return data(args) + offset_of(operand.strides, channel.sample, channel.index) +
           offset_of(operand.strides, place.pixel);
  }
};

// One link of Chain::apply_run.
template <typename Link, typename Whole, int kRun, typename Values>
CONVFUSE_INLINE void apply_to_run(const Whole (&steps)[kRun], const Arguments& args, const Channel& first,
                                  const Place* places, Values& y) {
  if constexpr (requires { requires Link::kReadsRuns; }) {
    Link::apply_run(steps, args, first, places, y);
  } else {
#pragma unroll
    for (int c = 0; c < kRun; ++c) {
      static_cast<const Link&>(steps[c]).apply(args, {first.sample, first.index + c, first.origin + c}, places, y[c]);
    }
  }
}

template <typename... Steps>
struct Chain : Steps... {
  static constexpr bool kEmpty = sizeof...(Steps) == 0;
  static constexpr bool kReadsRuns = true;

  CONVFUSE_INLINE void load(const Arguments& args, const Channel& channel) { (Steps::load(args, channel), ...); }
  CONVFUSE_INLINE void take(const Chain& table, int lane) { (Steps::take(table, lane), ...); }
  template <typename Values>
  CONVFUSE_INLINE void apply(const Arguments& args, const Channel& channel, const Place* places, Values& y) const {
    (Steps::apply(args, channel, places, y), ...);
  }
  // For y[kRun][places][1], a run of channels that all exist and are adjacent in the output, each with its own steps.
  // The run begins at a multiple of its length, so that a residual takes one load for each place.
  template <typename Whole, int kRun, typename Values>
  static CONVFUSE_INLINE void apply_run(const Whole (&steps)[kRun], const Arguments& args, const Channel& first,
                                        const Place* places, Values& y) {
    (apply_to_run<Steps>(steps, args, first, places, y), ...);
  }
  static CONVFUSE_INLINE void prefetch(const Arguments& args, const Channel& channel, const Place& place) {
    (Steps::prefetch(args, channel, place), ...);
  }

  // For steps without a tensor.
  CONVFUSE_INLINE float of(const Arguments& args, float value) const {
    float y[1][1] = {{value}};
    apply(args, {}, nullptr, y);
    return y[0][0];
  }
};

// A run of shifts as one addition, or a run of scales as one multiplication: `Whole`, by what the run makes of 0 or 1.
// A scale and the shift after it are then one FMA. A shift is not moved past a scale, which might be infinite.
template <typename Whole, int kIdentity, typename Run>
struct Folded : Whole {
  CONVFUSE_INLINE void load(const Arguments& args, const Channel& channel) {
    Run run;
    run.load(args, channel);
    this->held = run.of(args, kIdentity);
  }
};

// The normalisation itself, once the statistics are known.
template <Offset kGroups, Offset kGroupChannels>
struct Normalization {
  GroupMoments moments;

  CONVFUSE_INLINE void load(const Arguments& args, const Channel& channel) {
    moments = args.group_moments[channel.sample * kGroups + channel.index / kGroupChannels];
  }
  CONVFUSE_INLINE void take(const Normalization& table, int lane) {
    moments = {__shfl_sync(kAllLanes, table.moments.mean, lane),
               __shfl_sync(kAllLanes, table.moments.inverse_deviation, lane)};
  }
  template <int kPlaces, int kVector>
  CONVFUSE_INLINE void apply(const Arguments&, const Channel&, const Place*, float (&y)[kPlaces][kVector]) const {
#pragma unroll
    for (int n = 0; n < kPlaces * kVector; ++n) {
      float& value = y[n / kVector][n % kVector];
      value = (value - moments.mean) * moments.inverse_deviation;
    }
  }
  static CONVFUSE_INLINE void prefetch(const Arguments&, const Channel&, const Place&) {}
};

}  // namespace convfuse::device

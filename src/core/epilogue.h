// The epilogue as data: pointwise steps around at most one normalisation, then at most one reduction.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "convfuse/problem.h"
#include "core/arithmetic.h"
#include "core/operations.h"

namespace convfuse {

struct Strides {
  Index batch = 0;
  Index channel = 0;
  std::array<Index, 3> spatial = {};  // depth, height, width; 0 along the axes that a 1D or 2D problem lacks

  // From [batch, channel, spatial...].
  static Strides from(const Dims& strides);
};

enum class OperandKind : std::uint8_t {
  kNone,
  kScalar,   // Operand::scalar
  kChannel,  // Operand::data, with one value for each sample and channel; either stride may be 0
  kTensor,   // Operand::data, varying over space too
};

struct Pointwise {
  Op op = Op::kAdd;
  OperandKind kind = OperandKind::kNone;
  Strides strides;
  double epsilon = 0;
  int slot = 0;      // its operand's index in Call::operands
  Index groups = 1;  // of Op::kNormalize

  // Whether it is y * scale + shift, with both the same over the whole of one sample's channel.
  [[nodiscard]] bool affine() const;
};

struct Normalization {
  Index groups = 1;
  double epsilon = 0;
};

// The passes that an epilogue needs. None of those that end in a reduction stores the convolution's output.
enum class Schedule : std::uint8_t {
  kStore,            // apply `before` and store
  kStoreNormalize,   // the same while gathering statistics, then normalise and apply `after` in place
  kReduce,           // gather statistics of `before`; `after` is affine or empty, so the result follows from them
  kRecomputeReduce,  // gather statistics, then convolve again to sum the values that `after` gives
};

struct Epilogue {
  std::vector<Pointwise> before;  // the bias, if any, is the first
  std::optional<Normalization> normalization;
  std::vector<Pointwise> after;  // empty without a normalisation
  std::optional<Reduction> reduction;

  [[nodiscard]] Schedule schedule() const;
};

inline constexpr int kBiasSlot = kMaxSteps;

// `problem` has been validated.
Epilogue lower_epilogue(const Problem& problem);

}  // namespace convfuse

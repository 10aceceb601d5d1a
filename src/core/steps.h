// The steps of an epilogue, as the back ends see them.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "convfuse/problem.h"
#include "core/arithmetic.h"
#include "core/operations.h"
#include "core/types.h"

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
  int slot = 0;                // its operand's index in Call::operands
  Index groups = 1;            // of Op::kNormalize
  Type type = Type::kFloat32;  // of Operand::data

  // Whether it is y * scale + shift, with both the same over the whole of one sample's channel.
  [[nodiscard]] bool affine() const;
};

using Steps = std::vector<Pointwise>;

inline constexpr int kBiasSlot = kMaxSteps;

// `step` has been validated.
Pointwise lower_step(const Step& step, int slot);

}  // namespace convfuse

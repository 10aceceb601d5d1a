// A step that is no chain, because it uses a value twice. The host writes it as a struct with the function
// `of(y, operands...)` on Packs, which calls an operand to get its values.
#pragma once

#include "pack.cuh"
#include "steps.cuh"

namespace convfuse::device {

// The operation of a Step that only loads its operand.
struct Hold {
  static CONVFUSE_INLINE float prepare(float a, float) { return a; }
  static CONVFUSE_INLINE float apply(float y, float) { return y; }
};

struct HeldValue {
  float value;

  CONVFUSE_INLINE Pack<1> operator()() const { return single(value); }
};

template <typename Formula, typename... Operands>
struct FormulaStep : Operands... {
  CONVFUSE_INLINE void load(const Arguments& args, const Channel& channel) { (Operands::load(args, channel), ...); }
  CONVFUSE_INLINE void take(const FormulaStep& table, int lane) { (Operands::take(table, lane), ...); }
  template <int kPlaces, int kVector>
  CONVFUSE_INLINE void apply(const Arguments&, const Channel&, const Place*, float (&y)[kPlaces][kVector]) const {
#pragma unroll
    for (int n = 0; n < kPlaces * kVector; ++n) {
      float& value = y[n / kVector][n % kVector];
      value = Formula::of(single(value), HeldValue{Operands::held}...)[0];
    }
  }
  static CONVFUSE_INLINE void prefetch(const Arguments&, const Channel&, const Place&) {}
};

}  // namespace convfuse::device

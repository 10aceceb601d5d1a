// A few values in one thread's registers, and the arithmetic that generated code does on them.
#pragma once

#include "operations.cuh"

namespace convfuse::device {

// A pack of one value stands for that value in every place.
template <int kCount>
struct Pack {
  static constexpr int kSize = kCount;
  float values[kCount];

  CONVFUSE_INLINE float operator[](int index) const { return values[kCount == 1 ? 0 : index]; }
};

CONVFUSE_INLINE Pack<1> single(float value) { return {{value}}; }

template <int kCount, int kGiven>
CONVFUSE_INLINE Pack<kCount> widened(const Pack<kGiven>& pack) {
  Pack<kCount> result;
#pragma unroll
  for (int i = 0; i < kCount; ++i) result.values[i] = pack[i];
  return result;
}

template <typename Operation, int kCount, int kOperands = 1>
CONVFUSE_INLINE auto map(const Pack<kCount>& y, const Pack<kOperands>& a = {}, float epsilon = 0) {
  Pack<(kCount > kOperands ? kCount : kOperands)> result;
#pragma unroll
  for (int i = 0; i < result.kSize; ++i) result.values[i] = Operation::apply(y[i], Operation::prepare(a[i], epsilon));
  return result;
}

template <int kCount>
CONVFUSE_INLINE Pack<kCount> kept_if(bool wanted, Pack<kCount> pack, float otherwise = 0) {
#pragma unroll
  for (float& value : pack.values) value = wanted ? value : otherwise;
  return pack;
}

// What a fold by Add, Minimum or Maximum starts from.
CONVFUSE_INLINE float identity(Add) { return 0; }
CONVFUSE_INLINE float identity(Minimum) { return __uint_as_float(0x7f800000); }
CONVFUSE_INLINE float identity(Maximum) { return __uint_as_float(0xff800000); }

template <typename Fold, int kCount>
CONVFUSE_INLINE float fold_pack(const Pack<kCount>& pack) {
  float result = pack[0];
#pragma unroll
  for (int i = 1; i < kCount; ++i) result = Fold::apply(result, pack[i]);
  return result;
}

// Over each run of kLanes, in a fixed order. All of them get the same result.
template <typename Fold, int kLanes>
CONVFUSE_INLINE float fold_lanes(float value) {
#pragma unroll
  for (int distance = kLanes / 2; distance > 0; distance /= 2) {
    value = Fold::apply(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

}  // namespace convfuse::device

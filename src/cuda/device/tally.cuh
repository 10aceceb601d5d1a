// A warp's sums over its share of one channel, for a normalisation or a reduction. To measure the spread they are
// taken around one of the values, so that a large mean does not swamp the variance.
#pragma once

#include "steps.cuh"

namespace convfuse::device {

// The lanes that share a channel are kStride apart, and all channels of a warp have the same places. The whole warp
// calls each function. kFirstLeads says that the first lane with a place that exists has it as its first.
template <typename Config, typename Pass, int kStride, bool kFirstLeads>
class Tally {
 public:
  // What the warp knows of a set of places, whatever the channel.
  struct Census {
    int places = 0;  // that exist
    int leader = 0;  // the first lane that has one
  };

  template <int kPlaces>
  static CONVFUSE_INLINE Census census(const Place (&places)[kPlaces]) {
    if constexpr (!Pass::kMeasuresSpread) return {};
    Word own = 0;
#pragma unroll
    for (const Place& place : places) own += place.exists;
    const int first = __ffs(__ballot_sync(kAllLanes, own > 0)) - 1;
    return {static_cast<int>(__reduce_add_sync(kAllLanes, own) / kStride), max(first, 0) + lane_index() % kStride};
  }

  template <int kPlaces, int kVector>
  CONVFUSE_INLINE void add(const Place* places, const Census& census, const float (&y)[kPlaces][kVector]) {
    if constexpr (Pass::kMeasuresSpread) {
      float lead = y[0][0];
#pragma unroll
      for (int p = 1; p < (kFirstLeads ? 1 : kPlaces); ++p) lead = places[p].exists ? y[p][0] : lead;
      lead = __shfl_sync(kAllLanes, lead, census.leader);
      if (count_ == 0 && census.places > 0) shift_ = lead;
      count_ += census.places * kVector;
    }
#pragma unroll
    for (int n = 0; n < (Pass::kSums ? kPlaces * kVector : 0); ++n) {
      ptx::add_with_square_if(sum_, squares_, y[n / kVector][n % kVector] - shift_, places[n / kVector].exists);
    }
  }

  // The lower half of the warp adds up the sums and the upper half the squares. Each writes its half of the Partial.
  CONVFUSE_INLINE void close(const Arguments& args, const Channel& channel, Offset part, bool wanted) const {
    if constexpr (Pass::kSums) {
      const bool upper = lane_index() >= 16;
      const float total = (upper ? squares_ : sum_) + __shfl_xor_sync(kAllLanes, upper ? sum_ : squares_, 16);
      const float half[2] = {upper ? shift_ : static_cast<float>(count_), warp_sum<kStride, 16>(total)};
      const Offset row = channel.sample * Config::kAllChannels + channel.index;
      Partial* const partial = args.partials + row * args.parts + args.grid.first_part + part;
      ptx::store_if<2>(&partial->count + 2 * upper, half, wanted && lane_index() % 16 < kStride);
    }
  }

 private:
  int count_ = 0;
  float shift_ = 0;
  float sum_ = 0;
  float squares_ = 0;
};

}  // namespace convfuse::device

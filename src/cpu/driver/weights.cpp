#include "cpu/driver/weights.h"

#include <algorithm>
#include <utility>

namespace convfuse::cpu {
namespace {

// The tap that each kernel entry along an axis is.
std::vector<Index> taps_by_entry(const Axis& axis) {
  std::vector<Index> taps(axis.kernel_size);
  Index next = 0;
  for (const Phase& phase : axis.phases) {
    for (Index tap = 0; tap < phase.taps; ++tap) taps[phase.first_kernel + tap * axis.kernel_step] = next++;
  }
  return taps;
}

}  // namespace

std::vector<Index> first_taps(const Axis& axis) {
  std::vector<Index> firsts;
  firsts.reserve(axis.phases.size());
  Index next = 0;
  for (const Phase& phase : axis.phases) firsts.push_back(std::exchange(next, next + phase.taps));
  return firsts;
}

WeightReader::WeightReader(const Lowered& problem, const Kernels& kernels, const Panels& panels, Index inputs)
    : kernels_(kernels),
      strides_(problem.weight),
      type_(problem.weight_type),
      inputs_(inputs),
      full_vectors_(panels.vectors) {
  const auto& [depth, height, width] = problem.axes;
  const std::array taps = {taps_by_entry(depth), taps_by_entry(height), taps_by_entry(width)};
  for (Index z = 0; z < depth.kernel_size; ++z) {
    for (Index y = 0; y < height.kernel_size; ++y) {
      for (Index x = 0; x < width.kernel_size; ++x) {
        const Index offset = z * strides_.kernel[0] + y * strides_.kernel[1] + x * strides_.kernel[2];
        dense_taps_ &= offset == std::ssize(offsets_);
        offsets_.push_back(offset);
        taps_.push_back((taps[0][z] * height.kernel_size + taps[1][y]) * width.kernel_size + taps[2][x]);
      }
    }
  }
  const Index volume = problem.kernel_volume();
  // A convolution's channels and taps are one long row, which transposes with no waste at the end of each channel.
  if (strides_.in_channel == volume) channels_at_once_ = std::min(inputs, round_up(ceil_div(128, volume), 4));
  for (const Index vectors : {panels.vectors, panels.vectors_of(panels.count() - 1)}) {
    std::vector<Index>& places = places_[vectors == full_vectors_ ? 0 : 1];
    if (!places.empty()) continue;
    for (Index channel = 0; channel < channels_at_once_; ++channel) {
      for (const Index tap : taps_) places.push_back((tap * inputs + channel) * vectors * kernels.lanes);
    }
  }
}

const void* WeightReader::first_of(const void* weight, const WeightSlice& slice) const {
  return advanced(weight,
                  slice.group * strides_.group + slice.first_output * strides_.out_channel +
                      slice.first_input * strides_.in_channel,
                  type_);
}

void WeightReader::read(const void* weight, const WeightSlice& slice, float* to) const {
  const Index vectors = ceil_div(slice.outputs, kernels_.lanes);
  const Index width = vectors * kernels_.lanes;
  const Index volume = std::ssize(taps_);
  if (slice.outputs < width) std::fill_n(to, volume * inputs_ * width, 0.0F);
  const void* from = first_of(weight, slice);
  Copy job{.from_column = strides_.out_channel, .columns = slice.outputs, .spill = true};
  if (dense_taps_ && volume > 1) {
    job.from_row = 1;
    job.row_places = places_[vectors == full_vectors_ ? 0 : 1].data();
    for (Index channel = 0; channel < slice.inputs; channel += channels_at_once_) {
      job.to = to + channel * width;
      job.rows = std::min(channels_at_once_, slice.inputs - channel) * volume;
      kernels_.read(type_, advanced(from, channel * strides_.in_channel, type_), job);
    }
    return;
  }
  job.from_row = strides_.in_channel;
  job.to_row = width;
  job.rows = slice.inputs;
  for (Index entry = 0; entry < volume; ++entry) {
    job.to = to + taps_[entry] * inputs_ * width;
    kernels_.read(type_, advanced(from, offsets_[entry], type_), job);
  }
}

void WeightReader::expect(const void* weight, const WeightSlice& slice, Prefetcher& prefetcher) const {
  const void* from = first_of(weight, slice);
  const Index volume = std::ssize(taps_);
  if (!dense_taps_) {
    for (const Index offset : offsets_) {
      prefetcher.add(type_, advanced(from, offset, type_), {.count = slice.outputs, .step = strides_.out_channel},
                     {.count = slice.inputs, .step = strides_.in_channel});
    }
  } else if (strides_.in_channel == volume) {
    prefetcher.add(type_, from, {.count = slice.outputs, .step = strides_.out_channel},
                   {.count = slice.inputs * volume, .step = 1});
  } else if (strides_.out_channel == volume) {
    prefetcher.add(type_, from, {.count = slice.inputs, .step = strides_.in_channel},
                   {.count = slice.outputs * volume, .step = 1});
  }
}

}  // namespace convfuse::cpu

#include "cpu/epilogue/statistics.h"

#include <algorithm>
#include <cmath>

namespace convfuse::cpu {

void PartialMoments::clear() const {
  std::fill_n(moments, problem.batch * lots * problem.all_out_channels(), Moments{});
}

void PartialMoments::combine() const {
  const Index channels = problem.all_out_channels();
  for (Index sample = 0; sample < problem.batch; ++sample) {
    Moments* total = moments + sample * lots * channels;
    for (Index lot = 1; lot < lots; ++lot) {
      for (Index channel = 0; channel < channels; ++channel) {
        total[channel].sum += total[lot * channels + channel].sum;
        total[channel].squares += total[lot * channels + channel].squares;
      }
    }
  }
}

void PartialMoments::describe_groups(const Normalization& normalization, Distribution* distributions) const {
  const Index group_size = problem.all_out_channels() / normalization.groups;
  const auto count = static_cast<double>(group_size * problem.output_pixels());
  for (Index sample = 0; sample < problem.batch; ++sample) {
    const Moments* channel = moments + sample * lots * problem.all_out_channels();
    for (Index group = 0; group < normalization.groups; ++group) {
      Moments total;
      for (Index i = 0; i < group_size; ++i, ++channel) {
        total.sum += channel->sum;
        total.squares += channel->squares;
      }
      const double mean = total.sum / count;
      const double variance = std::max(total.squares / count - mean * mean, 0.0);  // keeps NaN
      *distributions++ = {.mean = mean, .inverse_deviation = 1 / std::sqrt(variance + normalization.epsilon)};
    }
  }
}

void PartialMoments::follow(const Steps& steps, const StepInputs& inputs) const {
  const Index channels = problem.all_out_channels();
  const auto pixels = static_cast<double>(problem.output_pixels());
  for (Index sample = 0; sample < problem.batch && !steps.empty(); ++sample) {
    for (Index channel = 0; channel < channels; ++channel) {
      Moments& total = moments[sample * lots * channels + channel];
      double mean = total.sum / pixels;
      const double variance = total.squares / pixels - mean * mean;
      double scale = 1;
      const Affine affine{
          .channels = {.sample = sample, .first = channel, .count = 1}, .scale = &scale, .shift = &mean};
      for (const Pointwise& step : steps) affine.absorb(step, inputs);
      total = {.sum = mean * pixels, .squares = (scale * scale * variance + mean * mean) * pixels};
    }
  }
}

void PartialMoments::reduce(const Reduction& reduction, const Kernels& kernels, void* output) const {
  const auto put = [&](double total) {
    const auto value = static_cast<float>(total);
    kernels.write(problem.output_type, output, {.from = &value, .columns = 1});
    output = advanced(output, 1, problem.output_type);
  };
  const Index channels = problem.all_out_channels();
  const auto pixels = static_cast<double>(problem.output_pixels());
  for (Index sample = 0; sample < problem.batch; ++sample) {
    double total = 0;
    for (Index channel = 0; channel < channels; ++channel) {
      const double sum = moments[sample * lots * channels + channel].sum;
      const double value = reduction.mean ? sum / pixels : sum;
      total += value;
      if (!reduction.over_channels) put(value);
    }
    if (reduction.over_channels) put(reduction.mean ? total / static_cast<double>(channels) : total);
  }
}

}  // namespace convfuse::cpu

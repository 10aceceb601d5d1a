// The formulas of graph::Slope, and the gradient of a max pool.
#pragma once

#include "cpu/kernels/elementwise.h"

namespace convfuse::cpu::CONVFUSE_ISA {

using SlopeKind = graph::Slope::Kind;

// Of x * sigmoid(u), given the slope of u.
template <typename B, typename Inner>
CONVFUSE_INLINE B gated_slope(const B& x, const B& u, const Inner& inner) {
  const B gate = sigmoid(u);
  return gate * (1.0F + x * (1.0F - gate) * inner);
}

template <SlopeKind kKind, typename B>
CONVFUSE_INLINE B behind(const B& gradient, const B& value, const B& operand) {
  const auto by_lane = [&](auto formula) CONVFUSE_LAMBDA { return each(formula, gradient, value, operand); };
  if constexpr (kKind == SlopeKind::kAbove) {
    return by_lane([](Vec g, Vec y, Vec a) CONVFUSE_LAMBDA { return y > a ? g : Vec{}; });
  } else if constexpr (kKind == SlopeKind::kAtLeast) {
    return by_lane([](Vec g, Vec y, Vec a) CONVFUSE_LAMBDA { return y >= a ? g : Vec{}; });
  } else if constexpr (kKind == SlopeKind::kNotBelow) {
    return by_lane([](Vec g, Vec y, Vec a) CONVFUSE_LAMBDA { return y < a ? Vec{} : y == a ? g * 0.5F : g; });
  } else if constexpr (kKind == SlopeKind::kLeaky) {
    return where_positive(value, gradient, operand * gradient);
  } else if constexpr (kKind == SlopeKind::kRelu) {
    return by_lane([](Vec g, Vec y, Vec) CONVFUSE_LAMBDA { return y <= 0.0F ? Vec{} : g; });
  } else if constexpr (kKind == SlopeKind::kGelu) {
    return gradient * (normal_distribution(value) + value * (exp(-0.5F * value * value) * 0.398942280F));
  } else if constexpr (kKind == SlopeKind::kGeluTanh) {
    const B square = value * value;
    return gradient *
           gated_slope(value, value * (1.59576912F + 0.0713548163F * square), 1.59576912F + 3 * 0.0713548163F * square);
  } else if constexpr (kKind == SlopeKind::kSilu) {
    return gradient * gated_slope(value, value, 1.0F);
  } else if constexpr (kKind == SlopeKind::kMish) {
    const B e = exp(at_most(value, 20.0F));
    const B n = e * (e + 2.0F);
    const B share = 1.0F / (n + 2.0F);
    const B tanh = n * share;
    return gradient * (tanh + value * (e / (e + 1.0F)) * (2.0F * share * (1.0F + tanh)));
  } else {
    static_assert(kKind == SlopeKind::kHardswish);
    return by_lane([](Vec g, Vec y, Vec) CONVFUSE_LAMBDA {
      return y <= -3.0F ? Vec{} : y < 3.0F ? g * (y * (1.0F / 3) + 0.5F) : g;
    });
  }
}

template <SlopeKind kKind>
void apply_slope(const Elementwise& job) {
  constexpr int kOperands = kKind < SlopeKind::kRelu ? 3 : 2;
  for_elements<kOperands>(job, [](const auto* operands) CONVFUSE_LAMBDA {
    return behind<kKind>(operands[0], operands[1], operands[kOperands - 1]);
  });
}

template <std::size_t... kKinds>
consteval std::array<ElementwiseKernel, sizeof...(kKinds)> list_slopes(std::index_sequence<kKinds...> /*kinds*/) {
  return {apply_slope<static_cast<SlopeKind>(kKinds)>...};
}

// For kVectors vectors of channels. `read` and `write` take a whole vector, or one channel in every lane.
template <int kVectors, typename Read, typename Write>
CONVFUSE_INLINE void unpool_vectors(const Unpooling& job, Index channel, Read read, Write write) {
  const auto& [depth, height, width] = job.axes;
  Vec best[kVectors];
  Ints winner[kVectors] = {};
  unroll<kVectors>([&](auto i) CONVFUSE_LAMBDA { best[i.value] = splat(-kInfinity); });
  Ints tap = {};
  for (Index z = 0; z < depth.taps; ++z) {
    for (Index y = 0; y < height.taps; ++y) {
      const float* from = job.input + channel * job.input_channel + z * depth.from + y * height.from;
      for (Index x = 0; x < width.taps; ++x, tap += 1) {
        unroll<kVectors>([&](auto i) CONVFUSE_LAMBDA {
          const Vec value = read(from + x * width.from + i.value * kLanes);
          const Ints wins = (value > best[i.value]) | (value != value);  // NOLINT(misc-redundant-expression)
          best[i.value] = wins ? value : best[i.value];
          winner[i.value] = wins ? tap : winner[i.value];
        });
      }
    }
  }
  Vec gradient[kVectors];
  unroll<kVectors>([&](auto i) CONVFUSE_LAMBDA {
    gradient[i.value] = read(job.gradient + channel * job.gradient_channel + i.value * kLanes);
  });
  for (Index z = depth.begin; z < depth.end; ++z) {
    for (Index y = height.begin; y < height.end; ++y) {
      float* to = job.to + channel * job.to_channel + (z - depth.begin) * depth.to + (y - height.begin) * height.to;
      for (Index x = width.begin; x < width.end; ++x) {
        const auto number = static_cast<int>((z * height.taps + y) * width.taps + x);
        unroll<kVectors>([&](auto i) CONVFUSE_LAMBDA {
          float* place = to + (x - width.begin) * width.to + i.value * kLanes;
          write(place, read(place) + (winner[i.value] == number ? gradient[i.value] : Vec{}));
        });
      }
    }
  }
}

inline void unpool(const Unpooling& request) {
  const Unpooling job = request;
  const auto read = [](const float* from) CONVFUSE_LAMBDA { return load(from); };
  const auto write = [](float* to, Vec value) CONVFUSE_LAMBDA { store(to, value); };
  Index channel = 0;
  if (job.input_channel == 1 && job.gradient_channel == 1 && job.to_channel == 1) {
    for (; channel + 4 * kLanes <= job.channels; channel += 4 * kLanes) unpool_vectors<4>(job, channel, read, write);
    for (; channel + kLanes <= job.channels; channel += kLanes) unpool_vectors<1>(job, channel, read, write);
  }
  for (; channel < job.channels; ++channel) {
    unpool_vectors<1>(
        job, channel, [](const float* from) CONVFUSE_LAMBDA { return splat(*from); },
        [](float* to, Vec value) CONVFUSE_LAMBDA { *to = value[0]; });
  }
}

}  // namespace convfuse::cpu::CONVFUSE_ISA

#include "cuda/launch/tiled/stage.h"

#include <algorithm>
#include <map>
#include <utility>

namespace convfuse::cuda {
namespace {

// Fragments in one group of wgmmas. Three such batches are in registers at a time.
constexpr Index kHopperBatch = 4;
// A stage with fewer batches waits for each of them; see device/wgmma.cuh.
constexpr Index kOverlappingBatches = 3;

struct Tap {
  Index channel = 0;
  Index band = 0;
  Index weight_offset = 0;
  Index column = 0;  // the halo offset of its plane and its horizontal tap
  Index line = 0;    // that of its vertical tap
};

// Every tap of a stage, for one channel. Merged phases count as one.
std::vector<Tap> list_taps(const Layer& problem, const Tiling& tiling) {
  const Index line_words = tiling.stage_channels * tiling.pitch;
  std::vector<Tap> taps(1);
  for (int axis = 0; axis < 3; ++axis) {
    const AxisTaps& along = (*tiling.taps)[axis];
    std::vector<Tap> grown;
    for (const Tap& outer : taps) {
      for (Index phase = 0; phase < (tiling.merged() ? 1 : along.phases()); ++phase) {
        Tap tap = outer;
        tap.band = outer.band * along.phases() + phase;
        tap.weight_offset += problem.axes[axis].phases[phase].first_kernel * problem.weight.kernel[axis];
        for (const Index offset : along.offsets[phase]) {
          if (axis == 0) tap.column = offset / tiling.line_steps[0] * tiling.lines[1] * line_words;
          if (axis == 1) tap.line = offset / tiling.line_steps[1] * line_words;
          if (axis == 2) tap.column = outer.column + offset;
          grown.push_back(tap);
          tap.weight_offset += problem.axes[axis].kernel_step * problem.weight.kernel[axis];
        }
      }
    }
    taps = std::move(grown);
  }
  return taps;
}

template <typename T>
Index count(const std::vector<T>& list) {
  return static_cast<Index>(list.size());
}

// In a stacked tile all fragments count from row 0, and so those that coincide are one.
void add_column(Stage& stage, const Layer& problem, const Tiling& tiling, const std::vector<Tap>& taps, Index fold) {
  const Index row_words =
      tiling.spacing * problem.axes[1].input_step / tiling.line_steps[1] * tiling.stage_channels * tiling.pitch;
  const auto fragment_of = [&](const Tap& tap, Index row) {
    const Index offset = tap.channel * tiling.pitch + tap.column + tap.line;
    return tiling.stacked() ? Fragment{.row = 0, .offset = offset + row * row_words, .fold = fold}
                            : Fragment{.row = row, .offset = offset, .fold = fold};
  };
  std::map<Fragment, Index> numbers;
  for (const Tap& tap : taps) {
    for (Index row = 0; row < tiling.rows; ++row) numbers[fragment_of(tap, row)] = 0;
  }
  const Index first_fragment = count(stage.fragments);
  for (auto& [fragment, number] : numbers) {
    number = count(stage.fragments);
    stage.fragments.push_back(fragment);
  }

  std::vector<Product> products;
  Index tile = count(stage.products) / tiling.rows;
  for (const Tap& tap : taps) {
    for (Index row = 0; row < tiling.rows; ++row)
      products.push_back({.fragment = numbers[fragment_of(tap, row)], .tile = tile, .row = row, .band = tap.band});
    ++tile;
  }
  const auto fragments = static_cast<Index>(numbers.size());
  const Index overlapping = std::min(fragments, ceil_div(kOverlappingBatches, tiling.columns()));
  const Index batches = tiling.hopper() ? std::max(ceil_div(fragments, kHopperBatch), overlapping) : 1;
  for (Index batch = 0; batch < batches; ++batch) {
    const Index begin = first_fragment + fragments * batch / batches;
    const Index end = first_fragment + fragments * (batch + 1) / batches;
    stage.batches.push_back({.fragment = begin, .product = count(stage.products)});
    for (const auto& product : products) {
      if (product.fragment >= begin && product.fragment < end) stage.products.push_back(product);
    }
  }
}

// Whether two loads of 8 positions that are `distance` words apart meet in a bank, at different addresses.
bool collide(Index distance, Index step) {
  for (Index apart = -7; apart <= 7; ++apart) {
    if ((distance + apart * step) % 32 == 0 && distance + apart * step != 0) return true;
  }
  return false;
}

// Orders the values of k. Each load reads four of them, so it takes the four that collide least.
std::vector<Tap> order_by_bank(std::vector<Tap> left, Index step) {
  std::vector<Tap> ordered;
  while (!left.empty()) {
    const auto next = std::ranges::min_element(left, {}, [&](const Tap& tap) {
      return std::count_if(ordered.end() - count(ordered) % 4, ordered.end(),
                           [&](const Tap& other) { return collide(other.column - tap.column, step); });
    });
    ordered.push_back(*next);
    left.erase(next);
  }
  return ordered;
}

// The vertical taps stay out of k, so that rows still share their fragments.
void fold_taps(Stage& stage, const Layer& problem, const Tiling& tiling) {
  std::vector<Tap> vertical;
  std::vector<Tap> folded;
  for (Tap tap : list_taps(problem, tiling)) {
    if (tap.column == 0) vertical.push_back(tap);
    for (; tap.line == 0 && tap.channel < tiling.stage_channels; ++tap.channel, tap.column += tiling.pitch) {
      folded.push_back(tap);
    }
  }
  folded = order_by_bank(std::move(folded), problem.axes[2].input_step);
  stage.folded_taps = count(folded);
  folded.resize(kElement.depth * tiling.columns(), {.channel = -1, .column = folded.back().column});
  for (const Tap& tap : folded) stage.folded_offsets.push_back(tap.column);
  for (Index first = 0; first < count(folded); first += kElement.depth) {
    for (const Tap& row : vertical) {
      const Index down = row.weight_offset - vertical.front().weight_offset;
      for (Index k = first; k < first + kElement.depth; ++k) {
        stage.weight_sources.push_back({.channel = folded[k].channel, .offset = folded[k].weight_offset + down});
      }
    }
    add_column(stage, problem, tiling, vertical, first / kElement.depth);
  }
}

}  // namespace

Stage::Stage(const Layer& problem, const Tiling& tiling) {
  if (tiling.folded) {
    fold_taps(*this, problem, tiling);
  } else {
    std::map<Index, std::vector<Tap>> columns;
    for (const Tap& tap : list_taps(problem, tiling)) columns[tap.column].push_back(tap);
    for (Index channel = 0; channel < tiling.stage_channels; channel += kElement.depth) {
      for (auto& [column, taps] : columns) {
        for (Tap& tap : taps) {
          tap.channel = channel;
          weight_sources.push_back({.channel = channel, .offset = tap.weight_offset});
        }
        add_column(*this, problem, tiling, taps, 0);
      }
    }
  }
  batches.push_back({.fragment = count(fragments), .product = count(products)});
}

}  // namespace convfuse::cuda

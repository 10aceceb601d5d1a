#include "cpu/weight_gradient/tiles.h"

#include <algorithm>
#include <numeric>

#include "cpu/machine/shares.h"
#include "cpu/transform/winograd_points.h"
#include "cpu/weight_gradient/rates.h"

namespace convfuse::cpu::gradient {
namespace {

using Kind = Bilinear::Kind;

double products(const TileAxis& axis) { return real(axis.tiles) * real(axis.pieces() * axis.transform.points()); }

// The first has no transform.
std::vector<TileAxis> choices(const Correlation& problem, int axis) {
  const Index positions = problem.plain.sizes[axis];
  std::vector<TileAxis> list = {{.transform = {}, .segments = problem.taps[axis], .tiles = positions}};
  const Index common = std::gcd(problem.stride[axis], problem.dilation[axis]);
  const Index lattices = problem.dilation[axis] / common;
  const Index phases = problem.stride[axis] / common;
  const Index taps = ceil_div(problem.taps[axis], phases);
  if (taps < 2 || lattices >= positions) return list;
  const auto add_best = [&](Kind kind, Index inputs) {
    TileAxis best = list.front();
    for (Index results = 2; results <= std::min(taps, inputs - 1); ++results) {
      const Index width = inputs + 1 - results;
      const TileAxis option{.transform = {kind, inputs, width},
                            .lattices = lattices,
                            .phases = phases,
                            .segments = ceil_div(taps, results),
                            .tiles = lattices * ceil_div(positions, lattices * width)};
      if (products(option) < products(best)) best = option;
    }
    if (best.transform.kind != Kind::kNone) list.push_back(best);
  };
  for (Index size = kMinWinogradSize; size <= kMaxWinogradSize; ++size) add_best(Kind::kWinograd, size);
  if (taps < 5) return list;
  for (const Index size : {16, 32}) add_best(Kind::kFourier, size);
  return list;
}

float axis_weight(const Bilinear& transform, Index point) {
  if (transform.kind == Kind::kNone) return 1;
  if (transform.kind == Kind::kFourier) return point < 2 ? 1.0F : point % 3 == 2 ? 4.0F : 2.0F;
  static constexpr std::array kPoints = {winograd_points(3), winograd_points(4), winograd_points(5),
                                         winograd_points(6), winograd_points(7), winograd_points(8)};
  const double* powers = kPoints[transform.inputs - kMinWinogradSize].power[point];
  const bool infinite = point == transform.inputs - 1;
  const double sum = infinite ? 1 : std::inner_product(powers, powers + transform.results(), powers, 0.0);
  return static_cast<float>(sum / real(transform.results()));
}

}  // namespace

std::string Tiles::name() const {
  std::string text;
  bool fourier = false;
  for (const TileAxis& axis : axes) {
    const bool plain = axis.transform.kind == Kind::kNone;
    if (plain && axis.segments == 1 && text.empty()) continue;
    if (!text.empty()) text += 'x';
    text += plain ? "1" : axis.transform.name();
    fourier = fourier || axis.transform.kind == Kind::kFourier;
  }
  return std::string(fourier ? "fft/" : "winograd/").append(text);
}

std::vector<Tiles> tilings(const Correlation& problem) {
  constexpr Index kMostPoints = 1100;
  const std::array<std::vector<TileAxis>, kAxes> lists = {choices(problem, 0), choices(problem, 1), choices(problem, 2),
                                                          choices(problem, 3)};
  std::vector<Tiles> all;
  for (const TileAxis& depth : lists[1]) {
    for (const TileAxis& height : lists[2]) {
      const double growth = depth.transform.error_growth() * height.transform.error_growth();
      for (const TileAxis& width : lists[3]) {
        const Tiles tiles{{lists[0].front(), depth, height, width}};
        const Index points = volume(tiles.points());
        if (points > 1 && points <= kMostPoints && growth * width.transform.error_growth() <= rates().most_growth)
          all.push_back(tiles);
      }
    }
  }
  return all;
}

std::vector<float> point_weights(const Tiles& tiles) {
  std::vector<float> weights = {1};
  for (const TileAxis& axis : tiles.axes) {
    std::vector<float> more;
    for (const float weight : weights) {
      for (Index point = 0; point < axis.transform.points(); ++point)
        more.push_back(weight * axis_weight(axis.transform, point));
    }
    weights = std::move(more);
  }
  return weights;
}

}  // namespace convfuse::cpu::gradient

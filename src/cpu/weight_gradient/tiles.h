// How a transform cuts one axis of a weight gradient into tiles and pieces.
//
// The gradient of F(m, r) is F(r, m): m positions of the plain factor are the filter, and r taps are the results.
// A dilation splits the positions into *lattices* and a stride splits the taps into *phases*, each of which is an
// ordinary correlation. A phase with more taps than a transform has results takes several *segments*.
#pragma once

#include <string>
#include <vector>

#include "cpu/transform/bilinear.h"
#include "cpu/weight_gradient/algorithms.h"

namespace convfuse::cpu::gradient {

struct TileAxis {
  Bilinear transform;
  Index lattices = 1;
  Index phases = 1;
  Index segments = 1;
  Index tiles = 1;  // of all lattices

  [[nodiscard]] Index pieces() const { return phases * segments; }
  [[nodiscard]] Index first_position(Index tile) const {
    return lattices == 1 ? tile * transform.taps : tile % lattices + tile / lattices * lattices * transform.taps;
  }
  // It may lie past the kernel's end.
  [[nodiscard]] Index tap(Index piece, Index result) const {
    return piece % phases + (piece / phases * transform.results() + result) * phases;
  }
};

struct Tiles {
  std::array<TileAxis, kAxes> axes;

  template <typename Size>
  [[nodiscard]] PerAxis each(Size size) const {
    return {size(axes[0]), size(axes[1]), size(axes[2]), size(axes[3])};
  }
  [[nodiscard]] PerAxis counts() const {
    return each([](const TileAxis& axis) { return axis.tiles; });
  }
  [[nodiscard]] PerAxis pieces() const {
    return each([](const TileAxis& axis) { return axis.pieces(); });
  }
  [[nodiscard]] PerAxis positions() const {
    return each([](const TileAxis& axis) { return axis.transform.taps; });
  }
  [[nodiscard]] PerAxis inputs() const {
    return each([](const TileAxis& axis) { return axis.transform.inputs; });
  }
  [[nodiscard]] PerAxis points() const {
    return each([](const TileAxis& axis) { return axis.transform.points(); });
  }
  [[nodiscard]] PerAxis results() const {
    return each([](const TileAxis& axis) { return axis.transform.results(); });
  }
  // Such as "winograd/F(3,4)xF(3,4)".
  [[nodiscard]] std::string name() const;
};

// Every tiling that saves products and does not round too much.
std::vector<Tiles> tilings(const Correlation& problem);

// The mean square of the factors by which the results hold each point.
std::vector<float> point_weights(const Tiles& tiles);

}  // namespace convfuse::cpu::gradient

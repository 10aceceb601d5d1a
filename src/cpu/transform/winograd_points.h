// The interpolation points of Winograd's transforms, from which all their matrices follow.
//
// A transform of `size` points evaluates at pairs +a and -a, then at zero if the size is even, and last at infinity.
// Pairs share half of their arithmetic. The values minimise the growth of rounding error among multiples of 1/8, whose
// products are exact in fp32.
#pragma once

namespace convfuse::cpu {

inline constexpr int kMinWinogradSize = 3;
inline constexpr int kMaxWinogradSize = 8;

struct WinogradPoints {
  int size = 0;
  int pairs = 0;
  double point[kMaxWinogradSize] = {};  // the finite ones
  // Row i has the coefficients of the product of (x - point[j]) over all j but i. This is the input transform.
  double basis[kMaxWinogradSize][kMaxWinogradSize] = {};
  double power[kMaxWinogradSize][kMaxWinogradSize] = {};  // point[i] to the power j
  double at_point[kMaxWinogradSize] = {};  // the value of row i at point[i], which the weights are divided by
};

consteval WinogradPoints winograd_points(int size) {
  constexpr double kPairs[][3] = {{1}, {1}, {0.375, 1.25}, {0.75, 1.375}, {0.25, 0.875, 1.75}, {0.5, 1, 2}};
  WinogradPoints result{.size = size, .pairs = (size - 1) / 2};
  for (int i = 0; i < 2 * result.pairs; ++i) {
    result.point[i] = kPairs[size - kMinWinogradSize][i / 2] * (i % 2 == 0 ? 1 : -1);
  }
  for (int i = 0; i < size; ++i) {
    double* row = result.basis[i];
    row[0] = 1;
    for (int j = 0; j < size - 1; ++j) {
      if (j == i) continue;
      for (int k = size - 1; k >= 0; --k) row[k] = (k > 0 ? row[k - 1] : 0) - result.point[j] * row[k];
    }
    for (int j = 0; j < size; ++j) result.power[i][j] = j == 0 ? 1 : result.power[i][j - 1] * result.point[i];
    for (int j = 0; j < size; ++j) result.at_point[i] += row[j] * result.power[i][j];
  }
  return result;
}

}  // namespace convfuse::cpu

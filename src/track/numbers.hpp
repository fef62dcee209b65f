// Points of the picture, and the little statistics that tracking needs.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <span>
#include <vector>

#include "signal/sampling.hpp"

namespace pendula::track {

using signal::median;
using signal::quantile;

/// Pixels: x to the right, y down, and (0, 0) at the centre of the top left one. Multiplying by
/// `std::polar(1.0, turn)` therefore rotates clockwise.
using Point = std::complex<double>;

inline constexpr double pi = std::numbers::pi;
inline constexpr double gap = std::numeric_limits<double>::quiet_NaN();

inline double square(double x) { return x * x; }

/// As std::abs, without its costly care for overflow.
inline double length(Point p) { return std::sqrt(std::norm(p)); }

/// The same direction, within half a turn of zero.
inline double wrapped(double angle) { return std::remainder(angle, 2 * pi); }

/// A small linear least-squares problem, gathered a row at a time.
class LeastSquares {
 public:
  explicit LeastSquares(std::size_t unknowns)
      : size_(unknowns), matrix_(unknowns * unknowns), right_(unknowns) {}

  void add(std::span<const double> row, double value, double weight);

  /// An unknown that the rows do not determine comes out as zero.
  std::vector<double> solve() const { return solve(right_); }

  /// The variance of one unknown, if the weights are inverse variances.
  double variance(std::size_t unknown) const;

 private:
  std::vector<double> solve(std::vector<double> right) const;

  std::size_t size_;
  std::vector<double> matrix_;
  std::vector<double> right_;
};

}  // namespace pendula::track

// What any free pendulum does, which lets the reader check a recording before a model is fitted.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pendula::recording {

constexpr double half_turn = std::numbers::pi;
constexpr double whole_turn = 2 * std::numbers::pi;
constexpr double degree = std::numbers::pi / 180;

/// The period at this amplitude over that of a small swing, by the arithmetic-geometric mean.
inline double period_factor(double amplitude) {
  double a = 1;
  double b = std::cos(std::min(std::abs(amplitude), half_turn - 1e-3) / 2);
  for (int k = 0; k < 7; ++k) {
    const double mean = (a + b) / 2;
    b = std::sqrt(a * b);
    a = mean;
  }
  return 1 / a;
}

}  // namespace pendula::recording

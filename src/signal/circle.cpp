#include "signal/circle.hpp"

#include <cmath>

#include "signal/regression.hpp"
#include "signal/sampling.hpp"

namespace pendula::signal {
namespace {

/// The circle x² + y² = 2ax + 2by + c: linear, but too small on a short, noisy arc.
Circle algebraic_circle(std::span<const double> x, std::span<const double> y) {
  const Range xs = robust_range(x), ys = robust_range(y);
  const double x0 = xs.middle(), y0 = ys.middle();
  Regression<3> regression;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double dx = x[i] - x0, dy = y[i] - y0;
    if (std::abs(dx) > xs.width() || std::abs(dy) > ys.width()) continue;
    regression.add({2 * dx, 2 * dy, 1}, dx * dx + dy * dy);
  }
  const Eigen::Vector3d abc = regression.solution();
  return {x0 + abc[0], y0 + abc[1], std::sqrt(abc[2] + abc.head<2>().squaredNorm())};
}

}  // namespace

Circle fit_circle(std::span<const double> x, std::span<const double> y) {
  Circle circle = algebraic_circle(x, y);
  const auto miss = [&](std::size_t i) {
    return std::hypot(x[i] - circle.x, y[i] - circle.y) - circle.radius;
  };
  constexpr int most_iterations = 40;
  constexpr double outlying = 10, converged = 1e-9;  // times the median miss; of the radius
  for (int iteration = 0; iteration < most_iterations && std::isfinite(circle.radius);
       ++iteration) {
    const double usual = median(scattered(x.size(), [&](auto i) { return std::abs(miss(i)); }));
    const double far = outlying * usual + converged * circle.radius;
    Regression<3> step;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double off = miss(i);
      const double distance = off + circle.radius;
      if (std::abs(off) > far || distance == 0) continue;
      step.add({(x[i] - circle.x) / distance, (y[i] - circle.y) / distance, 1}, off);
    }
    const Eigen::Vector3d change = step.solution();
    circle = {circle.x + change[0], circle.y + change[1], circle.radius + change[2],
              std::sqrt(step.residual_variance()), std::sqrt(step.variance(2))};
    if (std::abs(change[2]) < converged * circle.radius) break;
  }
  return circle;
}

}  // namespace pendula::signal

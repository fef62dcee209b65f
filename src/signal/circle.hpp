#pragma once

#include <cmath>
#include <span>

namespace pendula::signal {

struct Circle {
  double x = 0;
  double y = 0;
  double radius = 0;
  double rms = HUGE_VAL;           ///< of the points' distances from it
  double radius_sigma = HUGE_VAL;  ///< for independent errors; not finite if they lie on a line
  double centre_sigma = HUGE_VAL;  ///< also for errors that neighbouring points share
};

/// The circle nearest to the distinct points, leaving out those far from it. They are in
/// the order of their times, which shows their noise.
Circle fit_circle(std::span<const double> x, std::span<const double> y);

}  // namespace pendula::signal

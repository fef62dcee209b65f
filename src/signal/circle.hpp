#pragma once

#include <cmath>
#include <complex>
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

/// From `a` to the centre of the circle through three points; not finite if they lie on a line.
std::complex<double> to_circumcentre(std::complex<double> a, std::complex<double> b,
                                     std::complex<double> c);

/// The circle nearest to the distinct points, leaving out those far from it. The points must be in
/// the order in which they were measured, from which their noise is estimated.
Circle fit_circle(std::span<const double> x, std::span<const double> y);

}  // namespace pendula::signal

// A segment's residuals, laid out for the lanes at one length of step.
#pragma once

#include <cstdint>
#include <vector>

#include "integrate/lanes/kernel.hpp"
#include "integrate/samples.hpp"

namespace pendula::integrate {

/// The model's motion has two or three degrees of freedom at each knot. However many samples there
/// are, their QR decomposition gives the same sum of squares from as many rows a knot and a
/// constant. So the cost of a trajectory stops growing with the sample rate.
struct Schedule {
  Schedule(const Samples& samples, const Equations& equations, double step);

  std::size_t intervals;
  std::vector<lanes::Row> rows;
  std::vector<std::uint32_t> first;  ///< as in lanes::Rows
  double unexplained = 0;            ///< the sum of squares that no motion can take up
};

/// How many intervals between knots reach the time `duration`.
std::size_t intervals_to_cover(double duration, const Equations& equations, double step);

}  // namespace pendula::integrate

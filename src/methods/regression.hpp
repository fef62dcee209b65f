// Linear least squares within bounds: the last step of the methods that integrate nothing.
#pragma once

#include <span>
#include <vector>

#include "methods/coefficients.hpp"
#include "methods/options.hpp"

namespace pendula::methods {

/// Equations `target` ≈ Σ xₖ · `columns`[k].
struct Equations {
  std::vector<double> target;
  std::vector<std::vector<double>> columns;

  void append(const Equations& more);
};

struct Bounds {
  double lower = 0;
  double upper = 0;
};

std::vector<Bounds> bounds_of(const problem::Problem& problem, const Indices& indices);

/// The x within `bounds` that leaves the least sum of squares.
std::vector<double> solve_within(const Equations& equations, std::span<const Bounds> bounds,
                                 Optimiser optimiser);

}  // namespace pendula::methods

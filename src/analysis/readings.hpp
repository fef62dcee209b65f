// The numbers that a fit reports: the parameters of its rigs and its damping, and then what is
// derived from them.
#pragma once

#include <span>
#include <vector>

#include "analysis/uncertainty/spread.hpp"

namespace pendula::analysis {

/// With the rigs' `amplitudes`, they include what a lab course asks for: the period, the equivalent
/// length, and Q and the decay time at that amplitude. None has a sigma yet.
std::vector<Estimate> readings(const problem::Problem& problem, const problem::Point& point,
                               std::span<const double> amplitudes);

/// The same as bare numbers, at any point.
Quantities reading_values(const problem::Problem& problem, std::span<const double> amplitudes);

/// The indices of the free parameters of the rigs and the damping. These come first among both the
/// problem's parameters and the readings, so an index serves for either.
inline std::vector<std::size_t> estimated(const problem::Problem& problem) {
  return indices_where(problem.parameters(), &problem::Parameter::is_estimated);
}

}  // namespace pendula::analysis

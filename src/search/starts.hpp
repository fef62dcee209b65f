// Where searches begin.
#pragma once

#include <cstdint>

#include "problem/problem.hpp"

namespace pendula::search {

/// A point from the data alone: a non-negative regression on the integrated equation of motion, and
/// initial states from local polynomials. Fixed parameters keep their values.
problem::Point estimate_start(const problem::Problem& problem);

/// `point`, with each value that the study states in its place.
problem::Point with_given_values(const problem::Problem& problem, problem::Point point);

/// The free coefficients, and with `states` the free initial states that no output shows directly.
std::vector<std::size_t> scattered_parameters(const problem::Problem& problem, bool states);

/// Point `index` of a low-discrepancy sequence over those: within their bounds or, where a bound is
/// missing, around `centre`. All else stays as in `centre`.
problem::Point scattered_start(const problem::Problem& problem, const problem::Point& centre,
                               std::uint64_t seed, std::size_t index, bool states = false);

}  // namespace pendula::search

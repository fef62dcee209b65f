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

/// Point `index` of a low-discrepancy sequence over the free coefficients: within their bounds or,
/// where a bound is missing, around `centre`. Initial states stay those of `centre`, but with
/// `states` those that no output shows are scattered too.
problem::Point scattered_start(const problem::Problem& problem, const problem::Point& centre,
                               std::uint64_t seed, std::size_t index, bool states = false);

}  // namespace pendula::search

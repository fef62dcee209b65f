// The easier problems that a search solves first, and the way from them to the whole one.
#pragma once

#include <optional>

#include "problem/problem.hpp"

namespace pendula::search {

/// A long tail at rest would cost most of the steps, and tell no start from another.
problem::Problem without_rests(const problem::Problem& problem);

/// Without its rests, and but for one link in segments so short that the objective has one trough.
problem::Problem in_short_segments(const problem::Problem& problem);

/// Long enough to show the damping and a beat, but no longer than a segment may be.
problem::Problem first_periods(const problem::Problem& problem);

/// The problem with twice the horizon, or else with segments twice as long; nothing if that would
/// be the whole one.
std::optional<problem::Problem> doubled(const problem::Problem& current,
                                        const problem::Problem& whole);

}  // namespace pendula::search

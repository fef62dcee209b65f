// What a fit saves on one link that comes to rest, and stays there for a long tail of samples.
#pragma once

#include "problem/problem.hpp"

namespace pendula::search {

/// A problem with the same parameters and, near `point`, the same objective, in which two samples
/// stand for the end of each tail. Heavy damping needs short steps, and a tail would cost most.
problem::Problem with_tails_condensed(const problem::Problem& problem, const problem::Point& point);

}  // namespace pendula::search

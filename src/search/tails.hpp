// What a fit does about one link that comes to rest, and stays there for a long tail of samples.
#pragma once

#include "search/fit.hpp"

namespace pendula::search {

/// The problem with no negative dry friction, if a run comes to rest. That would keep the model in
/// a limit cycle, whose phase fits the noise of the tail and so seems to fix every parameter.
problem::Problem with_stable_rest(const problem::Problem& problem);

/// A problem with the same parameters and, near `point`, the same objective, in which two samples
/// stand for the end of each tail. Heavy damping needs short steps, and a tail would cost most.
problem::Problem with_tails_condensed(const problem::Problem& problem, const problem::Point& point);

/// A link with dry friction stops at one of its turns, and a long tail shows exactly where. So the
/// objective has a narrow trough for each number of turns, all at nearly the same depth. A descent
/// finds only one of them, and its curvature there says nothing of the others. For a link that
/// never turns, the friction is a constant torque, and trades with the offset along a curved
/// valley.
///
/// If that friction is free, this takes the profile along it, and moves `point` to the deepest
/// trough. Returns the profile, or nothing for another problem.
std::vector<Descent> probe_dry_friction(const problem::Problem& problem, problem::Point& point);

}  // namespace pendula::search

// What a fit does about the dry friction of a motion that comes to rest.
#pragma once

#include "search/fit.hpp"

namespace pendula::search {

/// The problem with no negative dry friction, if a run comes to rest. That would keep the model in
/// a limit cycle, whose phase fits the noise of the tail and so seems to fix every parameter.
problem::Problem with_stable_rest(const problem::Problem& problem);

/// A link with dry friction stops at one of its turns, and a long tail shows exactly where. So the
/// objective has a narrow trough for each number of turns, all at nearly the same depth. A descent
/// finds only one of them, and its curvature there says nothing of the others. For a link that
/// never turns, the friction is a constant torque, and trades with the offset along a curved
/// valley.
///
/// This takes the profile along each such friction that is free, and moves `point` to the deepest
/// trough. Returns the profiles' points. There are none if the rest is a segment of its own.
std::vector<Descent> probe_dry_friction(const problem::Problem& problem, problem::Point& point);

/// Where a joint sticks, a segment's initial state has side troughs, in which the model slips while
/// the link rests. This goes on with a descent from a fit of the motion alone, and from the states
/// in which the segments before such ones end, for as long as that gains.
Descent probe_segments(const problem::Problem& problem, Descent descent);

}  // namespace pendula::search

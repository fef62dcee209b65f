// What a fit does about a singular parameter, such as a width, that the data hardly show.
#pragma once

#include "search/fit.hpp"

namespace pendula::search {

/// A narrow, strong magnet acts much as a wide, weak one. The valley between them curves and has
/// dips from the noise, so the curvature in one of these says nothing of its length.
///
/// This takes the profile along each such parameter, as far as the data do not rule it out, and
/// moves `best` to the deepest dip. Returns the profiles' points.
std::vector<Descent> probe_singular_parameters(const problem::Problem& problem, Descent& best);

}  // namespace pendula::search

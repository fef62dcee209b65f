// Profiles along those valleys of written parameters that the Hessian does not describe.
#pragma once

#include "search/fit.hpp"

namespace pendula::search {

/// A narrow, strong magnet acts much as a wide, weak one. The valley between them curves and has
/// dips from the noise, so the curvature in one of these says nothing of its length.
///
/// This takes the profile along each singular parameter, such as a width, that the data hardly
/// show, as far as they do not rule it out. It moves `best` to the deepest dip, and returns the
/// points.
std::vector<Descent> probe_singular_parameters(const problem::Problem& problem, Descent& best);

/// A brake near the bottom acts alike on either side, so its position moves its strength only to
/// the second order, of which the Hessian knows nothing. This finds each valley that leaves its
/// tangent, and returns a point of its profile on that side.
std::vector<Descent> probe_bends(const Fit& fit);

}  // namespace pendula::search

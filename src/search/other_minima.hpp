// What a fit of written equations does if its starts end in separate minima that fit alike. So it
// is with an accelerometer, which reads nearly the same on either side of the centre of percussion.
#pragma once

#include "search/fit.hpp"

namespace pendula::search {

/// The end of the best descent, or of an equivalent one that is nearer to the user's values. Then
/// come a few that fit about as well in other minima. A built-in model has the first alone.
std::vector<problem::Point> candidate_minima(const problem::Problem& problem,
                                             std::vector<Descent> descents);

/// The ends of one more search, which keeps to the signs of the user's values; none if `found` has
/// those. On a short horizon a strength can change its sign, and its term then wanders off.
std::vector<problem::Point> ends_with_users_signs(const problem::Problem& problem,
                                                  const problem::Point& found);

/// Descends from each of `others`, and moves `best` to the deepest minimum. Returns the other
/// minima that the data do not rule out.
std::vector<Descent> probe_other_minima(const problem::Problem& problem,
                                        const std::vector<problem::Point>& others, Descent& best);

}  // namespace pendula::search

// What a fit of written equations does if its starts end in separate minima that fit alike. So it
// is with an accelerometer, which reads nearly the same on either side of the centre of percussion.
#pragma once

#include "search/fit.hpp"

namespace pendula::search {

/// The end of the best descent, and then those of a few that fit about as well in other minima. A
/// built-in model has the first alone.
std::vector<problem::Point> contenders(const problem::Problem& problem,
                                       std::vector<Descent> descents);

/// Descends from each of `others`, and moves `best` to the deepest minimum. Returns the other
/// minima that the data do not rule out.
std::vector<Descent> probe_other_minima(const problem::Problem& problem,
                                        const std::vector<problem::Point>& others, Descent& best);

}  // namespace pendula::search

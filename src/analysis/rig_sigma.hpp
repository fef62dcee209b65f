// What the uncertainty of a rig's own numbers does to the estimates.
#pragma once

#include <vector>

#include "search/fit.hpp"

namespace pendula::analysis {

/// The sigma of each of a fit's readings(), as [fit][reading], from the sigmas that its rigs state.
/// The free parameters follow a change of the rig as a new fit would: an error in the inertia goes
/// straight into the added inertia.
std::vector<std::vector<double>> rig_sigmas(const std::vector<search::Fit>& fits,
                                            search::Runner& runner);

}  // namespace pendula::analysis

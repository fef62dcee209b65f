// Profile likelihoods: the best objective with one parameter held at each of a row of values.
#pragma once

#include <vector>

#include "analysis/jackknife.hpp"
#include "problem/findings.hpp"

namespace pendula::analysis {

/// The table `profiles` for each fit, over three sigmas either way. It has no columns for a fit
/// without sigmas.
std::vector<problem::Table> profiles(const std::vector<search::Fit>& fits,
                                     const std::vector<Jackknife>& spreads, search::Runner& runner);

}  // namespace pendula::analysis

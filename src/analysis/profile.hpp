// Profile likelihoods: the best objective with one parameter held at each of a row of values.
#pragma once

#include <vector>

#include "analysis/jackknife.hpp"
#include "problem/findings.hpp"

namespace pendula::analysis {

/// The tables `profiles` and `profile_intervals` for each fit that has sigmas.
std::vector<std::vector<problem::Table>> profiles(const std::vector<search::Fit>& fits,
                                                  const std::vector<Jackknife>& spreads,
                                                  search::Runner& runner);

}  // namespace pendula::analysis
